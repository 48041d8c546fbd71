/* Interprets a wave's state: what it waits for, and which exceptions it has raised. */
#pragma once
#include "decode/code/listing.h"
#include "decode/waves/wave.h"

/* A set of these; the empty set is a wave that is not waiting. */
enum wave_wait {
	WAIT_VECTOR_MEMORY = 1 << 0,
	WAIT_SCALAR_MEMORY_OR_LDS = 1 << 1,
	WAIT_EXPORT = 1 << 2,
	WAIT_BARRIER = 1 << 3,
	WAIT_SLEEP = 1 << 4,
	WAIT_TRAP = 1 << 5,
	WAIT_UNKNOWN = 1 << 6, /* Never combined with others. */
	WAIT_SETS
};

#define WAIT_TEXT_MAX 128

/* `code` may be NULL, or lack the wave's PC. */
unsigned wave_waits_for(const struct wave_model *model, const struct wave *wave, const struct code_listing *code);
/* "vector memory and export", "nothing"; NULL for WAIT_UNKNOWN. Returns `out`. */
const char *wave_wait_text(char out[WAIT_TEXT_MAX], unsigned waits);
/* The same for a table cell: "running" if it is not waiting, "?" for WAIT_UNKNOWN. */
const char *wave_wait_label(char out[WAIT_TEXT_MAX], unsigned waits);

#define EXCEPTIONS_MAX 32

/* Fills `words` with constant text, and returns how many; UNKNOWN if the registers were not read. */
int64_t wave_exceptions(const struct wave_model *model, const struct wave *wave, const char *words[EXCEPTIONS_MAX]);
/* With MODE.DX10_CLAMP set, some floating-point exceptions leave no trace. */
bool wave_may_hide_exceptions(const struct wave_model *model, const struct wave *wave);
