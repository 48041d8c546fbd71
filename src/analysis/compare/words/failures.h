/* Runs that crashed, hung, timed out or reset the GPU. */
#pragma once
#include "analysis/compare/comparison.h"

/* Adds a sentence to `failures` for each kind of failure on each side. */
void failures_add(struct comparison *comparison, const struct run_set sides[2]);
