/* Samples a live card's waves over time. Needs root. */
#pragma once
#include "core/device/gpu.h"
#include "decode/profile/profile.h"
#include "decode/shaders/code_object.h"

#define PROFILE_DEFAULT_RATE_HZ 10000
#define PROFILE_RATE_MIN_HZ 100
#define PROFILE_RATE_MAX_HZ 200000

struct profile_request {
	int64_t duration_ns;
	int rate_hz; /* Slot reads per second; 0 for the default. */
	bool halt; /* Halt for each burst of reads, at most a tenth of the time. */
	const struct code_objects *objects; /* May be NULL. */
	/* May be NULL. Once it returns true, sampling stops and the profile covers the time so far. */
	bool (*cancelled)(const void *context);
	const void *context;
};

/* Gives a ranked profile; on failure, an empty one. A sleeping card is not woken: no samples, and a note. */
int profile_take(const struct gpu *gpu, const struct profile_request *request, struct profile *profile,
		 struct error *err);
