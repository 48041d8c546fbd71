/* LLVM's AMDGPU disassembler. The library is large and optional, so it is loaded on first use and never unloaded.
 * $WAVETOP_LLVM names another library. Each disassembler forks a process that runs it. One thread at a time for each
 * disassembler. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define INSTRUCTION_WORDS_MAX 5 /* An image instruction of gfx10 with a list of addresses. */
#define INSTRUCTION_TEXT_MAX 256
#define DISASSEMBLER_BATCH_WORDS 128

struct disassembler;

/* `isa` is such as "gfx1030". From gfx10 the wave size changes how masks are printed. Fails without LLVM, or for a chip
 * that it cannot disassemble. */
int disassembler_open(const char *isa, bool wave64, struct disassembler **out, struct error *err);
void disassembler_close(struct disassembler *disassembler);

/* The instruction at the start of `words`. Returns its length in words, or 0 if there is none. */
size_t disassembler_decode(struct disassembler *disassembler, const uint32_t *words, size_t count,
			   char text[INSTRUCTION_TEXT_MAX]);
/* The length of an instruction that cannot be decoded, going by its format. It may be more than `count`, and is 0 if
 * the first word is in no format. */
size_t disassembler_length(const struct disassembler *disassembler, const uint32_t *words, size_t count);
/* Only for speed: decodes from each of up to DISASSEMBLER_BATCH_WORDS words in one call to LLVM's process. */
void disassembler_prepare(struct disassembler *disassembler, const uint32_t *words, size_t count);
