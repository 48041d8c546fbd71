#include "cli/record/summary.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/command.h"

#define WHOLE_RUN_SHARE 0.95

enum statistic { MEAN, PEAK, TOTAL };

static const struct line {
	enum metric_id metric;
	enum statistic statistic;
	const char *label;
	int decimals;
	bool always; /* It is shown as unknown, not left out. */
} lines[SUMMARY_FIGURES] = {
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

void summary_add(struct summary *summary, const struct row *row)
{
	summary->elapsed_ns += row->interval_ns;
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		struct summary_figure *figure = &summary->figure[i];
		double value = row_get(row, lines[i].metric);

		if (isnan(value))
			continue;
		figure->peak = figure->known_s > 0 ? fmax(figure->peak, value) : value;
		figure->known_s += seconds_of(row->interval_ns);
		figure->integral += value * seconds_of(row->interval_ns);
		figure->sum += value;
	}
}

static double value_of(const struct summary_figure *figure, enum statistic statistic)
{
	return statistic == PEAK ? figure->peak : statistic == TOTAL ? figure->sum : figure->integral / figure->known_s;
}

void summary_print(const struct summary *summary, const struct card *card)
{
	char text[1024], duration[NUMBER_TEXT_MAX];

	if (!summary->elapsed_ns)
		return;
	text_format(text, sizeof(text), "%s%s on %s (%s)", text_after(card->gpu, "sim:") ? "SIMULATED: " : "",
		    number_format_duration(duration, summary->elapsed_ns), card->name, card->gpu);
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		const struct line *line = &lines[i];
		const struct summary_figure *figure = &summary->figure[i];
		double share = figure->known_s / seconds_of(summary->elapsed_ns);

		if (share > 0)
			text_append(text, sizeof(text), "\n  %-20s %9.*f %s", line->label, line->decimals,
				    value_of(figure, line->statistic), units[metrics[line->metric].unit].symbol);
		else if (line->always)
			text_append(text, sizeof(text), "\n  %-20s %9s", line->label, "unknown");
		if (line->always && share > 0 && share < WHOLE_RUN_SHARE)
			text_append(text, sizeof(text), " (measured for %.0f%% of the time)", 100 * share);
		if (line->metric == METRIC_ENERGY_GPU && share > 0 && card->apu)
			text_append(text, sizeof(text), " (the whole package, CPU included)");
	}
	cli_say("%s", text);
}
