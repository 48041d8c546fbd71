/* The text of a pp_dpm_* file: the levels of a clock or of the PCIe link, with a star on the current one. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#define DPM_LEVELS_MAX 32

struct dpm_table {
	struct dpm_level {
		double speed; /* MHz, or GT/s for the link. */
		unsigned lanes; /* 0 for a clock. */
		bool starred;
	} level[DPM_LEVELS_MAX];
	size_t count;
};

/* Lines that are not levels are left out. */
void dpm_parse(const char *text, struct dpm_table *table);
/* NULL if no level has a star, or if those that have one differ. */
const struct dpm_level *dpm_present(const struct dpm_table *table);
/* NAN if there are no levels. */
double dpm_highest(const struct dpm_table *table);
/* "500 [1800] 2660 MHz" or "2.5x1 [16x16] GT/s"; empty if there are no levels. Returns `out`. */
char *dpm_describe(char *out, size_t size, const struct dpm_table *table);
