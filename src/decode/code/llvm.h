/* LLVM's C disassembler, in a process of its own. LLVM crashes on some invalid encodings and exits on an unknown
 * processor, and neither may end wavetop. Private to this directory. */
#pragma once
#include "decode/code/disassembler.h"

struct llvm_instruction {
	size_t length; /* In words; 0 if there is none, or if LLVM crashed on it. */
	char text[INSTRUCTION_TEXT_MAX];
};

/* Loads the library on the first call, and returns its major version: 0 if there is none from 19 on. */
unsigned llvm_version(void);
/* What $WAVETOP_LLVM names, or NULL. */
const char *llvm_chosen_library(void);

struct llvm_worker;

/* -ENOTSUP if LLVM refuses the processor. */
int llvm_worker_new(const char *isa, const char *features, struct llvm_worker **out);
void llvm_worker_free(struct llvm_worker *worker);
/* Decodes from each of the first `starts` of `count` words, which are at most DISASSEMBLER_BATCH_WORDS. */
void llvm_worker_decode(struct llvm_worker *worker, const uint32_t *words, size_t count, size_t starts,
			struct llvm_instruction *out);
