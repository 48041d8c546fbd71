#include "analysis/compare/estimate.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/figure.h"
#include "base/memory.h"
#include "base/student.h"

#define BATCHES 30
/* Tuned with bench/compare_trials.c for a false-positive rate under 5% at every run length. */
#define CORRELATION_MARGIN 0.07
#define MARGIN_GROWS_BELOW_ROWS 400
#define FREEDOM_MIN 2.5
#define FEW_ROWS 60
#define FEW_ROWS_CORRELATION 0.92
/* With less than either of these, finding no change proves nothing. */
#define ENOUGH_INDEPENDENT 8
#define ENOUGH_RUNS 5
/* A reading that stays the same for fewer rows than this may be chance. */
#define CONSTANT_READINGS 10
/* Most firmware reports whole degrees, and a temperature can stay on a rounding boundary this long. */
#define DEGREE_HOLDS_S 60

/* One side's sample of the metric. The observations are run means or, for a single run, batch means. */
struct evidence {
	size_t runs; /* That have the metric. */
	double mean, coverage;
	double count; /* Of observations. */
	double variance, covariance; /* Of the observations, and of each with the next; divided by `count`. */
	double unevenness; /* By how much unequal weights raise the variance of their mean. */
	double duration_s;
	int64_t readings;
};

static void measure_spread(struct evidence *evidence, const double *observations, size_t count)
{
	evidence->count = (double)count;
	for (size_t i = 0; i < count; i++) {
		double deviation = observations[i] - evidence->mean;

		evidence->variance += deviation * deviation / evidence->count;
		if (i)
			evidence->covariance += deviation * (observations[i - 1] - evidence->mean) / evidence->count;
	}
	if (sqrt(evidence->variance) <= 1e-9 * fabs(evidence->mean))
		evidence->variance = evidence->covariance = 0;
}

/* Cuts the time for which the metric is known into batches of equal weight. */
static void measure_batches(struct evidence *evidence, const struct digest *run, size_t column)
{
	const struct series *series = run->series;
	const struct total *total = &run->totals->column[column];
	struct series_cell batches[BATCHES] = { 0 };
	double means[BATCHES], before = 0, squares = 0;
	size_t count = 0;

	for (size_t i = 0; i < series->count; i++) {
		const struct series_cell *cell = series_cell(series, i, column);
		size_t batch = (size_t)(BATCHES * (before + cell->seconds / 2) / total->weight);

		series_cell_merge(&batches[MIN(batch, BATCHES - 1)], cell);
		before += cell->seconds;
	}
	for (size_t i = 0; i < BATCHES; i++) {
		if (batches[i].seconds > 0)
			means[count++] = series_mean(&batches[i]);
		squares += pow(batches[i].seconds / total->weight, 2);
	}
	measure_spread(evidence, means, count);
	evidence->unevenness = squares * (double)count;
	evidence->duration_s = total->covered_s;
}

static int run_metric_of(const struct metric *metric)
{
	for (int id = METRIC_RUN_WALL; id <= METRIC_RUN_ENERGY; id++)
		if (!strcmp(metric->key, metrics[id].key))
			return id;
	return -1;
}

static struct evidence gather(const struct run_set *side, const struct metric *metric)
{
	double *means = memory_new(side->count, sizeof(*means));
	struct evidence evidence = { .unevenness = 1 };
	int run_metric = run_metric_of(metric), column = -1;
	const struct digest *last = NULL;

	for (size_t i = 0; i < side->count; i++) {
		const struct digest *run = side->run[i];
		int found = run_metric < 0 ? columns_find(run->columns, metric->key) : -1;
		double mean = run_metric < 0 ? totals_mean(run->totals, found)
					     : totals_of_run(run->totals, (enum metric_id)run_metric);

		if (isnan(mean))
			continue;
		means[evidence.runs++] = mean;
		evidence.mean += (mean - evidence.mean) / (double)evidence.runs;
		evidence.coverage += (found < 0 ? 1 : totals_coverage(run->totals, found)) / (double)side->count;
		evidence.readings += found < 0 ? 1 : run->totals->column[found].readings;
		last = run;
		column = found;
	}
	if (evidence.runs == 1 && column >= 0)
		measure_batches(&evidence, last, (size_t)column);
	else
		measure_spread(&evidence, means, evidence.runs);
	if (!evidence.runs)
		evidence.mean = NAN;
	free(means);
	return evidence;
}

/* How precisely a run's batches determine its mean. */
struct certainty {
	double factor; /* The variance of the mean, over that of the batches. */
	double freedom;
};

/* From the lag-1 correlation r of the batch means. */
static struct certainty certainty_of_batches(double count, double rows, double r)
{
	/* The estimate of r is biased low, and false positives come from runs where it is lower still. That is more
	 * common in short runs, whose batches are too small to average out per-row noise. */
	r += (1 + 4 * r) / count + CORRELATION_MARGIN * fmax(MARGIN_GROWS_BELOW_ROWS / rows, 1);
	r = fmax(fmin(r, 1 - 2 / count), 0);

	double independent = fmax(count * (1 - r) / (1 + r), 2);

	/* Put a floor under the degrees of freedom, so that a very large difference is still detected. */
	return (struct certainty){ 1 / (independent - 1), fmax(independent - 1, FREEDOM_MIN) };
}

/* A few rows cannot give the autocorrelation, so assume it is strong. The exact variance of an AR(1) series. */
static struct certainty certainty_of_few_rows(double count)
{
	const double r = FEW_ROWS_CORRELATION;
	double of_mean = ((1 + r) - 2 * r * (1 - pow(r, count)) / (count * (1 - r))) / (count * (1 - r));

	return (struct certainty){ of_mean / (1 - of_mean), fmin(count - 1, 0.5 + 1.5 / of_mean) };
}

/* Welch's test, from the variance of each side's mean and its degrees of freedom. */
static void combine(struct change *change, const double variance[2], const double freedom[2])
{
	double sum = variance[0] + variance[1];

	change->error = sqrt(sum);
	change->freedom = 1 / (pow(variance[0] / sum, 2) / freedom[0] + pow(variance[1] / sum, 2) / freedom[1]);
}

static void compare_batches(struct change *change, const struct evidence side[2])
{
	/* Similar batches pool their estimate of r, the noisiest part of the test, halving its variance. */
	bool pooled = fmax(side[0].duration_s, side[1].duration_s) < 1.5 * fmin(side[0].duration_s, side[1].duration_s);
	double variance[2], freedom[2];

	for (int i = 0; i < 2; i++) {
		double spread = pooled ? side[0].variance + side[1].variance : side[i].variance;
		double likeness = pooled ? side[0].covariance + side[1].covariance : side[i].covariance;
		double r = spread > 0 ? likeness / spread : 0;
		double rows = (double)side[i].readings;
		struct certainty certainty =
			rows < FEW_ROWS ? certainty_of_few_rows(rows) : certainty_of_batches(side[i].count, rows, r);

		freedom[i] = certainty.freedom;
		variance[i] = side[i].variance * side[i].unevenness * certainty.factor;
		change->thin |= 1 + 1 / certainty.factor < ENOUGH_INDEPENDENT;
	}
	combine(change, variance, freedom);
}

static void compare_runs(struct change *change, const struct evidence side[2])
{
	double variance[2], freedom[2];

	change->thin = MIN(side[0].runs, side[1].runs) < ENOUGH_RUNS;
	if (side[0].runs == 1 || side[1].runs == 1) {
		/* Assume that a single run has the same variance as the other side's runs. */
		const struct evidence *several = &side[side[0].runs == 1];

		change->freedom = several->count - 1;
		change->error = sqrt(several->variance * (several->count + 1) / change->freedom);
		return;
	}
	for (int i = 0; i < 2; i++) {
		freedom[i] = side[i].count - 1;
		variance[i] = side[i].variance / freedom[i];
	}
	combine(change, variance, freedom);
}

void estimate_interval(struct change *change)
{
	double margin = change->error > 0 ? student_t(0.05, change->freedom) * change->error : change->error;

	change->ci_low = change->delta - margin;
	change->ci_high = change->delta + margin;
	change->p = change->error > 0 ? student_p(change->delta / change->error, change->freedom) : NAN;
}

bool change_is_resolved(const struct change *change)
{
	/* Dividing by a short, rounded interval magnifies the rounding. */
	double relative = metric_is_amount(change->metric) ? 1e-3 : 1e-9;

	return fabs(change->delta) >
	       fmax(0.5 * pow(10, -units[change->metric->unit].decimals), relative * fabs(change->mean[SIDE_A]));
}

/* Whether values that never varied were observed for long enough to count as constant. */
static bool constants_are_sure(const struct change *change, const struct evidence side[2])
{
	if (change->metric->fold == FOLD_LAST || MIN(side[0].runs, side[1].runs) >= ENOUGH_RUNS)
		return true;
	if (change->metric->unit == UNIT_CELSIUS && !change->by_runs && change->delta != 0 &&
	    fabs(change->delta) < 1.5 && fmin(side[0].duration_s, side[1].duration_s) < DEGREE_HOLDS_S)
		return false;
	return MIN(side[0].readings, side[1].readings) >= (run_metric_of(change->metric) >= 0 ? 2 : CONSTANT_READINGS);
}

void estimate_change(struct change *change, const struct run_set sides[2])
{
	const struct evidence side[2] = { gather(&sides[0], change->metric), gather(&sides[1], change->metric) };
	bool is_setting = change->metric->fold == FOLD_LAST, is_of_run = run_metric_of(change->metric) >= 0;

	for (int i = 0; i < 2; i++) {
		change->mean[i] = side[i].mean;
		change->coverage[i] = side[i].coverage;
	}
	change->delta = change->mean[SIDE_B] - change->mean[SIDE_A];
	change->ci_low = change->ci_high = change->error = change->freedom = change->p = NAN;
	change->by_runs = is_of_run || side[0].runs > 1 || side[1].runs > 1;
	change->verdict = isnan(change->delta) ? VERDICT_ONE_SIDE : VERDICT_TOO_SHORT;
	if (change->verdict == VERDICT_ONE_SIDE)
		return;
	if (change->by_runs ? side[0].runs + side[1].runs > 2 : side[0].count > 1 && side[1].count > 1)
		(change->by_runs ? compare_runs : compare_batches)(change, side);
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
