#include "core/monitor/jitter.h"
#include "support/watch.h"

static double true_pct(enum sim_block block)
{
	struct sim_audit audit = sim_audit(sim, 0);

	return 100.0 * (double)audit.busy_ns[block] / (double)audit.elapsed_ns;
}

static void check_true_shares(const char *chip, enum register_access access, bool root, unsigned conditions)
{
	watch_machine(chip, "steady");
	sim_set_root(sim, root);
	sim_set_conditions(sim, conditions);
	watch.config.access = access;
	watch_start();
	watch_run(4);
	CHECK_THAT(fabs(watch_mean("gpu.busy_pct") - 60) < 1.5, "%s: %g", chip, watch_mean("gpu.busy_pct"));
	CHECK_NEAR(watch_mean("grbm_status.ta_busy_pct"), true_pct(SIM_TA), 1.5);
	CHECK_NEAR(watch_mean("grbm_status.spi_busy_pct"), true_pct(SIM_SPI), 1.5);
	CHECK_NEAR(watch_mean("dma.busy_pct"), 10, 1.5);
	CHECK_NEAR(watch_mean("sdma0_status_reg.idle_pct"), 90, 1.5);

	struct sim_counts counts = sim_audit(sim, 0).counts;

	CHECK_THAT(counts.refused_reads <= 1, "%s: %d refused", chip, (int)counts.refused_reads);
	CHECK_INT(counts.register_writes + counts.file_writes + counts.reads_while_off, 0);
	watch_end();
}

TEST(busy_shares_are_true_on_every_chip_as_root_and_as_a_user)
{
	for (size_t i = 0; sim_chip_name(i); i++) {
		if (!strcmp(sim_chip_name(i), "unknown") || !strcmp(sim_chip_name(i), "mi300x"))
			continue;
		check_true_shares(sim_chip_name(i), ACCESS_AUTO, true, 0);
		check_true_shares(sim_chip_name(i), ACCESS_AUTO, false, 0);
	}
}

TEST(every_way_to_the_registers_gives_the_same_shares)
{
	check_true_shares("navi21", ACCESS_IOCTL, true, 0);
	check_true_shares("navi21", ACCESS_DEBUGFS, true, 0);
	check_true_shares("navi21", ACCESS_DEBUGFS, true, SIM_OLD_KERNEL);
	check_true_shares("navi31", ACCESS_AUTO, false, SIM_OLD_KERNEL);
	check_true_shares("navi21", ACCESS_AUTO, true, SIM_LOCKDOWN);
	check_true_shares("navi21", ACCESS_MMIO, true, 0);
	check_true_shares("tahiti", ACCESS_MMIO, true, 0);
}

TEST(a_frame_rate_equal_to_the_sampling_rate_does_not_alias)
{
	static const int rates[] = { 120, 1000, 20000 };

	for (size_t i = 0; i < sizeof(rates) / sizeof(*rates); i++) {
		watch_machine("navi21", "locked");
		sim_set_frame_rate(sim, 0, rates[i]);
		watch.config.rate_hz = rates[i];
		watch.config.metrics = "gpu.busy_pct";
		watch_start();
		watch_run(ceil(10000.0 / rates[i]));
		CHECK_NEAR(watch_mean("gpu.busy_pct"), 50, 2);
		CHECK_NEAR((double)watch.row[0]->samples, rates[i], rates[i] / 100.0);
		watch_end();
	}
}

/* Independent offsets would give the binomial error of 1.58 points at 1000 frames a second. */
TEST(a_one_second_row_is_within_a_point_at_common_frame_rates_and_at_the_sampling_rate)
{
	static const int frame_rates[] = { 30, 60, 120, 144, 1000 };

	for (size_t i = 0; i < sizeof(frame_rates) / sizeof(*frame_rates); i++) {
		double squares = 0;

		watch_machine("navi21", "locked");
		sim_set_frame_rate(sim, 0, frame_rates[i]);
		watch.config.metrics = "gpu.busy_pct";
		watch_start();
		watch_run(40);
		for (size_t n = 0; n < watch.count; n++)
			squares += pow(row_get(watch.row[n], METRIC_GPU_BUSY) - 50, 2);
		CHECK_NEAR(sqrt(squares / (double)watch.count), 0, 1);
		watch_end();
	}
}

TEST(each_slot_is_sampled_at_a_uniformly_random_offset)
{
	enum { BINS = 50, BLOCKS = 5000, SLOT_NS = 50000 };
	static int seen[JITTER_STRATA][BINS];
	struct jitter jitter = jitter_begin(7);
	double expected = (double)BLOCKS / BINS;

	for (unsigned i = 0; i < BLOCKS * JITTER_STRATA; i++) {
		int64_t offset_ns = jitter_next(&jitter, SLOT_NS);

		CHECK(offset_ns >= 0 && offset_ns < SLOT_NS);
		seen[i % JITTER_STRATA][offset_ns * BINS / SLOT_NS]++;
	}
	for (unsigned slot = 0; slot < JITTER_STRATA; slot++) {
		double chi_squared = 0;

		for (int bin = 0; bin < BINS; bin++)
			chi_squared += pow(seen[slot][bin] - expected, 2) / expected;
		CHECK_THAT(chi_squared < 95, "slot %u: %g", slot, chi_squared); /* The 99.99% point for 49 degrees. */
	}
}

TEST(the_breakdown_sums_to_100_and_finds_each_stage)
{
	static const char *const keys[] = { "breakdown.command_pct", "breakdown.geometry_pct", "breakdown.texture_pct",
					    "breakdown.shader_pct", "breakdown.backend_pct" };
	static const double of_busy_time[] = { 0.10, 0.15, 0.40, 0.20, 0.15 };

	watch_card("navi31", "steady");
	watch_run(5);

	double sum = watch_mean("breakdown.idle_pct") + watch_mean("breakdown.copy_pct");

	for (size_t i = 0; i < sizeof(keys) / sizeof(*keys); i++) {
		CHECK_NEAR(watch_mean(keys[i]), 60 * of_busy_time[i], 1);
		sum += watch_mean(keys[i]);
	}
	CHECK_NEAR(sum, 100, 1e-9);
	watch_end();
}

TEST(root_gets_the_texture_units_register_and_a_user_is_told_why_not)
{
	for (int root = 0; root <= 1; root++) {
		watch_machine("vega10", "steady");
		sim_set_root(sim, root);
		watch_start();
		watch_run(4);
		if (root)
			CHECK_NEAR(watch_mean("ta_status.ta_busy_pct"), true_pct(SIM_TA), 1.5);
		else
			CHECK_CONTAINS(card_why_absent(monitor_card(watch.monitor, 0), "ta_status.ta_busy_pct"),
				       "root");
		watch_end();
	}
}

TEST(an_engine_that_the_chip_lacks_is_unknown_and_not_busy)
{
	watch_card("renoir", "steady");
	watch_run(2);
	CHECK(isnan(watch_mean("sdma1_status_reg.idle_pct")));
	CHECK(isnan(watch_mean("grbm_status_se1.ta_busy_pct")));
	CHECK(watch_mean("grbm_status_se0.ta_busy_pct") > 0);
	watch_end();
}

TEST(registers_that_metrics_leaves_out_are_not_read)
{
	watch_machine("navi21", "steady");
	watch.config.metrics = "temp.*";
	watch_start();
	watch_run(3);
	CHECK(watch_mean("temp.edge_c") > 20);
	CHECK_INT(sim_audit(sim, 0).counts.register_reads, 0);
	watch_end();
}

TEST(a_slip_in_metrics_is_refused_with_the_nearest_key)
{
	watch_machine("navi21", "steady");
	watch.config.metrics = "clock.*,gpu.bussy_pct";
	CHECK_INT(watch_try_start(), -EINVAL);
	CHECK_CONTAINS(watch.err.text, "did you mean gpu.busy_pct");
	watch_end();
}

TEST(slow_sensors_cost_no_samples)
{
	watch_machine("navi21", "steady");
	sim_set_sensor_delay(sim, 200 * MILLISECOND);
	watch_start();
	watch_run(10);
	CHECK(watch.count >= 10);
	for (size_t i = 0; i < watch.count; i++)
		CHECK(watch.row[i]->samples >= 990);
	watch_end();
}

TEST(short_rows_read_the_sensors_ten_times_a_second_and_keep_the_energy)
{
	double joules = 0;
	int readings = 0;

	watch_machine("navi21", "full");
	watch.config.interval_ns = MILLISECOND;
	watch_start();
	watch_run(1);
	watch_run(2);
	CHECK_NEAR((double)watch.count, 2000, 25);
	for (size_t i = 0; i < watch.count; i++) {
		readings += !isnan(row_get(watch.row[i], METRIC_TEMP_EDGE));
		joules += row_get(watch.row[i], METRIC_ENERGY_GPU);
	}
	CHECK_NEAR(readings, 20, 1);
	CHECK_NEAR(joules / 2, sim_sensors(sim, 0).power_w, sim_sensors(sim, 0).power_w * 0.05);
	watch_end();
}

TEST(all_ones_is_a_lost_card_and_not_a_busy_one)
{
	watch_card("navi21", "steady");
	sim_set_conditions(sim, SIM_ALL_ONES);
	watch_run(4);
	CHECK_INT(watch.row[3]->state, STATE_LOST);
	CHECK(isnan(row_get(watch.row[3], METRIC_GPU_BUSY)));
	CHECK_INT(watch_events("all ones"), 1);
	watch_end();
}

#define DPM_PARAMETER "/sys/module/amdgpu/parameters/dpm"

TEST(a_virtual_function_is_polled_only_on_request)
{
	for (int variant = 0; variant < 4; variant++) {
		bool shares_its_gpu = variant & 1, asked = variant & 2;

		watch_machine("navi21", "steady");
		sim_break_file(sim, machine_device_file(0, "pcie_replay_count"), -ENOENT);
		sim_make_read_only(sim, "/sys/class/drm/card1/device/pp_dpm_sclk");
		if (shares_its_gpu) {
			sim_set_file(sim, DPM_PARAMETER, "-1\n", 3);
			sim_break_file(sim, machine_device_file(0, "hwmon"), -ENOENT);
			sim_break_file(sim, machine_device_file(0, "pp_dpm_sclk"), -ENOENT);
			sim_break_file(sim, machine_device_file(0, "power_dpm_force_performance_level"), -ENOENT);
		}
		watch.config.access = asked ? ACCESS_IOCTL : ACCESS_AUTO;
		watch_start();
		watch_run(2);
		CHECK_INT(sim_audit(sim, 0).counts.register_reads > 0, asked);
		CHECK(watch_mean("mem.vram_used_mib") > 0);
		if (!asked)
			CHECK_CONTAINS(monitor_warning(watch.monitor, 0), "virtual function");
		watch_end();
	}
}

TEST(a_card_without_power_files_is_a_virtual_function_only_on_evidence)
{
	static const struct {
		const char *dpm;
		unsigned conditions;
		bool virtual;
	} cases[] = {
		{ "0\n", SIM_LINUX_7_3, false },
		{ "-1\n", SIM_LINUX_7_3, false }, /* Its power management failed to start. */
		{ "-1\n", SIM_LINUX_7_3 | SIM_VF_FLAG, true },
		{ "0\n", SIM_LINUX_7_3 | SIM_VF_FLAG, true },
		{ "0\n", 0, false },
		{ "-1\n", 0, false }, /* It has pcie_replay_count. */
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		watch_machine("navi31", "steady");
		sim_set_conditions(sim, cases[i].conditions | SIM_NO_DPM);
		machine_set_text(DPM_PARAMETER, cases[i].dpm);
		watch_start();
		watch_run(3);
		if (cases[i].virtual)
			CHECK_CONTAINS(monitor_warning(watch.monitor, 0), "virtual function");
		else
			CHECK_NEAR(watch_mean("gpu.busy_pct"), 60, 2);
		watch_end();
	}
}

TEST(an_unknown_chip_gets_sensors_a_message_and_no_register_read)
{
	watch_card("unknown", "steady");
	watch_run(2);
	CHECK_CONTAINS(monitor_warning(watch.monitor, 0), "unknown chip");
	CHECK(watch_mean("temp.edge_c") > 20 && isnan(watch_mean("gpu.busy_pct")));
	CHECK_INT(sim_audit(sim, 0).counts.register_calls, 0);
	watch_end();
}

static double calls_a_sample(double seconds)
{
	uint64_t before = sim_audit(sim, 0).counts.register_calls;

	watch_run(seconds);
	return (double)(sim_audit(sim, 0).counts.register_calls - before) / seconds / watch.config.rate_hz;
}

TEST(light_samples_take_three_calls_on_every_chip_and_keep_the_breakdown_true)
{
	for (size_t i = 0; sim_chip_name(i); i++) {
		if (!strcmp(sim_chip_name(i), "unknown") || !strcmp(sim_chip_name(i), "mi300x"))
			continue;
		watch_machine(sim_chip_name(i), "steady");
		sim_set_root(sim, false);
		watch_start();
		monitor_set_light(watch.monitor, 0, true);
		watch_run(1);

		double calls = calls_a_sample(4);

		CHECK_THAT(calls > 1 && calls < 3.05, "%s: %g calls", sim_chip_name(i), calls);
		/* 60% busy, and copies for 10% of the time whatever else goes on. */
		CHECK_NEAR(watch_mean("dma.busy_pct"), 10, 2);
		CHECK_NEAR(watch_mean("breakdown.copy_pct"), 4, 1.2);
		CHECK_NEAR(watch_mean("breakdown.idle_pct"), 36, 1.5);
		CHECK(isnan(watch_mean("grbm_status_se0.ta_busy_pct")));
		monitor_set_light(watch.monitor, 0, false);
		CHECK(calls_a_sample(2) > 3.5);
		CHECK_NEAR(watch_mean("grbm_status_se0.ta_busy_pct"), true_pct(SIM_TA), 2);
		watch_end();
	}
}
