/* Finds frames in the GPU's activity. Steady frames fit everywhere, so only a place that beats every other counts. */
#pragma once
#include "analysis/frames/align/extent.h"
#include "log/frames/frames.h"

enum match_strength {
	MATCH_NONE,
	MATCH_WEAK, /* Enough to confirm other evidence, but chance alone could give it. */
	MATCH_STALLS, /* No chance, but another run of the same program could have the same stalls. */
	MATCH_RHYTHM, /* These very frames. */
};

struct match {
	enum match_strength strength;
	int64_t end_ns, error_ns; /* Of the last frame, on the log's clock. */
};

struct match match_frames(const struct frames *frames, const struct activity *activity);
