#include "analysis/compare/estimate/estimate.h"

#include "analysis/compare/estimate/course.h"
#include "analysis/figure.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/student.h"
#include "base/text.h"

/* With less than any of these, finding no change proves nothing. */
#define ENOUGH_INDEPENDENT 8
#define ENOUGH_RUNS 5
#define ENOUGH_FRAMES 1000
#define ENOUGH_HITCHES 10
/* Fewer hitches than that still leave the 1% low usable if its interval is within this share of it. */
#define USABLE_LOW_SHARE 0.2
/* Unless there are this many readings, and the interval is within this share of the mean all the same. */
#define NARROW_READINGS 20
#define NARROW_SHARE 0.02
/* A reading that stays the same for fewer rows than this may be chance. */
#define CONSTANT_READINGS 10
/* Most firmware reports whole degrees, and a temperature can stay on a rounding boundary this long. */
#define DEGREE_HOLDS_S 60
/* Runs are paired if their times or their numbers of frames differ by less than these shares, and both know the metric
 * at most positions. */
#define SAME_LENGTH 0.05
#define SAME_FRAMES 0.02
#define COMMON_POSITIONS 0.8
/* Up to this ratio of lengths, batches are alike enough to share one estimate of their noise. */
#define SIMILAR_LENGTH 1.5
/* Where frame times wander, the slowest stretch has this many times the variance of the mean. */
#define TAIL_WANDERS 4

/* One side's sample of the metric. */
struct evidence {
	size_t runs; /* That have the metric. */
	double mean, coverage;
	double variance; /* Of the runs' means, divided by their number. */
	int64_t readings;

	/* The last of those runs. */
	const struct digest *run;
	int column; /* -1 for a figure of the whole run. */
	double duration_s;
};

static struct evidence gather(const struct run_set *side, const struct metric *metric)
{
	struct evidence evidence = { .column = -1 };
	double squares = 0;

	for (size_t i = 0; i < side->count; i++) {
		const struct digest *run = side->run[i];
		int column = digest_column(run, metric->key);
		double mean = digest_mean(run, metric->key), deviation = mean - evidence.mean;

		if (isnan(mean))
			continue;
		evidence.mean += deviation / (double)++evidence.runs;
		squares += deviation * (mean - evidence.mean);
		evidence.coverage +=
			(column < 0 ? 1 : totals_coverage_after_start(run->totals, column)) / (double)side->count;
		evidence.readings += column < 0 ? 1 : run->totals->column[column].readings;
		evidence.duration_s = column < 0 ? 0 : run->totals->column[column].covered_s;
		evidence.run = run;
		evidence.column = column;
	}
	if (!evidence.runs)
		evidence.mean = NAN;
	else if (sqrt(squares / (double)evidence.runs) > 1e-9 * fabs(evidence.mean))
		evidence.variance = squares / (double)evidence.runs;
	return evidence;
}

static size_t batches_for(int64_t readings)
{
	return (size_t)MIN(readings, BATCHES_MAX);
}

static bool allows_pairs(enum pairing pairing)
{
	return pairing == PAIRING_BY_TIME || pairing == PAIRING_BY_FRAMES;
}

/* False if the runs do not know the metric at the same positions. */
static bool cut_by_position(const struct evidence side[2], enum pairing pairing, struct batches pair[2])
{
	size_t count = batches_for(MIN(side[0].readings, side[1].readings));

	for (int i = 0; i < 2; i++) {
		const struct digest *run = side[i].run;
		size_t track = (size_t)side[i].column, rate_track = (size_t)run->columns->column_of[METRIC_FRAME_RATE];
		double rows = (double)side[i].readings;

		pair[i] = pairing == PAIRING_BY_FRAMES ? batches_by_frames(run->series, track, count, rows, rate_track)
						       : batches_by_position(run->series, track, count, rows);
	}
	batches_keep_common(pair);
	return (double)pair->count >= COMMON_POSITIONS * (double)count;
}

/* NAN without a frame rate. */
static double frames_of(const struct digest *run)
{
	int column = run->columns->column_of[METRIC_FRAME_RATE];

	return column < 0 ? NAN : totals_mean(run->totals, column) * run->totals->column[column].covered_s;
}

/* A replayed trace has the same frames, however long they take. */
static enum pairing pairing_by_length(const struct digest *a, const struct digest *b)
{
	double a_s = seconds_of(a->totals->duration_ns), b_s = seconds_of(b->totals->duration_ns);

	if (fabs(b_s - a_s) <= SAME_LENGTH * fmax(a_s, b_s))
		return PAIRING_BY_TIME;
	return fabs(frames_of(b) / frames_of(a) - 1) <= SAME_FRAMES ? PAIRING_BY_FRAMES : PAIRING_OTHER_LENGTH;
}

enum pairing estimate_pairing(const struct run_set sides[2])
{
	static const enum metric_id load[] = { METRIC_FRAME_RATE, METRIC_GPU_BUSY, METRIC_POWER_GPU };

	if (sides[SIDE_A].count > 1 || sides[SIDE_B].count > 1)
		return PAIRING_SEVERAL_RUNS;

	enum pairing by_length = pairing_by_length(sides[SIDE_A].run[0], sides[SIDE_B].run[0]), pairing = by_length;

	for (size_t i = 0; allows_pairs(by_length) && i < ARRAY_SIZE(load); i++) {
		const struct metric *metric = &metrics[load[i]];
		const struct evidence side[2] = { gather(&sides[0], metric), gather(&sides[1], metric) };
		struct batches pair[2];
		struct uncertainty unused;

		if (!side[0].runs || !side[1].runs || !cut_by_position(side, by_length, pair) ||
		    !courses_have_scenes(pair))
			continue;
		if (courses_pair(pair, &unused))
			return by_length;
		pairing = PAIRING_OTHER_SCENES;
	}
	return pairing;
}

static void set_error(struct change *change, struct uncertainty uncertainty)
{
	change->error = sqrt(uncertainty.variance);
	change->freedom = uncertainty.freedom;
}

static double resolution_of(const struct metric *metric)
{
	return 0.5 * pow(10, -units[metric->unit].decimals);
}

static struct uncertainty noise_apart(const struct batches run[2], bool similar_length)
{
	if (similar_length && run[0].count == run[1].count)
		return noise_of_means(run, 2);
	return uncertainty_add(noise_of_means(&run[0], 1), noise_of_means(&run[1], 1));
}

static bool is_similar_length(double a_s, double b_s)
{
	return fmax(a_s, b_s) < SIMILAR_LENGTH * fmin(a_s, b_s);
}

/* Scenes that are out of step count as noise, unless their levels show that they are the same ones. */
static struct uncertainty without_scenes(const struct batches pair[2], struct uncertainty noise)
{
	struct uncertainty by_levels;

	return courses_share_levels(pair, &by_levels) && by_levels.variance < noise.variance ? by_levels : noise;
}

/* Over equal numbers of frames it is their times that average to the run's, not their rates. This puts those times on
 * the scale at which their means differ as the runs' rates do. */
static void rates_to_times(const struct evidence side[2], struct batches pair[2])
{
	for (int i = 0; i < 2; i++)
		for (size_t batch = 0; batch < pair[i].count; batch++)
			pair[i].value[batch] = side[0].mean * side[1].mean / pair[i].value[batch];
}

static void compare_batches(struct change *change, const struct evidence side[2], enum pairing pairing)
{
	int64_t readings = MIN(side[0].readings, side[1].readings);
	struct batches run[2], pair[2];
	struct uncertainty noise;
	bool in_step = cut_by_position(side, pairing, pair);
	bool as_times =
		pairing == PAIRING_BY_FRAMES && side->column == side->run->columns->column_of[METRIC_FRAME_RATE];

	for (int i = 0; i < 2; i++)
		run[i] = batches_of_readings(side[i].run->series, (size_t)side[i].column, batches_for(side[i].readings),
					     (double)side[i].readings);
	if (as_times)
		rates_to_times(side, pair);

	double spread = batches_variance(&run[0]) + batches_variance(&run[1]);

	change->paired = in_step && allows_pairs(pairing) && courses_pair(pair, &noise);
	if (!change->paired && !(in_step && courses_part(pair, &noise)))
		noise = noise_apart(run, is_similar_length(side[0].duration_s, side[1].duration_s));
	if (in_step && spread > 0) {
		/* A scene that only one run knows moves its mean, and the common positions do not show that. */
		double unseen = change->delta - (batches_mean(&pair[!as_times]) - batches_mean(&pair[as_times]));

		noise = without_scenes(pair, noise);
		noise.variance = fmax(noise.variance, unseen * unseen);
	}
	if (change->paired)
		noise.variance = fmax(noise.variance, pow(resolution_of(change->metric), 2) / 3);
	set_error(change, noise);

	bool narrow = readings >= NARROW_READINGS && 2 * change->error <= NARROW_SHARE * fabs(side[0].mean);

	change->thin = !narrow && (readings < ENOUGH_INDEPENDENT || noise.variance * (ENOUGH_INDEPENDENT - 1) > spread);
}

static struct uncertainty noise_of_stretches(const struct batches pair[2], enum pairing pairing, bool similar_length)
{
	struct uncertainty noise;

	if (pair[0].count != pair[1].count)
		return noise_apart(pair, similar_length);
	if (!(allows_pairs(pairing) && courses_pair(pair, &noise)) && !courses_part(pair, &noise))
		noise = noise_apart(pair, similar_length);
	return without_scenes(pair, noise);
}

static void compare_stutter(struct change *change, const struct evidence side[2], enum pairing pairing)
{
	enum metric_id id = stutter_metric_id(change->metric->key);
	const struct stutter *a = side[0].run->stutter, *b = side[1].run->stutter;
	const struct stutter_figure *of_a = stutter_figure_of(a, id), *of_b = stutter_figure_of(b, id);
	bool similar = is_similar_length(a->pacing.seconds, b->pacing.seconds);
	struct uncertainty noise =
		noise_of_stretches((struct batches[]){ of_a->batches, of_b->batches }, pairing, similar);

	/* However evenly the slow frames came, their number is a matter of chance. */
	if (id == METRIC_FRAME_HITCHES)
		noise.variance = fmax(noise.variance, 3600 * (a->pacing.hitches + b->pacing.hitches) /
							      (a->pacing.seconds * b->pacing.seconds));
	noise.variance = fmax(noise.variance, of_a->least_variance + of_b->least_variance);
	if (id != METRIC_FRAME_HITCHES) {
		struct uncertainty level =
			noise_of_stretches((struct batches[]){ a->frame_ms, b->frame_ms }, pairing, similar);

		level.variance *= TAIL_WANDERS;
		noise = uncertainty_add(noise, level);
	}
	/* From the slowest frames' time to their rate, so that a change is as clear in one as in the other. */
	if (id == METRIC_FRAME_LOW1)
		noise.variance *= pow(side[0].mean * side[1].mean / 1000, 2);
	set_error(change, noise);

	double hitches = a->pacing.hitches + b->pacing.hitches;
	bool few_frames = fmin(a->pacing.frames, b->pacing.frames) < ENOUGH_FRAMES;
	bool rests_on_hitches = id == METRIC_FRAME_HITCHES ||
				(id == METRIC_FRAME_LOW1 && 2 * change->error > USABLE_LOW_SHARE * side[0].mean);

	change->few_hitches = !few_frames && rests_on_hitches && hitches > 0 && hitches < ENOUGH_HITCHES;
	change->thin = few_frames || change->few_hitches;
}

static void compare_runs(struct change *change, const struct evidence side[2])
{
	struct uncertainty each[2];

	change->thin = MIN(side[0].runs, side[1].runs) < ENOUGH_RUNS;
	if (side[0].runs == 1 || side[1].runs == 1) {
		/* Assume that a single run has the same variance as the other side's runs. */
		const struct evidence *several = &side[side[0].runs == 1];

		change->freedom = (double)several->runs - 1;
		change->error = sqrt(several->variance * ((double)several->runs + 1) / change->freedom);
		return;
	}
	for (int i = 0; i < 2; i++)
		each[i] =
			(struct uncertainty){ side[i].variance / ((double)side[i].runs - 1), (double)side[i].runs - 1 };
	set_error(change, uncertainty_add(each[0], each[1]));
}

/* Nothing falls below 0, and no share rises above 100%. A sum of shares, as over several engines, can. */
static void keep_interval_possible(struct change *change)
{
	double a = change->mean[SIDE_A], b = change->mean[SIDE_B];

	if (fmin(a, b) >= 0 && change->ci_low < -a)
		change->ci_low = 0 - a;
	if (change->metric->unit == UNIT_PERCENT && fmax(a, b) <= 100 && change->ci_high > 100 - a)
		change->ci_high = 100 - a;
}

/* One run's 1% low is uncertain as a frame time, so as a rate it is surer the lower it is. */
static void bend_interval_of_low(struct change *change, double margin)
{
	double a = change->mean[SIDE_A], b = change->mean[SIDE_B], slow = fmin(a, b), fast = fmax(a, b);
	double share = margin / fast; /* Of the slower run's frame time. */
	double most = fast - slow / (1 + share);
	double least = margin < fast - slow ? fast - slow / (1 - share) : fast - slow - margin;

	/* Where B may be the slower, it is B's frame time that grows, and its rate never reaches 0. */
	change->ci_low = b < a ? -most : least < 0 ? b / (1 + margin / a) - a : least;
	change->ci_high = b < a ? -least : most;
}

void estimate_interval(struct change *change)
{
	double margin = change->error > 0 ? student_t(0.05, change->freedom) * change->error : change->error;

	change->ci_low = change->delta - margin;
	change->ci_high = change->delta + margin;
	if (!change->by_runs && margin > 0 && stutter_metric_id(change->metric->key) == METRIC_FRAME_LOW1)
		bend_interval_of_low(change, margin);
	keep_interval_possible(change);
	change->p = change->error > 0 ? student_p(change->delta / change->error, change->freedom) : NAN;
}

bool change_is_resolved(const struct change *change)
{
	/* Dividing by a short, rounded interval magnifies the rounding. */
	double relative = metric_is_amount(change->metric) ? 1e-3 : 1e-9;

	return fabs(change->delta) > fmax(resolution_of(change->metric), relative * fabs(change->mean[SIDE_A]));
}

/* Whether values that never varied were observed for long enough to count as constant. */
static bool constants_are_sure(const struct change *change, const struct evidence side[2])
{
	if (change->metric->fold == FOLD_LAST || MIN(side[0].runs, side[1].runs) >= ENOUGH_RUNS)
		return true;
	if (stutter_metric_id(change->metric->key) != METRIC_COUNT)
		return !change->thin || change->delta == 0;
	if (change->metric->unit == UNIT_CELSIUS && !change->by_runs && change->delta != 0 &&
	    fabs(change->delta) < 1.5 && fmin(side[0].duration_s, side[1].duration_s) < DEGREE_HOLDS_S)
		return false;
	return MIN(side[0].readings, side[1].readings) >= (side->column < 0 ? 2 : CONSTANT_READINGS);
}

void estimate_change(struct change *change, const struct run_set sides[2], enum pairing pairing)
{
	const struct evidence side[2] = { gather(&sides[0], change->metric), gather(&sides[1], change->metric) };
	bool is_setting = change->metric->fold == FOLD_LAST, is_of_run = text_after(change->metric->key, "run.");

	for (int i = 0; i < 2; i++) {
		change->mean[i] = side[i].mean;
		change->coverage[i] = side[i].coverage;
	}
	change->delta = change->mean[SIDE_B] - change->mean[SIDE_A];
	change->ci_low = change->ci_high = change->error = change->freedom = change->p = NAN;
	change->by_runs = is_of_run || side[0].runs > 1 || side[1].runs > 1;
	change->verdict = isnan(change->delta) ? VERDICT_ONE_SIDE : VERDICT_TOO_SHORT;
	if (!side[0].run || !side[1].run || change->verdict == VERDICT_ONE_SIDE)
		return;
	if (side[0].runs + side[1].runs > 2)
		compare_runs(change, side);
	else if (stutter_metric_id(change->metric->key) != METRIC_COUNT)
		compare_stutter(change, side, pairing);
	else if (MIN(side[0].readings, side[1].readings) > 1)
		compare_batches(change, side, pairing);
	else if (is_setting)
		change->error = 0;
	if (change->error > 0) {
		change->verdict = change->thin ? VERDICT_TOO_SHORT : VERDICT_NO_CHANGE_FOUND;
	} else if (change->error == 0 && constants_are_sure(change, side)) {
		change->verdict = change_is_resolved(change) ? VERDICT_CHANGED : VERDICT_CONSTANT;
		change->thin = false;
	} else {
		change->error = NAN;
		change->thin = true;
	}
	estimate_interval(change);
}
