#include "decode/sensors/energy.h"
#include "test.h"

static struct energy_check check;
static struct energy_reading last = { .power_w = 100 };

/* A second at a power reading of 100 W, in which the counter grows by that many joules. */
static double step(int64_t joules)
{
	struct energy_reading from = last;

	last.count += (uint64_t)joules * 65536;
	last.at_ns += SECOND;
	return energy_step_j(&check, from, last, 1.0 / 65536);
}

TEST(energy_counter_in_another_unit_is_never_trusted)
{
	for (int i = 0; i < 50; i++)
		CHECK(isnan(step(200)) && isnan(step(6)));
}

TEST(energy_counter_is_followed_through_a_wrap)
{
	last.count = UINT64_MAX - 1000;
	CHECK_NEAR(step(104), 104, 0);
}

TEST(energy_counter_that_stands_still_or_steps_back_must_agree_again)
{
	const int64_t faults[] = { 0, -50, 5000 };

	for (size_t i = 0; i < 3; i++) {
		CHECK_NEAR(step(100), 100, 0);
		CHECK_NEAR(step(300), 300, 0);
		CHECK(isnan(step(faults[i])));
		CHECK(isnan(step(200)));
	}
}

TEST(energy_counter_that_keeps_disagreeing_loses_its_trust)
{
	int trusted = 0;

	CHECK_NEAR(step(100), 100, 0);
	for (int i = 0; i < 100; i++)
		trusted += !isnan(step(300));
	CHECK_INT(trusted, 29);
}
