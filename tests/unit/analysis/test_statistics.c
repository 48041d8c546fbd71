#include "analysis/compare/rule.h"
#include "analysis/report/findings.h"
#include "analysis/report/quantiles.h"
#include "base/random.h"
#include "test.h"

static uint64_t seed = 1;

static double gauss(void)
{
	return sqrt(-2 * log(1 - random_unit(&seed))) * cos(2 * M_PI * random_unit(&seed));
}

/* power.gpu_w as AR(1) 0.9 rows around `mean`. */
static struct digest *noisy_run(int rows, double mean, double deviation)
{
	struct columns *columns = columns_new();

	columns_add(columns, "power.gpu_w");

	struct digest *digest = digest_new("run", columns);
	struct row *row = row_new(columns);
	double value = gauss();

	for (int i = 0; i < rows; i++) {
		value = 0.9 * value + sqrt(1 - 0.81) * gauss();
		row->value[0] = mean + deviation * value;
		row->mono_ns += row->interval_ns = SECOND;
		digest_add(digest, row);
	}
	row_free(row);
	columns_free(columns);
	return digest;
}

/* Frees both runs. */
static struct comparison *compare_two(struct digest *a, struct digest *b)
{
	struct comparison *comparison = comparison_new((struct run_set[]){ { &a, 1 }, { &b, 1 } }, false);

	digest_free(a);
	digest_free(b);
	return comparison;
}

static int count_verdicts(enum verdict verdict, int trials, int rows, double shift)
{
	int count = 0;

	for (int trial = 0; trial < trials; trial++) {
		struct comparison *comparison = compare_two(noisy_run(rows, 100, 1), noisy_run(rows, 100 + shift, 1));

		count += comparison->change->verdict == verdict;
		comparison_free(comparison);
	}
	return count;
}

TEST(like_runs_are_rarely_called_different_at_any_length)
{
	static const int lengths[] = { 2, 5, 20, 59, 60, 150, 600, 3000 };

	/* 5% of 400, and the margin that chance keeps to 99 times in 100. */
	for (size_t i = 0; i < sizeof(lengths) / sizeof(*lengths); i++)
		CHECK_THAT(count_verdicts(VERDICT_CHANGED, 400, lengths[i], 0) <= 31, "with %d rows", lengths[i]);
}

TEST(two_deviations_are_found_in_a_long_run_and_a_gulf_in_a_short_one)
{
	CHECK(count_verdicts(VERDICT_CHANGED, 100, 600, 2) >= 90);
	CHECK(count_verdicts(VERDICT_CHANGED, 50, 10, 20) >= 45);
	CHECK_INT(count_verdicts(VERDICT_CHANGED, 50, 100, 10), 50);
}

TEST(a_short_run_never_counts_as_unchanged)
{
	struct comparison *comparison = compare_two(noisy_run(1, 100, 0), noisy_run(1, 100, 0));

	CHECK_INT(count_verdicts(VERDICT_NO_CHANGE_FOUND, 200, 15, 0), 0);
	CHECK_CONTAINS(comparison->summary, "too short to tell");
	comparison_free(comparison);
}

TEST(several_runs_give_welchs_test_on_their_means)
{
	/* Variances of 2.5 and 10, so an error of sqrt(2.5) on 2.5^2 / (0.5^2 / 4 + 2^2 / 4) degrees of freedom. */
	static const double means[2][5] = { { 101, 102, 103, 104, 105 }, { 110, 112, 114, 116, 118 } };
	struct digest *runs[2][5];

	for (int i = 0; i < 10; i++)
		runs[i / 5][i % 5] = noisy_run(20, means[i / 5][i % 5], 0);

	struct comparison *comparison = comparison_new((struct run_set[]){ { runs[0], 5 }, { runs[1], 5 } }, true);
	const struct change *power = comparison_find(comparison, "power.gpu_w");

	CHECK_NEAR(power->delta, 11, 1e-9);
	CHECK_NEAR(power->error, sqrt(2.5), 1e-9);
	CHECK_NEAR(power->freedom, 5.882, 0.001);
	CHECK_INT(change_merit(power), -1);
	CHECK_NEAR(comparison_find(comparison, "run.energy_j")->delta, 220, 1e-6);
	CHECK_INT(comparison_find(comparison, "run.wall_s")->verdict, VERDICT_CONSTANT);
	comparison_free(comparison);
	for (int i = 0; i < 10; i++)
		digest_free(runs[i / 5][i % 5]);
}

static int judge(const char *text, struct comparison *comparison)
{
	struct rule rule;
	char sentence[256];

	CHECK_INT(rule_parse(text, &rule, NULL), 0);
	return rule_judge(&rule, comparison, 1, sentence, sizeof(sentence), NULL);
}

TEST(a_rule_needs_a_clear_change_past_its_limit)
{
	struct comparison *up = compare_two(noisy_run(600, 100, 1), noisy_run(600, 110, 1));
	struct comparison *unclear = compare_two(noisy_run(1, 100, 0), noisy_run(1, 110, 0));
	struct rule rule;

	CHECK_INT(judge("power.gpu_w>+5%", up), RULE_MET);
	CHECK_INT(judge("POWER.GPU_W >= +15", up), RULE_NOT_MET);
	CHECK_INT(judge("power.gpu_w<-5%", up), RULE_NOT_MET);
	CHECK_INT(judge("power.gpu_w<+20%", up), RULE_MET);
	CHECK_INT(judge("power.gpu_w>+5%", unclear), RULE_UNDECIDED);
	CHECK(judge("temp.edge_c>+1", up) < 0);
	CHECK(rule_parse("temp.edge_c>80", &rule, NULL) < 0);
	CHECK(rule_parse("frame.rate_fps<5%", &rule, NULL) < 0);
	comparison_free(up);
	comparison_free(unclear);
}

TEST(percentiles_stay_close_to_those_of_the_sorted_values_despite_outliers)
{
	static double values[20000];

	for (int trial = 0; trial < 20; trial++) {
		struct quantiles quantiles = { .bins = 2048 };
		double centre = pow(10, 1 + 3 * random_unit(&seed)), weight = 0.001;

		for (int i = 0; i < 20000; i++) {
			values[i] = i % 5000 ? centre * exp(gauss() / 4) : i % 10000 ? 1000 * centre : 0;
			quantiles_add(&quantiles, 1, &values[i], &weight);
		}
		qsort(values, 20000, sizeof(*values), number_order_double);
		CHECK_NEAR(quantiles_find(&quantiles, 0.5), values[9999], 0.02 * values[9999]);
		CHECK_NEAR(quantiles_find(&quantiles, 0.99), values[19799], 0.02 * values[19799]);
		quantiles_clear(&quantiles);
	}
}

TEST(a_series_keeps_its_spike_its_mean_and_its_gap)
{
	struct series *series = series_new(1, 64);
	struct series_cell all = { 0 };

	for (int64_t i = 0; i < 100000; i++) {
		int64_t start_ns = (i < 50000 ? i : i + 50000) * SECOND;

		series_add(series, start_ns, start_ns + SECOND, &(double){ i == 31234 ? 1001 : 1 });
	}
	CHECK(series->count > 16 && series->count <= 64);
	for (size_t i = 0; i < series->count; i++) {
		series_cell_merge(&all, series_cell(series, i, 0));
		CHECK(series->span[i].end_ns <= 50000 * SECOND || series->span[i].start_ns >= 100000 * SECOND);
	}
	CHECK_NEAR(all.max, 1001, 0);
	CHECK_NEAR(series_mean(&all), 1.01, 1e-9);
	series_free(series);
}

enum shape { STEADY, LEAK, STAIRS, LATE_LEAK, LEAK_THEN_EXIT, ONE_STEP, CACHE, SAWTOOTH, SHAPE_COUNT };

TEST(a_leak_is_told_from_loading_caching_and_churn)
{
	for (enum shape shape = 0; shape < SHAPE_COUNT; shape++) {
		struct series *series = series_new(1, 1024);
		struct finding_list findings = { 0 };

		for (int i = 0; i < 3600; i++) {
			const double extra[SHAPE_COUNT] = { 0,
							    i,
							    300 * floor(i / 400.0),
							    fmax(i - 1500, 0),
							    i < 2500 ? i : -1000,
							    i > 1800 ? 2000 : 0,
							    fmin(i, 1500),
							    i % 300 };

			series_add(series, i * SECOND, (i + 1) * SECOND,
				   &(double){ 2000 + extra[shape] + 20 * gauss() });
		}
		find_leak(series, 0, &(struct wall_clock){ 0 }, 16384, &findings);
		CHECK_THAT(findings.count == (shape >= LEAK && shape <= LEAK_THEN_EXIT), "shape %d", shape);
		free(findings.finding);
		series_free(series);
	}
}
