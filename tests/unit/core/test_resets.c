/* Resets are seen on every kernel, and a context is made only where freeing it cannot undo a performance level. */
#include "core/hang/status_freeze.h"
#include "support/watch.h"

#define UNFIXED "6.8.0-45-generic"

static void machine_with(const char *release)
{
	watch_machine("navi21", "steady");
	machine_set_text("/proc/sys/kernel/osrelease", release);
}

static double resets_in(void)
{
	return watch_mean("driver.resets_per_s") * (double)watch.count;
}

TEST(a_context_is_made_only_where_it_cannot_undo_a_performance_level)
{
	static const struct {
		const char *release;
		unsigned conditions;
		bool dkms, safe;
	} cases[] = {
		{ "5.15.0-91-generic", SIM_OLD_KERNEL, false, true },
		{ "5.14.0-503.el9.x86_64", 0, false, false }, /* With a newer driver backported. */
		{ UNFIXED, 0, false, false },
		{ "6.12.121", 0, false, false },
		{ "6.12.122+deb12-amd64", 0, false, true },
		{ "6.12.300", 0, false, true },
		{ "6.13.200", 0, false, false },
		{ "7.2.0", 0, false, false },
		{ "7.3-rc1", 0, false, true },
		{ "7.3.8", 0, true, false },
		{ "8.0.0", 0, false, true },
		{ "", 0, false, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct status_freeze freeze;

		machine_with(cases[i].release);
		sim_set_conditions(sim, cases[i].conditions);
		if (cases[i].dkms)
			sim_set_file(sim, "/sys/module/amdgpu/version", "6.10.5\n", 7);
		watch_start();
		watch_run(2);
		status_freeze_init(&freeze, &gpus.gpu[0], false);
		status_freeze_open(&freeze);
		CHECK(!status_freeze_count_resets(&freeze));
		status_freeze_close(&freeze);
		CHECK_THAT(sim_audit(sim, 0).counts.contexts == (cases[i].safe ? 2 : 0), "%s", cases[i].release);
		watch_end();
	}
}

TEST(a_context_counts_ring_resets_that_leave_no_devcoredump)
{
	machine_with("7.3.8");
	watch_start();
	watch_run(2);
	for (int i = 0; i < 3; i++) {
		sim_reset_ring(sim, 0);
		watch_run(5);
		CHECK_INT(watch_events("reset: "), 1);
		CHECK_NEAR(resets_in(), 1, 0.1);
	}
	watch_end();
}

TEST(without_a_context_a_reset_is_counted_once_by_its_devcoredump_or_the_counter)
{
	static const int64_t lengths_ns[] = { 0, 100 * MILLISECOND, 6 * SECOND };

	for (size_t i = 0; i < ARRAY_SIZE(lengths_ns); i++) {
		machine_with(UNFIXED);
		watch_start();
		watch_run(2);
		for (int round = 0; round < (lengths_ns[i] ? 2 : 1); round++) {
			machine_reset(lengths_ns[i]);
			watch_run(12);
			CHECK_INT(watch_events("reset: "), 1);
			CHECK_NEAR(resets_in(), 1, 0.1);
		}
		watch_end();
	}
}

TEST(a_ring_reset_that_turns_into_a_full_one_counts_once_without_a_context)
{
	machine_with(UNFIXED);
	watch_start();
	watch_run(2);
	sim_reset_ring(sim, 0);
	watch_run(2);
	CHECK_NEAR(resets_in(), 1, 0.1);
	sim_reset(sim, 0, SECOND);
	watch_run(5);
	CHECK_NEAR(resets_in(), 0, 0.1);
	CHECK_INT(watch_events("video memory"), 1);
	watch_end();
}

TEST(a_devcoredump_from_before_the_start_is_no_reset)
{
	machine_with(UNFIXED);
	sim_reset_ring(sim, 0);
	watch_run(1);
	watch_start();
	watch_run(5);
	CHECK_INT(watch_events("reset"), 0);
	watch_end();
}
