/* Reading every wave slot once. */
#pragma once
#include "core/waves/wave_probe.h"

/* How far a scan has come. A zeroed one is at the start. */
struct wave_scan {
	size_t done; /* Slots, the three kinds below included. */
	size_t failed, all_ones, foreign;
	size_t failed_in_a_row;
	int error; /* Of the first that failed. */
};

/* Makes `capture` an empty one that names the card and the time. Fails for an unknown chip. */
int wave_capture_begin(struct wave_capture *capture, const struct gpu *gpu, struct error *err);

/* `index` is below wave_shape_slots(). */
struct wave_slot wave_slot_at(const struct wave_probe *probe, size_t index);

/* Reads one more slot, and adds its wave. False if there was none left, or the card has stopped answering. */
bool wave_scan_step(struct wave_scan *scan, struct wave_probe *probe, struct wave_capture *capture);
/* Leaves notes on the slots that could not be read, and fails if that is all of them. Does not group. */
int wave_scan_end(const struct wave_scan *scan, const struct wave_probe *probe, struct wave_capture *capture,
		  struct error *err);
