/* The CPU use of the machine and of the card's processes. */
#include <errno.h>

#include "support/scanning.h"
#include "support/watch.h"

#define TID (PID + 100)

static void start_game(double main_pct)
{
	start("navi21", "steady");
	scanner_read_cpu(scanner);
	ADD_PROCESS(.pid = PID, .name = "game", .gpu_files = 1, .cpu_pct = main_pct, .rss_mib = 900);
}

static uint64_t calls_in_a_scan(void)
{
	uint64_t before = sim_call_count(sim);

	scan_after(SECOND);
	return sim_call_count(sim) - before;
}

TEST(a_process_has_its_cpu_use_its_busiest_thread_and_its_memory)
{
	start_game(30);
	sim_set_thread(sim, PID, TID, "render", 80);
	sim_set_thread(sim, PID, TID + 1, "audio", 10);
	scan_after(SECOND);
	CHECK(isnan(process_of(PID)->cpu_pct) && isnan(process_of(PID)->top_thread_pct));
	CHECK_NEAR(process_of(PID)->rss_mib, 900, 0);
	scan_after(SECOND);
	CHECK_NEAR(process_of(PID)->cpu_pct, 120, 1.1);
	CHECK_NEAR(process_of(PID)->top_thread_pct, 80, 1.1);
	CHECK_TEXT(process_of(PID)->top_thread, "render");
	sim_set_thread(sim, PID, PID, "game", 99);
	scan_after(SECOND);
	CHECK_NEAR(process_of(PID)->top_thread_pct, 99, 1.1);
	CHECK_TEXT(process_of(PID)->top_thread, "main");
	finish();
}

TEST(a_hostile_thread_name_neither_shifts_the_figures_nor_reaches_the_terminal)
{
	start_game(0);
	sim_set_thread(sim, PID, TID, "\033[2J\n) R 1 2 (\xff", 70);
	scan_after(SECOND);
	scan_after(SECOND);
	CHECK_NEAR(process_of(PID)->top_thread_pct, 70, 1.1);
	CHECK_TEXT(process_of(PID)->top_thread, "?[2J?) R 1 2 (?");
	finish();
}

TEST(a_thread_that_exits_before_or_during_its_read_is_passed_over)
{
	start_game(40);
	sim_set_thread(sim, PID, TID, "gone", 90);
	sim_set_thread(sim, PID, TID + 1, "going", 90);
	scan_after(SECOND);
	scan_after(SECOND);
	sim_end_thread(sim, TID);
	sim_break_file(sim, proc_file(PID, "task/5000101/stat"), -ESRCH);
	sim_set_thread(sim, PID, TID + 1, "going", 5);
	scan_after(SECOND);
	CHECK_NEAR(process_of(PID)->cpu_pct, 45, 1.1);
	CHECK_NEAR(process_of(PID)->top_thread_pct, 40, 1.1);
	sim_break_file(sim, proc_file(PID, "stat"), -ESRCH);
	scan_after(SECOND);
	CHECK(isnan(process_of(PID)->cpu_pct) && isnan(process_of(PID)->rss_mib));
	finish();
}

TEST(a_thread_that_starts_or_wakes_is_never_taken_for_a_quiet_one)
{
	start_game(10);
	sim_set_thread(sim, PID, TID, "sleeper", 0);
	for (int i = 0; i < 20; i++)
		scan_after(SECOND);
	sim_set_thread(sim, PID, TID, "sleeper", 60);
	scan_after(SECOND);
	CHECK(!(process_of(PID)->top_thread_pct < 59));
	scan_after(SECOND);
	CHECK_NEAR(process_of(PID)->top_thread_pct, 60, 1.1);
	sim_set_thread(sim, PID, TID + 1, "new", 95);
	scan_after(SECOND);
	CHECK(!(process_of(PID)->top_thread_pct < 94));
	scan_after(SECOND);
	CHECK_TEXT(process_of(PID)->top_thread, "new");
	finish();
}

TEST(thousands_of_threads_cost_nothing_while_quiet_and_the_busy_one_is_found_within_a_budget)
{
	start_game(3);
	for (int i = 0; i < 3; i++)
		scan_after(SECOND);

	uint64_t with_one_thread = calls_in_a_scan();

	ADD_PROCESS(.pid = PID + 1, .name = "crowd", .gpu_files = 1, .cpu_pct = 3);
	for (int i = 0; i < 2000; i++)
		sim_set_thread(sim, PID + 1, TID + i, "pool", 0);
	scan_after(SECOND);
	scan_after(SECOND);
	CHECK(calls_in_a_scan() < with_one_thread + 50);
	sim_set_thread(sim, PID + 1, TID + 1900, "pool", 97);
	for (int i = 0; i < 5; i++) {
		CHECK(calls_in_a_scan() < 2000); /* Each file takes three. */
		CHECK(!(process_of(PID + 1)->top_thread_pct < 96) && !(process_list_top_thread_pct(list) < 96));
	}
	CHECK_NEAR(process_of(PID + 1)->top_thread_pct, 97, 1.1);
	CHECK(calls_in_a_scan() < with_one_thread + 50);
	finish();
}

TEST(a_reused_pid_does_not_inherit_cpu_time)
{
	start_game(1);
	scan_after(SECOND);
	sim_end_process(sim, PID);
	ADD_PROCESS(.pid = PID, .name = "game", .gpu_files = 1, .cpu_pct = 50);
	scan_after(SECOND);
	CHECK(isnan(process_of(PID)->cpu_pct));
	scan_after(SECOND);
	CHECK_NEAR(process_of(PID)->cpu_pct, 50, 1.1);
	finish();
}

TEST(a_process_is_listed_with_its_container)
{
	start_game(0);
	ADD_PROCESS(.pid = PID + 1, .name = "job", .gpu_files = 1,
		    .cgroup = "/system.slice/slurmstepd.scope/job_4182/step_0/user/task_0");
	scan_after(SECOND);
	CHECK_TEXT(process_of(PID)->container, "");
	CHECK_TEXT(process_of(PID + 1)->container, "slurm:4182");
	finish();
}

TEST(every_row_has_the_cpu_even_if_it_is_short_and_lists_no_processes)
{
	watch_machine("navi21", "steady");
	sim_set_thread(sim, SIM_WORKLOAD_PID, PID, "render", 90);
	sim_add_process(sim, &(struct sim_process){ .pid = PID + 1, .name = "no-gpu", .cpu_pct = 100 });
	watch.config.interval_ns = 100 * MILLISECOND;
	watch_start();
	watch_run(2);
	watch_run(3);
	for (size_t i = 0; i < watch.count; i++) {
		/* The workload's own threads take twice the GPU's 60%. */
		CHECK_NEAR(row_get(watch.row[i], METRIC_CPU_BUSY), (120.0 + 90 + 100) / SIM_CORES, 0.5);
		CHECK_NEAR(row_get(watch.row[i], METRIC_CPU_TOP_THREAD), 90, 1.1);
	}
	watch_end();
}

TEST(the_cpu_is_not_read_if_its_metrics_are_left_out)
{
	watch_machine("navi21", "steady");
	watch.config.metrics = "gpu.busy_pct";
	watch_start();
	watch_run(3);
	CHECK_INT(sim_file_reads(sim, "/proc/stat"), 0);
	CHECK_INT(sim_file_reads(sim, proc_file(SIM_WORKLOAD_PID, "stat")), 0);
	watch_end();
}
