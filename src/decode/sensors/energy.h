/* The card's energy counter, checked against its power readings. */
#pragma once
#include <stdint.h>

struct energy_reading {
	uint64_t count;
	double power_w; /* NAN if unknown. */
	int64_t at_ns;
};

/* Zeroed at first. */
struct energy_check {
	int trusted_steps; /* How many more steps are accepted without matching the power. */
};

/* The joules between two consecutive readings; NAN while the counter cannot be trusted. */
double energy_step_j(struct energy_check *check, struct energy_reading from, struct energy_reading to, double unit_j);
