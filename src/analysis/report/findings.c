#include "analysis/report/findings.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/figure.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "metric/partitions.h"

/* Shorter rows are merged, since the advice needs about a second. */
#define WINDOW_NS (900 * MILLISECOND)
/* A note that applies to less of the run than this is left out. */
#define NOTABLE_SHARE 0.05
#define BUSY_PCT 90.0

struct tally {
	int64_t total_ns, longest_ns, longest_at_ns;
	struct advice advice; /* From the longest stretch. */
};

struct clock_mean {
	double sum, seconds;
};

struct judge {
	const struct card *card;
	struct row *window; /* Its values are sums until it is judged. */
	double *weight;
	int64_t window_end_ns, total_ns;

	struct tally *tally;
	size_t tally_count, tally_capacity;
	size_t last; /* The tally of the present stretch. */
	int64_t stretch_ns, stretch_at_ns;

	struct throttling throttling[THROTTLE_KINDS];
	struct clock_mean held_clock[THROTTLE_KINDS], free_clock[THROTTLE_KINDS];
};

static const struct {
	enum metric_id metric;
	const char *reason, *id;
} throttle_kinds[THROTTLE_KINDS] = { { METRIC_THROTTLE_POWER, "power", "throttled_power" },
				     { METRIC_THROTTLE_CURRENT, "current", "throttled_current" },
				     { METRIC_THROTTLE_THERMAL, "thermal", "throttled_thermal" } };

struct judge *judge_new(const struct columns *columns, const struct card *card)
{
	struct judge *judge = memory_new(1, sizeof(*judge));

	judge->card = card;
	judge->window = row_new(columns);
	judge->weight = memory_new(columns->count, sizeof(*judge->weight));
	return judge;
}

void judge_free(struct judge *judge)
{
	if (!judge)
		return;
	row_free(judge->window);
	free(judge->weight);
	free(judge->tally);
	free(judge);
}

static void add_clock(struct clock_mean *mean, double mhz, double seconds)
{
	if (isnan(mhz))
		return;
	mean->sum += mhz * seconds;
	mean->seconds += seconds;
}

static void count_throttling(struct judge *judge, const struct row *row)
{
	double seconds = seconds_of(row->interval_ns), busy_pct = row_get(row, METRIC_GPU_BUSY);

	if (isnan(busy_pct))
		busy_pct = row_get(row, METRIC_DRIVER_BUSY);
	busy_pct = partition_highest_pct(row, busy_pct);
	for (size_t i = 0; i < THROTTLE_KINDS; i++) {
		double share = row_get(row, throttle_kinds[i].metric) / 100;

		if (!(share >= 0 && share <= 1))
			continue;
		judge->throttling[i].known = true;
		judge->throttling[i].seconds += share * seconds;
		/* Some firmware reports throttling at light load too, where it has no effect. */
		if (!(busy_pct >= BUSY_PCT))
			continue;
		judge->throttling[i].busy_seconds += share * seconds;
		add_clock(&judge->held_clock[i], row_get(row, METRIC_CLOCK_GFX), share * seconds);
		add_clock(&judge->free_clock[i], row_get(row, METRIC_CLOCK_GFX), (1 - share) * seconds);
	}
}

static void judge_row(struct judge *judge, const struct row *row, int64_t end_ns)
{
	struct advice advice = advice_for(row, judge->card);
	size_t index = 0;

	while (index < judge->tally_count && !advice_is_same(&judge->tally[index].advice, &advice))
		index++;
	if (index == judge->tally_count)
		ARRAY_APPEND(judge->tally, judge->tally_count, judge->tally_capacity)->advice = advice;
	if (index != judge->last || !judge->stretch_ns) {
		judge->last = index;
		judge->stretch_ns = 0;
		judge->stretch_at_ns = end_ns - row->interval_ns;
	}

	struct tally *tally = &judge->tally[index];

	judge->total_ns += row->interval_ns;
	judge->stretch_ns += row->interval_ns;
	tally->total_ns += row->interval_ns;
	if (judge->stretch_ns > tally->longest_ns)
		*tally = (struct tally){ tally->total_ns, judge->stretch_ns, judge->stretch_at_ns, advice };
	count_throttling(judge, row);
}

static void close_window(struct judge *judge)
{
	struct row *window = judge->window;

	if (!window->interval_ns)
		return;
	for (size_t i = 0; i < window->columns->count; i++) {
		window->value[i] /= judge->weight[i];
		judge->weight[i] = 0;
	}
	judge_row(judge, window, judge->window_end_ns);
	row_clear(window);
}

void judge_add(struct judge *judge, const struct row *row, int64_t end_ns)
{
	struct row *window = judge->window;
	double seconds = seconds_of(row->interval_ns);

	if (row->state != window->state || row->interval_ns >= WINDOW_NS)
		close_window(judge);
	if (row->interval_ns >= WINDOW_NS) {
		judge_row(judge, row, end_ns);
		return;
	}
	for (size_t i = 0; i < row->columns->count; i++) {
		if (isnan(row->value[i]))
			continue;
		window->value[i] = (judge->weight[i] > 0 ? window->value[i] : 0) + row->value[i] * seconds;
		judge->weight[i] += seconds;
	}
	window->state = row->state;
	window->samples = row->samples < 0 || window->samples < 0 ? -1 : MIN(window->samples + row->samples, INT32_MAX);
	window->interval_ns += row->interval_ns;
	judge->window_end_ns = end_ns;
	if (window->interval_ns >= WINDOW_NS)
		close_window(judge);
}

static struct finding *start_finding(struct finding_list *findings, const char *id, const char *verdict, int64_t ns,
				     int64_t of_ns)
{
	struct finding *finding = ARRAY_APPEND(findings->finding, findings->count, findings->capacity);
	char length[NUMBER_TEXT_MAX], share[FIGURE_MAX];

	finding->id = id;
	finding->seconds = seconds_of(ns);
	text_format(finding->text, sizeof(finding->text), "%s for %s (%s of the run)", verdict,
		    number_format_duration(length, ns), figure_share(share, (double)ns / (double)of_ns));
	return finding;
}

static void add_advice(const struct judge *judge, const struct tally *tally, struct finding_list *findings)
{
	const struct advice *advice = &tally->advice;
	char verdict[sizeof(advice->verdict) + 1], at[FIGURE_MAX];

	/* The comma keeps a rate apart from the duration that follows. */
	text_format(verdict, sizeof(verdict), "%s%s", advice->verdict, advice->room_hz > 0 ? "," : "");

	struct finding *finding = start_finding(findings, advice->id, verdict, tally->total_ns, judge->total_ns);

	finding->level = advice->level;
	finding->cause = advice->cause;
	if (tally->total_ns < judge->total_ns)
		text_append(finding->text, sizeof(finding->text), ", %sfrom %s",
			    tally->longest_ns < tally->total_ns ? "the longest stretch " : "",
			    figure_clock(at, tally->longest_at_ns));
	text_append(finding->text, sizeof(finding->text), ": %s%s. %s",
		    tally->total_ns > 2 * WINDOW_NS && strpbrk(advice->evidence, "0123456789") ? "for example, " : "",
		    advice->evidence, advice->next_step);
}

static void add_throttling(const struct judge *judge, size_t kind, const struct throttling *throttling,
			   struct finding_list *findings)
{
	char verdict[96];

	text_format(verdict, sizeof(verdict), "Throttled by a %s limit while busy", throttling->reason);

	struct finding *finding = start_finding(findings, throttle_kinds[kind].id, verdict,
						llround(throttling->busy_seconds * 1e9), judge->total_ns);

	finding->level = ADVICE_WARNING;
	if (!isnan(throttling->clock_mhz))
		text_append(finding->text, sizeof(finding->text), ": the core ran at %.0f MHz", throttling->clock_mhz);
	if (!isnan(throttling->clock_mhz) && !isnan(throttling->free_clock_mhz))
		text_append(finding->text, sizeof(finding->text), ", against %.0f MHz when busy without it",
			    throttling->free_clock_mhz);
	text_append(finding->text, sizeof(finding->text), ".");
}

void judge_finish(struct judge *judge, struct finding_list *findings, struct throttling throttling[THROTTLE_KINDS])
{
	close_window(judge);
	for (const struct tally *tally = judge->tally; tally < judge->tally + judge->tally_count; tally++) {
		double least = strcmp(tally->advice.id, "unknown") ? NOTABLE_SHARE : 0.5;

		if (tally->advice.level == ADVICE_WARNING || (double)tally->total_ns >= least * (double)judge->total_ns)
			add_advice(judge, tally, findings);
	}
	for (size_t i = 0; i < THROTTLE_KINDS; i++) {
		const struct clock_mean *held = &judge->held_clock[i], *unheld = &judge->free_clock[i];

		throttling[i] = judge->throttling[i];
		throttling[i].reason = throttle_kinds[i].reason;
		throttling[i].clock_mhz = held->seconds > 0 ? held->sum / held->seconds : NAN;
		throttling[i].free_clock_mhz = unheld->seconds >= 1 ? unheld->sum / unheld->seconds : NAN;
		if (throttling[i].busy_seconds >= 1)
			add_throttling(judge, i, &throttling[i], findings);
	}
}

static int compare_findings(const void *first, const void *second)
{
	const struct finding *a = first, *b = second;

	if (a->level != b->level)
		return a->level == ADVICE_WARNING ? -1 : 1;
	return a->seconds != b->seconds ? (a->seconds > b->seconds ? -1 : 1) : strcmp(a->id, b->id);
}

void findings_sort(struct finding_list *findings)
{
	if (findings->count)
		qsort(findings->finding, findings->count, sizeof(*findings->finding), compare_findings);
}
