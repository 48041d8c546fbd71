/* Charts of a page whose axis is not time. They are plain SVG. Colours are numbered as in struct chart_line. */
#pragma once
#include <stddef.h>
#include <stdio.h>

struct plot_dots {
	const char *label;
	int colour;
	const double *value; /* NAN is left out. */
	size_t count;
};

/* A line for each group, with a dot for each value and a tick at their mean. */
void plot_dots(FILE *page, const char *title, const char *unit, const struct plot_dots *groups, size_t count);

struct plot_bins {
	const char *label;
	int colour;
	const double *edge; /* count + 1 of them, rising and above 0. */
	const double *weight;
	size_t count;
};

/* Each bin's share of its line's weight. Both axes are logarithmic, so that one slow frame in a million shows. */
void plot_histogram(FILE *page, const char *title, const char *unit, const struct plot_bins *lines, size_t count);
