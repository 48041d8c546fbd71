/* What is read from a card that seems hung. Nothing is written or halted; what cannot be read becomes a note. */
#pragma once
#include "core/hang/stalls.h"
#include "core/rings/rings.h"
#include "decode/hang/record.h"
#include "decode/waves/capture.h"

struct evidence {
	struct hang_record record;
	struct ring_list rings;
	struct wave_capture waves;
	bool has_waves;
};

/* Names the card and the time. */
void evidence_begin(struct evidence *evidence, const struct gpu *gpu, enum hang_sign sign);
void evidence_clear(struct evidence *evidence);

/* Notes the jobs that have waited since `before_ns` or longer. */
void evidence_add_jobs(struct evidence *evidence, const struct stalls *stalls, int64_t before_ns);
/* The status registers and the rings, which take milliseconds. */
void evidence_read_state(struct evidence *evidence, const struct gpu *gpu);
/* The waves, their code and their shaders, which can take seconds. */
void evidence_read_waves(struct evidence *evidence, const struct gpu *gpu);
