#include "analysis/compare/headline.h"

#include "base/memory.h"
#include "base/text.h"

/* Two figures for one quantity agree if their changes are within this factor. */
#define AGREEMENT 1.5
/* Power rises faster than the work that it buys: by up to this many times as much, it is the price of that work. */
#define PRICE_OF_WORK 3
/* A change of less than this share does not decide the outcome while a larger one can. */
#define SLIGHT 0.01
#define NOTABLE_STUTTER 0.03
/* A fall in frame rate of this share is never passed over, even if it is not proven. */
#define NOTABLE_SLOWDOWN 0.05

/* In the order of importance. */
static const struct {
	enum metric_id id;
	const char *noun;
	const char *unless; /* It stands in for this metric, if the logs lack that. */
} headlines[] = {
	{ METRIC_FRAME_RATE, "frame rate", NULL }, { METRIC_FRAME_TIME, "frame time", "frame.rate_fps" },
	{ METRIC_FRAME_LOW1, "1% low", NULL },	   { METRIC_FRAME_P99, "p99 frame time", NULL },
	{ METRIC_FRAME_HITCHES, "hitches", NULL }, { METRIC_RUN_WALL, "wall time", NULL },
	{ METRIC_RUN_GPU, "GPU time", NULL },	   { METRIC_RUN_ENERGY, "energy", NULL },
	{ METRIC_POWER_GPU, "power", NULL },	   { METRIC_FRAME_EFFICIENCY, "frames per joule", NULL },
	{ METRIC_TEMP_JUNCTION, "hotspot", NULL }, { METRIC_TEMP_EDGE, "edge temperature", "temp.junction_c" },
	{ METRIC_GPU_BUSY, "GPU busy", NULL },	   { METRIC_DRIVER_BUSY, "GPU load", "gpu.busy_pct" },
	{ METRIC_CLOCK_GFX, "core clock", NULL },  { METRIC_VRAM_USED, "VRAM", NULL },
};

enum relation { EQUAL, PROPORTIONAL, RECIPROCAL, COMPLEMENT };

static const struct {
	const char *key;
	enum metric_id of;
	enum relation relation;
} repeats[] = {
	{ "frame.time_ms", METRIC_FRAME_RATE, RECIPROCAL },    { "energy.gpu_j", METRIC_POWER_GPU, EQUAL },
	{ "driver.busy_pct", METRIC_GPU_BUSY, EQUAL },	       { "grbm_status.gui_active_pct", METRIC_GPU_BUSY, EQUAL },
	{ "grbm_status.cp_busy_pct", METRIC_GPU_BUSY, EQUAL }, { "breakdown.idle_pct", METRIC_GPU_BUSY, COMPLEMENT },
};

/* Figures that usually move together, though each can change alone. */
static const struct {
	enum metric_id one, other;
	enum relation relation;
} kin[] = {
	{ METRIC_FRAME_RATE, METRIC_RUN_WALL, RECIPROCAL },
	{ METRIC_FRAME_RATE, METRIC_FRAME_LOW1, PROPORTIONAL },
	{ METRIC_FRAME_LOW1, METRIC_FRAME_P99, RECIPROCAL },
};

static size_t headline_index(const char *key)
{
	size_t index = 0;

	while (index < ARRAY_SIZE(headlines) && strcmp(key, metrics[headlines[index].id].key))
		index++;
	return index;
}

size_t headline_rank(const char *key)
{
	size_t rank = headline_index(key);

	if (rank == ARRAY_SIZE(headlines))
		for (size_t id = 0; id < METRIC_COUNT && strcmp(key, metrics[id].key); id++)
			rank++;
	return rank;
}

const char *headline_noun(const char *key)
{
	size_t index = headline_index(key);

	return index < ARRAY_SIZE(headlines) ? headlines[index].noun : NULL;
}

/* NULL unless both sides have the metric. */
static struct change *find_compared(const struct comparison *comparison, const char *key)
{
	struct change *change = comparison_find(comparison, key);

	return change && change->verdict != VERDICT_ONE_SIDE ? change : NULL;
}

static double log_ratio(const struct change *change)
{
	return log(change->mean[SIDE_B] / change->mean[SIDE_A]);
}

static bool agree(const struct change *one, const struct change *other, enum relation relation)
{
	bool by_ratio = relation == PROPORTIONAL || relation == RECIPROCAL;
	double ratio = by_ratio ? log_ratio(one) / log_ratio(other) : one->delta / other->delta;

	ratio *= relation == EQUAL || relation == PROPORTIONAL ? 1 : -1;
	return ratio > 1 / AGREEMENT && ratio < AGREEMENT;
}

struct change *headline_repeated_by(const struct comparison *comparison, const struct change *change)
{
	for (size_t i = 0; i < ARRAY_SIZE(repeats); i++) {
		if (strcmp(change->metric->key, repeats[i].key))
			continue;

		struct change *original = find_compared(comparison, metrics[repeats[i].of].key);

		return original && agree(change, original, repeats[i].relation) ? original : NULL;
	}
	return NULL;
}

void headline_confirm_kin(struct comparison *comparison)
{
	for (size_t i = 0; i < ARRAY_SIZE(kin); i++) {
		struct change *one = find_compared(comparison, metrics[kin[i].one].key);
		struct change *other = find_compared(comparison, metrics[kin[i].other].key);

		if (one && other && (one->verdict == VERDICT_CHANGED || other->verdict == VERDICT_CHANGED) &&
		    one->p <= FALSE_ALARM_RATE && other->p <= FALSE_ALARM_RATE && agree(one, other, kin[i].relation))
			one->verdict = other->verdict = VERDICT_CHANGED;
	}
}

void headline_mark(struct comparison *comparison)
{
	for (struct change *change = comparison->change; change < comparison->change + comparison->count; change++) {
		size_t index = headline_index(change->metric->key);

		change->repeats = headline_repeated_by(comparison, change) != NULL;
		change->headline = index < ARRAY_SIZE(headlines) &&
				   !(headlines[index].unless && find_compared(comparison, headlines[index].unless));
	}
}

int change_merit(const struct change *change)
{
	unsigned flags = change->metric->flags;

	if (change->verdict != VERDICT_CHANGED || change->neutral ||
	    !(flags & (METRIC_LOWER_IS_BETTER | METRIC_HIGHER_IS_BETTER)))
		return 0;
	return (change->delta > 0) == !!(flags & METRIC_HIGHER_IS_BETTER) ? 1 : -1;
}

/* The logarithm of how much more work B did each second; 0 if it is not known to have done more or less. */
static double change_in_work(const struct comparison *comparison)
{
	const struct change *rate = find_compared(comparison, metrics[METRIC_FRAME_RATE].key);
	const struct change *wall = find_compared(comparison, metrics[METRIC_RUN_WALL].key);
	const struct change *busy = find_compared(comparison, metrics[METRIC_GPU_BUSY].key);

	if (rate)
		return rate->verdict == VERDICT_CHANGED ? log_ratio(rate) : 0;
	if (wall && wall->verdict == VERDICT_CHANGED)
		return -log_ratio(wall);
	return busy && busy->verdict == VERDICT_CHANGED ? log_ratio(busy) : 0;
}

static bool is_running_cost(const struct metric *metric)
{
	return text_after(metric->key, "power.") || text_after(metric->key, "energy.") ||
	       text_after(metric->key, "temp.") || text_after(metric->key, "fan.");
}

static bool is_gain(const struct change *change)
{
	return (change->delta > 0) == !!(change->metric->flags & METRIC_HIGHER_IS_BETTER);
}

const struct change *headline_stutter(const struct comparison *comparison)
{
	static const enum metric_id ids[] = { METRIC_FRAME_HITCHES, METRIC_FRAME_LOW1, METRIC_FRAME_P99 };
	const struct change *rate = find_compared(comparison, metrics[METRIC_FRAME_RATE].key), *found = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		const struct change *change = find_compared(comparison, metrics[ids[i]].key);

		if (!change || change->verdict != VERDICT_CHANGED || fabs(log_ratio(change)) < NOTABLE_STUTTER)
			continue;
		if (ids[i] != METRIC_FRAME_HITCHES && rate && is_gain(change) == is_gain(rate) &&
		    fabs(log_ratio(change)) < AGREEMENT * fabs(log_ratio(rate)))
			continue;
		if (!found || (is_gain(found) && !is_gain(change)))
			found = change;
	}
	return found;
}

/* NULL unless B stutters more. */
static const struct change *find_worse_stutter(const struct comparison *comparison)
{
	const struct change *stutter = headline_stutter(comparison);

	return stutter && !is_gain(stutter) ? stutter : NULL;
}

void headline_weigh(struct comparison *comparison)
{
	const struct change *power = find_compared(comparison, metrics[METRIC_POWER_GPU].key);
	double work = change_in_work(comparison);
	bool explained = !power || fabs(log_ratio(power)) <= PRICE_OF_WORK * fabs(work);
	bool stutters = comparison->freeze_ms > 0 || find_worse_stutter(comparison);

	for (struct change *change = comparison->change; change < comparison->change + comparison->count; change++)
		change->neutral = (explained && is_running_cost(change->metric) && change->delta * work > 0) ||
				  (is_gain(change) && (comparison->failures.count ||
						       (stutters && text_after(change->metric->key, "frame."))));
}

const struct change *comparison_leading_change(const struct comparison *comparison)
{
	const struct change *slight = NULL, *first = comparison->change, *stutter = find_worse_stutter(comparison);

	if (stutter)
		return stutter;
	for (const struct change *change = first; change < first + comparison->count; change++) {
		if (!change_merit(change) || change->repeats || (slight && !change->headline))
			continue;
		if (fabs(change->delta) >= SLIGHT * fabs(change->mean[SIDE_A]))
			return change;
		slight = slight ?: change;
	}
	return slight ?: comparison->count && first->verdict != VERDICT_ONE_SIDE ? first : NULL;
}

bool comparison_may_be_slower(const struct comparison *comparison)
{
	const struct change *rate = find_compared(comparison, metrics[METRIC_FRAME_RATE].key);

	return rate && rate->verdict == VERDICT_TOO_SHORT && rate->delta < -NOTABLE_SLOWDOWN * rate->mean[SIDE_A];
}

bool comparison_is_too_short(const struct comparison *comparison)
{
	enum { HEADLINE, OTHER, DETAIL, KINDS };
	size_t thin[KINDS] = { 0 }, firm[KINDS] = { 0 }, kind = HEADLINE;
	bool one_each = comparison->runs[SIDE_A] + comparison->runs[SIDE_B] == 2;

	for (size_t i = 0; i < comparison->count; i++) {
		const struct change *change = &comparison->change[i];
		int of = change->detail					      ? DETAIL
			 : change->headline && !(one_each && change->by_runs) ? HEADLINE
									      : OTHER;

		/* A smooth game has few hitches however long it runs. */
		thin[of] += change->verdict == VERDICT_TOO_SHORT && !change->few_hitches;
		firm[of] += change->verdict == VERDICT_NO_CHANGE_FOUND;
	}
	while (kind < DETAIL && !thin[kind] && !firm[kind])
		kind++;
	return thin[kind] > firm[kind] || comparison_may_be_slower(comparison);
}

enum outcome comparison_outcome(const struct comparison *comparison)
{
	const struct change *change = comparison_leading_change(comparison);

	if (comparison->failures.count)
		return OUTCOME_FAILED;
	if (comparison->freeze_ms > 0)
		return change && change_merit(change) < 0 ? OUTCOME_WORSE : OUTCOME_CHANGED;
	if (!change || change->verdict != VERDICT_CHANGED)
		return !change || comparison_is_too_short(comparison) ? OUTCOME_TOO_SHORT : OUTCOME_WITHIN_NOISE;
	if (change_merit(change) < 0)
		return OUTCOME_WORSE;
	return change_merit(change) > 0 && !comparison_may_be_slower(comparison) ? OUTCOME_IMPROVED : OUTCOME_CHANGED;
}

int outcome_urgency(enum outcome outcome)
{
	static const int urgency[OUTCOME_COUNT] = { [OUTCOME_FAILED] = 5,
						    [OUTCOME_WORSE] = 4,
						    [OUTCOME_IMPROVED] = 3,
						    [OUTCOME_CHANGED] = 2,
						    [OUTCOME_TOO_SHORT] = 1 };

	return urgency[outcome];
}
