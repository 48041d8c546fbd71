/* Puts frames on CLOCK_MONOTONIC by the times at which their lines were seen. */
#pragma once
#include "log/frames/frames.h"

/* Moves the frames and sets their error. Returns 0, -ENODATA if the track has nothing on these frames, or -EBADMSG if
 * their times do not add up to the time that passed. */
int anchor_fit(struct frames *frames, const struct anchor_track *track);
