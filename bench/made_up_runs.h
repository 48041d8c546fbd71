/* Seeded runs whose truth is known, for the trials of `compare`: the bench, and the quick ones among the tests. */
#pragma once
#include <stdlib.h>

#include "analysis/compare/comparison.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/random.h"
#include "base/text.h"

/* The course of power.gpu_w, and of every fourth other metric. */
enum run_shape {
	SHAPE_WANDERING, /* AR(1) with a coefficient of 0.9 and a deviation of 5%. */
	SHAPE_WHITE, /* Independent rows, with a deviation of 2%. */
	SHAPE_SCENES, /* Loading and three scenes, with 1% of noise. */
	SHAPE_WARMING, /* A rise of 10% over the run, with 1% of noise. */
	SHAPE_SCENES_WANDERING, /* Those scenes, with AR(1) noise of 2%. */
	SHAPE_KINDS
};

#define RUN_LEVEL 200.0
#define WANDERING_DEVIATION 0.05

struct run_model {
	struct columns *columns; /* power.gpu_w is the first. */
	enum run_shape shape;
	int rows;
	uint64_t random;
};

static inline double run_gauss(uint64_t *random)
{
	return sqrt(-2 * log(1 - random_unit(random))) * cos(2 * M_PI * random_unit(random));
}

/* Four headline metrics, then ordinary ones, then register bits. */
static inline struct columns *run_columns(int ordinary, int bits)
{
	static const char *const headlines[] = { "power.gpu_w", "frame.rate_fps", "clock.gfx_mhz",
						 "mem.vram_used_mib" };
	struct columns *columns = columns_new();
	char key[METRIC_KEY_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(headlines); i++)
		columns_add(columns, headlines[i]);
	for (int i = 0; i < ordinary + bits; i++)
		columns_add(columns,
			    text_format(key, sizeof(key), i < ordinary ? "power.p%d_w" : "cp_stat.b%d_busy_pct", i));
	return columns;
}

static inline double run_value(struct run_model *model, enum run_shape shape, int row, double wander)
{
	static const double scenes[] = { 0.4, 1.1, 1.1, 1.1, 1.3, 1.3, 1.3, 1, 1, 1 };
	double scene = scenes[row * 10 / model->rows];

	switch (shape) {
	case SHAPE_WANDERING:
		return 1 + WANDERING_DEVIATION * wander;
	case SHAPE_WHITE:
		return 1 + 0.02 * run_gauss(&model->random);
	case SHAPE_SCENES:
		return scene * (1 + 0.01 * run_gauss(&model->random));
	case SHAPE_WARMING:
		return 0.95 + 0.1 * row / model->rows + 0.01 * run_gauss(&model->random);
	default:
		return scene * (1 + 0.02 * wander);
	}
}

/* The column `scaled` is multiplied by `factor`. The other metrics wander, most of the bits together. */
static inline struct digest *run_make(struct run_model *model, size_t scaled, double factor)
{
	size_t count = model->columns->count;
	struct digest *digest = digest_new("made up", model->columns);
	struct row *row = row_new(model->columns);
	double *own = memory_new(count + 1, sizeof(*own)), *common = &own[count];

	for (int index = 0; index < model->rows; index++) {
		double rho = index ? 0.9 : 0, step = sqrt(1 - rho * rho);

		for (size_t i = 0; i <= count; i++)
			own[i] = rho * own[i] + step * run_gauss(&model->random);
		for (size_t i = 0; i < count; i++) {
			double wander = i >= 20 || i % 4 == 3 ? 0.8 * *common + 0.6 * own[i] : own[i];
			double level = model->columns->metric[i]->unit == UNIT_PERCENT ? 50 : RUN_LEVEL;

			row->value[i] = level *
					run_value(model, i % 4 ? SHAPE_WANDERING : model->shape, index, wander) *
					(i == scaled ? factor : 1);
		}
		row->mono_ns += row->interval_ns = SECOND;
		digest_add(digest, row);
	}
	free(own);
	row_free(row);
	return digest;
}

/* Frees both runs. */
static inline struct comparison *runs_compare(struct digest *a, struct digest *b)
{
	struct comparison *comparison = comparison_new((struct run_set[]){ { &a, 1 }, { &b, 1 } }, false);

	digest_free(a);
	digest_free(b);
	return comparison;
}

struct trial_counts {
	int any_flagged, found, interval_holds;
};

/* Compares pairs in which B has one column multiplied by `factor`. */
static inline struct trial_counts run_trials(struct run_model *model, int trials, size_t scaled, double factor)
{
	struct trial_counts counts = { 0 };

	for (int trial = 0; trial < trials; trial++) {
		struct digest *a = run_make(model, scaled, 1);
		struct comparison *comparison = runs_compare(a, run_make(model, scaled, factor));
		const struct change *change = comparison_find(comparison, model->columns->metric[scaled]->key);
		double truth = (factor - 1) * (model->shape == SHAPE_WANDERING ? RUN_LEVEL : change->mean[SIDE_A]);

		counts.any_flagged += comparison->change->verdict == VERDICT_CHANGED;
		counts.found += change->verdict == VERDICT_CHANGED;
		counts.interval_holds += change->ci_low <= truth && truth <= change->ci_high;
		comparison_free(comparison);
	}
	return counts;
}

/* Frames of about 10 ms. */
struct frame_model {
	int count;
	double wander; /* The deviation of an AR(1) level that has a coefficient of 0.9 each 100 frames. */
	double hitch_chance, hitch_ms;
	double factor; /* On every frame's time. */
};

static inline struct digest *run_of_frames(const struct frame_model *model, uint64_t *random)
{
	struct columns *columns = columns_new();

	columns_add(columns, "frame.rate_fps");
	columns_add(columns, "frame.time_ms");

	struct digest *digest = digest_new("made up", columns);
	struct pacing_meter *meter = pacing_meter_new();
	struct run_info *info = memory_copy(&(struct run_info){ .frame_rows = FRAME_ROWS_EACH }, sizeof(*info));
	struct row *row = row_new(columns);
	double level = run_gauss(random);

	for (int i = 0; i < model->count; i++) {
		if (i % 100 == 0)
			level = 0.9 * level + sqrt(0.19) * run_gauss(random);

		double ms = 10 * model->factor * (1 + model->wander * level + 0.03 * run_gauss(random));

		if (random_unit(random) < model->hitch_chance)
			ms = model->hitch_ms * (0.75 + 0.5 * random_unit(random));
		row_set(row, METRIC_FRAME_RATE, 1000 / ms);
		row_set(row, METRIC_FRAME_TIME, ms);
		row->mono_ns += row->interval_ns = llround(ms * 1e6);
		digest_add(digest, row);
		pacing_meter_add_row(meter, info, row);
	}
	digest->stutter = stutter_measure(meter);
	pacing_meter_free(meter);
	row_free(row);
	free(info);
	columns_free(columns);
	return digest;
}
