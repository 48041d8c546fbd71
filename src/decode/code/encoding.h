/* The length of an instruction from its format alone, for those that LLVM cannot decode. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* Ten times the major version, plus the minor: 103 for "gfx1030", and 90 for "gfx90a". */
int encoding_generation(const char *isa);
/* In words, for gfx8 and later; 0 if `first` is in no format. */
size_t encoding_length(int generation, uint32_t first, uint32_t second);
