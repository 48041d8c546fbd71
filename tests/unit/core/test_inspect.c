/* Live inspection against the simulator's own account of its waves. */
#include "core/waves/halt.h"
#include "core/waves/inspect.h"
#include "support/sim_probe.h"

static struct sim_wave truth[8192];
static size_t truth_count;
static struct wave_capture capture;

static const struct wave_request halting = { .halt = true, .regs = REGS_ALL }, running = { .regs = REGS_ALL };

static void start(const char *chip, const char *load, unsigned conditions)
{
	machine_boot(chip, load);
	sim_set_conditions(sim, conditions);
	machine_find_gpus();
	truth_count = sim_waves(sim, 0, truth, ARRAY_SIZE(truth));
}

static int inspect(const struct wave_request *request)
{
	wave_capture_clear(&capture);

	int ret = wave_inspect(gpus.gpu, request, &capture, &err);

	check_card_is_unharmed();
	return ret;
}

static const struct sim_wave *truth_of(const struct wave *wave)
{
	for (const struct sim_wave *one = truth; one < truth + truth_count; one++)
		if (!wave_slot_compare(wave->slot,
				       (struct wave_slot){ 0, one->se, one->sh, one->cu, one->simd, one->slot }))
			return one;
	test_fail(__FILE__, __LINE__, "a wave that the simulator does not have");
}

static void check_gprs(const struct wave *wave, const struct sim_wave *want)
{
	CHECK_INT(wave_sgpr_count(&capture.model, wave), want->sgpr_count);
	for (unsigned i = 0; wave->scalar && i < SGPRS_MAX; i++)
		CHECK_INT(wave->scalar[i], i < want->sgpr_count ? sim_sgpr(want, i) : UNKNOWN);
	if (!wave->vector)
		return;
	CHECK_INT(wave->vector_count, want->vgpr_count);
	CHECK_INT(wave->vector_lanes, want->lanes);
	for (unsigned i = 0; i < want->vgpr_count * want->lanes; i++)
		CHECK(wave->vector[i] == UNKNOWN ||
		      wave->vector[i] == sim_vgpr(want, i / want->lanes, i % want->lanes));
}

static void check_against_truth(bool halted)
{
	int gfx = capture.model.asic.chip->gfx_major;

	CHECK(truth_count > 50);
	CHECK_INT(capture.wave_count, truth_count);
	for (const struct wave_group *group = capture.group; group < capture.group + capture.group_count; group++) {
		CHECK(group == capture.group || group->count <= group[-1].count);
		CHECK_THAT(group->line, "%s", group->code->problem);
		CHECK_INT(group->wave->vector != NULL, halted && gfx >= 9);
		for (const struct wave *wave = group->wave; wave < group->wave + group->count; wave++) {
			const struct sim_wave *want = truth_of(wave);
			uint64_t exec;

			CHECK(wave->vmid == want->vmid && (uint64_t)wave->pc == want->pc);
			CHECK(wave_exec(&capture.model, wave, &exec) && exec == want->exec);
			if (gfx >= 8)
				CHECK_CONTAINS(group->line->text, want->mnemonic);
			CHECK_INT(wave->scalar != NULL, halted);
			check_gprs(wave, want);
		}
	}
}

TEST(every_wave_is_found_with_its_code_and_gprs_on_every_generation_and_kernel)
{
	static const char *const chips[] = { "hawaii", "polaris10", "vega10", "renoir",
					     "mi210",  "navi21",    "navi31", "navi48" };
	static const char *const loads[] = { "full", "hang", "long-job" };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(chips); i++) {
		start(chips[i / 2], loads[i % 3], i % 2 ? SIM_OLD_KERNEL : 0);
		CHECK_OK(inspect(&halting));
		check_against_truth(true);
		CHECK_INT(sim_audit(sim, 0).counts.halts, 1);
		CHECK_INT(sim_audit(sim, 0).counts.running_gpr_reads, 0);
	}
}

TEST(unasked_nothing_is_halted_and_each_slot_and_page_is_read_once)
{
	start("navi31", "full", 0);
	CHECK_OK(inspect(&running));
	check_against_truth(false);

	struct sim_counts counts = sim_audit(sim, 0).counts;

	CHECK_INT(counts.halts + counts.gpr_reads + counts.register_writes, 0);
	CHECK_INT(counts.wave_reads, 6 * 2 * 4 * 4 * 16);
	CHECK_INT(counts.code_reads, 2); /* A pixel and a vertex shader. */
	CHECK_INT(capture.shape.fused[5][1], 1 << 3);
}

TEST(gfx6_cannot_be_halted_and_is_shown_in_words_with_both_reasons)
{
	start("tahiti", "hang", 0);
	CHECK_OK(inspect(&halting));
	check_against_truth(false);
	CHECK_CONTAINS(notes_text(&capture.notes), "not halted");
	CHECK_CONTAINS(notes_text(&capture.notes), "LLVM cannot disassemble gfx600");
	CHECK_INT(capture.group[0].waits, WAIT_VECTOR_MEMORY);
}

TEST(a_sleeping_card_is_not_woken)
{
	start("navi23", "idle", 0);
	machine_wait(20 * SECOND);

	uint64_t wakeups = sim_audit(sim, 0).counts.wakeups;

	CHECK_OK(inspect(&halting));
	CHECK(sim_audit(sim, 0).asleep && sim_audit(sim, 0).counts.wakeups == wakeups);
	CHECK_INT(capture.wave_count, 0);
	CHECK_CONTAINS(notes_text(&capture.notes), "asleep");
}

TEST(a_halt_waits_for_a_reset_to_end_and_does_not_count_that_time)
{
	struct wave_probe probe;
	struct wave_halt *halt;

	start("navi21", "full", 0);
	CHECK_INT(wave_probe_open(&probe, gpus.gpu, &err), 0);
	sim_reset(sim, 0, 2 * SECOND);
	CHECK_INT(wave_halt_begin(&probe, &halt, &err), 0);
	CHECK(wave_halt_holds(halt));
	CHECK(wave_halt_end(halt, &capture) < HALT_LIMIT_NS && !capture.left_halted);
	wave_probe_close(&probe);
}

TEST(an_unplugged_card_is_not_blamed_on_the_kernel)
{
	start("navi21", "hang", 0);
	sim_set_plugged(sim, 0, false);
	CHECK_INT(inspect(&running), -ENODEV);
	CHECK_CONTAINS(err.text, "unplugged");
}

TEST(each_refusal_names_its_cause)
{
	static const struct {
		unsigned conditions;
		const char *words;
	} cases[] = { { SIM_NO_DEBUGFS, "mount" },
		      { SIM_LOCKDOWN | SIM_OLD_KERNEL, "lockdown" },
		      { SIM_ALL_ONES, "all ones" },
		      { 0, "root" } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		start("navi21", "hang", cases[i].conditions);
		sim_set_root(sim, cases[i].conditions);
		CHECK(inspect(&running) < 0);
		CHECK_CONTAINS(err.text, cases[i].words);
	}
}

TEST(code_that_cannot_be_found_costs_no_wave)
{
	for (int loop = 0; loop < 2; loop++) {
		start("navi21", "hang", loop ? SIM_LOOPING_TABLES : SIM_UNMAPPED_CODE);
		CHECK_OK(inspect(&running));
		CHECK_INT(capture.wave_count, truth_count);
		CHECK(!capture.group[0].line);
		CHECK_CONTAINS(capture.group[0].code->problem, loop ? "loop" : "not mapped");
	}
}

TEST(a_wave_that_ends_while_it_is_read_has_no_false_value)
{
	size_t ended = 0;

	start("navi31", "full", SIM_SHORT_WAVES);
	CHECK_OK(inspect(&running));
	for (const struct wave *wave = capture.wave; wave < capture.wave + capture.wave_count; wave++) {
		ended += wave->ended;
		CHECK_INT(wave->ended, truth_of(wave)->seed % 7 == 0);
		CHECK(wave->vmid == UNKNOWN || wave->vmid == SIM_VMID);
		CHECK(wave->pc == UNKNOWN || (uint64_t)wave->pc == truth_of(wave)->pc);
		for (size_t i = 0; i < WAVE_REGISTER_COUNT; i++)
			CHECK(wave->reg[i] != 0xbebebeef);
	}
	CHECK(ended > 50 && capture.wave_count == truth_count);
}

TEST(the_waves_run_again_whichever_call_fails)
{
	const struct wave_request request = { .halt = true, .regs = REGS_SCALAR };

	start("renoir", "hang", 0);

	uint64_t before = sim_call_count(sim);

	CHECK_OK(inspect(&request));

	uint64_t calls = sim_call_count(sim) - before;

	for (uint64_t nth = 1; nth <= calls; nth += nth < 50 || nth + 80 > calls ? 1 : 37) {
		sim_fail_call(sim, nth, -EIO);
		if (inspect(&request) == 0)
			CHECK(capture.wave_count + 1 >= truth_count);
	}
}

/* ---- with something between wavetop and the simulator ---- */

static int64_t read_ns;

static void take_time(void *buffer, ssize_t got)
{
	(void)buffer, (void)got;
	machine_wait(read_ns);
}

TEST(a_halt_ends_in_time_having_read_one_wave_of_each_group_first)
{
	start("navi31", "hang", 0);
	machine_after_reads(take_time);
	read_ns = 25 * MICROSECOND;
	CHECK_OK(inspect(&halting));
	check_against_truth(true);
	CHECK(sim_audit(sim, 0).counts.longest_halt_ns <= HALT_LIMIT_NS);
	CHECK(!capture.group[0].wave[capture.group[0].count - 1].vector);
	CHECK_CONTAINS(notes_text(&capture.notes), "timed out");
}

TEST(a_scan_too_slow_for_one_halt_still_finds_every_wave)
{
	start("navi31", "hang", 0);
	machine_after_reads(take_time);
	read_ns = 400 * MICROSECOND;
	CHECK_OK(inspect(&halting));
	CHECK_INT(capture.wave_count, truth_count);
	CHECK(capture.group[0].wave->vector);
	CHECK(sim_audit(sim, 0).counts.longest_halt_ns <= HALT_LIMIT_NS);
	CHECK_CONTAINS(notes_text(&capture.notes), "the halt ended after");
}

static void expect_no_halt_at_a_page(void *buffer, ssize_t got)
{
	(void)buffer;
	if (got == VM_PAGE_BYTES)
		CHECK_INT(sim_audit(sim, 0).halted_waves, 0);
}

TEST(code_is_fetched_after_the_waves_have_resumed)
{
	start("navi21", "full", 0);
	machine_after_reads(expect_no_halt_at_a_page);
	CHECK_OK(inspect(&halting));
	CHECK(sim_audit(sim, 0).counts.code_reads > 0);
}

static ssize_t refuse_writes(struct host *self, int fd, const void *buffer, size_t size, uint64_t offset)
{
	(void)self, (void)fd, (void)buffer, (void)size, (void)offset;
	return -EIO;
}

TEST(a_failed_halt_that_cannot_be_undone_names_the_rescue)
{
	start("renoir", "hang", 0);
	machine_intercept()->pwrite = refuse_writes;
	CHECK_OK(inspect(&halting));
	CHECK_CONTAINS(notes_text(&capture.notes), "wavetop resume");
}

static void write_register(const char *name, uint32_t value)
{
	struct registers *registers;
	struct asic_register reg;

	CHECK(asic_find_register(&gpus.gpu->asic, name, &reg));
	CHECK_INT(registers_open(gpus.gpu, ACCESS_AUTO, true, &registers, &err), 0);
	CHECK_INT(registers_write(registers, &reg, NULL, value, &err), 0);
	registers_close(registers);
}

static ssize_t resume_at_the_first_gpr(struct host *self, int fd, void *buffer, size_t size, uint64_t offset)
{
	if (size == SCALARS_MAX * 4)
		write_register("SQ_CMD", 0x11);
	return plain_ops->pread(self, fd, buffer, size, offset);
}

TEST(gprs_of_waves_that_someone_else_resumes_are_dropped)
{
	start("vega10", "hang", 0);
	machine_intercept()->pread = resume_at_the_first_gpr;
	CHECK_OK(inspect(&halting));
	for (size_t i = 0; i < capture.wave_count; i++)
		CHECK(!capture.wave[i].scalar && !capture.wave[i].vector);
	CHECK_CONTAINS(notes_text(&capture.notes), "resumed while");
}

static ssize_t pread_with_new_owner(struct host *self, int fd, void *buffer, size_t size, uint64_t offset)
{
	static bool fetched;
	struct asic_register base;
	ssize_t got = plain_ops->pread(self, fd, buffer, size, offset);

	CHECK(asic_find_register(&gpus.gpu->asic, "GCVM_CONTEXT3_PAGE_TABLE_BASE_ADDR_LO32", &base));
	fetched |= size == VM_PAGE_BYTES;
	if (fetched && size == 4 && offset == base.offset * 4ull)
		*(uint32_t *)buffer += VM_PAGE_BYTES;
	return got;
}

TEST(code_is_not_shown_once_the_vmid_is_another_processs)
{
	start("navi21", "hang", 0);
	machine_intercept()->pread = pread_with_new_owner;
	CHECK_OK(inspect(&running));
	CHECK(!capture.group[0].line);
	CHECK_CONTAINS(capture.group[0].code->problem, "another process");
}

TEST(resume_rescues_waves_that_were_left_halted)
{
	for (int old = 0; old < 2; old++) {
		struct wave_probe probe;

		start(old ? "hawaii" : "navi48", "full", 0);
		write_register("SQ_CMD", old ? 0x11 : 0x111);
		CHECK(sim_audit(sim, 0).halted_waves > 0);
		CHECK_INT(wave_probe_open(&probe, gpus.gpu, &err), 0);
		CHECK_INT(wave_resume(&probe, &err), 0);
		wave_probe_close(&probe);
		CHECK_INT(sim_audit(sim, 0).halted_waves, 0);
	}
}
