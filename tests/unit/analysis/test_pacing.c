#include <stdlib.h>

#include "analysis/frames/pacing.h"
#include "base/number.h"
#include "test.h"

#define FRAMES 6000

static double ms[FRAMES];
static struct pacing_meter *meter;

/* A row for each frame. */
static struct pacing measure(size_t count, enum frame_rows kind)
{
	static struct run_info run;
	struct columns *columns = columns_new();

	columns_add(columns, "frame.time_ms");

	struct row *row = row_new(columns);

	pacing_meter_free(meter);
	meter = pacing_meter_new();
	run.frame_rows = kind;
	for (size_t i = 0; i < count; i++) {
		row->interval_ns = kind == FRAME_ROWS_EACH ? llround(ms[i] * 1e6) : SECOND;
		row->mono_ns += row->interval_ns;
		row->value[0] = ms[i];
		pacing_meter_add_row(meter, &run, row);
	}
	row_free(row);
	columns_free(columns);
	return pacing_meter_finish(meter);
}

static void fill(size_t first, size_t end, double value)
{
	for (size_t i = first; i < end; i++)
		ms[i] = value;
}

static double hitches_with_one_frame_of(double slow_ms, double usual_ms, size_t at)
{
	fill(0, 100, usual_ms);
	ms[at] = slow_ms;
	return measure(100, FRAME_ROWS_EACH).hitches;
}

TEST(a_hitch_is_over_two_and_a_half_medians_and_over_8_ms_more)
{
	CHECK_NEAR(hitches_with_one_frame_of(25, 10, 50), 0, 0);
	CHECK_NEAR(hitches_with_one_frame_of(25.01, 10, 50), 1, 0);
	CHECK_NEAR(hitches_with_one_frame_of(10, 2, 50), 0, 0);
	CHECK_NEAR(hitches_with_one_frame_of(10.01, 2, 50), 1, 0);
	CHECK_NEAR(hitches_with_one_frame_of(99, 10, 0), 1, 0);
	CHECK_NEAR(hitches_with_one_frame_of(99, 10, 99), 1, 0);
}

TEST(a_heavier_scene_is_no_hitch)
{
	fill(0, 300, 4);
	fill(100, 200, 40);
	CHECK_NEAR(measure(300, FRAME_ROWS_EACH).hitches, 0, 0);
}

static double hitches_by_sorting(size_t count)
{
	double hitches = 0, around[31];

	for (size_t i = 0; i < count; i++) {
		size_t known = 0;

		for (size_t j = i < 15 ? 0 : i - 15; j <= i + 15 && j < count; j++)
			around[known++] = ms[j];
		qsort(around, known, sizeof(*around), number_order_double);
		hitches += ms[i] > 2.5 * around[known / 2] && ms[i] > around[known / 2] + 8;
	}
	return hitches;
}

TEST(the_figures_of_random_runs_are_those_of_their_sorted_frames)
{
	for (unsigned short seed = 1; seed <= 20; seed++) {
		unsigned short state[3] = { seed, seed, seed };
		size_t count = 100 + (size_t)(erand48(state) * (FRAMES - 100)), slowest = count / 100;
		double usual_ms = 0.2 * pow(200, erand48(state)), slowest_ms = 0, frames = 0, hitches = 0;

		for (size_t i = 0; i < count; i++)
			ms[i] = usual_ms * (1 + erand48(state)) * (erand48(state) < 0.02 ? 20 * erand48(state) + 1 : 1);

		struct pacing pacing = measure(count, FRAME_ROWS_EACH);

		CHECK_NEAR(pacing.hitches, hitches_by_sorting(count), 0);
		for (size_t i = 0; i < seed; i++) {
			struct pacing stretch = pacing_meter_stretch(meter, i, seed);

			frames += stretch.frames;
			hitches += stretch.frames > 0 ? stretch.hitches : 0;
		}
		CHECK_NEAR(frames, (double)count, 0);
		CHECK_NEAR(hitches, pacing.hitches, 0);
		qsort(ms, count, sizeof(*ms), number_order_double);
		for (size_t i = count - slowest; i < count; i++)
			slowest_ms += ms[i];
		CHECK_NEAR(pacing.p99_ms / ms[(count * 99 + 99) / 100 - 1], 1, 1e-3);
		CHECK_NEAR(pacing.low_1_fps * slowest_ms / 1000 / (double)slowest, 1, 1e-3);
		CHECK_NEAR(pacing.max_ms, ms[count - 1], 1e-6);
	}
}

TEST(a_stretch_has_the_frames_of_its_part_of_the_time)
{
	fill(0, 4000, 5);
	fill(4000, 5000, 20);
	measure(5000, FRAME_ROWS_EACH);
	CHECK_NEAR(pacing_meter_stretch(meter, 0, 4).p99_ms, 5, 1e-9);
	CHECK_NEAR(pacing_meter_stretch(meter, 3, 4).low_1_fps, 50, 1e-9);
	CHECK_NEAR(pacing_meter_stretch(meter, 3, 4).seconds, 10, 0.6);
}

TEST(mean_frame_times_give_a_rate_but_no_lows_or_hitches)
{
	fill(0, 200, 10);
	fill(100, 200, 20);

	struct pacing pacing = measure(200, FRAME_ROWS_MEANS);

	CHECK_NEAR(pacing.mean_fps, 75, 1e-9);
	CHECK(isnan(pacing.p99_ms) && isnan(pacing.low_1_fps) && isnan(pacing.hitches));
	CHECK(isnan(measure(0, FRAME_ROWS_EACH).mean_fps));
}
