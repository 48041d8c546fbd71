/* `log --on-hang` on the virtual clock, with the card's load changing meanwhile. */
#include <errno.h>
#include <glob.h>

#include "support/sim_machine.h"

/* A script ends with an entry that has no time. */
struct turn {
	int at_s;
	const char *load; /* NULL to change nothing. */
	enum { NOTHING, RESET, RESET_RING, UNPLUG, EXIT, FAIL_RESUME } event;
	size_t folders; /* How many captures there must be at that moment. */
	void (*also)(void); /* May be NULL. */
};

static glob_t found;
static void (*prepare)(void); /* Changes the machine before the log starts. May be NULL. */
static const char *interval = "1s";

static size_t count_captures(void)
{
	globfree(&found);
	return glob(test_path("hangs/*"), 0, NULL, &found) ? 0 : found.gl_pathc;
}

static int64_t follow_script(void *context)
{
	const struct turn **next = context;

	for (; (*next)->at_s; ++*next) {
		const struct turn *turn = *next;

		if (timebase_now(virtual) < VIRTUAL_START_NS + turn->at_s * SECOND)
			return VIRTUAL_START_NS + turn->at_s * SECOND;
		CHECK_THAT(count_captures() == turn->folders, "%zu captures at %d s", count_captures(), turn->at_s);
		if (turn->event == RESET)
			sim_reset(sim, 0, SECOND);
		if (turn->event == RESET_RING)
			sim_reset_ring(sim, 0);
		if (turn->event == UNPLUG)
			sim_set_plugged(sim, 0, false);
		if (turn->event == EXIT)
			sim_end_process(sim, SIM_WORKLOAD_PID);
		if (turn->event == FAIL_RESUME) {
			machine_set_text("/sys/bus/pci/devices/0000:03:00.0/power/runtime_status", "error\n");
			sim_reset(sim, 0, 100 * SECOND); /* For its errors. */
		}
		if (turn->also)
			turn->also();
		if (turn->load)
			CHECK(sim_set_load(sim, 0, turn->load) == 0);
	}
	return NEVER;
}

static void record(const char *chip, const char *load, bool root, char *duration, const struct turn *script)
{
	machine_boot(chip, load);
	sim_set_root(sim, root);
	if (prepare)
		prepare();

	struct task *task = virtual->task_start(virtual, "script", follow_script, &script);

	CHECK_RUN(0, "log --force --rate=50 --duration %s -o %s --on-hang %s -i %s", duration, test_path("log.csv"),
		  test_path("hangs"), interval);
	virtual->task_stop(task);
	CHECK_INT(script->at_s, 0);
	CHECK_INT(sim_audit(sim, 0).counts.register_writes, 0);
}

static const char *saved(size_t capture, const char *name)
{
	char path[4096];

	CHECK(capture < count_captures());
	return test_read(text_format(path, sizeof(path), "%s/%s", found.gl_pathv[capture], name), NULL);
}

static double length_s(size_t capture)
{
	return strtod(strstr(saved(capture, "hang.json"), "ended_after_s") + strlen("ended_after_s\":"), NULL);
}

static int count_in_log(const char *words)
{
	int count = 0;

	for (const char *at = test_read(test_path("log.csv"), NULL); (at = strstr(at, words)); at++)
		count++;
	return count;
}

static int count_hang_events(void)
{
	return count_in_log("hang: ") - count_in_log("no hang: ");
}

static void check_waves_packet_and_process(size_t capture, const char *packet)
{
	CHECK_CONTAINS(saved(capture, "hang.json"), "\"outcome\":\"reset\"");
	CHECK_CONTAINS(saved(capture, "hang.json"), packet);
	CHECK_CONTAINS(saved(capture, "hang.json"), "\"pid\":41870");
	CHECK_CONTAINS(saved(capture, "waves.json"), "\"pc\":\"0x");
}

static void use_linux_7_3(void)
{
	sim_set_conditions(sim, SIM_LINUX_7_3);
}

TEST(a_hang_is_on_disk_within_three_seconds_with_its_packet_shader_and_dump)
{
	struct sim_hot_spot hottest;

	record("navi21", "steady", true, "20",
	       (struct turn[]){ { .at_s = 4, .load = "hang" },
				{ .at_s = 7, .folders = 1 },
				{ .at_s = 14, .event = RESET, .folders = 1 },
				{ 0 } });
	CHECK_INT(count_captures(), 1);
	CHECK_CONTAINS(saved(0, "hang.json"), "\"outcome\":\"reset\"");
	CHECK_CONTAINS(saved(0, "hang.json"), "\"packet\":\"DRAW_INDEX_AUTO at 3@");
	CHECK_CONTAINS(saved(0, "hang.json"), "\"shader\":\"pixel shader at 3@");
	CHECK_CONTAINS(saved(0, "hang.json"), "\"pid\":41870");
	CHECK_CONTAINS(saved(0, "samples.csv"), "gpu.busy_pct");
	CHECK_CONTAINS(saved(0, "devcoredump.txt"), "AMDGPU Device Coredump");
	CHECK_CONTAINS(test_read(test_path("log.csv"), NULL), "hang: gfx_0.0.0 finished no job");

	char pc[32];

	sim_set_load(sim, 0, "hang");
	CHECK(sim_hot_spots(sim, 0, &hottest, 1));
	CHECK_CONTAINS(saved(0, "waves.json"),
		       text_format(pc, sizeof(pc), "\"%#llx\"", (unsigned long long)hottest.pc));
}

TEST(a_job_that_ends_normally_takes_its_capture_away)
{
	record("vega10", "hang", true, "10", (struct turn[]){ { .at_s = 5, .load = "steady", .folders = 1 }, { 0 } });
	CHECK_INT(count_captures(), 0);
	CHECK_CONTAINS(test_read(test_path("log.csv"), NULL), "no hang");
}

/* wavetop makes no context there, and a second reset leaves no devcoredump. */
static void use_kernel_without_context(void)
{
	machine_set_text("/proc/sys/kernel/osrelease", "6.12.117");
}

static void also_hide_the_kernel_log(void)
{
	use_kernel_without_context();
	sim_break_file(sim, "/dev/kmsg", -ENOENT);
}

TEST(the_kernel_log_shows_a_ring_reset_that_has_no_other_sign)
{
	prepare = use_kernel_without_context;
	record("navi21", "hang", true, "15",
	       (struct turn[]){ { .at_s = 4, .event = RESET_RING, .folders = 1 },
				{ .at_s = 6, .load = "hang", .folders = 1 },
				{ .at_s = 12, .event = RESET_RING, .folders = 2 },
				{ 0 } });
	CHECK_INT(count_captures(), 2);
	CHECK_CONTAINS(saved(1, "hang.json"), "\"outcome\":\"reset\"");
}

TEST(a_capture_stays_if_its_ring_reset_could_not_be_seen)
{
	prepare = also_hide_the_kernel_log;
	record("navi21", "hang", true, "35",
	       (struct turn[]){ { .at_s = 10, .load = "steady", .event = RESET_RING, .folders = 1 },
				{ .at_s = 20, .load = "hang", .folders = 1 },
				{ .at_s = 30, .load = "steady", .event = RESET_RING, .folders = 2 },
				{ 0 } });
	CHECK_CONTAINS(saved(0, "hang.json"), "\"outcome\":\"reset\"");
	CHECK_CONTAINS(saved(0, "hang.json"), "no kernel messages: /dev/kmsg: No such file");
	CHECK_CONTAINS(saved(1, "hang.json"), "\"outcome\":\"unknown\"");
	CHECK(!strstr(test_read(test_path("log.csv"), NULL), "no hang"));
}

TEST(a_job_whose_waves_move_is_no_hang)
{
	record("renoir", "long-job", true, "15", (struct turn[]){ { .at_s = 4 }, { .at_s = 13 }, { 0 } });
	CHECK_INT(count_captures(), 0);
}

TEST(a_loop_without_end_is_saved_once_the_kernel_resets)
{
	record("renoir", "long-job", true, "13", (struct turn[]){ { .at_s = 10, .event = RESET }, { 0 } });
	CHECK_INT(count_captures(), 1);
	CHECK_CONTAINS(saved(0, "hang.json"), "\"waves_moved\":true");
}

TEST(a_busy_card_leaves_no_capture_with_or_without_root)
{
	for (int root = 0; root < 2; root++) {
		record("navi31", "full", root, "30", (struct turn[]){ { .at_s = 4 }, { .at_s = 20 }, { 0 } });
		CHECK_INT(count_captures(), 0);
		CHECK(!strstr(test_read(test_path("log.csv"), NULL), "hang"));
	}
}

TEST(each_hang_gets_one_folder)
{
	record("renoir", "hang", true, "45",
	       (struct turn[]){ { .at_s = 10, .event = RESET, .folders = 1 },
				{ .at_s = 30, .load = "hang", .folders = 1 },
				{ 0 } });
	CHECK_INT(count_captures(), 2);
	CHECK_CONTAINS(saved(0, "hang.json"), "\"outcome\":\"reset\"");
	CHECK_CONTAINS(saved(1, "hang.json"), "\"outcome\":\"undecided\"");
}

TEST(without_root_the_status_and_the_process_are_saved_and_the_rest_is_explained)
{
	record("navi21", "hang", false, "14",
	       (struct turn[]){ { .at_s = 5, .folders = 1 }, { .at_s = 10, .event = RESET, .folders = 1 }, { 0 } });
	CHECK_INT(count_captures(), 1);
	CHECK_CONTAINS(saved(0, "hang.json"), "\"GRBM_STATUS\":");
	CHECK_CONTAINS(saved(0, "hang.json"), "\"pid\":41870");
	CHECK_CONTAINS(saved(0, "hang.json"), "no waves: ");
	CHECK_CONTAINS(saved(0, "hang.json"), "only root may read the devcoredump");
}

TEST(a_card_that_goes_away_in_a_hang_keeps_its_capture)
{
	record("renoir", "hang", true, "8", (struct turn[]){ { .at_s = 5, .event = UNPLUG, .folders = 1 }, { 0 } });
	CHECK_CONTAINS(saved(0, "hang.json"), "\"outcome\":\"lost\"");
}

TEST(watching_for_hangs_lets_an_idle_card_sleep)
{
	record("navi23", "steady", true, "60", (struct turn[]){ { .at_s = 5, .load = "idle" }, { 0 } });
	CHECK(sim_audit(sim, 0).asleep_ns > 35 * SECOND);
	CHECK_INT(sim_audit(sim, 0).counts.wakeups, 0);
}

TEST(a_reset_after_two_seconds_finds_the_evidence_saved)
{
	prepare = use_linux_7_3;
	record("navi31", "idle", true, "8", (struct turn[]){ { .at_s = 3, .load = "hang" }, { 0 } });
	CHECK_INT(count_captures(), 1);
	CHECK_INT(count_hang_events(), 1);
	check_waves_packet_and_process(0, "\"packet\":\"DRAW_INDEX_AUTO at 3@");
	CHECK_CONTAINS(saved(0, "hang.json"), "\"process_source\":\"kernel\"");
	CHECK_CONTAINS(saved(0, "kernel.txt"), "Ring gfx_0.0.0 reset succeeded");
	CHECK_NEAR(length_s(0), 2, .11);
}

static void use_short_timeout(void)
{
	use_linux_7_3();
	sim_set_lockup_timeout(sim, 300);
}

TEST(a_shorter_timeout_is_learnt_from_the_parameter)
{
	prepare = use_short_timeout;
	record("navi31", "steady", true, "6",
	       (struct turn[]){ { .at_s = 3, .load = "hang" }, { .at_s = 4, .load = "hang", .folders = 1 }, { 0 } });
	CHECK_INT(count_captures(), 2);
	check_waves_packet_and_process(1, "\"packet\":\"DRAW_INDEX_AUTO at 3@");
}

static void check_three_quick_hangs(const char *row_interval)
{
	prepare = use_linux_7_3;
	interval = row_interval;
	record("navi21", "idle", true, "22",
	       (struct turn[]){ { .at_s = 2, .load = "hang" },
				{ .at_s = 6, .load = "long-job", .folders = 1 },
				{ .at_s = 8, .load = "hang", .folders = 1 },
				{ 0 } });
	CHECK_INT(count_captures(), 3);
	CHECK_INT(count_hang_events(), 3);
	check_waves_packet_and_process(0, "\"packet\":\"DRAW_INDEX_AUTO");
	check_waves_packet_and_process(1, "\"packet\":\"DISPATCH_DIRECT");
	check_waves_packet_and_process(2, "\"packet\":\"DRAW_INDEX_AUTO");
	CHECK(!strstr(saved(0, "kernel.txt"), "ring comp") && !strstr(saved(1, "kernel.txt"), "ring gfx"));
	CHECK_CONTAINS(saved(0, "devcoredump.txt"), "Ring Name: gfx_0.0.0");
	CHECK_CONTAINS(saved(1, "hang.json"), "no devcoredump");
}

TEST(hangs_in_quick_succession_get_a_capture_and_an_event_each)
{
	check_three_quick_hangs("100ms");
}

TEST(rows_that_report_the_resets_late_add_no_capture)
{
	check_three_quick_hangs("7s");
}

TEST(without_root_two_quick_hangs_are_two_captures_with_their_registers)
{
	prepare = use_linux_7_3;
	record("navi31", "steady", false, "12",
	       (struct turn[]){ { .at_s = 3, .load = "hang" }, { .at_s = 7, .load = "hang", .folders = 1 }, { 0 } });
	CHECK_INT(count_captures(), 2);
	CHECK_INT(count_hang_events(), 2);
	for (size_t i = 0; i < 2; i++) {
		CHECK_CONTAINS(saved(i, "hang.json"), "\"GRBM_STATUS\":");
		CHECK_CONTAINS(saved(i, "hang.json"), "\"pid\":41870");
	}
}

static void use_user_queues(void)
{
	use_linux_7_3();
	sim_set_holds(sim, 0, SIM_HOLD_USER_QUEUE);
}

TEST(a_user_queue_that_hangs_or_loops_is_caught_though_no_row_has_shown_its_work)
{
	prepare = use_user_queues;
	interval = "10s";
	record("navi31", "idle", true, "11",
	       (struct turn[]){
		       { .at_s = 3, .load = "hang" }, { .at_s = 7, .load = "long-job", .folders = 1 }, { 0 } });
	CHECK_INT(count_captures(), 2);
	for (size_t i = 0; i < 2; i++) {
		CHECK_CONTAINS(saved(i, "hang.json"), "\"sign\":\"status\",\"outcome\":\"reset\"");
		CHECK_CONTAINS(saved(i, "hang.json"), "\"pid\":41870,\"process_source\":\"kernel\"");
		CHECK_CONTAINS(saved(i, "waves.json"), "\"pc\":\"0x");
	}
}

TEST(a_rocm_queue_that_is_reset_is_saved_with_its_dispatch_whether_it_stood_or_looped)
{
	record("mi210", "rocm", true, "60",
	       (struct turn[]){ { .at_s = 3, .load = "rocm-hang" },
				{ .at_s = 12, .event = RESET_RING, .folders = 1 },
				{ .at_s = 15, .load = "rocm-loop", .folders = 1 },
				{ .at_s = 55, .event = RESET_RING, .folders = 1 },
				{ 0 } });
	CHECK_INT(count_captures(), 2);
	CHECK_INT(count_hang_events(), 2);
	for (size_t i = 0; i < 2; i++)
		check_waves_packet_and_process(i, "DISPATCH");
	CHECK_CONTAINS(saved(1, "hang.json"), "\"process_source\":\"kernel\"");
	CHECK_CONTAINS(saved(1, "hang.json"), "\"waves_moved\":true");
}

TEST(a_hung_rocm_program_that_is_killed_keeps_its_capture)
{
	record("mi210", "rocm-hang", true, "12",
	       (struct turn[]){ { .at_s = 8, .event = EXIT, .load = "idle", .folders = 1 }, { 0 } });
	CHECK_CONTAINS(saved(0, "hang.json"), "\"outcome\":\"exited\"");
	CHECK_CONTAINS(saved(0, "hang.json"), "\"pid\":41870,\"process_source\":\"waves\"");
}

/* An MI210 has 104 CUs of 32 slots. The watch reads 32 slots some three times a second. */
TEST(a_healthy_long_job_is_scanned_once_and_leaves_nothing)
{
	for (int i = 0; i < 3; i++) {
		record("mi210", (const char *[]){ "long-job", "rocm-loop", "compute" }[i], true, "20",
		       (struct turn[]){ { .at_s = 3 }, { .at_s = 10 }, { 0 } });
		CHECK_INT(count_captures(), 0);
		CHECK_INT(count_in_log("hang"), 0);
		CHECK_THAT(sim_audit(sim, 0).counts.wave_reads < 2 * 104 * 32, "load %d: %llu reads", i,
			   (unsigned long long)sim_audit(sim, 0).counts.wave_reads);
	}
}

TEST(a_long_job_that_gets_stuck_later_is_read_again)
{
	record("mi210", "rocm-loop", true, "24",
	       (struct turn[]){ { .at_s = 20, .load = "rocm-hang" }, { .at_s = 23, .folders = 1 }, { 0 } });
	CHECK_CONTAINS(saved(0, "hang.json"), "\"waves_moved\":false");
	CHECK_INT(count_in_log("busy with no progress for 2."), 1);
}

TEST(the_reset_itself_is_no_part_of_a_rocm_hangs_length)
{
	record("mi210", "idle", true, "12",
	       (struct turn[]){ { .at_s = 2, .load = "rocm-hang" },
				{ .at_s = 8, .event = RESET, .load = "rocm-loop", .folders = 1 },
				{ 0 } });
	CHECK_THAT(length_s(0) > 4.5 && length_s(0) < 6.2, "%.2f s", length_s(0));
}

/* Each ring has emitted its job 8. */
static void set_fences(bool gfx_done, bool dma_done)
{
	char text[512];

	machine_set_text("/sys/kernel/debug/dri/0000:03:00.0/amdgpu_fence_info",
			 text_format(text, sizeof(text),
				     "--- ring 0 (gfx_0.0.0) ---\nLast signaled fence 0x%08x\nLast emitted 0x00000008\n"
				     "--- ring 1 (sdma0) ---\nLast signaled fence 0x%08x\nLast emitted 0x00000008\n",
				     7 + gfx_done, 7 + dma_done));
}

static void stall_both_rings(void)
{
	set_fences(false, false);
}

static void finish_only_gfx(void)
{
	set_fences(true, false);
}

static void finish_both_rings(void)
{
	set_fences(true, true);
}

TEST(a_job_that_waits_behind_a_hang_gets_no_capture)
{
	prepare = stall_both_rings;
	record("navi21", "hang", true, "10",
	       (struct turn[]){ { .at_s = 6, .event = RESET_RING, .folders = 1, .also = finish_both_rings }, { 0 } });
	CHECK_INT(count_captures(), 1);
	CHECK_INT(count_hang_events(), 1);
	CHECK_CONTAINS(saved(0, "hang.json"), "\"jobs\":[{\"ring\":\"gfx_0.0.0\"");
	CHECK_CONTAINS(saved(0, "hang.json"), "{\"ring\":\"sdma0\"");
}

TEST(a_job_that_outlasts_the_hang_before_it_gets_its_own_capture)
{
	prepare = stall_both_rings;
	record("navi21", "hang", true, "10",
	       (struct turn[]){ { .at_s = 6, .event = RESET_RING, .folders = 1, .also = finish_only_gfx }, { 0 } });
	CHECK_INT(count_captures(), 2);
	CHECK_CONTAINS(saved(1, "hang.json"), "\"jobs\":[{\"ring\":\"sdma0\"");
}

static void stall_both_rings_with_few_signs(void)
{
	use_kernel_without_context();
	sim_reset_ring(sim, 0); /* Its devcoredump keeps the next from being made. */
	sim_set_load(sim, 0, "hang");
	stall_both_rings();
}

/* The timeout is logged, the ring's reset does not end the job, and the driver counts only the full reset. */
TEST(a_late_sign_of_a_reset_is_not_put_down_to_the_job_that_waited)
{
	prepare = stall_both_rings_with_few_signs;
	record("navi21", "hang", true, "14",
	       (struct turn[]){ { .at_s = 6, .event = RESET_RING, .load = "steady", .folders = 1 },
				{ .at_s = 8, .event = RESET, .folders = 1, .also = finish_both_rings },
				{ 0 } });
	CHECK_INT(count_captures(), 1);
	CHECK_INT(count_hang_events(), 1);
}

TEST(a_failed_runtime_resume_is_a_lost_card_and_no_hang)
{
	record("navi23", "steady", true, "8",
	       (struct turn[]){ { .at_s = 3, .load = "idle" }, { .at_s = 5, .event = FAIL_RESUME }, { 0 } });
	CHECK_INT(count_captures(), 0);
	CHECK_INT(count_in_log("reset:"), 0);
	CHECK(count_in_log("lost") > 0);
}

TEST(capture_has_gprs_only_with_a_halt)
{
	machine_boot("navi31", "hang");
	for (size_t halt = 0; halt < 2; halt++) {
		CHECK_RUN(0, "capture %s%s", test_path("hangs"), halt ? " --halt" : "");
		CHECK_INT(strstr(saved(halt, "waves.json"), "\"sgprs\":[\"") != NULL, halt);
	}
}
