/* The tables of a comparison. */
#pragma once
#include "analysis/compare/result.h"
#include "output/sheet.h"

/* The short table has the headline metrics, and a few others that changed. */
enum table_part {
	TABLE_SHORT,
	TABLE_ALL,
	TABLE_ALL_BUT_BITS, /* Without the register bits that did not change. */
};

/* `suite` is the result whose pairs the comparison is the mean of, or NULL. */
void table_print_changes(struct sheet *sheet, const struct comparison *comparison, const struct result *suite,
			 enum table_part part);
/* How many metrics the short table leaves out, and how many of those changed. */
size_t table_count_rest(const struct comparison *comparison, size_t *changed);
/* Those of a suite are from the first pair that has each. */
void table_print_differences(struct sheet *sheet, const struct comparison *comparison, bool of_suite);
/* Up to `count` of a suite's pairs, from `first`, in the order of their urgency. */
void table_print_pairs(struct sheet *sheet, const struct result *result, size_t first, size_t count);
