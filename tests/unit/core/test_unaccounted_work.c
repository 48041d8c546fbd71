/* The monitor beside work that the kernel's scheduler does not see. */
#include "support/watch.h"

#define OCCUPANCY "/sys/class/kfd/kfd/proc/41870/stats_51200/cu_occupancy"

static void start_on_7_3(struct watch *watch, const char *chip, const char *load, unsigned holds, enum power_mode power)
{
	watch_machine(watch, chip, load);
	sim_set_conditions(watch->sim, SIM_LINUX_7_3);
	sim_set_holds(watch->sim, 0, holds);
	watch->config.power = power;
	watch->config.processes = true;
	watch->config.follow_pid = SIM_WORKLOAD_PID;
	watch_start(watch);
	watch_run(watch, 4);
}

static const struct row *last_row(const struct watch *watch)
{
	CHECK(watch->count);
	return watch->row[watch->count - 1];
}

static void check_unknown(const struct watch *watch, const char *key, const char *why)
{
	CHECK_THAT(isnan(watch_mean(watch, key)), "%s is %g", key, watch_mean(watch, key));
	CHECK_CONTAINS(dict_get(&last_row(watch)->absent, key) ?: key, why);
}

TEST(cu_occupancy_is_read_while_the_card_is_polled_and_never_in_gfxoff)
{
	static const int rates_hz[] = { 1000, 10 };

	for (int i = 0; i < 2; i++) {
		struct watch watch;

		watch_machine(&watch, "navi31", "rocm");
		sim_set_conditions(watch.sim, SIM_LINUX_7_3);
		sim_set_holds(watch.sim, 0, SIM_HOLD_ROCM);
		watch.config.processes = true;
		watch.config.rate_hz = rates_hz[i];
		watch_start(&watch);
		watch_run(&watch, 30);

		int reads = (int)sim_file_reads(watch.sim, OCCUPANCY);

		CHECK_THAT(reads >= (rates_hz[i] == 1000 ? 29 : 1), "%d reads at %d Hz", reads, rates_hz[i]);
		sim_set_load(watch.sim, 0, "idle");
		watch_run(&watch, 60);
		CHECK(sim_audit(watch.sim, 0).gfxoff_ns > 40 * SECOND);
		CHECK_INT(sim_audit(watch.sim, 0).counts.reads_while_off, 0);
		watch_end(&watch);
	}
}

TEST(cu_occupancy_is_never_read_in_passive_mode)
{
	static const char *const chips[] = { "navi31", "mi210" };

	for (int i = 0; i < 2; i++) {
		struct watch watch;

		start_on_7_3(&watch, chips[i], "rocm", 0, POWER_PASSIVE);
		CHECK(last_row(&watch)->processes->process->rocm);
		CHECK_INT(sim_file_reads(watch.sim, OCCUPANCY), 0);
		watch_end(&watch);
	}
}

TEST(a_rocm_command_has_unknown_compute_time_and_fences_with_the_reason)
{
	struct watch watch;

	start_on_7_3(&watch, "navi31", "rocm", 0, POWER_ALWAYS);
	check_unknown(&watch, "cmd.compute_pct", "ROCm");
	check_unknown(&watch, "cmd.dma_pct", "ROCm");
	check_unknown(&watch, "fences.comp_1.0.0_per_s", "ROCm");
	CHECK_NEAR(watch_mean(&watch, "fences.gfx_0.0.0_per_s"), 0, 0);
	CHECK_NEAR(watch_mean(&watch, "cmd.vram_mib"), watch_mean(&watch, "mem.vram_used_mib"), 1);
	watch_end(&watch);
}

TEST(a_command_on_a_user_queue_has_unknown_graphics_time_and_fences_with_the_reason)
{
	struct watch watch;

	start_on_7_3(&watch, "navi31", "steady", SIM_HOLD_USER_QUEUE, POWER_ALWAYS);
	check_unknown(&watch, "cmd.gfx_pct", "user queues");
	check_unknown(&watch, "fences.gfx_0.0.0_per_s", "user queues");

	const struct row *row = last_row(&watch);
	struct process_figure share = process_share(row, row->processes->process, ENGINE_GFX);

	CHECK(share.estimated);
	CHECK_NEAR(share.value, 60, 3);
	watch_end(&watch);
}

TEST(a_ring_that_has_had_jobs_keeps_its_zeros_beside_rocm)
{
	struct watch watch;

	start_on_7_3(&watch, "navi31", "dispatch", SIM_HOLD_ROCM, POWER_ALWAYS);
	CHECK(watch_mean(&watch, "fences.comp_1.0.0_per_s") > 0);
	sim_set_load(watch.sim, 0, "idle");
	watch_run(&watch, 2);
	watch_run(&watch, 2);
	CHECK_NEAR(watch_mean(&watch, "fences.comp_1.0.0_per_s"), 0, 0);
	watch_end(&watch);
}
