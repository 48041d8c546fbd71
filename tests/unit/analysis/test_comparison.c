#include "../../../bench/made_up_runs.h"
#include "analysis/compare/headline.h"
#include "test.h"

static const int lengths[] = { 30, 59, 60, 120, 600 };
static uint64_t seed = 1;

TEST(a_tenth_more_in_scenes_and_a_fifth_more_while_warming_are_found_at_every_length)
{
	struct run_model model = { run_columns(8, 0), .random = 1 };

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		model.rows = lengths[i];
		model.shape = SHAPE_SCENES;
		CHECK_THAT(run_trials(&model, 10, 0, 1.1).found >= 8, "scenes, %d rows", model.rows);
		model.shape = SHAPE_WARMING;
		CHECK_THAT(run_trials(&model, 10, 0, 1.2).found >= 8, "warming, %d rows", model.rows);
	}
	columns_free(model.columns);
}

TEST(like_runs_of_any_shape_are_rarely_called_different)
{
	struct run_model model = { run_columns(4, 0), .random = 2 };
	int flagged = 0;

	for (model.shape = 0; model.shape < SHAPE_KINDS; model.shape++)
		for (model.rows = 30; model.rows <= 120; model.rows *= 2)
			flagged += run_trials(&model, 20, 0, 1).any_flagged;
	/* 5% of 300, and the margin that chance keeps to 99 times in 100. */
	CHECK_THAT(flagged <= 24, "%d of 300", flagged);
	columns_free(model.columns);
}

TEST(more_rows_never_find_less)
{
	struct run_model model = { run_columns(0, 0), SHAPE_WANDERING, .random = 3 };
	int most = 0;

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		model.rows = lengths[i];

		int found = run_trials(&model, 50, 0, 1.2).found;

		/* Two counts of 50 differ by under 11 by chance, 99 times in 100. */
		CHECK_THAT(found > most - 11, "%d of 50 with %d rows, after %d", found, model.rows, most);
		most = MAX(most, found);
	}
	CHECK_INT(most, 50);
	columns_free(model.columns);
}

/* One metric at ten levels in turn, with 1% of noise. */
static struct digest *run_of_levels(const char *key, int rows, const double level[10])
{
	struct columns *columns = columns_new();

	columns_add(columns, key);

	struct digest *digest = digest_new("run", columns);
	struct row *row = row_new(columns);

	for (int i = 0; i < rows; i++) {
		row->value[0] = level[i * 10 / rows] * (1 + 0.01 * run_gauss(&seed));
		row->mono_ns += row->interval_ns = SECOND;
		digest_add(digest, row);
	}
	row_free(row);
	columns_free(columns);
	return digest;
}

static const double script[10] = { 80, 220, 220, 220, 260, 260, 260, 200, 200, 200 };

static struct comparison *compare_with_script(int rows, const double level[10])
{
	return runs_compare(run_of_levels("power.gpu_w", 200, script), run_of_levels("power.gpu_w", rows, level));
}

TEST(a_change_in_one_scene_is_found)
{
	struct comparison *comparison =
		compare_with_script(200, (double[]){ 80, 220, 220, 220, 340, 340, 340, 200, 200, 200 });

	CHECK_INT(comparison->change->verdict, VERDICT_CHANGED);
	CHECK(comparison->change->ci_low < 24 && 24 < comparison->change->ci_high);
	comparison_free(comparison);
}

TEST(runs_of_other_lengths_or_scenes_are_not_paired_and_it_is_said)
{
	struct comparison *longer = compare_with_script(300, script);
	struct comparison *other =
		compare_with_script(200, (double[]){ 260, 260, 80, 200, 200, 220, 220, 260, 220, 200 });

	CHECK(!longer->change->paired && !other->change->paired);
	CHECK_CONTAINS(longer->notes.text[0], "different lengths, so they are not paired");
	CHECK_CONTAINS(other->notes.text[0], "different scenes, so they are not paired");
	comparison_free(longer);
	comparison_free(other);
}

TEST(scenes_that_cut_together_but_move_against_each_other_are_not_paired)
{
	struct comparison *comparison =
		compare_with_script(200, (double[]){ 300, 200, 200, 200, 150, 150, 150, 280, 280, 280 });

	CHECK(!comparison->change->paired && comparison->change->verdict != VERDICT_CHANGED);
	comparison_free(comparison);
}

TEST(the_same_scenes_at_other_levels_are_a_change_though_the_lengths_differ)
{
	double higher[10];

	for (int i = 0; i < 10; i++)
		higher[i] = 1.2 * script[i];
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		struct comparison *changed = compare_with_script(lengths[i], higher);
		struct comparison *like = compare_with_script(lengths[i], script);

		CHECK_THAT(changed->change->verdict == VERDICT_CHANGED && !changed->change->paired, "%d", lengths[i]);
		CHECK_THAT(like->change->verdict != VERDICT_CHANGED, "%d rows", lengths[i]);
		comparison_free(changed);
		comparison_free(like);
	}
}

static enum verdict verdict_on(const char *key, const double a[10], const double b[10])
{
	struct comparison *comparison = runs_compare(run_of_levels(key, 200, a), run_of_levels(key, 200, b));
	enum verdict verdict = comparison->change->verdict;

	comparison_free(comparison);
	return verdict;
}

TEST(a_leak_or_long_throttling_is_a_change_but_one_burst_is_not)
{
	static const double never[10], flat[10] = { 40, 40, 40, 40, 40, 40, 40, 40, 40, 40 };
	static const double leak[10] = { 40, 50, 60, 70, 80, 90, 100, 110, 120, 130 };

	CHECK_INT(verdict_on("mem.vram_used_mib", flat, leak), VERDICT_CHANGED);
	CHECK_INT(verdict_on("throttle.thermal_pct", never, (double[10]){ [5] = 90, 90, 90, 90, 90 }), VERDICT_CHANGED);
	CHECK(verdict_on("throttle.thermal_pct", never, (double[10]){ [5] = 90 }) != VERDICT_CHANGED);
}

TEST(a_scene_that_one_run_has_no_reading_of_is_no_change)
{
	CHECK(verdict_on("power.gpu_w", script, (double[]){ NAN, 220, 220, 220, 260, 260, 260, 200, 200, 200 }) !=
	      VERDICT_CHANGED);
}

TEST(a_longer_scene_is_no_change_in_level)
{
	CHECK(verdict_on("power.gpu_w", (double[]){ 40, 40, 40, 300, 300, 40, 40, 40, 40, 40 },
			 (double[]){ 40, 40, 40, 40, 40, 40, 300, 300, 300, 40 }) != VERDICT_CHANGED);
}

TEST(an_interval_stays_within_what_is_possible)
{
	for (int trial = 0; trial < 100; trial++) {
		double level[2][10];

		for (int i = 0; i < 20; i++)
			level[i / 10][i % 10] = 95 * random_unit(&seed);

		struct comparison *comparison = runs_compare(run_of_levels("gpu.busy_pct", 2 + trial % 9, level[0]),
							     run_of_levels("gpu.busy_pct", 2 + trial % 7, level[1]));
		const struct change *busy = comparison->change;

		CHECK(busy->mean[SIDE_A] + busy->ci_low >= 0 && busy->mean[SIDE_A] + busy->ci_high <= 100 + 1e-9);
		CHECK(busy->ci_low <= busy->delta && busy->delta <= busy->ci_high);
		comparison_free(comparison);
	}
}

static struct comparison *compare_frames(struct frame_model a, struct frame_model b)
{
	struct digest *first = run_of_frames(&a, &seed);

	return runs_compare(first, run_of_frames(&b, &seed));
}

TEST(frame_rate_and_frame_time_share_one_verdict)
{
	int found = 0;

	/* From no change to a plain one, so that some are near the threshold. */
	for (int trial = 0; trial < 40; trial++) {
		struct comparison *comparison =
			compare_frames((struct frame_model){ 500, 0.05, .factor = 1 },
				       (struct frame_model){ 500, 0.05, .factor = 1 + trial / 80.0 });
		enum verdict verdict = comparison_find(comparison, "frame.rate_fps")->verdict;

		CHECK_INT(comparison_find(comparison, "frame.time_ms")->verdict, verdict);
		found += verdict == VERDICT_CHANGED;
		comparison_free(comparison);
	}
	CHECK(found > 0 && found < 40);
}

TEST(like_runs_with_hitches_are_rarely_called_different)
{
	int flagged = 0;

	/* At 1%, p99 falls on either side of the gap between ordinary frames and hitches. */
	for (int trial = 0; trial < 60; trial++) {
		struct frame_model model = { 2000, 0, trial % 2 ? 0.01 : 0.001, 60, 1 };
		struct comparison *comparison = compare_frames(model, model);

		flagged += comparison->change->verdict == VERDICT_CHANGED;
		comparison_free(comparison);
	}
	CHECK_THAT(flagged <= 7, "%d of 60", flagged);
}

TEST(the_interval_of_the_low_holds_the_true_fall)
{
	/* The slowest 1% of frames of 10 ms with a deviation of 3% average 2.665 deviations above the mean. With
	 * hitches of 60 ms as half of that 1%, the other half average 2.892 deviations above it. */
	const double fall = 1000 / (0.5 * 60 + 0.5 * 10.868) - 1000 / 10.8;
	int held = 0;

	for (int trial = 0; trial < 30; trial++) {
		struct comparison *comparison = compare_frames((struct frame_model){ 6000, .factor = 1 },
							       (struct frame_model){ 6000, 0, 0.005, 60, 1 });
		const struct change *low = comparison_find(comparison, "frame.low1_fps");

		held += low->ci_low < fall && fall < low->ci_high;
		CHECK(low->ci_high - low->ci_low < -fall);
		comparison_free(comparison);
	}
	CHECK_THAT(held >= 25, "%d of 30", held);
}

TEST(a_faster_run_that_freezes_is_never_better)
{
	int froze = 0;

	/* From about one freeze, which no test can find, to dozens. */
	for (int freezes = 1; freezes <= 64; freezes *= 2) {
		struct comparison *comparison =
			compare_frames((struct frame_model){ 6000, .factor = 1 },
				       (struct frame_model){ 6000, 0, freezes / 6000.0, 140, 0.7 });

		if (comparison_find(comparison, "frame.hitches_per_min")->mean[SIDE_B] > 0) {
			froze++;
			CHECK(comparison_outcome(comparison) != OUTCOME_IMPROVED);
			CHECK(change_merit(comparison_find(comparison, "frame.rate_fps")) <= 0);
			CHECK_CONTAINS(comparison->answer, "B freezes for up to 1");
		}
		if (freezes >= 32)
			CHECK_INT(comparison_outcome(comparison), OUTCOME_WORSE);
		comparison_free(comparison);
	}
	CHECK(froze >= 5);
}
