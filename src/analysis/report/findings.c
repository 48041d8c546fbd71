#include "analysis/report/findings.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/figure.h"
#include "analysis/work.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "metric/partitions.h"

/* Shorter rows are merged, since the advice needs about a second. */
#define WINDOW_NS (900 * MILLISECOND)
/* A note that applies to less of the run than this is left out. */
#define NOTABLE_SHARE 0.05
#define BUSY_PCT 90.0
#define CLOCK_NOISE 0.01
/* Rarer hitches, such as those of a new level, are only a note. */
#define STUTTER_HITCHES_PER_MIN 0.2

struct tally {
	int64_t total_ns, longest_ns, longest_at_ns;
	struct advice advice; /* From the longest stretch. */
	struct row *mean; /* Its values are sums until the end. */
	double *weight;
};

struct clock_mean {
	double sum, seconds;
};

struct judge {
	const struct card *card;
	struct columns *columns; /* Those that advice needs: few of the register bits, which are most of a log. */
	size_t *source; /* Of each, in the log. */
	double *value;
	struct row *window; /* Its values are sums until it is judged. */
	double *weight;
	int64_t window_end_ns, total_ns;

	struct tally *tally;
	size_t tally_count, tally_capacity;
	size_t last; /* The tally of the present stretch. */
	int64_t stretch_ns, stretch_at_ns;

	struct throttling throttling[THROTTLE_KINDS];
	struct clock_mean held_clock[THROTTLE_KINDS], free_clock;
};

static const struct {
	enum metric_id metric;
	const char *reason, *id;
	const char *advice_id; /* Of the advice that tells of the same limit from the sensors. */
} throttle_kinds[THROTTLE_KINDS] = { { METRIC_THROTTLE_POWER, "power", "throttled_power", "power_limit" },
				     { METRIC_THROTTLE_CURRENT, "current", "throttled_current", "" },
				     { METRIC_THROTTLE_THERMAL, "thermal", "throttled_thermal", "thermal_limit" } };

struct judge *judge_new(const struct columns *columns, const struct card *card)
{
	struct judge *judge = memory_new(1, sizeof(*judge));

	judge->card = card;
	judge->columns = columns_new();
	judge->source = memory_new(columns->count, sizeof(*judge->source));
	for (size_t i = 0; i < columns->count; i++)
		if (!metric_is_detail(columns->metric[i]) || work_reads(columns->metric[i]->key))
			judge->source[columns_add(judge->columns, columns->metric[i]->key)] = i;
	judge->window = row_new(judge->columns);
	judge->value = memory_new(columns->count, sizeof(*judge->value));
	judge->weight = memory_new(columns->count, sizeof(*judge->weight));
	return judge;
}

void judge_free(struct judge *judge)
{
	if (!judge)
		return;
	row_free(judge->window);
	free(judge->weight);
	for (size_t i = 0; i < judge->tally_count; i++) {
		row_free(judge->tally[i].mean);
		free(judge->tally[i].weight);
	}
	columns_free(judge->columns);
	free(judge->source);
	free(judge->value);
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
	double largest_share = NAN;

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
		largest_share = fmax(largest_share, share);
	}
	if (largest_share == 0)
		add_clock(&judge->free_clock, row_get(row, METRIC_CLOCK_GFX), seconds);
}

static void add_weighted(struct row *sum, double *weight, const struct row *row)
{
	double seconds = seconds_of(row->interval_ns);

	for (size_t i = 0; i < row->columns->count; i++) {
		if (isnan(row->value[i]))
			continue;
		sum->value[i] = (weight[i] > 0 ? sum->value[i] : 0) + row->value[i] * seconds;
		weight[i] += seconds;
	}
}

static void divide_by_weights(struct row *sum, double *weight)
{
	for (size_t i = 0; i < sum->columns->count; i++) {
		sum->value[i] /= weight[i];
		weight[i] = 0;
	}
}

static void add_to_mean(struct tally *tally, const struct row *row)
{
	if (!tally->mean) {
		tally->mean = row_new(row->columns);
		tally->mean->state = row->state;
		tally->mean->samples = row->samples;
		tally->weight = memory_new(row->columns->count, sizeof(*tally->weight));
	}
	add_weighted(tally->mean, tally->weight, row);
}

static void judge_row(struct judge *judge, const struct row *row, int64_t end_ns)
{
	struct advice advice = advice_without_evidence(row, judge->card);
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
	if (judge->stretch_ns > tally->longest_ns) {
		tally->longest_ns = judge->stretch_ns;
		tally->longest_at_ns = judge->stretch_at_ns;
		tally->advice = advice;
	}
	add_to_mean(tally, row);
	count_throttling(judge, row);
}

static void close_window(struct judge *judge)
{
	struct row *window = judge->window;

	if (!window->interval_ns)
		return;
	divide_by_weights(window, judge->weight);
	judge_row(judge, window, judge->window_end_ns);
	row_clear(window);
}

static void add_row(struct judge *judge, const struct row *row, int64_t end_ns)
{
	struct row *window = judge->window;

	if (row->state != window->state || row->interval_ns >= WINDOW_NS)
		close_window(judge);
	if (row->interval_ns >= WINDOW_NS) {
		judge_row(judge, row, end_ns);
		return;
	}
	add_weighted(window, judge->weight, row);
	window->state = row->state;
	window->samples = row->samples < 0 || window->samples < 0 ? -1 : MIN(window->samples + row->samples, INT32_MAX);
	window->interval_ns += row->interval_ns;
	judge->window_end_ns = end_ns;
	if (window->interval_ns >= WINDOW_NS)
		close_window(judge);
}

void judge_add(struct judge *judge, const struct row *row, int64_t end_ns)
{
	struct row narrow = *row;

	narrow.columns = judge->columns;
	narrow.value = judge->value;
	for (size_t i = 0; i < judge->columns->count; i++)
		narrow.value[i] = row->value[judge->source[i]];
	add_row(judge, &narrow, end_ns);
}

static struct finding *start_finding(struct finding_list *findings, const char *id, const char *verdict, int64_t ns,
				     int64_t of_ns)
{
	struct finding *finding = ARRAY_APPEND(findings->finding, findings->count, findings->capacity);
	char length[NUMBER_TEXT_MAX], share[FIGURE_MAX];

	finding->id = id;
	text_copy(finding->verdict, sizeof(finding->verdict), verdict);
	finding->seconds = seconds_of(ns);
	text_format(finding->text, sizeof(finding->text), "%s for %s (%s of the run)", verdict,
		    number_format_duration(length, ns), figure_share(share, (double)ns / (double)of_ns));
	return finding;
}

/* Gives the advice the figures of all its time. Where those lead to other advice, it gets none. */
static void settle_evidence(const struct judge *judge, struct tally *tally)
{
	divide_by_weights(tally->mean, tally->weight);

	struct advice of_mean = advice_for(tally->mean, judge->card);

	if (advice_is_same(&of_mean, &tally->advice) && of_mean.room_hz > 0)
		tally->advice = of_mean;
	text_copy(tally->advice.evidence, sizeof(tally->advice.evidence),
		  advice_is_same(&of_mean, &tally->advice) ? of_mean.evidence : "");
}

/* The advice for a card that is not active speaks of the present. */
static void word_for_the_past(struct tally *tally)
{
	struct advice *advice = &tally->advice;
	enum row_state state = tally->mean->state;

	if (strcmp(advice->id, row_state_names[state]))
		return;
	*advice->evidence = '\0';
	advice->next_step = state == STATE_RESET ? "See dmesg." : state == STATE_LOST ? advice->next_step : "";
	if (!row_state_is_rest(state))
		text_copy(advice->verdict, sizeof(advice->verdict),
			  state == STATE_RESET ? "The GPU was being reset" : "The card was gone");
}

static void add_advice(const struct judge *judge, const struct tally *tally, const struct wall_clock *clock,
		       struct finding_list *findings)
{
	const struct advice *advice = &tally->advice;
	char verdict[sizeof(advice->verdict) + 1], at[FIGURE_MAX];

	/* The comma keeps a rate apart from the duration that follows. */
	text_format(verdict, sizeof(verdict), "%s%s", advice->verdict, advice->room_hz > 0 ? "," : "");

	struct finding *finding = start_finding(findings, advice->id, verdict, tally->total_ns, judge->total_ns);

	text_copy(finding->verdict, sizeof(finding->verdict), advice->verdict);
	finding->level = advice->level;
	finding->cause = advice->cause;
	if ((double)tally->total_ns < (1 - NOTABLE_SHARE) * (double)judge->total_ns)
		text_append(finding->text, sizeof(finding->text), ", %sfrom %s",
			    tally->longest_ns < tally->total_ns ? "longest " : "",
			    wall_clock_text(at, clock, tally->longest_at_ns));
	text_append(finding->text, sizeof(finding->text), "%s%s.%s%s", *advice->evidence ? ": " : "", advice->evidence,
		    *advice->next_step ? " " : "", advice->next_step);
}

static void add_throttling(const struct judge *judge, size_t kind, const struct throttling *throttling,
			   struct finding_list *findings)
{
	const char *next_step = NULL;
	char verdict[96];

	text_format(verdict, sizeof(verdict), "Throttled by a %s limit", throttling->reason);

	struct finding *finding = start_finding(findings, throttle_kinds[kind].id, verdict,
						llround(throttling->busy_seconds * 1e9), judge->total_ns);

	finding->level = ADVICE_WARNING;
	if (!isnan(throttling->clock_mhz))
		text_append(finding->text, sizeof(finding->text), ": the core ran at %.0f MHz", throttling->clock_mhz);
	/* If it was no faster without a limit, it was doing other work. */
	if (throttling->free_clock_mhz >= (1 + CLOCK_NOISE) * throttling->clock_mhz)
		text_append(finding->text, sizeof(finding->text), ", against %.0f MHz with no limit",
			    throttling->free_clock_mhz);
	for (size_t i = 0; i < judge->tally_count; i++)
		if (!strcmp(judge->tally[i].advice.id, throttle_kinds[kind].advice_id))
			next_step = judge->tally[i].advice.next_step;
	text_append(finding->text, sizeof(finding->text), ".%s%s", next_step ? " " : "", next_step ?: "");
	/* Unless the sensors show the limit for much longer than the firmware does. */
	for (struct finding *other = findings->finding; other < finding; other++)
		if (!strcmp(other->id, throttle_kinds[kind].advice_id))
			(other->seconds > 2 * finding->seconds ? finding : other)->is_repeat = true;
}

void judge_finish(struct judge *judge, const struct wall_clock *clock, struct finding_list *findings,
		  struct throttling throttling[THROTTLE_KINDS])
{
	const struct clock_mean *unheld = &judge->free_clock;

	close_window(judge);
	for (struct tally *tally = judge->tally; tally < judge->tally + judge->tally_count; tally++) {
		bool is_unknown = !strcmp(tally->advice.id, "unknown");
		double least = is_unknown ? 0.5 : NOTABLE_SHARE;

		/* Its cure is more samples, which a log of other things does not lack. */
		if (is_unknown && judge->columns->column_of[METRIC_GPU_BUSY] < 0)
			continue;
		settle_evidence(judge, tally);
		word_for_the_past(tally);
		if (tally->advice.level == ADVICE_WARNING || (double)tally->total_ns >= least * (double)judge->total_ns)
			add_advice(judge, tally, clock, findings);
	}
	for (size_t i = 0; i < THROTTLE_KINDS; i++) {
		const struct clock_mean *held = &judge->held_clock[i];

		throttling[i] = judge->throttling[i];
		throttling[i].reason = throttle_kinds[i].reason;
		throttling[i].clock_mhz = held->seconds > 0 ? held->sum / held->seconds : NAN;
		throttling[i].free_clock_mhz = unheld->seconds >= 1 ? unheld->sum / unheld->seconds : NAN;
		if (throttling[i].busy_seconds >= 1)
			add_throttling(judge, i, &throttling[i], findings);
	}
}

void find_stutter(const struct pacing *pacing, const struct wall_clock *clock, int64_t start_ns,
		  struct finding_list *findings)
{
	if (!(pacing->hitches > 0))
		return;

	struct finding *finding = ARRAY_APPEND(findings->finding, findings->count, findings->capacity);
	char at[FIGURE_MAX];

	*finding = (struct finding){ .id = "stutter", .seconds = pacing->hitch_seconds, .verdict = "Stutter" };
	finding->level = pacing->hitches_per_min >= STUTTER_HITCHES_PER_MIN ? ADVICE_WARNING : ADVICE_NOTE;
	text_format(finding->text, sizeof(finding->text),
		    "Stutter: %.0f hitch%s. The slowest frame took %.0f ms, at %s; the median is %.1f ms.",
		    pacing->hitches, pacing->hitches == 1 ? "" : "es", pacing->max_ms,
		    wall_clock_text(at, clock, pacing->slowest_end_ns - start_ns), pacing->p50_ms);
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

const char *findings_main_verdict(const struct finding_list *findings)
{
	const struct finding *longest = NULL;

	for (size_t i = 0; i < findings->count; i++)
		if (!longest || findings->finding[i].seconds > longest->seconds)
			longest = &findings->finding[i];
	return longest ? longest->verdict : "";
}
