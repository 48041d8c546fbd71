/* Samples a live card's waves over time. Needs root. */
#pragma once
#include "core/device/gpu.h"
#include "decode/profile/profile.h"
#include "decode/shaders/code_object.h"

#define PROFILE_USUAL_RATE_HZ 10000
#define PROFILE_RATE_MIN_HZ 100
#define PROFILE_RATE_MAX_HZ 200000

struct profile_request {
	int64_t duration_ns;
	int rate_hz; /* Slots read in a second; 0 for the usual. */
	bool halt; /* For each burst of reads, and then for at most a tenth of the time. */
	const struct code_objects *objects; /* May be NULL. */
	/* May be NULL. Once it says yes, sampling ends, and the profile is of the time so far. */
	bool (*cancelled)(const void *context);
	const void *context;
};

/* Gives a ranked profile; on failure, an empty one. A sleeping card stays so, and gives no samples and a note. */
int profile_take(const struct gpu *gpu, const struct profile_request *request, struct profile *profile,
		 struct error *err);
