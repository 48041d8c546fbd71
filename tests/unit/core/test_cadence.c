#include "base/memory.h"
#include "core/monitor/cadence.h"
#include "core/monitor/jitter.h"
#include "support/watch.h"

#define IDLE METRIC_BREAKDOWN_IDLE
#define GEOMETRY METRIC_BREAKDOWN_GEOMETRY
#define TEXTURE METRIC_BREAKDOWN_TEXTURE
#define BACKEND METRIC_BREAKDOWN_BACKEND

/* Made-up work, as stretches of one class. */
struct work {
	struct part {
		enum metric_id kind;
		double share; /* Of a period; 0 ends the list. */
	} part[6];
	double hz;
	double jitter; /* The standard deviation of a frame's length, as a share of it. The errors add up. */
	enum { REGULAR, EXPONENTIAL, UNIFORM, RANDOM_GAPS } lengths;
	double second_hz, second_share; /* Another client, which runs where the GPU would be idle. */
};

struct trial {
	struct cadence_finder *finder;
	struct cadence found;
	uint64_t random;
	struct jitter jitter;
	int64_t slot_ns, now_ns;
	double (*lost)(double t); /* The chance that a sample is missed. */
};

static struct trial trial_begin(uint64_t seed)
{
	return (struct trial){ cadence_finder_new(), .random = seed, .jitter = jitter_begin(~seed),
			       .slot_ns = MILLISECOND, .now_ns = SECOND };
}

static double stretch_factor(struct trial *trial, const struct work *work, int part)
{
	if (work->lengths == UNIFORM)
		return 2 * random_unit(&trial->random);
	if (work->lengths == EXPONENTIAL || (work->lengths == RANDOM_GAPS && work->part[part].kind == IDLE))
		return -log(1 - random_unit(&trial->random));
	return 1;
}

static bool trial_run(struct trial *trial, const struct work *work, double seconds)
{
	double part_end = seconds_of(trial->now_ns) - random_unit(&trial->random) / work->hz, period = 0;
	int part = -1;

	for (int64_t end_ns = trial->now_ns + llround(seconds * 1e9); trial->now_ns < end_ns;
	     trial->now_ns += trial->slot_ns) {
		int64_t time_ns = trial->now_ns + jitter_next(&trial->jitter, (uint32_t)trial->slot_ns);
		double t = seconds_of(time_ns);

		while (t >= part_end) {
			part = work->part[part + 1].share > 0 ? part + 1 : 0;
			if (part == 0)
				period = (1 + work->jitter * sqrt(12) * (random_unit(&trial->random) - 0.5)) / work->hz;
			part_end += period * work->part[part].share * stretch_factor(trial, work, part);
		}

		bool second = work->part[part].kind == IDLE && fmod(t * work->second_hz, 1) < work->second_share;

		if (!trial->lost || random_unit(&trial->random) >= trial->lost(t))
			cadence_finder_add(trial->finder, time_ns, second ? TEXTURE : work->part[part].kind);
	}
	return cadence_finder_find(trial->finder, trial->now_ns, &trial->found);
}

/* Its rate is NAN if none is found. */
static struct cadence cadence_of(struct work work, double seconds, uint64_t seed)
{
	struct trial trial = trial_begin(seed);

	if (!trial_run(&trial, &work, seconds))
		trial.found.rate_hz = NAN;
	cadence_finder_free(trial.finder);
	return trial.found;
}

static struct work game(double hz, double busy)
{
	return (struct work){
		{ { GEOMETRY, busy * 0.2 }, { TEXTURE, busy * 0.6 }, { BACKEND, busy * 0.2 }, { IDLE, 1 - busy } },
		.hz = hz
	};
}

static const double rates[] = { 24, 30, 47.3, 59.94, 90, 125, 144, 200, 240 };

TEST(the_cadence_and_its_busy_time_are_found_from_24_to_240_hz)
{
	static const double loads[] = { 0.2, 0.45, 0.9, 1 };

	for (size_t i = 0; i < ARRAY_SIZE(rates) * ARRAY_SIZE(loads); i++) {
		double hz = rates[i % ARRAY_SIZE(rates)], busy = loads[i / ARRAY_SIZE(rates)];
		struct cadence found = cadence_of(game(hz, busy), i % 2 ? 1 : 3, i);

		CHECK_NEAR(found.rate_hz, hz, hz / 100);
		CHECK_NEAR(found.busy_ms, 1000 * busy / hz, 100 * busy / hz);
	}
}

TEST(uneven_frame_times_still_have_a_cadence)
{
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		struct work work = game(rates[i], 0.6);

		work.jitter = 0.05;
		CHECK_NEAR(cadence_of(work, 3, i).rate_hz, rates[i], rates[i] * 0.02);
	}
}

TEST(a_harmonic_is_not_taken_for_the_cadence)
{
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		struct work brief = { { { TEXTURE, 0.06 }, { IDLE, 0.94 } }, .hz = rates[i] };
		/* Its second harmonic has twice the power of its first. */
		struct work two_passes = { { { TEXTURE, 0.2 }, { IDLE, 0.17 }, { TEXTURE, 0.2 }, { IDLE, 0.43 } },
					   .hz = rates[i] };

		CHECK_NEAR(cadence_of(brief, 3, i).rate_hz, rates[i], rates[i] / 100);
		CHECK_NEAR(cadence_of(two_passes, 3, i).rate_hz, rates[i], rates[i] / 100);
	}
}

TEST(a_compositor_does_not_take_the_cadence_from_a_game)
{
	for (size_t i = 0; i < 2 * ARRAY_SIZE(rates); i++) {
		struct work work = game(i < 2 ? 120 : rates[i / 2], 0.45);

		work.second_hz = i % 2 ? 60 : 144;
		work.second_share = 0.1;
		CHECK_NEAR(cadence_of(work, 3, i).rate_hz, work.hz, work.hz / 100);
	}
}

TEST(two_equal_rhythms_have_no_cadence)
{
	CHECK(isnan(
		cadence_of((struct work){ { { TEXTURE, 0.3 }, { IDLE, 0.7 } }, .hz = 47, .second_hz = 75, 0.3 }, 3, 1)
			.rate_hz));
	CHECK(isnan(
		cadence_of((struct work){ { { TEXTURE, 0.3 }, { IDLE, 0.7 } }, .hz = 55, .second_hz = 60, 0.3 }, 3, 1)
			.rate_hz));
}

TEST(work_that_is_too_slow_or_too_fast_to_measure_has_no_cadence)
{
	static const double outside[] = { 0.7, 2, 3.1, 700, 940, 1000, 1060, 1990, 3000 };

	for (size_t i = 0; i < ARRAY_SIZE(outside); i++) {
		CHECK_THAT(isnan(cadence_of(game(outside[i], 0.45), 3, i).rate_hz), "%g Hz", outside[i]);
		CHECK_THAT(isnan(cadence_of(game(outside[i], 0.05), 3, i).rate_hz), "%g Hz, brief", outside[i]);
	}
}

TEST(under_one_in_a_hundred_trials_of_random_work_show_a_cadence)
{
	uint64_t random = 1;
	int shown = 0;

	for (int i = 0; i < 300; i++) {
		double hz = 3 * pow(300, random_unit(&random)), busy = 0.05 + 0.6 * random_unit(&random);
		struct work work =
			i % 2 ? game(hz, busy) : (struct work){ { { TEXTURE, busy }, { IDLE, 1 - busy } }, .hz = hz };

		work.lengths = EXPONENTIAL + i % 3;
		shown += !isnan(cadence_of(work, i % 5 ? 3 : 1, (uint64_t)i).rate_hz);
	}
	CHECK_THAT(shown < 3, "%d of 300", shown);
}

static double throttled_by_a_cgroup(double t)
{
	return fmod(t * 10, 1) < 0.5;
}

TEST(regular_gaps_in_the_samples_give_no_false_cadence)
{
	for (uint64_t seed = 0; seed < 8; seed++) {
		struct trial trial = trial_begin(seed);
		struct work slow = { { { TEXTURE, 0.5 }, { IDLE, 0.5 } }, .hz = 0.3 }, capped = game(144, 0.45);

		trial.lost = throttled_by_a_cgroup;
		CHECK(!trial_run(&trial, &slow, 3));
		if (trial_run(&trial, &capped, 3))
			CHECK_NEAR(trial.found.rate_hz, 144, 1.44);
		cadence_finder_free(trial.finder);
	}
}

TEST(the_cadence_ends_within_a_second_of_the_rhythm)
{
	struct work after[] = { { { { IDLE, 1 } }, .hz = 1 }, { { { TEXTURE, 1 } }, .hz = 1 }, game(90, 0.45) },
		    before = game(60, 0.45);

	for (size_t i = 0; i < ARRAY_SIZE(after); i++) {
		struct trial trial = trial_begin(i);

		CHECK(trial_run(&trial, &before, 3));
		CHECK(!trial_run(&trial, &after[i], 0.6));
		cadence_finder_free(trial.finder);
	}
}

TEST(the_average_frame_runs_from_geometry_to_idle_even_if_frame_times_vary)
{
	static const struct {
		double phase;
		enum metric_id kind;
	} expected[] = { { 0.06, GEOMETRY }, { 0.3, TEXTURE }, { 0.54, BACKEND }, { 0.7, IDLE }, { 0.93, IDLE } };

	for (int uneven = 0; uneven < 2; uneven++) {
		struct work work = game(60, 0.6);

		work.jitter = 0.03 * uneven;

		struct cadence found = cadence_of(work, 3, 5);

		for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
			CHECK_NEAR(found.frame.share[(int)(expected[i].phase * FRAME_PHASES)][expected[i].kind - IDLE],
				   1, 0.25);
	}
}

/* The load "steady" is 60% busy at 61 Hz. */
TEST(rows_of_any_length_have_the_cadence)
{
	static const int64_t intervals_ns[] = { 4 * MILLISECOND, SECOND, 8 * SECOND };

	for (size_t i = 0; i < ARRAY_SIZE(intervals_ns); i++) {
		watch_machine("navi21", "steady");
		watch.config.interval_ns = intervals_ns[i];
		watch.config.metrics = "cadence.*";
		watch_start();
		watch_run(8.1);
		CHECK_NEAR(watch_mean("cadence.rate_hz"), 61, 0.1);
		CHECK_NEAR(watch_mean("cadence.busy_ms"), 600.0 / 61, 0.3);
		CHECK(watch.row[watch.count - 1]->average_frame);
		watch_end();
	}
}

TEST(an_idle_card_and_copies_alone_have_no_cadence)
{
	static const char *const loads[] = { "idle", "copy", "hang" };

	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		watch_machine("navi21", loads[i]);
		watch.config.power = POWER_ALWAYS;
		watch_start();
		watch_run(4);
		CHECK(isnan(watch_mean("cadence.rate_hz")) && isnan(watch_mean("cadence.busy_ms")));
		watch_end();
	}
}
