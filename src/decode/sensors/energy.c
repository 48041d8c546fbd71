#include "decode/sensors/energy.h"

#include <math.h>
#include <stdbool.h>

#include "base/number.h"

#define AGREEMENT 1.25
/* Above any card's ratio of peak to idle power. */
#define MAX_POWER_RATIO 20
/* A burst between two readings shows in the counter alone, so not every step can agree. */
#define TRUSTED_STEPS 30

static bool is_within(double watts, struct energy_reading from, struct energy_reading to, double factor)
{
	return watts >= fmin(from.power_w, to.power_w) / factor && watts <= fmax(from.power_w, to.power_w) * factor;
}

double energy_step_j(struct energy_check *check, struct energy_reading from, struct energy_reading to, double unit_j)
{
	double joules = (double)(to.count - from.count) * unit_j;
	double watts = joules / seconds_of(to.at_ns - from.at_ns);

	/* Also catches a stalled or restarted counter. It must then match the power again, so a catch-up jump is
	 * ignored. */
	if (joules == 0 || !is_within(watts, from, to, MAX_POWER_RATIO))
		check->trusted_steps = 0;
	else if (is_within(watts, from, to, AGREEMENT))
		check->trusted_steps = TRUSTED_STEPS;
	else if (check->trusted_steps)
		check->trusted_steps--;
	return check->trusted_steps ? joules : NAN;
}
