/* A time as a person gives it: 05:52:30, 2026-12-31 05:52 or 2026-12-31T04:52:30Z. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* A zeroed one was not given. */
struct given_time {
	char text[48];
	bool has_date, has_offset;
	int64_t day; /* Since 1970. */
	int64_t into_day_ns;
	int64_t offset_s; /* East of UTC. */
	char zone[8]; /* Such as "CEST", for the hour that comes twice. */
};

int given_time_parse(const char *text, struct given_time *out, struct error *err);

/* When a clock shows that time, in Unix time. Each is 0 if there is none. */
struct occurrences {
	int64_t before_ns; /* The last before the range. */
	int64_t first_ns, second_ns; /* Within it. */
	int64_t after_ns; /* The first after it. */
};

/* Finds at least one. Fails if the clocks skip that time, or if its zone is not the local one. */
int given_time_find(const struct given_time *time, int64_t from_ns, int64_t to_ns, struct occurrences *out,
		    struct error *err);
