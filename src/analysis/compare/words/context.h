/* What else differs between the sides, and what the reader must know to judge a comparison. */
#pragma once
#include "analysis/compare/comparison.h"

void context_add(struct comparison *comparison, const struct run_set sides[2]);
/* Lists a difference, unless one of that name is there. */
void context_add_difference(struct comparison *comparison, const char *what, const char *a, const char *b);
