#include "record/card_totals.h"

#include "base/message.h"
#include "base/text.h"
#include "output/summary.h"

void card_totals_add(struct card_totals *totals, size_t card, const struct row *row)
{
	if (!totals->card[card])
		totals->card[card] = totals_new(row->columns);
	totals_add(totals->card[card], row);
}

void card_totals_clear(struct card_totals *totals)
{
	for (size_t i = 0; i < GPU_MAX; i++) {
		totals_free(totals->card[i]);
		totals->card[i] = NULL;
	}
}

static double busy_seconds(const struct totals *totals)
{
	return totals_integral(totals, totals->columns->column_of[METRIC_GPU_BUSY]) / 100;
}

static double joules(const struct totals *totals)
{
	double coverage;

	return totals_energy(totals, &coverage);
}

static void append_sum(char text[SUMMARY_MAX], const struct card_totals *totals, const char *label,
		       double (*figure)(const struct totals *totals), const char *unit)
{
	size_t known = 0, unknown = 0;
	double sum = 0;

	for (size_t i = 0; i < GPU_MAX; i++) {
		if (!totals->card[i])
			continue;

		double value = figure(totals->card[i]);

		*(isnan(value) ? &unknown : &known) += 1;
		sum += fmax(value, 0);
	}
	if (!known)
		return;
	text_append(text, SUMMARY_MAX, "\n  %-20s %9.1f %s", label, sum, unit);
	if (figure == joules)
		summary_append_watt_hours(text, sum);
	if (unknown)
		text_append(text, SUMMARY_MAX, " (unknown for %zu of the cards)", unknown);
}

void card_totals_say(const struct card_totals *totals, const struct monitor *monitor, bool of_command, bool may_drop)
{
	char text[SUMMARY_MAX], sums[SUMMARY_MAX] = "";
	bool simulated = false;
	size_t count = 0;

	for (size_t i = 0; i < GPU_MAX; i++) {
		if (!totals->card[i])
			continue;
		message_say_lines(summary_format(text, totals->card[i], monitor_card(monitor, i), of_command),
				  may_drop);
		simulated |= text_after(monitor_card(monitor, i)->gpu, "sim:") != NULL;
		count++;
	}
	append_sum(sums, totals, "GPU time", busy_seconds, "s");
	append_sum(sums, totals, "Energy", joules, "J");
	text_format(text, sizeof(text), "%sTotal of the %zu cards%s", simulated ? "SIMULATED: " : "", count, sums);
	if (count > 1 && *sums)
		message_say_lines(text, may_drop);
}
