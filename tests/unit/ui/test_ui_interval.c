#include <unistd.h>

#include "support/screens.h"

static const struct row *latest(void)
{
	return tui_view(&tui)->now;
}

TEST(plus_and_minus_change_the_interval_of_the_rows_and_of_the_readings)
{
	machine_add_card("navi21", "full");
	watch(POWER_AUTO);
	type("++");
	CHECK_CONTAINS(screen(), "LIVE  5 s");
	pass(11);
	CHECK_INT(latest()->interval_ns, 5 * SECOND);
	CHECK_NEAR((double)latest()->samples, 5000, 5);
	CHECK_INT(latest()->readings, 5);
	type("------");
	CHECK_CONTAINS(screen(), "For a shorter one");
	pass(0.45);
	CHECK_INT(latest()->interval_ns, 100 * MILLISECOND);
	CHECK_NEAR((double)latest()->samples, 100, 2);
	CHECK_INT(latest()->readings, 1);
	quit();
}

TEST(no_time_and_no_sample_is_lost_or_counted_twice_when_the_interval_changes)
{
	unsigned seed = 3;
	int changed_rows = 0;

	machine_add_card("navi21", "full");
	watch(POWER_AUTO);

	int64_t end_ns = latest()->mono_ns;

	for (int i = 0; i < 3000; i++) {
		if (rand_r(&seed) % 40 == 0)
			type(rand_r(&seed) % 3 ? "-" : "+");
		pass(0.01);
		if (latest()->mono_ns == end_ns)
			continue;
		CHECK_INT(latest()->mono_ns - latest()->interval_ns, end_ns);
		CHECK_NEAR((double)latest()->samples, 1000 * seconds_of(latest()->interval_ns), 2);
		changed_rows += latest()->interval_ns % (50 * MILLISECOND) != 0;
		end_ns = latest()->mono_ns;
	}
	CHECK(changed_rows > 5);
	quit();
}

TEST(a_recording_keeps_its_interval)
{
	CHECK_INT(chdir(test_path(".")), 0);
	machine_add_card("navi21", "full");
	watch(POWER_AUTO);
	type("r");
	pass(1);
	type("+");
	CHECK_CONTAINS(screen(), "keeps its interval");
	pass(5);
	CHECK_INT(latest()->interval_ns, SECOND);
	quit();
}
