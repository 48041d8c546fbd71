/* `log --on-hang` on the virtual clock, with the card's load changing meanwhile. */
#include <glob.h>

#include "support/sim_machine.h"

/* A script ends with an entry that has no time. */
struct turn {
	int at_s;
	const char *load; /* NULL to change nothing. */
	enum { NOTHING, RESET, RESET_RING, UNPLUG } event;
	size_t folders; /* How many captures there must be at that moment. */
};

static glob_t found;
static const char *release; /* NULL for the simulator's own. */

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
		if (turn->load)
			CHECK(sim_set_load(sim, 0, turn->load) == 0);
		if (turn->event == RESET)
			sim_reset(sim, 0, SECOND);
		if (turn->event == RESET_RING)
			sim_reset_ring(sim, 0);
		if (turn->event == UNPLUG)
			sim_set_plugged(sim, 0, false);
	}
	return NEVER;
}

static void record(const char *chip, const char *load, bool root, char *duration, const struct turn *script)
{
	machine_boot(chip, load);
	sim_set_root(sim, root);
	if (release)
		machine_set_text("/proc/sys/kernel/osrelease", release);

	struct task *task = virtual->task_start(virtual, "script", follow_script, &script);

	CHECK_RUN(0, "log --force --rate=50 --duration %s -o %s --on-hang %s", duration, test_path("log.csv"),
		  test_path("hangs"));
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

TEST(a_capture_stays_if_its_ring_reset_could_not_be_seen)
{
	release = "6.12.117"; /* wavetop makes no context there, and the second reset leaves no devcoredump. */
	record("navi21", "hang", true, "35",
	       (struct turn[]){ { .at_s = 10, .load = "steady", .event = RESET_RING, .folders = 1 },
				{ .at_s = 20, .load = "hang", .folders = 1 },
				{ .at_s = 30, .load = "steady", .event = RESET_RING, .folders = 2 },
				{ 0 } });
	CHECK_CONTAINS(saved(0, "hang.json"), "\"outcome\":\"reset\"");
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
