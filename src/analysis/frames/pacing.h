/* Frame pacing: the frame rate, percentiles, lows and hitches. */
#pragma once
#include "log/frames/frames.h"

/* The distribution's bins run from a microsecond to over an hour, each 6% wider than the last. */
#define PACING_BINS 384

/* Plain data. Without frames, `frames` is 0 and the rest is NAN. For periods, only the means and quartiles are known.
 */
struct pacing {
	double frames, seconds, mean_fps, mean_ms;
	double p25_ms, p50_ms, p75_ms, p90_ms, p99_ms, p999_ms, max_ms; /* By nearest rank. */
	/* Frames over time, for the slowest 1% and 0.1%. NAN if that is less than one frame. */
	double low_1_fps, low_01_fps;
	/* A hitch takes over 2.5 times the median of the 31 frames around it, and over 8 ms more. */
	double hitches, hitches_per_min, hitch_seconds;
	int64_t slowest_end_ns; /* When the longest frame ended, on the frames' clock. */
	uint32_t distribution[PACING_BINS]; /* Frames in each bin. */
};

double pacing_bin_start_ms(size_t bin);
/* The figure that a frame.* metric stands for; NAN for any other. */
double pacing_metric(const struct pacing *pacing, enum metric_id id);

/* Exact, for frames in memory. Also lists the `worst_count` longest, longest first: no more than there are. */
struct pacing pacing_of(const struct frames *frames, size_t *worst, size_t worst_count);

/* The same for frames as they come, in bounded memory. Its percentiles and lows are within 0.1%. */
struct pacing_meter;
typedef void hitch_receiver(void *context, const struct frame *hitch);

struct pacing_meter *pacing_meter_new(void);
void pacing_meter_free(struct pacing_meter *meter);
/* Hitches come in the order of time, 15 frames late. */
void pacing_meter_on_hitch(struct pacing_meter *meter, hitch_receiver *receive, void *context);
/* Adds the frames that end in a row, if the run has any. Give it one card's rows, in the order of time. */
void pacing_meter_add_row(struct pacing_meter *meter, const struct run_info *run, const struct row *row);
/* No row may follow. */
struct pacing pacing_meter_finish(struct pacing_meter *meter);

#define PACING_STRETCHES_MAX 64
/* After pacing_meter_finish(): the figures of one of `count` stretches of about equal time. A frame belongs to the
 * stretch in which it ends. Percentiles and lows are within 1.6%. */
struct pacing pacing_meter_stretch(const struct pacing_meter *meter, size_t index, size_t count);
