/* Where the periods of a HUD series lie. Mesa ends a period at the first swap after it is due, so periods run long, and
 * a line's number times the period is not its time. */
#pragma once
#include "log/frames/hud_file.h"

/* Fills an empty list from the `fps` series alone. `period_ns` is below 0 if unknown. False if a rate is absurd. */
bool hud_frames_from_rates(struct frames *frames, const struct hud_file *rates, int64_t period_ns);

/* These give each frame the value of the period that it is in. The first returns false if it had to guess. */
bool hud_spread_by_period(const struct frames *frames, const struct hud_file *series, int64_t period_ns, float *out);
void hud_spread_by_anchors(const struct frames *frames, const struct anchor_track *frame_track,
			   const struct hud_file *series, const struct anchor_track *series_track, float *out);
