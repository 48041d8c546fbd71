#include "output/summary.h"

#include "analysis/figure.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define WHOLE_RUN_SHARE 0.95

enum statistic { MEAN, PEAK, TOTAL };

static const struct line {
	enum metric_id metric;
	enum statistic statistic;
	const char *label;
	int decimals;
	bool always; /* It is shown as unknown, not left out, if it was logged or a command ran. */
} lines[] = {
	{ METRIC_GPU_BUSY, MEAN, "GPU busy", 1, true },
	{ METRIC_CMD_GFX, MEAN, "Command's graphics", 1, true },
	{ METRIC_CMD_COMPUTE, MEAN, "Command's compute", 1, true },
	{ METRIC_CMD_VIDEO, MEAN, "Command's video", 1, false },
	{ METRIC_CMD_VRAM, PEAK, "Command's peak VRAM", 0, false },
	{ METRIC_CLOCK_GFX, MEAN, "Mean core clock", 0, false },
	{ METRIC_TEMP_JUNCTION, PEAK, "Peak hotspot", 0, false },
	{ METRIC_POWER_GPU, MEAN, "Mean power", 1, false },
	{ METRIC_ENERGY_GPU, TOTAL, "Energy", 1, true },
};

static double value_of(const struct totals *totals, int column, enum statistic statistic)
{
	if (!totals_know(totals, column))
		return NAN;
	if (statistic == PEAK)
		return totals->column[column].max;
	return statistic == TOTAL ? totals_integral(totals, column) : totals_mean(totals, column);
}

void summary_append_watt_hours(char text[SUMMARY_MAX], double joules)
{
	char figure[FIGURE_MAX];

	if (joules >= JOULES_PER_WH)
		text_append(text, SUMMARY_MAX, " = %s", figure_energy(figure, joules, joules));
}

char *summary_format(char text[SUMMARY_MAX], const struct totals *totals, const struct card *card, bool of_command)
{
	char duration[NUMBER_TEXT_MAX], left_out[128];

	text_format(text, SUMMARY_MAX, "%s%s on %s (%s)", text_after(card->gpu, "sim:") ? "SIMULATED: " : "",
		    number_format_duration(duration, totals->duration_ns), card->name, card->gpu);
	for (const struct line *line = lines; line < lines + ARRAY_SIZE(lines); line++) {
		int column = totals->columns->column_of[line->metric];
		double value = value_of(totals, column, line->statistic), share = totals_coverage(totals, column);

		if (isnan(value)) {
			if (line->always && (of_command || column >= 0))
				text_append(text, SUMMARY_MAX, "\n  %-20s %9s", line->label, "unknown");
			continue;
		}
		text_append(text, SUMMARY_MAX, "\n  %-20s %9.*f %s", line->label, line->decimals, value,
			    units[metrics[line->metric].unit].symbol);
		if (line->metric == METRIC_GPU_BUSY && share < WHOLE_RUN_SHARE)
			text_append(text, SUMMARY_MAX, " (measured for %.0f%% of the time)", 100 * share);
		if (line->metric != METRIC_ENERGY_GPU)
			continue;
		summary_append_watt_hours(text, value);
		if (share < WHOLE_RUN_SHARE)
			text_append(text, SUMMARY_MAX, " (leaves out %s)",
				    totals_energy_left_out(totals, left_out, sizeof(left_out)));
		if (card->apu)
			text_append(text, SUMMARY_MAX, " (the whole package, CPU included)");
	}
	return text;
}
