/* The capture format, which is also what `waves --json` prints. docs/waves.md describes it. */
#pragma once
#include "decode/waves/capture.h"

#define CAPTURE_KIND "waves"

struct json_object;

/* Which of a wave's registers are wanted: a set of these. */
enum register_group {
	REGS_SCALAR = 1 << 0, /* SGPRs and VCC */
	REGS_VECTOR = 1 << 1,
	REGS_SYSTEM = 1 << 2, /* SQ_WAVE_* and the trap temporaries */
	REGS_ALL = REGS_SCALAR | REGS_VECTOR | REGS_SYSTEM,
};

/* A whole document, to add to and print, of a grouped capture. SQ_WAVE_* are in it whatever `regs` says. */
struct json_object *wave_capture_to_json(const struct wave_capture *capture, unsigned regs);

/* Checks only the first bytes, so a truncated file matches too. `text` ends with a NUL. */
bool wave_capture_json_recognise(const char *text);
/* Gives a grouped capture. From a truncated file it keeps the complete waves, and adds a note. On failure `out` is
 * empty, and the message lacks the file's name. */
int wave_capture_from_json(const char *text, size_t size, struct wave_capture *out, struct error *err);
/* Sets `pid` and `process`. `process` may be NULL. */
void wave_process_to_json(struct json_object *object, const struct wave_process *process);
/* What wave_wait_text() says. */
struct json_object *wave_wait_to_json(unsigned waits);
