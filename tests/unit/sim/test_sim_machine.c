#include <radeon_drm.h>

#include "base/random.h"
#include "support/sim_probe.h"

TEST(sampled_bits_agree_with_the_audit_under_every_load)
{
	static const struct {
		enum sim_block block;
		int bit;
	} bits[] = { { SIM_GUI, 31 }, { SIM_CB, 30 }, { SIM_DB, 26 }, { SIM_PA, 25 }, { SIM_SPI, 22 }, { SIM_TA, 14 } };
	const int samples = 20000;
	uint64_t seed = 1;

	for (size_t load = 0; sim_load_name(load); load++) {
		unsigned set[ARRAY_SIZE(bits)] = { 0 };
		uint32_t value;

		machine_boot("navi31", sim_load_name(load));

		int node = open_path(NODE, O_RDWR);

		for (int i = 0; i < samples; i++) {
			machine_wait(random_below(&seed, MILLISECOND));
			CHECK_INT(ask_registers(node, GRBM_STATUS, 1, &value), 0);
			for (size_t j = 0; j < ARRAY_SIZE(bits); j++)
				set[j] += value >> bits[j].bit & 1;
		}

		struct sim_audit audit = sim_audit(sim, 0);

		CHECK_INT(audit.counts.samples, samples);
		for (size_t j = 0; j < ARRAY_SIZE(bits); j++)
			CHECK_NEAR((double)set[j] / samples, (double)audit.busy_ns[bits[j].block] / audit.elapsed_ns,
				   .015);
	}
}

TEST(steady_loads_have_their_stated_shares_across_a_change)
{
	machine_boot("polaris10", "steady");
	machine_wait(10 * SECOND);
	sim_set_load(sim, 0, "locked");
	machine_wait(10 * SECOND);

	struct sim_audit audit = sim_audit(sim, 0);

	CHECK_NEAR(seconds_of(audit.busy_ns[SIM_GUI]), 6 + 5, 1e-6);
	CHECK_NEAR(seconds_of(audit.stage_ns[SIM_TEXTURE]), .4 * 11, 1e-6);
	CHECK_NEAR(seconds_of(audit.busy_ns[SIM_DMA]), 1, 1e-6);
}

TEST(one_register_off_the_list_fails_the_whole_ioctl)
{
	uint32_t values[3];

	machine_boot("navi21", "full");

	int node = open_path(NODE, O_RDWR);

	CHECK_INT(ask_registers(node, GRBM_STATUS, 3, values), 0);
	CHECK_INT(ask_registers(node, GRBM_STATUS - 2, 3, values), -EFAULT);
	CHECK_INT(sim_audit(sim, 0).counts.refused_reads, 1);
}

TEST(radeon_reads_by_byte_offset)
{
	uint32_t value = 0x8010;
	struct drm_radeon_info info = { .request = RADEON_INFO_READ_REG, .value = (uintptr_t)&value };

	machine_boot("hawaii-radeon", "full");

	int node = open_path(NODE, O_RDWR);

	CHECK_INT(HOST_CALL(host, ioctl, node, DRM_IOCTL_RADEON_INFO, &info), 0);
	CHECK(value >> 31);
	value = 0x8680; /* CP_STAT */
	CHECK_INT(HOST_CALL(host, ioctl, node, DRM_IOCTL_RADEON_INFO, &info), -EINVAL);
}

TEST(a_sensor_wakes_a_sleeping_card_and_its_status_does_not)
{
	machine_boot("navi23", "idle");
	CHECK_TEXT(text_of(DEVICE, "power/runtime_status"), "suspended");
	CHECK_TEXT(text_of(DEVICE, "mem_info_vram_total"), "8573157376");
	CHECK_INT(sim_audit(sim, 0).counts.wakeups, 0);
	CHECK_TEXT(text_of(DEVICE, "gpu_busy_percent"), "0");
	machine_wait(4900 * MILLISECOND);
	CHECK_TEXT(text_of(DEVICE, "power/runtime_status"), "active");
	machine_wait(1100 * MILLISECOND);
	CHECK_INT(sim_audit(sim, 0).counts.wakeups, 1);
	CHECK_INT(sim_audit(sim, 0).asleep_ns, SECOND);
}

TEST(an_ioctl_holds_gfxoff_off_for_100_ms_and_debugfs_does_not)
{
	uint32_t value;

	machine_boot("navi31", "idle");

	int regs = open_path(DEBUGFS "/amdgpu_regs2", O_RDONLY);

	CHECK_INT(word_at(regs, 4 * GRBM_STATUS), UINT32_MAX);
	CHECK_INT(ask_registers(open_path(NODE, O_RDWR), GRBM_STATUS, 1, &value), 0);
	CHECK_INT(word_at(regs, 4 * GRBM_STATUS), value);
	machine_wait(SECOND);
	CHECK_INT(sim_audit(sim, 0).kept_on_ns, 100 * MILLISECOND);
	CHECK_INT(sim_audit(sim, 0).counts.reads_while_off, 1);
}

TEST(a_reset_blocks_registers_and_refuses_sensors)
{
	char text[32];
	uint32_t value;

	machine_boot("navi31", "hang");

	int64_t start_ns = host_now(host);

	sim_reset(sim, 0, 2 * SECOND);
	CHECK_INT(host_read_text(host, DEVICE, "gpu_busy_percent", text, sizeof(text)), -EPERM);
	CHECK_INT(ask_registers(open_path(NODE, O_RDWR), GRBM_STATUS, 1, &value), 0);
	CHECK_INT(host_now(host) - start_ns, 2 * SECOND);
	CHECK_INT(value >> 31, 0);
}

TEST(descriptors_stay_dead_after_the_card_returns)
{
	struct host_device devices[4];
	uint32_t value;

	machine_boot("vega10", "full");

	int node = open_path(NODE, O_RDWR);

	sim_set_plugged(sim, 0, false);
	CHECK(!host_exists(host, DEVICE, "uevent"));
	CHECK_INT(HOST_CALL(host, list_devices, devices, 4), 1);
	sim_set_plugged(sim, 0, true);
	CHECK_INT(ask_registers(node, GRBM_STATUS, 1, &value), -ENODEV);
	CHECK_INT(ask_registers(open_path(NODE, O_RDWR), GRBM_STATUS, 1, &value), 0);
}

TEST(lockdown_and_permissions_give_different_errors)
{
	struct host_bar bar;

	machine_boot("navi31", "full");
	sim_set_conditions(sim, SIM_LOCKDOWN | SIM_NO_PERMISSION);
	CHECK_INT(HOST_CALL(host, open, DEBUGFS "/amdgpu_regs2", O_RDONLY), -EPERM);
	CHECK_INT(HOST_CALL(host, map_bar, "0000:03:00.0", 5, &bar), -EPERM);
	sim_set_root(sim, false);
	CHECK_INT(HOST_CALL(host, open, DEBUGFS "/amdgpu_regs2", O_RDONLY), -EACCES);
	CHECK_INT(HOST_CALL(host, open, NODE, O_RDWR), -EACCES);
}

TEST(the_bar_follows_the_load)
{
	struct host_bar bar;

	machine_boot("tahiti", "full");
	CHECK_INT(HOST_CALL(host, map_bar, "0000:03:00.0", 5, &bar), -ENOENT);
	CHECK_INT(HOST_CALL(host, map_bar, "0000:03:00.0", 2, &bar), 0);
	CHECK_INT(bar.words[GRBM_STATUS] >> 31, 1);
	sim_set_load(sim, 0, "idle");
	machine_wait(MILLISECOND);
	CHECK_INT(bar.words[GRBM_STATUS] >> 31, 0);
	HOST_CALL(host, unmap_bar, &bar);
}

TEST(clients_share_the_work_and_a_pid_can_be_used_again)
{
	machine_boot("navi31", "steady");
	ADD_PROCESS(.pid = 70, .name = "a", .gpu_files = 1, .work_share = .25);
	ADD_PROCESS(.pid = 71, .parent = 70, .name = "b", .shares_with = 70, .foreign = true);
	machine_wait(10 * SECOND);
	CHECK_CONTAINS(text_of("/proc/71", "fdinfo/0"), "drm-engine-gfx:\t1500000000 ns");
	CHECK_CONTAINS(text_of("/proc/41870", "fdinfo/3"), "drm-engine-gfx:\t4500000000 ns");
	CHECK_TEXT(text_of("/proc/70", "task/70/children"), "71");
	sim_set_root(sim, false);
	CHECK_INT(HOST_CALL(host, open, "/proc/71/fdinfo/0", O_RDONLY), -EACCES);
	sim_end_process(sim, 70);
	CHECK(!host_exists(host, "/proc/70", "comm"));
	ADD_PROCESS(.pid = 70, .name = "again");
	CHECK_TEXT(text_of("/proc/70", "comm"), "again");
}

TEST(only_the_chosen_call_fails)
{
	machine_boot("navi31", "idle");
	sim_fail_call(sim, 2, -EIO);
	CHECK(host_exists(host, DEVICE, "vendor"));
	CHECK_INT(HOST_CALL(host, open, DEVICE "/vendor", O_RDONLY), -EIO);
	CHECK_TEXT(text_of(DEVICE, "vendor"), "0x1002");
	sim_set_file(sim, DEVICE "/new/file", "7", 1);
	CHECK_TEXT(text_of("/sys/class/drm/card1/device", "new/file"), "7");
	CHECK_INT(sim_open_count(sim), 0);
}

TEST(an_unknown_demo_lists_the_known_ones)
{
	CHECK_INT(sim_demo_new("nonesuch", &host, &err), -EINVAL);
	CHECK_CONTAINS(err.text, "game, compute, video, idle, throttled, cpu-bound, evicting, laptop, multi, hang");
}

TEST(linux_7_3_has_no_replay_count_and_dpm_0_has_no_sensors)
{
	static const char *const sensors[] = { "hwmon", "gpu_busy_percent", "gpu_metrics", "pp_dpm_sclk",
					       "power_dpm_force_performance_level" };

	machine_boot("navi31", "steady");
	CHECK(host_exists(host, DEVICE, "pcie_replay_count") && !host_exists(host, DEVICE, "vcn_busy_percent"));
	sim_set_conditions(sim, SIM_LINUX_7_3);
	CHECK(!host_exists(host, DEVICE, "pcie_replay_count") && host_exists(host, DEVICE, "vcn_busy_percent"));
	for (size_t i = 0; i < ARRAY_SIZE(sensors); i++) {
		sim_set_conditions(sim, 0);
		CHECK(host_exists(host, DEVICE, sensors[i]));
		sim_set_conditions(sim, SIM_NO_DPM);
		CHECK(!host_exists(host, DEVICE, sensors[i]));
	}
	CHECK(host_exists(host, DEVICE, "mem_info_vram_used"));
}
