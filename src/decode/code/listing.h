/* Shader code as lines. Instructions vary in length and nothing marks a program's start, so the lines before a PC are
 * those on which every possible decoding agrees. */
#pragma once
#include "decode/code/disassembler.h"
#include "decode/vm/reader.h"

#define CODE_CONTEXT_LINES 8 /* On each side of a PC. */
#define CODE_NEAR_BYTES 256 /* Bytes read for them, on each side. */
#define CODE_WHOLE_BYTES (256 * 1024) /* How far a whole program is followed, on each side. */

struct code_line {
	uint64_t address;
	uint32_t word[INSTRUCTION_WORDS_MAX];
	size_t word_count;
	char *text; /* NULL if it is not disassembled. Without LLVM, a line is one word, which may be an operand. */
};

/* Its lines are contiguous. A zeroed one is empty. */
struct code_listing {
	unsigned vmid;
	uint64_t pc; /* The PC that it was listed for. */
	struct code_line *line;
	size_t count, capacity;
	bool has_start, has_end; /* Whether its first and last lines seem to be the program's. */
	char *problem; /* Why it has no lines; else NULL. */
};

struct code_source {
	struct vm_reader memory;
	struct disassembler *disassembler; /* NULL to list hex words. */
	int gfx_major;
};

/* The lines around `pc`, or with `whole` its program. Both of these always fill `out`, with lines or with a problem. */
void code_list_around(const struct code_source *source, unsigned vmid, uint64_t pc, bool whole,
		      struct code_listing *out);
/* From an address that is known to begin an instruction, for `size` bytes; with a size of 0, to the program's end. */
void code_list_from(const struct code_source *source, unsigned vmid, uint64_t start, size_t size,
		    struct code_listing *out);

/* Appends a line, and copies `text`, which may be NULL. */
void code_listing_add(struct code_listing *listing, uint64_t address, const uint32_t *words, size_t count,
		      const char *text);
/* The line that begins at `address`, or NULL. */
const struct code_line *code_listing_find(const struct code_listing *listing, uint64_t address);
void code_listing_clear(struct code_listing *listing);
