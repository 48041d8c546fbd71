#include "output/html/plot.h"

#include <math.h>

#include "base/memory.h"
#include "output/html/page.h"

/* In pixels. Across, positions are percentages, so that text keeps its size at any width. */
#define TOP 8
#define AXIS_HEIGHT 22
#define DOT_LINE_HEIGHT 36
#define HISTOGRAM_HEIGHT 160
#define TICKS_MAX 40

struct range {
	double low, high;
};

static void widen(struct range *range, double value)
{
	if (isfinite(value))
		*range = (struct range){ fmin(range->low, value), fmax(range->high, value) };
}

static double percent_along(struct range range, double value)
{
	return 100 * (value - range.low) / (range.high - range.low);
}

static void begin_figure(FILE *page, const char *title, const char *unit)
{
	fputs("<figure class=\"plot\">", page);
	page_caption(page, title, unit);
}

static void put_key(FILE *page, const char *label, int colour)
{
	fprintf(page, "<span class=\"key\"><i style=\"background:var(--line%d)\"></i>", colour % PAGE_COLOURS);
	page_text(page, label);
	fputs("</span>", page);
}

static void put_tick(FILE *page, double x, int bottom, double value)
{
	fprintf(page, "<line class=\"grid\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"%d\" y2=\"%d\"/>", x, x, TOP, bottom + 4);
	fprintf(page, "<text x=\"%.2f%%\" y=\"%d\" text-anchor=\"middle\">%.7g</text>\n", x, bottom + 16, value);
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double least)
{
	double power = pow(10, floor(log10(least)));

	return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void put_dots(FILE *page, const struct plot_dots *group, struct range range, int y)
{
	double sum = 0, known = 0;

	fprintf(page, "<g style=\"color:var(--line%d)\">", group->colour % PAGE_COLOURS);
	for (size_t i = 0; i < group->count; i++) {
		if (!isfinite(group->value[i]))
			continue;
		/* At three heights, so that equal values do not hide each other. */
		fprintf(page, "<circle cx=\"%.2f%%\" cy=\"%d\" r=\"4.5\"><title>Run %zu: %.5g</title></circle>\n",
			percent_along(range, group->value[i]), y + 7 * ((int)((i + 1) % 3) - 1), i + 1,
			group->value[i]);
		sum += group->value[i];
		known++;
	}
	if (known > 1)
		fprintf(page, "<rect x=\"%.2f%%\" y=\"%d\" width=\"2\" height=\"30\"><title>Mean: %.5g</title></rect>",
			percent_along(range, sum / known), y - 15, sum / known);
	fputs("</g>\n", page);
}

void plot_dots(FILE *page, const char *title, const char *unit, const struct plot_dots *groups, size_t count)
{
	struct range range = { INFINITY, -INFINITY };
	int bottom = TOP + DOT_LINE_HEIGHT * (int)count;

	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < groups[i].count; j++)
			widen(&range, groups[i].value[j]);
	if (range.low > range.high)
		return;

	/* At least 2% wide, or a difference of nothing would fill the chart. */
	double step = round_step(fmax(fmax(range.high - range.low, 0.02 * fabs(range.high)), 1e-6) / 5);

	range = (struct range){ fmax(step * floor(range.low / step - 0.2), range.low < 0 ? -INFINITY : 0),
				step * ceil(range.high / step + 0.2) };
	begin_figure(page, title, unit);
	for (size_t i = 0; i < count; i++)
		put_key(page, groups[i].label, groups[i].colour);
	fprintf(page, "<svg height=\"%d\">\n", bottom + AXIS_HEIGHT);
	for (int i = 0; i < TICKS_MAX && range.low + (i - 0.5) * step < range.high; i++) {
		double value = step * round(range.low / step + i) + 0.0;

		put_tick(page, percent_along(range, value), bottom, value);
	}
	for (size_t i = 0; i < count; i++)
		put_dots(page, &groups[i], range, TOP + DOT_LINE_HEIGHT * (int)i + DOT_LINE_HEIGHT / 2);
	fputs("</svg></figure>\n", page);
}

static double total_weight(const struct plot_bins *line)
{
	double total = 0;

	for (size_t i = 0; i < line->count; i++)
		total += line->weight[i];
	return total;
}

/* Here ranges are of logarithms to base 10. */
static void put_log_axes(FILE *page, struct range across, struct range up)
{
	static const double factors[] = { 1, 2, 5, 1.5, 3, 4, 6, 8 }; /* A wider range takes fewer. */
	double decades = across.high - across.low;
	size_t count = decades < 1.3 ? ARRAY_SIZE(factors) : decades < 5 ? 3 : 1;

	for (int i = 0; i < TICKS_MAX && floor(across.low) + i <= across.high; i++) {
		for (size_t j = 0; j < count; j++) {
			double value = factors[j] * pow(10, floor(across.low) + i),
			       x = percent_along(across, log10(value));

			if (x >= 0 && x <= 100)
				put_tick(page, x, TOP + HISTOGRAM_HEIGHT, value);
		}
	}
	for (int i = 0; i < TICKS_MAX && -i >= up.low; i++) {
		double y = TOP + HISTOGRAM_HEIGHT * (1 - percent_along(up, -i) / 100);

		fprintf(page, "<line class=\"grid\" x2=\"100%%\" y1=\"%.0f\" y2=\"%.0f\"/>", y, y);
		fprintf(page, "<text x=\"-6\" y=\"%.0f\" text-anchor=\"end\">%.*f%%</text>\n", y + 4, MAX(i - 2, 0),
			pow(10, 2 - i));
	}
}

static void put_bins(FILE *page, const struct plot_bins *line, struct range across, struct range up)
{
	double total = total_weight(line);

	fprintf(page, "<g class=\"bins\" style=\"color:var(--line%d)\">\n", line->colour % PAGE_COLOURS);
	for (size_t i = 0; i < line->count; i++) {
		if (!(line->weight[i] > 0))
			continue;

		double left = percent_along(across, log10(line->edge[i]));
		double height = HISTOGRAM_HEIGHT * percent_along(up, log10(line->weight[i] / total)) / 100;

		fprintf(page, "<rect x=\"%.2f%%\" width=\"%.2f%%\" y=\"%.1f\" height=\"%.1f\">", left,
			percent_along(across, log10(line->edge[i + 1])) - left, TOP + HISTOGRAM_HEIGHT - height,
			height);
		fprintf(page, "<title>%.4g to %.4g: %.0f (%.3g%%)</title></rect>\n", line->edge[i], line->edge[i + 1],
			line->weight[i], 100 * line->weight[i] / total);
	}
	fputs("</g>\n", page);
}

void plot_histogram(FILE *page, const char *title, const char *unit, const struct plot_bins *lines, size_t count)
{
	struct range across = { INFINITY, -INFINITY }, up = { 0, 0 };

	for (const struct plot_bins *line = lines; line < lines + count; line++) {
		double total = total_weight(line);

		for (size_t i = 0; i < line->count; i++) {
			if (!(line->weight[i] > 0))
				continue;
			widen(&across, log10(line->edge[i]));
			widen(&across, log10(line->edge[i + 1]));
			widen(&up, log10(line->weight[i] / total));
		}
	}
	if (across.low > across.high)
		return;
	across = (struct range){ across.low - 0.1, across.high + 0.1 };
	up.low = floor(up.low - 0.3);
	begin_figure(page, title, unit);
	for (size_t i = 0; i < count; i++)
		put_key(page, lines[i].label, lines[i].colour);
	fprintf(page, "<svg height=\"%d\">\n", TOP + HISTOGRAM_HEIGHT + AXIS_HEIGHT);
	put_log_axes(page, across, up);
	for (size_t i = 0; i < count; i++)
		put_bins(page, &lines[i], across, up);
	fputs("</svg></figure>\n", page);
}
