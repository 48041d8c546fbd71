/* Detects GPU resets, without root and without touching the hardware. */
#pragma once
#include "core/device/gpu.h"

/* The signs that the last reset has given, as bits of the caller's choice. Zeroed at first. */
struct reset_signs {
	unsigned seen;
	int64_t last_ns;
};

/* Returns whether they are of another reset. A reset gives each sign once, so one that comes again is. */
bool reset_signs_add(struct reset_signs *signs, unsigned bits, int64_t at_ns);

/* Zeroed before the first check. */
struct reset_detector {
	bool started;
	enum { CONTEXT_UNDECIDED, CONTEXT_SAFE, CONTEXT_UNSAFE } context_use;
	uint32_t counter, context;
	uint64_t dump;
	struct reset_signs signs;
};

struct reset_news {
	unsigned begun; /* Resets that no earlier check has counted. */
	bool counted; /* The driver's counter rose, which it does as a reset ends. */
	bool vram_lost;
};

/* What happened since the last check. `node` may have been closed and opened again meanwhile. Fails, with no news, if
 * the driver does not answer on it. */
int reset_check(struct reset_detector *detector, const struct gpu *gpu, int node, struct reset_news *news);
/* True while a ring reset gives no sign: there is no context, and the card still has an earlier devcoredump. */
bool reset_may_go_unseen(const struct reset_detector *detector, const struct gpu *gpu);
