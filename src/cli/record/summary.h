/* The few lines that end `log -- CMD`, for one card. */
#pragma once
#include "metric/card.h"

#define SUMMARY_FIGURES 9

/* A zeroed one has seen no rows. */
struct summary {
	int64_t elapsed_ns;
	struct summary_figure {
		double known_s, integral, sum, peak;
	} figure[SUMMARY_FIGURES];
};

void summary_add(struct summary *summary, const struct row *row);
/* On stderr; nothing if there were no rows. */
void summary_print(const struct summary *summary, const struct card *card);
