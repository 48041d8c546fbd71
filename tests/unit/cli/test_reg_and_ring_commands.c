/* `reg` and `ring` on the simulated machine, whose offsets and packets are its own. */
#include "base/json.h"
#include "support/sim_machine.h"

#define DEBUGFS "/sys/kernel/debug/dri/1/"
#define DONE_OR_FAILED (-1)

static void wavetop(int status, const char *line)
{
	int got = machine_run("%s", line);

	CHECK_THAT(status == DONE_OR_FAILED ? got == 0 || (got == 1 && *messages) : got == status,
		   "`%s` gave %d:\n%s%s", line, got, output, messages);
}

static size_t count_lines(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += *text == '\n';
	return count;
}

TEST(reg_reads_by_the_ioctl_for_any_user_and_says_what_needs_root)
{
	static const char *const chips[] = { "tahiti-radeon", "hawaii", "vega10", "mi210", "navi48" };

	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		machine_boot(chips[i], "full");
		sim_set_root(sim, false);
		wavetop(0, "reg read grbm_status.gui_active");
		CHECK_CONTAINS(output, "SIMULATED\n     31  GUI_ACTIVE  1\n");
		wavetop(1, "reg read TA_STATUS");
		CHECK_INT(sim_audit(sim, 0).counts.refused_reads, 0);
	}
	CHECK_CONTAINS(messages, "root");
}

TEST(reg_write_changes_only_its_field_and_only_when_forced)
{
	machine_boot("navi21", "idle");
	wavetop(2, "reg write GCVM_CONTEXT9_CNTL 0x7ffe07");
	wavetop(2, "reg write --force GCVM_CONTEXT9_CNTL.PAGE_TABLE_DEPTH 4");
	wavetop(2, "reg write --force GCVM_CONTEXT9_CNTL 0x100000000");
	wavetop(2, "reg write --force --bank 0 GCVM_CONTEXT9_CNTL.PAGE_TABLE_DEPTH 1");
	wavetop(1, "reg write --force SQ_WAVE_STATUS 0");
	sim_set_root(sim, false);
	wavetop(1, "reg write --force GCVM_CONTEXT9_CNTL 1");
	sim_set_root(sim, true);
	sim_set_conditions(sim, SIM_ALL_ONES);
	wavetop(1, "reg write --force GCVM_CONTEXT9_CNTL.PAGE_TABLE_DEPTH 1");
	CHECK_INT(sim_audit(sim, 0).counts.register_writes, 0);

	sim_set_conditions(sim, 0);
	wavetop(0, "reg write --force GCVM_CONTEXT9_CNTL 0x7ffe07");
	wavetop(0, "reg write --force GCVM_CONTEXT9_CNTL.PAGE_TABLE_DEPTH 1");
	wavetop(0, "reg read GCVM_CONTEXT9_CNTL");
	CHECK_CONTAINS(output, "= 0x007ffe03");
	CHECK_INT(sim_audit(sim, 0).counts.register_writes, 2);
}

TEST(reg_reads_the_chosen_bank_on_old_kernels_too)
{
	for (unsigned old = 0; old < 2; old++) {
		machine_boot("vega10", "rocm");
		sim_set_conditions(sim, old ? SIM_OLD_KERNEL : 0);
		wavetop(0, "reg read CP_HQD_ACTIVE --queue 1,0,2");
		CHECK_CONTAINS(output, "= 0x00000001  (me 1, pipe 0, queue 2, vmid 0)");
		wavetop(0, "reg read CP_HQD_ACTIVE --queue 1,0,1");
		CHECK_CONTAINS(output, "= 0x00000000");
	}
	wavetop(2, "reg read CP_HQD_ACTIVE --queue 1,0,8");
	wavetop(2, "reg read CP_HQD_ACTIVE --queue 1,0");
	wavetop(2, "reg read TA_STATUS --bank 0,,1");
	wavetop(2, "reg read TA_STATUS --bank 0 --queue 1,0,2");
}

TEST(reg_watch_prints_changes_only)
{
	machine_boot("navi21", "full");
	wavetop(0, "reg watch GRBM_STATUS.GUI_ACTIVE --count 50 -i 1ms");
	CHECK_INT(count_lines(output), 1);
	machine_boot("navi21", "steady"); /* 61 frames, each with two edges. */
	wavetop(0, "reg watch GRBM_STATUS.GUI_ACTIVE --duration 1s -i 1ms --json");
	CHECK_NEAR(count_lines(output), 2 * 61 + 1, 2);
}

TEST(reg_and_ring_leave_a_sleeping_card_asleep_unless_told)
{
	machine_boot("navi23", "idle");
	machine_wait(60 * SECOND);
	wavetop(0, "reg decode GRBM_STATUS 1");
	wavetop(0, "reg list GRBM_STATUS");
	wavetop(1, "reg read GRBM_STATUS");
	CHECK_CONTAINS(messages, "--wake");
	wavetop(1, "reg watch GRBM_STATUS");
	wavetop(1, "reg write --force SCRATCH_REG0 1");
	wavetop(0, "ring");
	CHECK_CONTAINS(output, "asleep");
	CHECK_INT(sim_audit(sim, 0).counts.wakeups, 0);
	wavetop(0, "reg read GRBM_STATUS --wake");
	CHECK_INT(sim_audit(sim, 0).counts.wakeups, 1);
}

TEST(ring_names_the_stuck_job_of_every_generation_and_harms_nothing)
{
	static const char *const chips[] = { "tahiti", "hawaii", "polaris10", "vega10",
					     "renoir", "navi21", "navi31",    "navi48" };

	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		machine_boot(chips[i], "hang");
		wavetop(0, "ring --all");
		CHECK_CONTAINS(output, "none ended in 250 ms");
		CHECK_CONTAINS(strstr(output, "THE GPU IS HERE"), "SPI_SHADER_PGM_LO_PS = ");
		CHECK_CONTAINS(strstr(output, "THE GPU IS HERE"), "<- read pointer");
		CHECK_THAT(!strstr(output, "FAULT") && !strstr(output, "UNKNOWN"), "%s:\n%s", chips[i], output);

		struct sim_counts counts = sim_audit(sim, 0).counts;

		CHECK(!counts.register_writes && !counts.halts && !counts.reads_while_off && !counts.kernel_warnings);
	}
}

TEST(ring_does_not_call_a_working_ring_stuck)
{
	machine_boot("navi21", "full");
	wavetop(0, "ring gfx");
	CHECK_CONTAINS(output, "pending\n");
	CHECK(!strstr(output, "sdma0"));
}

TEST(ring_json_has_the_pointers_and_the_packets)
{
	machine_boot("navi21", "hang");
	wavetop(0, "ring gfx_0.0.0 --json");

	struct json_object *document = json_tokener_parse(output), *value;

	CHECK(!json_pointer_get(document, "/rings/0/rptr", &value) && json_object_is_type(value, json_type_int));
	CHECK(!json_pointer_get(document, "/rings/0/packets/0/job", &value));
	CHECK_TEXT(json_object_get_string(value), "running");
	CHECK_CONTAINS(output, "\"gpu\":\"sim:");
	json_object_put(document);
}

TEST(ring_shows_what_it_can_when_a_part_is_missing)
{
	machine_boot("navi21", "hang");
	sim_set_file(sim, DEBUGFS "amdgpu_ring_sdma0", "short", 5);
	sim_set_file(sim, DEBUGFS "amdgpu_ring_vcn_dec_0", (uint32_t[]){ 1, 3, 3, 0xa, 0xb, 0xc, 0xd }, 28);
	sim_break_file(sim, DEBUGFS "amdgpu_fence_info", -EIO);
	sim_break_file(sim, DEBUGFS "amdgpu_vram", -EIO);
	wavetop(0, "ring");
	CHECK_CONTAINS(messages, "amdgpu_fence_info");
	CHECK_CONTAINS(output, "too short");
	CHECK_CONTAINS(output, "no fence shows the running job");
	CHECK_CONTAINS(output, " 0000000b 0000000c\n");
	wavetop(1, "ring sdma0");
	wavetop(1, "ring gxf");
	CHECK_CONTAINS(messages, "gfx_0.0.0");
}

TEST(a_pattern_reads_status_registers_and_none_that_a_read_could_change)
{
	static const char *const refused[][2] = {
		{ "UVD_STAT*", "give their names" },   { "*_SEM", "give their names" },
		{ "SQ_IND_DAT?", "give their names" }, { "*", "more than 256" },
		{ "NO_SUCH*", "matches no register" },
	};

	machine_boot("navi21", "hang");
	wavetop(0, "reg read CP_*STAT* GRBM_STATUS");
	CHECK_CONTAINS(output, "\nCP_STALLED_STAT1 = ");
	CHECK_CONTAINS(output, "\nGRBM_STATUS = ");
	wavetop(0, "reg read GRBM_*");
	CHECK(strstr(output, "GRBM_STATUS2 = ") && !strstr(output, "GRBM_GFX_INDEX"));
	CHECK_CONTAINS(messages, "left out");
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++) {
		CHECK_RUN(2, "reg read %s", refused[i][0]);
		CHECK_CONTAINS(messages, refused[i][1]);
	}
	wavetop(2, "reg write --force SCRATCH_REG? 1");
}

TEST(ring_reads_an_idle_video_engine_only_if_it_is_named)
{
	machine_boot("navi21", "hang");
	sim_set_file(sim, DEBUGFS "amdgpu_ring_vcn_dec_0", "short", 5);
	wavetop(0, "ring --all --brief");
	CHECK_CONTAINS(output, "`ring NAME` reads it");
	CHECK(!strstr(output, "too short"));
	wavetop(1, "ring vcn");
	CHECK_CONTAINS(messages, "too short");
}

TEST(ring_and_reg_end_cleanly_whichever_call_fails)
{
	static const char *const lines[] = { "ring", "reg write --force SCRATCH_REG0.SCRATCH_REG0 1" };

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		machine_boot("navi21", "hang");
		wavetop(0, lines[i]);
		for (uint64_t calls = sim_call_count(sim); calls; calls--) {
			machine_boot("navi21", "hang");
			sim_fail_call(sim, calls, -EIO);
			wavetop(DONE_OR_FAILED, lines[i]);
		}
	}
}

TEST(ring_lists_the_user_queues_with_their_process_and_unfinished_packets)
{
	machine_boot("navi31", "hang");
	wavetop(0, "ring uq");
	CHECK_CONTAINS(output, "no user queues");
	sim_set_conditions(sim, SIM_LINUX_7_3);
	sim_set_holds(sim, 0, SIM_HOLD_USER_QUEUE);
	wavetop(0, "ring --brief");
	CHECK_CONTAINS(output, "Unfinished in queue 1 of workload");
	wavetop(0, "ring uq --json");
	CHECK_CONTAINS(output, "\"rings\":[]");
	CHECK_CONTAINS(output, "\"role\":\"draw\"");
	machine_boot("mi210", "rocm");
	wavetop(0, "ring uq");
	CHECK_CONTAINS(output, "kfd compute");
}

/* Linux 7.3 has it among the rings. */
TEST(the_log_of_ras_errors_is_no_ring)
{
	machine_boot("navi31", "hang");
	machine_set_text(DEBUGFS "amdgpu_ring_cper", "CPER");
	wavetop(0, "ring");
	CHECK(!strstr(output, "cper"));
}
