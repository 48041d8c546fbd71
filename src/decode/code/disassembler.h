/* LLVM's AMDGPU disassembler. The library is large and optional, so it is loaded on first use and never unloaded.
 * $WAVETOP_LLVM names another library. One thread at a time for each disassembler. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define INSTRUCTION_WORDS_MAX 5 /* An image instruction of gfx10 with a list of addresses. */
#define INSTRUCTION_TEXT_MAX 256

struct disassembler;

/* `isa` is such as "gfx1030". From gfx10 the wave size changes how masks are printed. Fails without LLVM, or for a chip
 * that it cannot disassemble. */
int disassembler_open(const char *isa, bool wave64, struct disassembler **out, struct error *err);
void disassembler_close(struct disassembler *disassembler);

/* The instruction at the start of `words`. Returns its length in words, or 0 if there is none. */
size_t disassembler_decode(struct disassembler *disassembler, const uint32_t *words, size_t count,
			   char text[INSTRUCTION_TEXT_MAX]);
