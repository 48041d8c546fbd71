#include "analysis/compare/estimate/course.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"

/* Fewer batches than this can look alike by chance. */
#define BATCHES_MIN 12
/* Pairing must leave no more than this share of the variance. */
#define PAIRED_VARIANCE_MAX 0.25
/* A batch with more than this share of the sum would set the ratio of the runs by itself. */
#define BATCH_SHARE_MAX 0.2
/* A cut between scenes is this many times the median step, and this share of the mean. */
#define CUT_STEPS 8
#define CUT_SHARE 0.05
#define SCENE_BATCHES_MIN 3
/* A pattern is taken for a change, and not for noise, only if it has this many times the variance of the rest. */
#define PLAIN_RATIO 50
/* It must also move the mean by this share, in a scene or where a run leaves a steady one, and last this long. */
#define SCENE_CHANGE_MIN 0.02
#define PARTING_CHANGE_MIN 0.1
#define PARTING_SHARE_MIN 0.25
#define PATTERN_FREEDOM 8
/* Runs have the same levels if this share of their sorted batches have one ratio, give or take this much. */
#define LEVELS_SHARE 0.75
#define LEVELS_MISFIT_MAX 0.1

static struct batches subtract(const struct batches pair[2], double factor)
{
	struct batches rest = pair[1];

	rest.rows = fmin(pair[0].rows, pair[1].rows);
	for (size_t i = 0; i < rest.count; i++)
		rest.value[i] -= factor * pair[0].value[i];
	return rest;
}

static double relative_change(const struct batches pair[2])
{
	double a = batches_mean(&pair[0]), b = batches_mean(&pair[1]);

	return fabs(b - a) / fmax(fabs(a), fabs(b));
}

static bool is_spread_out(const struct batches *run)
{
	double most = BATCH_SHARE_MAX * batches_mean(run) * (double)run->count;

	for (size_t i = 0; i < run->count; i++)
		if (run->value[i] < 0 || run->value[i] >= most)
			return false;
	return true;
}

/* B is A plus a constant, or A times one. */
static bool pair_whole_runs(const struct batches pair[2], struct uncertainty *out)
{
	double factor = 1;
	struct batches rest = subtract(pair, factor);

	if (is_spread_out(&pair[0]) && is_spread_out(&pair[1])) {
		double ratio = batches_mean(&pair[1]) / batches_mean(&pair[0]);
		struct batches scaled = subtract(pair, ratio);

		if (batches_variance(&scaled) < batches_variance(&rest)) {
			rest = scaled;
			factor = ratio;
		}
	}
	if (!(batches_variance(&rest) <
	      PAIRED_VARIANCE_MAX * (factor * factor * batches_variance(&pair[0]) + batches_variance(&pair[1]))))
		return false;
	*out = noise_of_means(&rest, 1);
	return true;
}

/* Sets cut[i] to 1 or -1 if a scene with a higher or lower value starts at batch i. */
static void find_cuts(const struct batches *run, int cut[BATCHES_MAX])
{
	double steps[BATCHES_MAX];

	for (size_t i = 1; i < run->count; i++)
		steps[i - 1] = fabs(run->value[i] - run->value[i - 1]);
	qsort(steps, run->count - 1, sizeof(*steps), number_order_double);

	double least = fmax(CUT_STEPS * steps[(run->count - 1) / 2], CUT_SHARE * fabs(batches_mean(run)));

	for (size_t i = 1; i < run->count; i++) {
		double step = run->value[i] - run->value[i - 1];

		cut[i] = (step > least) - (step < -least);
	}
}

/* The runs cut to a new scene together, but some scenes changed more than others. */
static bool pair_scenes(const struct batches pair[2], struct uncertainty *out)
{
	struct batches change = subtract(pair, 1);
	double level[BATCHES_MAX], low = INFINITY, high = -INFINITY, rest = 0;
	int cut[2][BATCHES_MAX] = { 0 };

	/* Runs that move against each other have other scenes, even if they cut together. */
	if (batches_variance(&change) >= batches_variance(&pair[0]) + batches_variance(&pair[1]))
		return false;
	find_cuts(&pair[0], cut[0]);
	find_cuts(&pair[1], cut[1]);
	for (size_t start = 0, end; start < change.count; start = end) {
		double sum = change.value[start];

		for (end = start + 1; end < change.count && !(cut[0][end] && cut[1][end]); end++)
			sum += change.value[end];

		double mean = end - start >= SCENE_BATCHES_MIN ? sum / (double)(end - start) : NAN;

		for (size_t i = start; i < end; i++)
			level[i] = mean;
		low = fmin(low, mean);
		high = fmax(high, mean);
	}
	/* A batch across a cut is a mix of scenes. */
	for (size_t i = 0; i < change.count; i++)
		rest += pow(change.value[i] - (isnan(level[i]) ? CLAMP(change.value[i], low, high) : level[i]), 2) /
			(double)change.count;
	if (!(PLAIN_RATIO * rest < batches_variance(&change) && relative_change(pair) >= SCENE_CHANGE_MIN))
		return false;
	/* The scenes' means hide how slowly the noise wanders, so allow for it not averaging out at all. */
	*out = (struct uncertainty){ rest, PATTERN_FREEDOM };
	return true;
}

bool courses_pair(const struct batches pair[2], struct uncertainty *out)
{
	return pair->count >= BATCHES_MIN && (pair_scenes(pair, out) || pair_whole_runs(pair, out));
}

bool courses_part(const struct batches pair[2], struct uncertainty *out)
{
	bool b_moves = batches_variance(&pair[1]) > batches_variance(&pair[0]);
	const struct batches *steady = &pair[!b_moves], *moving = &pair[b_moves];
	double level = batches_mean(steady), change = batches_mean(moving) - level, away = 0;

	if (pair->count < BATCHES_MIN || !(PLAIN_RATIO * batches_variance(steady) < batches_variance(moving)) ||
	    !(relative_change(pair) >= PARTING_CHANGE_MIN))
		return false;
	for (size_t i = 0; i < moving->count; i++) {
		double distance = (moving->value[i] - level) / change;

		if (distance < -0.5)
			return false;
		away += distance > 0.5;
	}
	if (away < PARTING_SHARE_MIN * (double)moving->count)
		return false;
	*out = (struct uncertainty){ 2 * noise_of_means(steady, 1).variance +
					     batches_roughness(moving) / (double)moving->count,
				     PATTERN_FREEDOM };
	return true;
}

bool courses_have_scenes(const struct batches pair[2])
{
	bool has_cut[2] = { false, false };

	for (int side = 0; side < 2 && pair->count >= BATCHES_MIN; side++) {
		int cut[BATCHES_MAX] = { 0 };

		/* Neither a spike, nor the start or the end of the program, is a scene. */
		find_cuts(&pair[side], cut);
		for (size_t i = SCENE_BATCHES_MIN; i + SCENE_BATCHES_MIN <= pair->count; i++)
			has_cut[side] |= cut[i] && cut[i - 1] != -cut[i] && cut[i + 1] != -cut[i];
	}
	return has_cut[0] && has_cut[1];
}

static double variance_within_scenes(const struct batches *run)
{
	int cut[BATCHES_MAX] = { 0 };
	double variance = 0;

	find_cuts(run, cut);
	for (size_t start = 0, end; start < run->count; start = end) {
		struct batches scene = { 0 };

		for (end = start; end < run->count && (end == start || !cut[end]); end++)
			scene.value[scene.count++] = run->value[end];
		variance += batches_variance(&scene) * (double)scene.count / (double)run->count;
	}
	return variance;
}

bool courses_share_levels(const struct batches pair[2], struct uncertainty *out)
{
	struct batches sorted[2] = { pair[0], pair[1] };
	double a = batches_mean(&pair[0]), b = batches_mean(&pair[1]), misfits[BATCHES_MAX];

	if (!courses_have_scenes(pair))
		return false;
	for (int side = 0; side < 2; side++)
		qsort(sorted[side].value, pair->count, sizeof(double), number_order_double);
	if (!(sorted[0].value[0] > 0 && sorted[1].value[0] > 0))
		return false;
	/* If the means differ only because the scenes have other shares of the time, all batches miss their ratio. */
	for (size_t i = 0; i < pair->count; i++)
		misfits[i] = fabs(log(sorted[1].value[i] / sorted[0].value[i] * a / b));
	qsort(misfits, pair->count, sizeof(*misfits), number_order_double);

	double misfit = misfits[(size_t)(LEVELS_SHARE * (double)pair->count)];

	if (misfit > LEVELS_MISFIT_MAX)
		return false;
	/* Sorting hides how slowly the noise wanders, so allow for it not averaging out at all. */
	*out = (struct uncertainty){ misfit * misfit * a * b + variance_within_scenes(&pair[0]) +
					     variance_within_scenes(&pair[1]),
				     PATTERN_FREEDOM };
	return true;
}
