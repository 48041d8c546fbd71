/* Whether waves make progress: a few slots of a scan are read again from time to time. Nothing is halted. */
#pragma once
#include "core/waves/wave_probe.h"
#include "decode/vm/page_table.h"

#define MARKS_PER_XCC 32

struct wave_progress {
	struct wave_mark {
		struct wave_slot slot;
		int64_t vmid, pc; /* UNKNOWN while the slot is empty. */
		uint64_t exec;
	} mark[MARKS_PER_XCC * SHAPE_XCCS_MAX];
	size_t count;

	int64_t marked_ns, checked_ns;
	/* When a VMID's waves were last seen to move; 0 if never. On a partitioned card each XCC has its own VMIDs. */
	int64_t moved_ns[SHAPE_XCCS_MAX][VMID_COUNT];
};

/* Chooses the slots from a grouped capture that has just been made. */
void wave_progress_mark(struct wave_progress *progress, const struct wave_capture *capture, int64_t now_ns);
void wave_progress_check(struct wave_progress *progress, const struct gpu *gpu);

/* When the job in that VMID (may be UNKNOWN) last progressed; 0 if never. One without waves may be waiting for those
 * that do. */
int64_t wave_progress_of(const struct wave_progress *progress, int64_t vmid);
/* A wave of the VMID that has been still for longest, and when that last moved; NULL if every slot is empty. */
const struct wave_mark *wave_progress_stillest(const struct wave_progress *progress, int64_t *moved_ns);
