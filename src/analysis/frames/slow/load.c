#include "analysis/frames/slow/load.h"

/* A reading covers about half a second, and a frame may be split between two. */
#define DILUTED_OVER_MS 1000
#define SATURATED_PCT 90
/* The kernel counts CPU time in ticks of 10 ms, each 2 points of a reading. */
#define SHIFT_MIN_PCT 8
#define SHIFT_MIN_SIGMAS 2

void loads_read(const struct row *row, double pct[LOAD_COUNT])
{
	bool has_own = row->columns->column_of[METRIC_CPU_BUSY] >= 0;

	pct[LOAD_THREAD] = row_get(row, METRIC_CPU_TOP_THREAD);
	pct[LOAD_MACHINE] = has_own ? row_get(row, METRIC_CPU_BUSY)
				    : fmax(row_get_key(row, "hud.cpu_load"), row_get_key(row, "hud.cpu"));
	pct[LOAD_COMMAND] = row_get(row, METRIC_CMD_GFX) + fmax(row_get(row, METRIC_CMD_COMPUTE), 0) +
			    fmax(row_get(row, METRIC_CMD_DMA), 0);
}

void loads_add(struct loads *loads, const double pct[LOAD_COUNT])
{
	for (size_t i = 0; i < LOAD_COUNT; i++) {
		struct load_range *range = &loads->of[i];

		if (isnan(pct[i]))
			continue;
		range->least = range->count > 0 ? fmin(range->least, pct[i]) : pct[i];
		range->most = range->count > 0 ? fmax(range->most, pct[i]) : pct[i];
		range->count++;
		range->sum += pct[i];
		range->squares += pct[i] * pct[i];
	}
}

double load_mean(const struct load_range *range)
{
	return range->count > 0 ? range->sum / range->count : NAN;
}

/* The least that a frame of `ms` moves some reading, if its load is `points` from the usual one. */
static double diluted(double points, double ms)
{
	return points * fmin(ms / DILUTED_OVER_MS, 1);
}

static bool stands_out(double shift, double expected, const struct load_range *run)
{
	double mean = load_mean(run), sigma = sqrt(fmax(run->squares / run->count - mean * mean, 0));

	return shift >= fmax(fmax(0.75 * expected, SHIFT_MIN_PCT), SHIFT_MIN_SIGMAS * sigma);
}

bool load_shows_work(const struct load_range *near, const struct load_range *run, double ms)
{
	double usual = load_mean(run);

	if (!(near->count > 0))
		return false;
	/* A wait would have pulled a saturated reading down. */
	if (near->least >= SATURATED_PCT)
		return 100 - near->least < diluted(100, ms) / 2;
	return stands_out(near->most - usual, diluted(100 - usual, ms), run);
}

bool load_shows_wait(const struct load_range *near, const struct load_range *run, double ms)
{
	double usual = load_mean(run);

	if (!(near->count > 0) || stands_out(near->most - usual, 0, run))
		return false;
	/* Either the load fell, or work would have raised it well above what was read. */
	return stands_out(usual - near->least, diluted(usual, ms), run) ||
	       stands_out(usual + diluted(100 - usual, ms) / 2 - near->most, 0, run);
}

bool load_is_saturated(const struct load_range *near)
{
	return near->most >= SATURATED_PCT;
}

bool load_is_too_low(const struct load_range *near, double busy_pct, double ms)
{
	return near->count > 0 && near->most < diluted(busy_pct, ms) / 2;
}
