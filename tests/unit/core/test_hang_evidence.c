#include "core/device/blocks.h"
#include "core/hang/evidence.h"
#include "core/hang/kernel_messages.h"
#include "core/hang/status_freeze.h"
#include "support/sim_machine.h"

/* The simulator's hung job is 17 words at 0x800100002100, with its draw at word 12. This puts before them a copy of the
 * first 15, with another pixel shader: so the stuck draw moves to word 27. */
static void read_with_two_draws(void *buffer, ssize_t length)
{
	static const uint32_t stuck_draw[] = { 0xc0012d00, 3, 2 };
	uint32_t *draw = memmem(buffer, MAX(length, 0), stuck_draw, sizeof(stuck_draw));

	if (draw) {
		uint32_t *job = draw - 12;

		memmove(job + 15, job, 17 * sizeof(*job));
		job[6] += 0x100; /* SPI_SHADER_PGM_LO_PS of the first draw */
	}
}

TEST(the_running_shader_tells_which_of_a_jobs_draws_is_stuck)
{
	static struct evidence evidence;
	static struct stalls stalls;

	machine_start("navi21", "hang");
	machine_after_reads(read_with_two_draws);
	CHECK(stalls_read(&stalls, gpus.gpu, &err) == 0);
	evidence_begin(&evidence, gpus.gpu, SIGN_FENCES);
	evidence_add_job(&evidence, &stalls.ring->fences);
	evidence_read(&evidence, gpus.gpu, &(struct evidence_request){ 0 });

	struct hang_job by_ring = { 0 };

	for (size_t i = 0; i < evidence.rings.count; i++)
		if (!strcmp(evidence.rings.ring[i].fences.name, "gfx_0.0.0"))
			hang_job_read_ring(&by_ring, &evidence.rings.ring[i], &gpus.gpu->asic);
	CHECK_CONTAINS(by_ring.packet, "one of 2 draws");
	CHECK_TEXT(evidence.record.job->packet, "DRAW_INDEX_AUTO at 3@0x80010000216c");
	evidence_clear(&evidence);
}

TEST(a_hang_on_a_later_xcc_is_seen_and_its_registers_are_saved)
{
	static struct evidence evidence;
	struct status_freeze status;
	struct registers *registers;
	struct asic_register reg;

	machine_start("mi300x", "idle");
	machine_set_text("/sys/bus/pci/devices/0000:03:00.0/ip_discovery/die/0/11/1/base_addr", "0x12000\n0x1A000\n");

	struct asic map = gpus.gpu->asic;

	CHECK(block_choose(gpus.gpu, ASIC_IP_GC, 1, &map) && asic_find_register(&map, "GRBM_STATUS", &reg));
	CHECK(registers_open(gpus.gpu, ACCESS_AUTO, true, &registers, &err) == 0);
	CHECK(registers_write(registers, &reg, NULL, 0x80400000, &err) == 0);
	registers_close(registers);

	status_freeze_init(&status, gpus.gpu, true);
	status_freeze_open(&status);
	status_freeze_sample(&status);
	CHECK(status_freeze_longest(&status) == &status.xcc[1] && xcc_status_has_waves(&status.xcc[1]));
	status_freeze_close(&status);

	evidence_begin(&evidence, gpus.gpu, SIGN_STATUS);
	evidence_read(&evidence, gpus.gpu, &(struct evidence_request){ .xcc = 1 });
	CHECK_INT(status_get(&evidence.record.registers, "GRBM_STATUS"), 0x80400000);
	evidence_clear(&evidence);
}

TEST(a_scan_that_meets_its_deadline_still_leaves_the_packet)
{
	static struct evidence evidence;
	static struct stalls stalls;

	machine_start("navi21", "hang");
	CHECK(stalls_read(&stalls, gpus.gpu, &err) == 0);
	evidence_begin(&evidence, gpus.gpu, SIGN_FENCES);
	evidence_add_job(&evidence, &stalls.ring->fences);
	evidence_read(&evidence, gpus.gpu, &(struct evidence_request){ .scan_until_ns = host_now(host) });
	CHECK(evidence.hurried);
	CHECK_CONTAINS(evidence.record.job->packet, "DRAW_INDEX_AUTO");
	evidence_clear(&evidence);
}

TEST(only_the_cards_own_new_messages_report_a_hang)
{
	static struct kernel_messages messages;
	struct kernel_hangs hangs;

	machine_start("navi21", "hang");
	CHECK_INT(sim_add_card(sim, "navi31", "hang"), 1);
	sim_reset_ring(sim, 0);
	kernel_messages_open(&messages, gpus.gpu);
	sim_reset_ring(sim, 1);
	kernel_messages_read(&messages, &hangs);
	CHECK_INT(hangs.count, 0);
	CHECK(!kernel_messages_since(&messages, 1));

	sim_set_load(sim, 0, "hang");
	sim_reset_ring(sim, 0);
	kernel_messages_read(&messages, &hangs);
	CHECK_INT(hangs.count, 1);
	CHECK_TEXT(hangs.ring[0], "gfx_0.0.0");
	kernel_messages_close(&messages);
}

TEST(an_empty_file_in_place_of_the_kernels_log_is_not_taken_for_a_quiet_log)
{
	static struct kernel_messages messages;

	machine_start("navi21", "hang");
	machine_set_text("/dev/kmsg", "");
	kernel_messages_open(&messages, gpus.gpu);
	CHECK(messages.fd < 0);
	kernel_messages_close(&messages);
}

TEST(a_user_queue_without_waves_still_names_its_process)
{
	static struct evidence evidence;

	machine_start("navi31", "idle");
	sim_set_conditions(sim, SIM_LINUX_7_3);
	sim_set_holds(sim, 0, SIM_HOLD_USER_QUEUE);
	for (int hung = 0; hung < 2; hung++) {
		sim_set_load(sim, 0, hung ? "hang" : "idle");
		evidence_begin(&evidence, gpus.gpu, SIGN_STATUS);
		evidence_read(&evidence, gpus.gpu, &(struct evidence_request){ 0 });
		wave_capture_clear(&evidence.waves);
		evidence_blame_queue(&evidence, UNKNOWN);
		CHECK_INT(evidence.record.suspect.pid, hung ? SIM_WORKLOAD_PID : NOT_GIVEN);
	}
	CHECK_INT(evidence.record.suspect_source, SUSPECT_BY_QUEUE);
	evidence_clear(&evidence);
}
