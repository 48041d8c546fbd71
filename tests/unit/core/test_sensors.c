#include "core/device/driver.h"
#include "core/sensors/sensors.h"
#include "support/sim_machine.h"

static struct sensors *sensors;
static struct columns *columns;
static struct card card;
static struct row *row;
static struct sensors_request request = { .may_wake = true, .node = -1 };

static bool take_name(void *context, const char *name)
{
	text_copy(context, 32, name);
	return false;
}

static const char *hwmon_file(const char *name)
{
	char folder[32], path[96];

	CHECK_INT(HOST_CALL(host, list, machine_device_file(0, "hwmon"), take_name, folder), 0);
	return machine_device_file(0, text_format(path, sizeof(path), "hwmon/%s/%s", folder, name));
}

static void choose(const char *globs, bool details)
{
	struct columns *offered = columns_new();

	sensors = sensors_new(gpus.gpu);
	sensors_offer(sensors, offered, &card);
	columns = columns_new();
	for (size_t i = 0; i < offered->count; i++)
		if (metric_is_chosen(offered->metric[i], globs))
			columns_add(columns, offered->metric[i]->key);
	columns_free(offered);
	sensors_choose(sensors, columns, details);
	row = row_new(columns);
}

static void start(const char *chip, const char *load, const char *globs, bool details)
{
	machine_start(chip, load);
	choose(globs, details);
}

static int read_after(int64_t ns)
{
	machine_wait(ns);
	row_clear(row);
	return sensors_read(sensors, &request, row);
}

static double value_of(const char *key)
{
	CHECK_THAT(columns_find(columns, key) >= 0, "no column %s", key);
	return row->value[columns_find(columns, key)];
}

static void finish(void)
{
	if (request.node >= 0)
		HOST_CALL(host, close, request.node);
	request.node = -1;
	sensors_free(sensors);
	row_free(row);
	columns_free(columns);
	card_clear(&card);
	machine_stop();
}

TEST(sensors_agree_with_the_card_or_say_why_not_on_every_chip)
{
	for (size_t chip = 0; sim_chip_name(chip); chip++) {
		start(sim_chip_name(chip), "steady", NULL, true);
		request.node = driver_open_node(gpus.gpu, NULL);
		CHECK_INT(read_after(SECOND), 0);

		struct sim_sensors truth = sim_sensors(sim, 0);

		CHECK_NEAR(row_get(row, METRIC_CLOCK_GFX), truth.gfx_mhz, 1);
		CHECK_NEAR(row_get(row, METRIC_CLOCK_MEM), truth.mem_mhz, 1);
		if (!gpus.gpu->several_xccs)
			CHECK_NEAR(row_get(row, METRIC_TEMP_EDGE), truth.edge_c, 1);
		CHECK_NEAR(row_get(row, METRIC_VRAM_USED), truth.vram_mib, 1);
		CHECK(row_get(row, METRIC_VRAM_TOTAL) >= truth.vram_mib);
		if (!dict_get(&card.absent, "power.gpu_w"))
			CHECK_NEAR(row_get(row, METRIC_POWER_GPU), truth.power_w, 1);
		if (!gpus.gpu->apu)
			CHECK_NEAR(row_get(row, METRIC_PCIE_LANES), truth.pcie_lanes, 0);
		for (size_t i = 0; i < columns->count; i++) {
			const char *key = columns->metric[i]->key;

			CHECK_THAT(!!isnan(row->value[i]) == !!dict_get(&row->absent, key) ||
					   !strcmp(key, "energy.gpu_j"),
				   "%s: %s has both a value and a reason, or neither", sim_chip_name(chip), key);
		}
		CHECK_INT(sim_audit(sim, 0).counts.file_writes + sim_audit(sim, 0).counts.register_calls, 0);
		finish();
	}
}

TEST(sensors_leave_a_sleeping_card_asleep)
{
	machine_start("navi23", "idle");
	machine_wait(10 * SECOND);
	CHECK(sim_audit(sim, 0).asleep);
	choose(NULL, true);
	request.may_wake = false;
	CHECK_INT(read_after(SECOND), 0);
	CHECK_NEAR(row_get(row, METRIC_VRAM_USED), sim_sensors(sim, 0).vram_mib, 1);
	CHECK_CONTAINS(dict_get(&row->absent, "temp.edge_c"), "sleep");
	CHECK_INT(sim_audit(sim, 0).counts.wakeups, 0);
	finish();
}

TEST(sensors_read_each_file_once_and_only_if_it_is_needed)
{
	start("navi21", "steady", "throttle.*,temp.*,pcie.*", true);
	for (int i = 0; i < 5; i++)
		CHECK_INT(read_after(SECOND), 0);
	CHECK_INT(sim_file_reads(sim, machine_device_file(0, "gpu_metrics")), 5);
	CHECK_INT(sim_file_reads(sim, machine_device_file(0, "pp_dpm_pcie")), 5);
	CHECK_INT(sim_file_reads(sim, hwmon_file("temp1_input")), 5);
	CHECK_INT(sim_file_reads(sim, hwmon_file("temp1_crit")), 1);
	CHECK_INT(sim_file_reads(sim, hwmon_file("freq1_input")), 0);
	finish();

	start("navi21", "steady", "temp.edge_c", false);
	read_after(SECOND);

	uint64_t calls = sim_call_count(sim);

	read_after(SECOND);
	CHECK_INT(sim_call_count(sim) - calls, 1);
	finish();
}

TEST(sensors_go_by_label_and_not_by_number)
{
	machine_start("polaris10", "steady");
	machine_set_text(hwmon_file("temp1_label"), "junction\n");
	machine_set_text(hwmon_file("temp1_input"), "88000\n");
	machine_set_text(hwmon_file("temp7_label"), "VR =\033\"x\n");
	machine_set_text(hwmon_file("temp7_input"), "-12500\n");
	choose(NULL, false);
	read_after(SECOND);
	CHECK_NEAR(value_of("temp.junction_c"), 88, 0);
	CHECK_NEAR(value_of("temp.vr____x_c"), -12.5, 0);
	CHECK_CONTAINS(dict_get(&card.absent, "temp.edge_c"), "not reported");
	finish();
}

TEST(sensors_that_fail_or_read_all_ones_have_a_reason_and_no_value)
{
	const char *texts[] = { "65535000000\n", "4294967295\n", "18446744073709551615\n", "-1\n", "", "12abc\n" };
	const char *files[] = { "temp1_input", "fan1_input", "in0_input", "power1_cap" };

	start("polaris10", "steady", "temp.edge_c,fan.speed_rpm,voltage.gfx_mv,power.cap_w", false);
	for (size_t text = 0; text < ARRAY_SIZE(texts); text++) {
		for (size_t file = 0; file < ARRAY_SIZE(files); file++)
			machine_set_text(hwmon_file(files[file]), texts[text]);
		CHECK_INT(read_after(SECOND), 0);
		CHECK_INT(row->absent.count, 4);
	}
	sim_break_file(sim, hwmon_file("temp1_input"), -EIO);
	machine_set_text(hwmon_file("fan1_input"), "0\n");
	CHECK_INT(read_after(SECOND), 0);
	CHECK_TEXT(dict_get(&row->absent, "temp.edge_c"), "temp1_input: Input/output error");
	CHECK_NEAR(row_get(row, METRIC_FAN_SPEED), 0, 0);
	finish();
}

TEST(sensors_prefer_hwmon_and_fall_back_on_gpu_metrics)
{
	start("navi21", "steady", NULL, false);
	machine_set_text(hwmon_file("temp1_input"), "33000\n");
	sim_break_file(sim, hwmon_file("temp2_input"), -EPERM);
	CHECK_INT(read_after(SECOND), 0);
	CHECK_NEAR(row_get(row, METRIC_TEMP_EDGE), 33, 0);
	CHECK_NEAR(row_get(row, METRIC_TEMP_JUNCTION), sim_sensors(sim, 0).junction_c, 1);
	machine_set_text(machine_device_file(0, "gpu_metrics"), "abcdefgh");
	CHECK_INT(read_after(SECOND), 0);
	CHECK_CONTAINS(dict_get(&row->absent, "throttle.power_pct"), "gpu_metrics: its layout");
	finish();
}

TEST(a_polaris_card_on_a_narrow_riser_shows_its_true_lanes)
{
	start("polaris10", "steady", "pcie.*", false);
	machine_set_text(machine_device_file(0, "pp_dpm_pcie"), "0: 2.5GT/s, x8 \n1: 8.0GT/s, x16 *\n");
	machine_set_text(machine_device_file(0, "current_link_width"), "1\n");
	CHECK_INT(read_after(SECOND), 0);
	CHECK_NEAR(row_get(row, METRIC_PCIE_LANES), 1, 0);
	finish();
}

TEST(sensors_tell_a_reset_from_an_unplugged_card_and_recover)
{
	start("navi21", "steady", NULL, false);
	request.node = driver_open_node(gpus.gpu, NULL);
	CHECK_INT(read_after(SECOND), 0);
	sim_reset(sim, 0, 3 * SECOND);
	CHECK_INT(read_after(SECOND), -EBUSY);
	CHECK(isnan(row_get(row, METRIC_TEMP_EDGE)));
	CHECK_NEAR(row_get(row, METRIC_RESETS), 1, 0.01);
	CHECK_INT(read_after(3 * SECOND), 0);
	CHECK_TEXT(row->events.event->text, "recovered: the contents of video memory were lost");
	CHECK_NEAR(row_get(row, METRIC_RESETS), 0, 0);
	CHECK_INT(read_after(SECOND), 0);
	CHECK(!row->events.count);

	sim_set_plugged(sim, 0, false);
	CHECK_INT(read_after(SECOND), -ENODEV);
	sim_set_plugged(sim, 0, true);
	CHECK_INT(read_after(SECOND), 0);
	CHECK_NEAR(row_get(row, METRIC_TEMP_EDGE), sim_sensors(sim, 0).edge_c, 1);
	finish();
}

static void set_throttling(uint8_t load_pct, uint8_t power_bits)
{
	uint8_t table[120] = { 120, 0, 1, 3, [16] = load_pct, [112] = power_bits };

	sim_set_file(sim, machine_device_file(0, "gpu_metrics"), table, sizeof(table));
}

TEST(sensors_make_one_event_of_throttling_that_flickers_and_none_at_light_load)
{
	int events = 0;

	start("navi31", "steady", "throttle.*", false);
	set_throttling(3, 1);
	read_after(SECOND);
	CHECK(row_get(row, METRIC_THROTTLE_POWER) == 100 && !row->events.count);
	CHECK_TEXT(dict_get(&row->details, "throttle_reasons"), "package power");
	for (int i = 0; i < 200; i++) {
		set_throttling(99, i % 2);
		read_after(SECOND);
		events += row->events.count > 0;
	}
	CHECK_INT(events, 1);
	read_after(61 * SECOND);
	CHECK_TEXT(row->events.event->text, "throttle: package power");
	finish();
}

static void set_fence(const char *debugfs, uint32_t signaled)
{
	char path[2 * HOST_PATH_MAX], text[160];

	text_format(text, sizeof(text), "--- ring 0 (sdma0) ---\nLast signaled fence 0x%08x\nLast emitted 0x%08x\n",
		    signaled, signaled);
	machine_set_text(text_format(path, sizeof(path), "%s/amdgpu_fence_info", debugfs), text);
}

TEST(sensors_give_a_counter_as_a_rate_across_its_wrap_but_not_across_a_step_back)
{
	char debugfs[HOST_PATH_MAX], path[2 * HOST_PATH_MAX];

	machine_start("navi21", "steady");
	CHECK_INT(driver_find_debugfs(gpus.gpu, debugfs, NULL), 0);
	machine_set_text(text_format(path, sizeof(path), "%s/amdgpu_ring_sdma0", debugfs), "");
	choose("fences.*", false);
	set_fence(debugfs, 0xfffffff0);
	read_after(SECOND);
	CHECK(isnan(value_of("fences.sdma0_per_s")));
	set_fence(debugfs, 0x10);
	read_after(2 * SECOND);
	CHECK_NEAR(value_of("fences.sdma0_per_s"), 16, 0.01);
	set_fence(debugfs, 2);
	read_after(SECOND);
	CHECK_CONTAINS(dict_get(&row->absent, "fences.sdma0_per_s"), "went backwards");
	finish();
}

TEST(sensors_report_gfxoff_only_as_the_driver_does)
{
	char debugfs[HOST_PATH_MAX], path[2 * HOST_PATH_MAX];

	start("renoir", "idle", "gating.*", false);
	read_after(SECOND);
	CHECK_NEAR(row_get(row, METRIC_GFXOFF), 100, 0);
	sim_set_load(sim, 0, "full");
	read_after(SECOND);
	CHECK_NEAR(row_get(row, METRIC_GFXOFF), 0, 0);
	driver_find_debugfs(gpus.gpu, debugfs, NULL);
	sim_break_file(sim, text_format(path, sizeof(path), "%s/amdgpu_gfxoff_status", debugfs), -EINVAL);
	read_after(SECOND);
	CHECK_CONTAINS(dict_get(&row->absent, "gating.gfxoff_pct"), "does not report");
	finish();
}

TEST(sensors_count_pcie_packets_only_on_request_and_never_wait_for_them)
{
	machine_start("vega10", "steady");
	machine_set_text(machine_device_file(0, "pcie_bw"), "1200 3400 256\n");
	choose(NULL, true);
	read_after(SECOND);
	machine_wait(5 * SECOND);
	CHECK_INT(sim_file_reads(sim, machine_device_file(0, "pcie_bw")), 0);
	finish();

	machine_start("vega10", "steady");
	machine_set_text(machine_device_file(0, "pcie_bw"), "1200 3400 256\n");
	choose("pcie.received_packets_per_s,pcie.sent_packets_per_s", false);
	read_after(SECOND);
	CHECK_INT(sim_file_reads(sim, machine_device_file(0, "pcie_bw")), 0);
	read_after(2 * SECOND);
	CHECK(row_get(row, METRIC_PCIE_RECEIVED) == 1200 && row_get(row, METRIC_PCIE_SENT) == 3400);
	finish();
}

TEST(sensors_read_the_active_sriov_function_only_while_registers_are_polled)
{
	machine_start("vega10", "steady");
	sim_set_conditions(sim, SIM_SRIOV);
	machine_set_text(machine_device_file(0, "sriov_numvfs"), "4\n");
	choose("temp.edge_c", true);
	read_after(SECOND);
	CHECK_TEXT(dict_get(&row->details, "sriov_function"), "not read (4 virtual functions)");
	CHECK_INT(sim_audit(sim, 0).counts.register_calls, 0);
	request.polling = true;
	read_after(SECOND);
	CHECK_CONTAINS(dict_get(&row->details, "sriov_function"), "VF ");
	finish();
}

TEST(sensors_take_the_link_of_the_cards_own_switch)
{
	machine_start("navi21", "steady");
	machine_set_text(machine_device_file(0, "../vendor"), "0x1002\n");
	machine_set_text(machine_device_file(0, "../../vendor"), "0x1002\n");
	machine_set_text(machine_device_file(0, "../../max_link_width"), "8\n");
	choose("pcie.max_lanes", false);
	read_after(SECOND);
	CHECK_NEAR(row_get(row, METRIC_PCIE_MAX_LANES), 8, 0);
	finish();
}

TEST(sensors_energy_counter_has_the_bursts_between_readings)
{
	start("mi210", "idle", "energy.*", false);
	CHECK_INT(read_after(SECOND), 0);
	CHECK(isnan(value_of("energy.gpu_j")));
	CHECK_INT(read_after(2 * SECOND), 0);
	CHECK_NEAR(value_of("energy.gpu_j"), 2 * 15, 0.01);

	sim_set_load(sim, 0, "full");
	machine_wait(SECOND / 2);
	sim_set_load(sim, 0, "idle");
	CHECK_INT(read_after(SECOND / 2), 0);
	CHECK_NEAR(value_of("energy.gpu_j"), (240 + 15) / 2.0, 0.01);

	request.may_wake = false;
	CHECK_INT(read_after(SECOND), 0);
	request.may_wake = true;
	CHECK_INT(read_after(SECOND), 0);
	CHECK(isnan(value_of("energy.gpu_j")));
	finish();
}

TEST(sensors_of_a_ryzen_ai_chip_include_the_npu_and_dram)
{
	start("strix-halo", "npu", "npu.*,dram.*", false);
	CHECK_INT(read_after(SECOND), 0);

	struct sim_sensors truth = sim_sensors(sim, 0);

	CHECK_NEAR(value_of("npu.busy_pct"), 70, 8);
	CHECK_NEAR(value_of("npu.power_w"), truth.npu_w, 0.001);
	CHECK_NEAR(value_of("npu.clock_mhz"), 1267, 0);
	CHECK_NEAR(value_of("dram.read_mb_per_s"), truth.dram_read_mb_per_s, 0);
	CHECK_NEAR(value_of("dram.write_mb_per_s"), truth.dram_write_mb_per_s, 0);
	finish();
}

TEST(sensors_take_0_volts_as_real_only_for_a_graphics_rail_that_is_off)
{
	start("strix-halo", "steady", "voltage.gfx_mv", false);
	CHECK_INT(read_after(SECOND), 0);
	CHECK(isnan(value_of("voltage.gfx_mv")));
	CHECK_CONTAINS(dict_get(&row->absent, "voltage.gfx_mv"), "0 for every voltage");
	finish();

	start("strix-halo", "idle", "voltage.*", false);
	CHECK_INT(read_after(SECOND), 0);
	CHECK(isnan(value_of("voltage.soc_mv")));
	machine_set_text(hwmon_file("in1_input"), "850\n");
	CHECK_INT(read_after(SECOND), 0);
	CHECK_NEAR(value_of("voltage.gfx_mv"), 0, 0);
	finish();
}

TEST(sensors_keep_the_highest_listed_clock_while_the_card_boosts_past_it)
{
	start("navi31", "full", "clock.gfx_*", false);
	CHECK_INT(read_after(SECOND), 0);
	CHECK(value_of("clock.gfx_mhz") > 2400);
	CHECK_NEAR(value_of("clock.gfx_max_mhz"), 2250, 0);
	finish();
}

TEST(sensors_do_not_call_a_ryzen_ai_chips_busy_video_engine_idle)
{
	machine_start("strix-halo", "decode");
	sim_set_conditions(sim, SIM_LINUX_7_3);
	choose("video.busy_pct", false);
	CHECK_INT(read_after(SECOND), 0);
	CHECK(isnan(value_of("video.busy_pct")));
	CHECK_CONTAINS(dict_get(&row->absent, "video.busy_pct"), "unit is uncertain");
	sim_set_load(sim, 0, "idle");
	CHECK_INT(read_after(SECOND), 0);
	CHECK_NEAR(value_of("video.busy_pct"), 0, 0);
	machine_set_text(machine_device_file(0, "vcn_busy_percent"), "30\n");
	CHECK_INT(read_after(SECOND), 0);
	CHECK_NEAR(value_of("video.busy_pct"), 30, 0);
	finish();
}

TEST(sensors_believe_the_hotspot_flag_only_near_the_limit)
{
	start("navi48", "full", "throttle.*", false);
	CHECK_INT(read_after(SECOND), 0);
	CHECK_NEAR(value_of("throttle.thermal_pct"), 0, 0);
	CHECK(!row->events.count && !dict_get(&row->details, "throttle_reasons"));

	machine_set_text(hwmon_file("temp2_crit"), "80000\n");
	CHECK_INT(read_after(11 * SECOND), 0);
	CHECK_NEAR(value_of("throttle.thermal_pct"), 100, 0);
	CHECK_TEXT(row->events.event->text, "throttle: hotspot temperature");

	machine_set_text(hwmon_file("temp2_crit"), "0\n");
	CHECK_INT(read_after(11 * SECOND), 0);
	CHECK(isnan(value_of("throttle.thermal_pct")));
	CHECK_CONTAINS(dict_get(&row->absent, "throttle.thermal_pct"), "always reports hotspot");
	finish();
}

/* Layout 1.9 with accumulation_counter and ppt_residency_acc as 32-bit fields, and a third of an unknown type. */
static void set_residency(uint32_t cycles, uint32_t power_limited)
{
	/* clang-format off */
	uint32_t table[] = { 44 | 1 << 16 | 9 << 24, 3,
			     4 << 20 | 9 << 10 | 1, 0, cycles,
			     4 << 20 | 11 << 10 | 1, 0, power_limited,
			     15 << 20 | 2 << 10 | 1, 0, 50 };
	/* clang-format on */

	sim_set_file(sim, machine_device_file(0, "gpu_metrics"), table, sizeof(table));
}

/* Layout 1.9 with accumulation_counter, hbm_thm_residency_acc, average_gfx_activity and gfx_busy_inst of 4 XCCs. */
static void set_hot_memory(uint32_t cycles, uint32_t xcc_pct)
{
	/* clang-format off */
	uint32_t table[] = { 68 | 1 << 16 | 9 << 24, 4,
			     4 << 20 | 9 << 10 | 1, 0, cycles,
			     4 << 20 | 14 << 10 | 1, 0, cycles,
			     10 << 24 | 4 << 20 | 4 << 10 | 1, 0, xcc_pct / 4,
			     10 << 24 | 4 << 20 | 40 << 10 | 4, 0, 0, 0, xcc_pct, 0 };
	/* clang-format on */

	sim_set_file(sim, machine_device_file(0, "gpu_metrics"), table, sizeof(table));
}

TEST(sensors_tell_of_throttling_when_only_one_partition_works)
{
	start("mi300x", "idle", "throttle.*", false);
	for (uint32_t second = 1; second <= 3; second++) {
		set_hot_memory(1000 * second, second < 3 ? 8 : 100);
		CHECK_INT(read_after(SECOND), 0);
		CHECK(second == 3 || !row->events.count);
	}
	CHECK_TEXT(row->events.event->text, "throttle: memory temperature");
	finish();
}

TEST(sensors_give_an_instincts_throttling_as_a_share_of_the_time_from_a_table_read_in_part)
{
	start("mi210", "full", "throttle.power_pct,temp.vrsoc_c", false);
	set_residency(1000, 100);
	CHECK_INT(read_after(SECOND), 0);
	CHECK_CONTAINS(dict_get(&row->absent, "throttle.power_pct"), "two readings");
	set_residency(2000, 500);
	CHECK_INT(read_after(SECOND), 0);
	CHECK_NEAR(value_of("throttle.power_pct"), 40, 0);
	CHECK_TEXT(row->events.event->text, "throttle: package power");
	CHECK_CONTAINS(dict_get(&row->absent, "temp.vrsoc_c"), "type that this wavetop does not know");
	CHECK_INT(read_after(SECOND), 0);
	CHECK_CONTAINS(dict_get(&row->absent, "throttle.power_pct"), "not updating");
	finish();
}

TEST(a_simulated_card_on_linux_7_3_is_no_virtual_function)
{
	machine_start("strix-halo", "steady");
	sim_set_conditions(sim, SIM_LINUX_7_3);
	CHECK(!gpu_is_virtual_function(gpus.gpu));
	machine_stop();
}
