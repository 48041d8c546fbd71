/* The few lines that end `log -- CMD`, for one card. */
#pragma once
#include "analysis/totals.h"

/* On stderr. */
void summary_print(const struct totals *totals, const struct card *card);
