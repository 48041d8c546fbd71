/* The monitor beside work that the kernel's scheduler does not see. */
#include "support/watch.h"

#define OCCUPANCY "/sys/class/kfd/kfd/proc/41870/stats_51200/cu_occupancy"

static void start_on_7_3(const char *chip, const char *load, unsigned holds, enum power_mode power)
{
	watch_machine(chip, load);
	sim_set_conditions(sim, SIM_LINUX_7_3);
	sim_set_holds(sim, 0, holds);
	watch.config.power = power;
	watch.config.processes = true;
	watch.config.follow_pid = SIM_WORKLOAD_PID;
	watch_start();
	watch_run(4);
}

static const struct row *last_row(void)
{
	CHECK(watch.count);
	return watch.row[watch.count - 1];
}

static void check_unknown(const char *key, const char *why)
{
	CHECK_THAT(isnan(watch_mean(key)), "%s is %g", key, watch_mean(key));
	CHECK_CONTAINS(dict_get(&last_row()->absent, key) ?: key, why);
}

TEST(cu_occupancy_is_read_while_the_card_is_polled_and_never_in_gfxoff)
{
	static const int rates_hz[] = { 1000, 10 };

	for (int i = 0; i < 2; i++) {
		watch_machine("navi31", "rocm");
		sim_set_conditions(sim, SIM_LINUX_7_3);
		sim_set_holds(sim, 0, SIM_HOLD_ROCM);
		watch.config.processes = true;
		watch.config.rate_hz = rates_hz[i];
		watch_start();
		watch_run(30);

		int reads = (int)sim_file_reads(sim, OCCUPANCY);

		CHECK_THAT(reads >= (rates_hz[i] == 1000 ? 29 : 1), "%d reads at %d Hz", reads, rates_hz[i]);
		sim_set_load(sim, 0, "idle");
		watch_run(60);
		CHECK(sim_audit(sim, 0).gfxoff_ns > 40 * SECOND);
		CHECK_INT(sim_audit(sim, 0).counts.reads_while_off, 0);
		watch_end();
	}
}

TEST(cu_occupancy_is_never_read_in_passive_mode)
{
	static const char *const chips[] = { "navi31", "mi210" };

	for (int i = 0; i < 2; i++) {
		start_on_7_3(chips[i], "rocm", 0, POWER_PASSIVE);
		CHECK(last_row()->processes->process->rocm);
		CHECK_INT(sim_file_reads(sim, OCCUPANCY), 0);
		watch_end();
	}
}

TEST(a_rocm_command_has_unknown_compute_time_and_fences_with_the_reason)
{
	start_on_7_3("navi31", "rocm", 0, POWER_ALWAYS);
	check_unknown("cmd.compute_pct", "ROCm");
	check_unknown("cmd.dma_pct", "ROCm");
	check_unknown("fences.comp_1.0.0_per_s", "ROCm");
	CHECK_NEAR(watch_mean("fences.gfx_0.0.0_per_s"), 0, 0);
	CHECK_NEAR(watch_mean("cmd.vram_mib"), watch_mean("mem.vram_used_mib"), 1);
	watch_end();
}

TEST(a_command_on_a_user_queue_has_unknown_graphics_time_and_fences_with_the_reason)
{
	start_on_7_3("navi31", "steady", SIM_HOLD_USER_QUEUE, POWER_ALWAYS);
	check_unknown("cmd.gfx_pct", "user queues");
	check_unknown("fences.gfx_0.0.0_per_s", "user queues");

	const struct row *row = last_row();
	struct process_figure share = process_share(row, row->processes->process, ENGINE_GFX);

	CHECK(share.estimated);
	CHECK_NEAR(share.value, 60, 3);
	watch_end();
}

TEST(a_ring_that_has_had_jobs_keeps_its_zeros_beside_rocm)
{
	start_on_7_3("navi31", "dispatch", SIM_HOLD_ROCM, POWER_ALWAYS);
	CHECK(watch_mean("fences.comp_1.0.0_per_s") > 0);
	sim_set_load(sim, 0, "idle");
	watch_run(2);
	watch_run(2);
	CHECK_NEAR(watch_mean("fences.comp_1.0.0_per_s"), 0, 0);
	watch_end();
}
