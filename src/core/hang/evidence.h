/* What is read from a card that seems hung, into memory. What cannot be read becomes a note. */
#pragma once
#include "core/hang/stalls.h"
#include "core/rings/rings.h"
#include "decode/hang/record.h"
#include "decode/waves/capture.h"

struct evidence {
	struct hang_record record;
	struct ring_list rings;
	struct wave_capture waves;
	struct culprit queue_owner; /* The only process with work on a user queue. Not sought for a ring's job. */
	bool has_waves;
	bool hurried; /* The scan met the request's `scan_until_ns`. */
};

/* With a zeroed one, nothing is written or halted. */
struct evidence_request {
	bool halt; /* Adds the waves' GPRs. */
	unsigned xcc; /* Whose status registers. */
	int64_t scan_until_ns; /* Leaves time for the rest before a reset; 0 for no limit. */
	void (*meanwhile)(void *context); /* Called often during the scan. May be NULL. */
	void *context;
};

/* Names the card and the time. */
void evidence_begin(struct evidence *evidence, const struct gpu *gpu, enum hang_sign sign);
void evidence_clear(struct evidence *evidence);

/* Notes the ring's oldest job, unless the record has it or is full. */
void evidence_add_job(struct evidence *evidence, const struct fence_ring *fences);
/* In the order in which a reset destroys them: the waves, the status registers and the rings, and the code. */
void evidence_read(struct evidence *evidence, const struct gpu *gpu, const struct evidence_request *request);
/* For work that is on no ring: makes that VMID's waves (UNKNOWN: the largest group's) the record's only job. */
void evidence_blame_queue(struct evidence *evidence, int64_t vmid);
