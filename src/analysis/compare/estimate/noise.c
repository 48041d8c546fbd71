/* A mean is the series' cosine of frequency 0, so its variance is the noise's power there. That cannot be seen, but the
 * power at the other frequencies can. Each of a range of noise models is fitted to those, and extrapolated to 0; the
 * models are then averaged by their likelihood. */
#include "analysis/compare/estimate/noise.h"

#include <math.h>

#include "base/memory.h"

/* The constants are tuned with bench/compare_trials.c, for under 5% of false alarms at every length of run. */
/* The longest correlation time allowed for: this many rows, or this share of the run if that is more. */
#define MEMORY_ROWS 36.0
#define MEMORY_SHARE 0.12
/* A run much shorter than this cannot show that its noise has a short memory, so such models count for less. */
#define ROWS_TO_SHOW_MEMORY 60.0
/* The longest memory bounds the variance, so its tail is lighter than the disagreement of the models suggests. */
#define FREEDOM_MIN 8.0
#define DOUBT_WEIGHT 0.45
/* Each correlation time is this much shorter than the one before. */
#define MEMORY_STEP 1.8
#define MEMORY_MIN_BATCHES 0.15

/* Sampling adds white noise to what wanders; these are the ratios of their variances. */
static const double white_ratios[] = { 0, 0.01, 0.1, 0.5, 2 };

struct spectrum {
	size_t count;
	double power[BATCHES_MAX]; /* By frequency, of all the series together. */
	double series; /* How many series that amounts to: one that is much the noisier counts alone. */
	double by_lag[BATCHES_MAX][BATCHES_MAX]; /* What the covariance at a lag adds to a frequency's power. */
};

static void measure_spectrum(struct spectrum *spectrum, const struct batches *series, size_t count)
{
	size_t length = spectrum->count = series->count;
	double mean[2], sum = 0, squares = 0;

	for (size_t i = 0; i < count; i++) {
		double variance = batches_variance(&series[i]);

		mean[i] = batches_mean(&series[i]);
		sum += variance;
		squares += variance * variance;
	}
	spectrum->series = sum * sum / squares;
	for (size_t frequency = 0; frequency < length; frequency++) {
		double step = M_PI * (double)frequency / (double)length, amplitude[2] = { 0 };

		for (size_t at = 0; at < length; at++) {
			double wave = cos(step * ((double)at + 0.5));
			/* The sum of the wave times itself `at` batches later, in closed form. */
			double overlap = (double)(length - at) * cos(step * (double)at) -
					 (frequency ? sin(step * (double)at) / sin(step) : 0);

			spectrum->by_lag[frequency][at] = (at ? 2 : 1) * overlap / (double)length;
			for (size_t i = 0; i < count; i++)
				amplitude[i] += wave * (series[i].value[at] - mean[i]);
		}
		spectrum->power[frequency] = 2 * (pow(amplitude[0], 2) + pow(amplitude[1], 2)) / (double)length;
	}
}

/* Sums over the models, each by its weight. */
struct average {
	double log_scale; /* Of the weights, which would overflow. */
	double weight, variance, log_variance, log_variance_squared;
};

static void add_model(struct average *average, const struct spectrum *spectrum, const double *expected, double white,
		      double prior)
{
	double frequencies = (double)spectrum->count - 1, scale = 0, product = 1;

	for (size_t frequency = 1; frequency < spectrum->count; frequency++) {
		scale += spectrum->power[frequency] / (expected[frequency] + white) / frequencies;
		product *= expected[frequency] + white;
	}

	double log_weight = log(prior) - spectrum->series / 2 * (log(product) + frequencies * log(scale));
	double variance = scale * (expected[0] + white) / (double)spectrum->count;
	double top = fmax(average->log_scale, log_weight);
	double kept = exp(average->log_scale - top), weight = exp(log_weight - top);

	average->log_scale = top;
	average->weight = kept * average->weight + weight;
	average->variance = kept * average->variance + weight * variance;
	average->log_variance = kept * average->log_variance + weight * log(variance);
	average->log_variance_squared = kept * average->log_variance_squared + weight * pow(log(variance), 2);
}

/* Noise that decays over `memory` batches: AR(1), as a load wanders, and the same smoothed, as a temperature does. */
static void add_models(struct average *average, const struct spectrum *spectrum, double memory, double prior)
{
	/* A few rows cannot tell white noise from the rest. */
	double white_prior = pow((double)spectrum->count / BATCHES_MAX, 2);

	for (int smooth = 0; smooth < 2; smooth++) {
		double expected[BATCHES_MAX] = { 0 };

		for (size_t lag = 0; lag < spectrum->count; lag++) {
			double x = (double)lag / memory, covariance = smooth ? (1 + 2 * x) * exp(-2 * x) : exp(-x);

			for (size_t frequency = 0; frequency < spectrum->count; frequency++)
				expected[frequency] += covariance * spectrum->by_lag[frequency][lag];
		}
		for (size_t i = 0; i < ARRAY_SIZE(white_ratios); i++)
			add_model(average, spectrum, expected, white_ratios[i],
				  white_ratios[i] > 0 ? prior * white_prior : prior);
	}
}

struct uncertainty noise_of_means(const struct batches *series, size_t count)
{
	double rows = fmin(series[0].rows, series[count - 1].rows), batches = (double)series->count;
	struct average average = { .log_scale = -INFINITY };
	struct spectrum spectrum;

	if (!(batches_variance(&series[0]) + batches_variance(&series[count - 1]) > 0))
		return (struct uncertainty){ 0, batches - 1 };
	measure_spectrum(&spectrum, series, count);

	double memory = batches * fmax(MEMORY_ROWS / rows, MEMORY_SHARE), prior = 1;

	while (memory > MEMORY_MIN_BATCHES) {
		add_models(&average, &spectrum, memory, prior);
		memory /= MEMORY_STEP;
		prior *= fmin(0.25 + rows / ROWS_TO_SHOW_MEMORY, 1);
	}

	/* An estimate on n degrees of freedom has a logarithm whose variance is about 2 / n. */
	double doubt = average.log_variance_squared / average.weight - pow(average.log_variance / average.weight, 2);
	double most = spectrum.series * (batches - 1);

	return (struct uncertainty){ average.variance / average.weight,
				     fmax(1 / (1 / most + DOUBT_WEIGHT * doubt / 2), fmin(FREEDOM_MIN, most)) };
}

struct uncertainty uncertainty_add(struct uncertainty a, struct uncertainty b)
{
	double sum = a.variance + b.variance;

	if (!(sum > 0))
		return (struct uncertainty){ sum, a.freedom + b.freedom };
	return (struct uncertainty){ sum, 1 / (pow(a.variance / sum, 2) / a.freedom +
					       pow(b.variance / sum, 2) / b.freedom) };
}
