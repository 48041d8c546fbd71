#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/sim_probe.h"

#define SQ_CMD 0x237b
#define HALT 0x111
#define RESUME 0x011

static struct sim_wave waves[8192];

static void command(uint32_t value)
{
	CHECK_INT(HOST_CALL(host, pwrite, open_path(DEBUGFS "/amdgpu_regs2", O_RDWR), &value, 4, 4 * SQ_CMD), 4);
}

static uint64_t entry_at(int vram, uint64_t address)
{
	return word_at(vram, address) | (uint64_t)word_at(vram, address + 4) << 32;
}

TEST(a_scan_of_every_slot_finds_the_listed_waves)
{
	machine_boot("vega10", "steady");

	int fd = open_path(DEBUGFS "/amdgpu_wave", O_RDONLY);
	size_t count = sim_waves(sim, 0, waves, ARRAY_SIZE(waves)), found = 0, missing = 0;

	for (uint64_t i = 0; i < 4 * 16 * 4 * 10; i++) {
		uint64_t se = i / 640, cu = i / 40 % 16, simd = i / 10 % 4, slot = i % 10;
		uint32_t words[32];

		CHECK_INT(
			HOST_CALL(host, pread, fd, words, sizeof(words), se << 7 | cu << 23 | slot << 31 | simd << 37),
			64);
		missing += words[1] == 0xbebebeef;
		if (words[1] >> 16 & 1)
			CHECK_INT(words[2] | (uint64_t)words[3] << 32, waves[found++].pc);
	}
	CHECK(count > 500);
	CHECK_INT(found, count);
	CHECK_INT(4 * 16 * 4 * 10 - missing, sim_wave_slots(sim, 0));
}

TEST(hot_spots_have_their_stated_shares)
{
	struct sim_hot_spot spots[16];
	double total = 0;

	machine_boot("navi31", "full");

	size_t spot_count = sim_hot_spots(sim, 0, spots, ARRAY_SIZE(spots));
	size_t count = sim_waves(sim, 0, waves, ARRAY_SIZE(waves));

	for (size_t i = 0; i < spot_count; i++) {
		size_t there = 0;

		for (size_t j = 0; j < count; j++)
			there += waves[j].pc == spots[i].pc;
		CHECK_NEAR((double)there / count, spots[i].share, .04);
		total += spots[i].share;
	}
	CHECK_NEAR(total, 1, 1e-9);
}

TEST(every_chip_has_waves_under_every_busy_load)
{
	for (size_t chip = 0; sim_chip_name(chip); chip++) {
		for (size_t load = 0; sim_load_name(load); load++) {
			machine_boot(sim_chip_name(chip), sim_load_name(load));
			machine_wait(SECOND);
			CHECK_INT(sim_waves(sim, 0, NULL, 0) > 0, sim_audit(sim, 0).busy_ns[SIM_GUI] > 0);
		}
	}
}

TEST(a_forked_process_can_resume_the_waves)
{
	machine_boot("navi48", "full");
	command(HALT);
	sim_waves(sim, 0, waves, 1);
	machine_wait(30 * MILLISECOND);
	sim_waves(sim, 0, waves + 1, 1);
	CHECK_INT(waves[0].seed, waves[1].seed);
	CHECK(sim_audit(sim, 0).halted_waves > 0);
	if (fork() == 0) {
		command(RESUME);
		_exit(0);
	}
	wait(NULL);
	CHECK_INT(sim_audit(sim, 0).halted_waves, 0);
	CHECK_INT(sim_audit(sim, 0).counts.longest_halt_ns, 30 * MILLISECOND);
}

TEST(page_tables_lead_from_a_stuck_pc_to_its_wait)
{
	const uint64_t address_bits = 0xfffffffff000;

	machine_boot("navi31", "hang");

	struct sim_hot_spot spot;
	int regs = open_path(DEBUGFS "/amdgpu_regs2", O_RDONLY), vram = open_path(DEBUGFS "/amdgpu_vram", O_RDONLY);
	uint64_t entry = entry_at(regs, 4 * (0x1260 + 0x16f3 + 2 * SIM_VMID));

	sim_hot_spots(sim, 0, &spot, 1);
	for (int shift = 39; shift >= 12; shift -= 9) {
		CHECK(entry & 1);
		entry = entry_at(vram, (entry & address_bits) + 8 * (spot.pc >> shift & 511));
	}
	CHECK_INT(word_at(vram, (entry & address_bits) + spot.pc % 4096), 0xbf8903f7); /* s_waitcnt vmcnt(0) */
	CHECK_INT(sim_audit(sim, 0).counts.code_reads, 1);
}

TEST(a_hang_stops_the_fences_and_its_reset_leaves_a_dump_for_five_minutes)
{
	char before[4096];

	machine_boot("navi21", "hang");
	text_copy(before, sizeof(before), text_of(DEBUGFS, "amdgpu_fence_info"));
	machine_wait(5 * SECOND);
	CHECK_TEXT(text_of(DEBUGFS, "amdgpu_fence_info"), before);
	sim_reset(sim, 0, SECOND);
	CHECK(!host_exists(host, "/sys/class/devcoredump", "devcd1"));
	machine_wait(SECOND);
	CHECK_CONTAINS(text_of("/sys/class/devcoredump", "devcd1/data"), "IP Type: 0 Ring Name: gfx_0.0.0");
	CHECK_TEXT(text_of("/sys/class/devcoredump", "devcd1/failing_device/device"), "0x73bf");
	machine_wait(300 * SECOND);
	CHECK(!host_exists(host, "/sys/class/devcoredump", "devcd1"));
}

TEST(a_rocm_queue_is_in_kfd_and_in_its_register_bank_alone)
{
	uint32_t bank[10] = { 1, [6] = 1, 0, 2 };

	machine_boot("mi210", "rocm");

	int regs = open_path(DEBUGFS "/amdgpu_regs2", O_RDONLY);

	CHECK_CONTAINS(text_of("/sys/kernel/debug/kfd", "mqds"), "Process 41870 PASID");
	CHECK_INT(word_at(regs, 4 * 0x3248), 0);
	CHECK_INT(HOST_CALL(host, ioctl, regs, _IOWR(0x20, 0, bank), bank), 0);
	CHECK_INT(word_at(regs, 4 * 0x3248), SIM_ROCM_VMID); /* CP_HQD_VMID */
	machine_wait(SECOND);
	CHECK(!strstr(text_of("/proc/41870", "fdinfo/3"), "drm-engine"));
	sim_set_load(sim, 0, "idle");
	CHECK(!host_exists(host, "/sys/class/kfd/kfd/proc", "41870"));
}
