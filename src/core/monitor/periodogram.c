#include "core/monitor/periodogram.h"

#include <kiss_fftr.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define GRID_HZ 2048
#define GRID_POINTS 8192
#define BINS (GRID_POINTS / 2 + 1)
#define BIN_HZ ((double)GRID_HZ / GRID_POINTS)

/* Half the width of a line: the main lobe of the Hann window, or the spread that uneven frame times give. */
#define LOBE_CYCLES 1.5
#define SPREAD 0.02
/* The background of a line is measured between these many half-widths to each side. */
#define FLANK_FROM 2
#define FLANK_TO 8
/* A line must be this many times its background, and a narrow one more, since the mean of few bins is noisy. */
#define CONTRAST_MIN 4.0
#define CONTRAST_NARROW 10.0
/* Shares of the strongest line. A weaker line below it is a compositor that runs at a fraction of the game's rate,
 * and not its fundamental. A stronger unrelated one leaves no single rhythm. */
#define FUNDAMENTAL_MIN 0.3
#define RIVAL_MAX 0.5

struct line {
	double hz, power; /* Above the background. */
	bool clear;
};

struct periodogram {
	kiss_fftr_cfg fft;
	float grid[WORK_CLASSES][GRID_POINTS];
	kiss_fft_cpx spectrum[BINS];
	double below[BINS + 1]; /* The power of all classes in the bins below each. */
	double lobe_bins;
	struct line line[BINS];
	size_t line_count;
};

struct periodogram *periodogram_new(void)
{
	struct periodogram *periodogram = memory_new(1, sizeof(*periodogram));
	size_t size = 0;

	kiss_fftr_alloc(GRID_POINTS, 0, NULL, &size);
	periodogram->fft = kiss_fftr_alloc(GRID_POINTS, 0, memory_new(1, size), &size);
	return periodogram;
}

void periodogram_free(struct periodogram *periodogram)
{
	if (!periodogram)
		return;
	free(periodogram->fft);
	free(periodogram);
}

/* Each class is a signal of its own, so that a GPU that is never idle still shows its frames. Returns false if the
 * class never changes. */
static bool measure_power(struct periodogram *periodogram, const struct work_sample *samples, size_t count)
{
	double span_s = seconds_of(samples[count - 1].time_ns - samples->time_ns), *below = periodogram->below;
	size_t in_class[WORK_CLASSES] = { 0 };

	for (size_t i = 0; i < count; i++)
		in_class[samples[i].kind]++;
	if (in_class[samples->kind] == count)
		return false;
	memset(periodogram->grid, 0, sizeof(periodogram->grid));
	for (size_t i = 0; i < count; i++) {
		double at_s = seconds_of(samples[i].time_ns - samples->time_ns);
		float hann = 1 - cosf((float)(2 * M_PI * at_s / span_s));
		size_t point = (size_t)(at_s * GRID_HZ);

		for (size_t kind = 0; kind < WORK_CLASSES; kind++)
			periodogram->grid[kind][point] -= hann * (float)in_class[kind] / (float)count;
		periodogram->grid[samples[i].kind][point] += hann;
	}
	memset(below, 0, sizeof(periodogram->below));
	for (size_t kind = 0; kind < WORK_CLASSES; kind++) {
		const kiss_fft_cpx *spectrum = periodogram->spectrum;

		if (!in_class[kind])
			continue;
		kiss_fftr(periodogram->fft, periodogram->grid[kind], periodogram->spectrum);
		for (size_t bin = 0; bin < BINS; bin++)
			below[bin + 1] += spectrum[bin].r * spectrum[bin].r + spectrum[bin].i * spectrum[bin].i;
	}
	for (size_t bin = 0; bin < BINS; bin++)
		below[bin + 1] += below[bin];
	periodogram->lobe_bins = LOBE_CYCLES / span_s / BIN_HZ;
	return true;
}

/* Of the bins from `first` to `last`, both included. */
static double mean_power(const struct periodogram *periodogram, int first, int last)
{
	return (periodogram->below[last + 1] - periodogram->below[first]) / (last + 1 - first);
}

static int half_width(const struct periodogram *periodogram, int bin)
{
	return (int)(MAX(periodogram->lobe_bins, SPREAD * bin) + 0.5);
}

static double centre_hz(const struct periodogram *periodogram, int bin, int reach)
{
	double sum = 0, moment = 0;

	for (int at = bin - reach; at <= bin + reach; at++) {
		sum += mean_power(periodogram, at, at);
		moment += mean_power(periodogram, at, at) * at;
	}
	return moment / sum * BIN_HZ;
}

static bool is_peak(const struct periodogram *periodogram, int bin, int reach)
{
	double power = mean_power(periodogram, bin, bin);

	for (int away = 1; away <= reach; away++)
		if (mean_power(periodogram, bin - away, bin - away) >= power ||
		    mean_power(periodogram, bin + away, bin + away) > power)
			return false;
	return true;
}

/* Random work has a smooth spectrum of any shape, so a line is judged against the higher of its own two flanks. */
static struct line line_at(const struct periodogram *periodogram, int bin, int half)
{
	double power = mean_power(periodogram, bin - half, bin + half);
	double background = fmax(mean_power(periodogram, bin - FLANK_TO * half, bin - FLANK_FROM * half),
				 mean_power(periodogram, bin + FLANK_FROM * half, bin + FLANK_TO * half));
	double contrast = CONTRAST_MIN + CONTRAST_NARROW * periodogram->lobe_bins / half;

	return (struct line){ centre_hz(periodogram, bin, half * 3 / 2), (power - background) * (2 * half + 1),
			      power > contrast * background };
}

static void find_lines(struct periodogram *periodogram)
{
	periodogram->line_count = 0;
	for (int bin = 0, half; bin + FLANK_TO * (half = half_width(periodogram, bin)) < BINS; bin++)
		if (bin >= FLANK_TO * half && is_peak(periodogram, bin, FLANK_FROM * half))
			periodogram->line[periodogram->line_count++] = line_at(periodogram, bin, half);
}

static bool is_harmonic(double hz, double fundamental_hz)
{
	double multiple = hz / fundamental_hz;

	return fabs(multiple - round(multiple)) < fmin(SPREAD * multiple, 0.2);
}

double periodogram_fundamental(struct periodogram *periodogram, const struct work_sample *samples, size_t count)
{
	if (count < 2 || samples[count - 1].time_ns == samples->time_ns || !measure_power(periodogram, samples, count))
		return NAN;
	find_lines(periodogram);

	const struct line *first = periodogram->line, *end = first + periodogram->line_count;
	const struct line *strongest = first, *fundamental = first;

	for (const struct line *line = first; line < end; line++)
		if (line->power > strongest->power)
			strongest = line;
	if (first == end || !strongest->clear)
		return NAN;
	while (fundamental < strongest && !(fundamental->power >= FUNDAMENTAL_MIN * strongest->power &&
					    is_harmonic(strongest->hz, fundamental->hz)))
		fundamental++;
	for (const struct line *line = first; line < end; line++)
		if (line->power > RIVAL_MAX * strongest->power && !is_harmonic(line->hz, fundamental->hz))
			return NAN;
	return fundamental->clear ? fundamental->hz : NAN;
}
