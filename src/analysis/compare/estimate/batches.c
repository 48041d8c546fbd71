#include "analysis/compare/estimate/batches.h"

#include "base/memory.h"

/* Shorter rows, down to one for each frame, do not make a load forget any sooner. */
#define ROWS_PER_SECOND_MAX 3

/* What the batches have equal parts of: all the time, or the time for which a track is known, or that track's sum. */
struct ruler {
	enum { RULER_TIME, RULER_KNOWN_TIME, RULER_SUM } kind;
	size_t track;
};

static double length_of(const struct series *series, size_t span, struct ruler ruler)
{
	const struct series_cell *cell = series_cell(series, span, ruler.track);

	return ruler.kind == RULER_TIME	 ? series->span[span].seconds
	       : ruler.kind == RULER_SUM ? fmax(cell->sum, 0)
					 : cell->seconds;
}

/* A span that lies across a border is shared between the batches. */
static struct batches cut(const struct series *series, size_t track, size_t count, double rows, struct ruler ruler)
{
	struct batches batches = { .count = count };
	double weight[BATCHES_MAX] = { 0 }, whole = 0, end = 0, seconds = 0;

	for (size_t span = 0; span < series->count; span++) {
		whole += length_of(series, span, ruler);
		seconds += series->span[span].seconds;
	}
	batches.rows = fmax(fmin(rows, ROWS_PER_SECOND_MAX * seconds), (double)count);
	for (size_t span = 0; span < series->count; span++) {
		const struct series_cell *cell = series_cell(series, span, track);
		double start = end, length = (double)count * length_of(series, span, ruler) / whole;

		if (!(length > 0))
			continue;
		end += length;
		for (size_t i = (size_t)start; i < count && (double)i < end; i++) {
			double share = (fmin(end, (double)i + 1) - fmax(start, (double)i)) / length;

			if (share > 1e-9) {
				batches.value[i] += share * cell->sum;
				weight[i] += share * cell->seconds;
			}
		}
	}
	for (size_t i = 0; i < count; i++)
		batches.value[i] = weight[i] > 0 ? batches.value[i] / weight[i] : NAN;
	return batches;
}

struct batches batches_of_readings(const struct series *series, size_t track, size_t count, double rows)
{
	return cut(series, track, count, rows, (struct ruler){ RULER_KNOWN_TIME, track });
}

struct batches batches_by_position(const struct series *series, size_t track, size_t count, double rows)
{
	return cut(series, track, count, rows, (struct ruler){ RULER_TIME, track });
}

struct batches batches_by_frames(const struct series *series, size_t track, size_t count, double rows,
				 size_t rate_track)
{
	return cut(series, track, count, rows, (struct ruler){ RULER_SUM, rate_track });
}

void batches_keep_common(struct batches pair[2])
{
	size_t count = 0;

	for (size_t i = 0; i < pair->count; i++) {
		if (isnan(pair[0].value[i]) || isnan(pair[1].value[i]))
			continue;
		pair[0].value[count] = pair[0].value[i];
		pair[1].value[count++] = pair[1].value[i];
	}
	pair[0].count = pair[1].count = count;
}

double batches_mean(const struct batches *batches)
{
	double sum = 0;

	for (size_t i = 0; i < batches->count; i++)
		sum += batches->value[i];
	return sum / (double)batches->count;
}

double batches_variance(const struct batches *batches)
{
	double mean = batches_mean(batches), variance = 0;

	for (size_t i = 0; i < batches->count; i++)
		variance += pow(batches->value[i] - mean, 2) / (double)batches->count;
	return sqrt(variance) > 1e-9 * fabs(mean) ? variance : 0;
}

double batches_roughness(const struct batches *batches)
{
	double sum = 0;

	for (size_t i = 1; i < batches->count; i++)
		sum += pow(batches->value[i] - batches->value[i - 1], 2) / (2 * (double)(batches->count - 1));
	return sum;
}
