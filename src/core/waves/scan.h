/* Reading every wave slot once. */
#pragma once
#include "core/waves/wave_probe.h"

/* A scan's progress. Start with it zeroed. */
struct wave_scan {
	size_t done; /* Slots, including those counted below. */
	size_t failed, all_ones, foreign;
	size_t failed_in_a_row;
	int error; /* The first failure's errno. */
};

/* Initializes an empty capture with the card's name and the time. Fails for an unknown chip. */
int wave_capture_begin(struct wave_capture *capture, const struct gpu *gpu, struct error *err);

/* `index` is below wave_shape_slots(). */
struct wave_slot wave_slot_at(const struct wave_probe *probe, size_t index);

/* Reads the next slot and adds its wave. False if no slot is left, or the card has stopped responding. */
bool wave_scan_step(struct wave_scan *scan, struct wave_probe *probe, struct wave_capture *capture);
/* Leaves notes on the slots that could not be read, and fails if that is all of them. Does not group. */
int wave_scan_end(const struct wave_scan *scan, const struct wave_probe *probe, struct wave_capture *capture,
		  struct error *err);
