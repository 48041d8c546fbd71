/* Matches frames against GPU activity. Steady frames fit at any offset, so only a clearly best offset counts. */
#pragma once
#include "analysis/frames/align/extent.h"
#include "log/frames/frames.h"

enum match_strength {
	MATCH_NONE,
	MATCH_WEAK, /* Enough to confirm other evidence, but chance alone could give it. */
	MATCH_STALLS, /* Significant, but another run of the same program could have the same stalls. */
	MATCH_RHYTHM, /* Unique to these frames. */
};

struct match {
	enum match_strength strength;
	int64_t end_ns, error_ns; /* Of the last frame, on the log's clock. */
};

struct match match_frames(const struct frames *frames, const struct activity *activity);
