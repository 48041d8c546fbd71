#include "core/monitor/fold.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define SEGMENT_PERIODS 4
#define SEGMENT_SAMPLES 60
#define RECENT_NS SECOND
/* A segment keeps to the rhythm if it has this share of the mean amplitude; most recent ones must. */
#define IN_STEP_AMPLITUDE 0.4
#define IN_STEP_SHARE 0.7

/* Samples in a row, over a whole number of periods. */
struct segment {
	const struct work_sample *first;
	size_t count;
	double complex wave[WORK_CLASSES]; /* Each class's Fourier coefficient at the rate. */
	double complex match; /* With the other segments: how strongly, and how far ahead. */
	bool in_step;
};

struct folding {
	double rate_hz;
	int64_t end_ns;
	struct segment *segment; /* The newest first. */
	size_t count, capacity;
	float seen[FRAME_PHASES][WORK_CLASSES];
};

static double periods_to_end(const struct folding *folding, const struct work_sample *sample)
{
	return seconds_of(folding->end_ns - sample->time_ns) * folding->rate_hz;
}

/* Less the segment's own means, or a slow change of load and regular gaps in the samples would pass for a rhythm. */
static void measure_segment(const struct folding *folding, struct segment *segment)
{
	double complex all = 0;
	double in_class[WORK_CLASSES] = { 0 }, count = (double)segment->count;

	for (const struct work_sample *sample = segment->first; sample < segment->first + segment->count; sample++) {
		double angle = 2 * M_PI * periods_to_end(folding, sample);
		double complex turn = cos(angle) + I * sin(angle);

		segment->wave[sample->kind] += turn;
		in_class[sample->kind]++;
		all += turn;
	}
	for (size_t kind = 0; kind < WORK_CLASSES; kind++)
		segment->wave[kind] = (segment->wave[kind] - all * in_class[kind] / count) / count;
}

static void cut_segments(struct folding *folding, const struct work_sample *samples, size_t count)
{
	double periods = periods_to_end(folding, samples);
	double length = fmax(SEGMENT_PERIODS, ceil(SEGMENT_SAMPLES * periods / (double)count));

	for (int index = 1; index * length <= periods; index++) {
		size_t end = count;

		while (count && periods_to_end(folding, &samples[count - 1]) < index * length)
			count--;
		if (end - count < SEGMENT_SAMPLES / 4)
			continue;

		struct segment *segment = ARRAY_APPEND(folding->segment, folding->count, folding->capacity);

		*segment = (struct segment){ .first = samples + count, .count = end - count };
		measure_segment(folding, segment);
	}
}

static double complex match(const struct segment *segment, const double complex pattern[WORK_CLASSES])
{
	double complex sum = 0;

	for (size_t kind = 0; kind < WORK_CLASSES; kind++)
		sum += segment->wave[kind] * conj(pattern[kind]);
	return sum;
}

/* The pattern is the sum of the segments, each turned to fit those before it. */
static void align_segments(struct folding *folding)
{
	struct segment *end = folding->segment + folding->count;
	double complex pattern[WORK_CLASSES] = { 0 };
	double mean = 0;

	for (const struct segment *segment = folding->segment; segment < end; segment++) {
		double complex turn = cexp(-I * carg(match(segment, pattern)));

		for (size_t kind = 0; kind < WORK_CLASSES; kind++)
			pattern[kind] += segment->wave[kind] * turn;
	}
	for (struct segment *segment = folding->segment; segment < end; segment++) {
		segment->match = match(segment, pattern);
		mean += cabs(segment->match) / (double)folding->count;
	}
	for (struct segment *segment = folding->segment; segment < end; segment++)
		segment->in_step = cabs(segment->match) > IN_STEP_AMPLITUDE * mean;
}

/* NAN if the recent segments are out of step. */
static double recent_busy_share(const struct folding *folding)
{
	double samples = 0, in_step = 0, busy = 0;

	for (const struct segment *segment = folding->segment; segment < folding->segment + folding->count; segment++) {
		if (segment->first[segment->count - 1].time_ns <= folding->end_ns - RECENT_NS)
			break;
		samples += (double)segment->count;
		for (size_t i = 0; segment->in_step && i < segment->count; i++) {
			in_step++;
			busy += segment->first[i].kind != 0;
		}
	}
	return samples > 0 && in_step >= IN_STEP_SHARE * samples ? busy / in_step : NAN;
}

static void count_phases(struct folding *folding, const struct segment *segment)
{
	double ahead = carg(segment->match) / (2 * M_PI);

	for (const struct work_sample *sample = segment->first; sample < segment->first + segment->count; sample++) {
		double phase = ahead - periods_to_end(folding, sample);

		folding->seen[(size_t)((phase - floor(phase)) * FRAME_PHASES) % FRAME_PHASES][sample->kind]++;
	}
}

/* Its neighbours count too, more of them where samples are few. */
static void share_phase(const struct folding *folding, int phase, float share[BREAKDOWN_CLASSES])
{
	float total = 0;

	memset(share, 0, BREAKDOWN_CLASSES * sizeof(*share));
	for (int away = 0; away < FRAME_PHASES / 2 && total < 16; away++) {
		for (size_t kind = 0; kind < WORK_CLASSES; kind++) {
			float seen = folding->seen[(phase + away) % FRAME_PHASES][kind] +
				     (away ? folding->seen[(phase + FRAME_PHASES - away) % FRAME_PHASES][kind] : 0);

			share[kind] += seen;
			total += seen;
		}
	}
	for (size_t kind = 0; total > 0 && kind < WORK_CLASSES; kind++)
		share[kind] /= total;
}

/* The phase after the longest stretch in which the class has most of the time; -1 if there is none. */
static int end_of_longest(const struct average_frame *frame, enum metric_id kind)
{
	int end = -1, longest = 0, length = 0;

	for (int phase = 0; phase < 2 * FRAME_PHASES; phase++) {
		length = frame->share[phase % FRAME_PHASES][kind - METRIC_BREAKDOWN_IDLE] > 0.5f ? length + 1 : 0;
		if (length > longest) {
			longest = length;
			end = (phase + 1) % FRAME_PHASES;
		}
	}
	return end;
}

/* A frame starts where the idle time ends, or on a GPU that has none, after the last pixels are written. */
static void write_frame(const struct folding *folding, struct average_frame *frame)
{
	struct average_frame unturned;

	for (int phase = 0; phase < FRAME_PHASES; phase++)
		share_phase(folding, phase, unturned.share[phase]);

	int start = end_of_longest(&unturned, METRIC_BREAKDOWN_IDLE);

	if (start < 0)
		start = MAX(end_of_longest(&unturned, METRIC_BREAKDOWN_BACKEND), 0);
	for (int phase = 0; phase < FRAME_PHASES; phase++)
		memcpy(frame->share[phase], unturned.share[(start + phase) % FRAME_PHASES], sizeof(*frame->share));
}

bool fold_samples(const struct work_sample *samples, size_t count, double rate_hz, struct average_frame *frame,
		  double *busy_share)
{
	struct folding folding = { .rate_hz = rate_hz, .end_ns = samples[count - 1].time_ns };

	cut_segments(&folding, samples, count);
	align_segments(&folding);
	*busy_share = recent_busy_share(&folding);
	for (size_t i = 0; i < folding.count; i++)
		if (folding.segment[i].in_step)
			count_phases(&folding, &folding.segment[i]);
	write_frame(&folding, frame);
	free(folding.segment);
	return !isnan(*busy_share);
}
