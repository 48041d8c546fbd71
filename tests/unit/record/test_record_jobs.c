/* What a log knows of the card's settings and of its users. */
#include <unistd.h>

#include "analysis/who_ran.h"
#include "cli/command.h"
#include "log/read/reader.h"
#include "support/sim_machine.h"

TEST(a_log_records_the_tuning_whatever_its_metrics)
{
	struct log_meta *meta;

	machine_add_card("navi48", "steady");
	CHECK_RUN(EXIT_DONE, "log --count 2 --metrics gpu.* -o %s", test_path("a.csv"));
	CHECK_OK(log_meta_read(test_path("a.csv"), &meta, &err));
	CHECK_TEXT(dict_get(&meta->card->facts, "tuning.voltage_offset"), "0 mV");
	CHECK_TEXT(dict_get(&meta->card->facts, "tuning.power_profile"), "3D_FULL_SCREEN");
	log_meta_free(meta);
}

#define CGROUP "/sys/fs/cgroup/jobs.slice"

static void (*incident)(void);

static int64_t happen_after_ten_seconds(void *context)
{
	(void)context;
	if (timebase_now(virtual) < VIRTUAL_START_NS + 10 * SECOND)
		return VIRTUAL_START_NS + 10 * SECOND;
	incident();
	return NEVER;
}

/* The card is 60% busy. The job has half of that, through a child; a stranger has a quarter. */
static void start_job(void)
{
	machine_add_card("navi21", "steady");
	ADD_PROCESS(.pid = PID, .name = "launcher");
	ADD_PROCESS(.pid = PID + 1, .parent = PID, .name = "worker", .gpu_files = 1, .work_share = .5, .vram_mib = 700);
	ADD_PROCESS(.pid = PID + 2, .name = "stranger", .gpu_files = 1, .work_share = .25, .vram_mib = 50);
	machine_set_text(CGROUP "/cgroup.procs", "");
	machine_set_text(CGROUP "/step/cgroup.procs", "5000001\n5000000\n");
}

static struct row_source *log_until(void (*what)(void), const char *options)
{
	const char *path = test_path("job.csv");
	struct row_source *source;

	incident = what;

	struct task *task = virtual->task_start(virtual, "incident", happen_after_ten_seconds, NULL);

	CHECK_RUN(EXIT_DONE, "log --rate 100 -o %s %s", path, options);
	virtual->task_stop(task);
	CHECK_OK(reader_open(&path, 1, NULL, &source, &err));
	return source;
}

static void check_follows_until(void (*end)(void), const char *option)
{
	const struct row *row;
	int64_t end_ns = 0;
	char options[128];

	start_job();

	struct row_source *source = log_until(end, text_format(options, sizeof(options), "--duration 20 %s", option));

	for (int i = 0; source_next(source, &row, &err) > 0; i++) {
		end_ns = row->mono_ns;
		if (i != 5)
			continue;
		CHECK_NEAR(row_get(row, METRIC_CMD_GFX), 30, 1.5);
		CHECK_NEAR(row_get(row, METRIC_CMD_VRAM), 700, 1);
	}
	CHECK_NEAR(seconds_of(end_ns - VIRTUAL_START_NS), 10.1, 0.2);
	CHECK_CONTAINS(messages, "has ended");
	source_free(source);
}

static void end_launcher(void)
{
	sim_end_process(sim, PID);
}

static void reuse_pid(void)
{
	end_launcher();
	ADD_PROCESS(.pid = PID, .name = "launcher");
}

/* wavetop itself does not count. */
static void empty_cgroup(void)
{
	char own[NUMBER_TEXT_MAX];

	machine_set_text(CGROUP "/step/cgroup.procs", text_format(own, sizeof(own), "%d\n", getpid()));
}

static void remove_cgroup(void)
{
	sim_break_file(sim, CGROUP, -ENOENT);
}

TEST(a_pid_is_followed_with_its_children_until_it_ends)
{
	check_follows_until(end_launcher, "--pid 5000000");
}

TEST(a_pid_that_is_reused_at_once_ends_the_log)
{
	check_follows_until(reuse_pid, "--pid 5000000");
}

TEST(a_cgroup_is_followed_with_those_below_it_until_it_is_empty)
{
	check_follows_until(empty_cgroup, "--cgroup /jobs.slice");
}

TEST(a_cgroup_that_is_removed_ends_the_log)
{
	check_follows_until(remove_cgroup, "--cgroup " CGROUP);
}

TEST(a_job_that_is_not_there_is_refused_before_a_file_is_made)
{
	start_job();
	empty_cgroup();
	CHECK_RUN(EXIT_FAILED, "log -o %s --pid 5000009", test_path("job.csv"));
	CHECK_CONTAINS(messages, "no such process");
	CHECK_RUN(EXIT_FAILED, "log -o %s --cgroup jobs.slice", test_path("job.csv"));
	CHECK_CONTAINS(messages, "it has no process");
	CHECK_RUN(EXIT_FAILED, "log -o %s --cgroup /other.slice", test_path("job.csv"));
	CHECK_CONTAINS(messages, "no such cgroup");
	CHECK(access(test_path("job.csv"), F_OK));
}

TEST(a_cgroup_that_cannot_be_read_is_not_called_empty)
{
	start_job();
	empty_cgroup();
	sim_break_file(sim, CGROUP "/cgroup.procs", -EOPNOTSUPP);
	CHECK_RUN(EXIT_FAILED, "log --cgroup jobs.slice");
	CHECK_CONTAINS(messages, "it is threaded");
	sim_break_file(sim, CGROUP "/cgroup.procs", -EACCES);
	CHECK_RUN(EXIT_FAILED, "log --cgroup jobs.slice");
	CHECK_CONTAINS(messages, "Permission denied");
}

static void run_out_of_fds(void)
{
	sim_break_file(sim, CGROUP "/cgroup.procs", -ENFILE);
	sim_break_file(sim, CGROUP "/step/cgroup.procs", -ENFILE);
}

TEST(running_out_of_fds_does_not_end_the_log_of_a_cgroup)
{
	start_job();
	source_free(log_until(run_out_of_fds, "--duration 12 --cgroup " CGROUP));
	CHECK(!strstr(messages, "has ended"));
}

static void check_use_is_unknown(const char *option, const char *cure)
{
	CHECK_RUN(EXIT_DONE, "log --count 1 --metrics cmd.gfx_pct,cmd.vram_mib -o %s %s", test_path("a.csv"), option);
	CHECK_CONTAINS(test_read(test_path("a.csv"), NULL), ",,,\n");
	CHECK_CONTAINS(messages, cure);
}

TEST(the_use_of_another_users_job_is_unknown_and_not_zero)
{
	machine_add_card("navi21", "steady");
	ADD_PROCESS(.pid = PID, .name = "theirs", .gpu_files = 1, .work_share = .5, .foreign = true);
	sim_set_root(sim, false);
	check_use_is_unknown("--pid 5000000", "cannot be looked at: run as root");
}

TEST(the_use_of_a_cgroup_in_another_pid_namespace_is_unknown_and_not_zero)
{
	start_job();
	machine_set_text(CGROUP "/step/cgroup.procs", "0\n0\n");
	check_use_is_unknown("--cgroup " CGROUP, "outside any container");
}

TEST(a_process_that_is_exiting_is_not_taken_for_another_users)
{
	machine_add_card("navi21", "steady");
	ADD_PROCESS(.pid = PID, .name = "launcher");
	ADD_PROCESS(.pid = PID + 1, .parent = PID, .name = "exiting", .foreign = true);
	machine_set_text("/proc/5000001/stat",
			 "5000001 (exiting) D 5000000 1 1 0 -1 4194308 0 0 0 0 0 0 0 0 20 0 1 0 9 0 0\n");
	sim_set_root(sim, false);
	CHECK_RUN(EXIT_DONE, "log --count 1 --metrics cmd.gfx_pct,cmd.vram_mib --pid 5000000 -o %s",
		  test_path("a.csv"));
	CHECK_CONTAINS(test_read(test_path("a.csv"), NULL), ",0,0,\n");
}

TEST(who_ran_costs_no_thread_files_that_the_metrics_leave_out)
{
	const char *thread = "/proc/5000001/task/5000009/stat";

	start_job();
	sim_set_thread(sim, PID + 1, PID + 9, "render", 90);
	CHECK_RUN(EXIT_DONE, "log --rate 100 --count 3 --metrics gpu.* -o %s", test_path("a.csv"));
	CHECK_INT(sim_file_reads(sim, thread), 0);
	CHECK_CONTAINS(test_read(test_path("a.csv.processes"), NULL), "\"pid\":5000001,\"start_ticks\":");
	CHECK_RUN(EXIT_DONE, "log --rate 100 --count 3 --metrics cpu.* -o %s", test_path("b.csv"));
	CHECK(sim_file_reads(sim, thread));
}

static const struct host_ops *sim_ops;

static int list_slowly_at_first(struct host *host, const char *dir, host_visit *visit, void *context)
{
	if (!strcmp(dir, "/proc"))
		virtual->poll(virtual, NULL, 0, VIRTUAL_START_NS + 400 * MILLISECOND);
	return sim_ops->list(host, dir, visit, context);
}

TEST(a_slow_first_scan_is_not_counted_as_idle_time)
{
	start_job();
	sim_ops = sim_host(sim)->ops;

	struct host_ops slow = *sim_ops;

	slow.list = list_slowly_at_first;
	sim_host(sim)->ops = &slow;
	CHECK_RUN(EXIT_DONE, "log --rate 100 --count 1 -o %s", test_path("a.csv"));
	sim_host(sim)->ops = sim_ops;

	const char *worker = strstr(test_read(test_path("a.csv.processes"), NULL), "\"worker\",\"gpu_s\":");

	CHECK(worker);
	CHECK_NEAR(strtod(strchr(worker, ':') + 1, NULL), 0.3, 0.02);
}

static void end_worker(void)
{
	sim_end_process(sim, PID + 1);
}

TEST(a_process_that_ends_within_a_long_row_has_its_gpu_time)
{
	const struct row *row;

	start_job();

	struct row_source *source = log_until(end_worker, "-i 30s --count 1 --metrics gpu.*");
	struct who_ran who_ran = { .info = source->info };

	while (source_next(source, &row, &err) > 0)
		who_ran_add(&who_ran, row);
	who_ran_finish(&who_ran);

	const struct process_usage *worker =
		usage_table_find(&who_ran.table, &(struct process){ .pid = PID + 1, .name = "worker" });

	CHECK(worker && isnan(worker->energy_j));
	CHECK_NEAR(worker->gpu_s, 10 * 0.3, 0.31);
	CHECK_NEAR(worker->peak_vram_mib, 700, 1);
	who_ran_clear(&who_ran);
	source_free(source);
}

TEST(the_summary_of_several_cards_has_their_total)
{
	machine_add_card("navi21", "full");
	machine_add_card("vega10", "full");
	CHECK_RUN(EXIT_DONE, "log --rate 100 -d all --count 5 -o %s", test_path("a.csv"));
	CHECK_CONTAINS(messages, "Total of the 2 cards\n  GPU time                  10.0 s\n  Energy ");
}

TEST(the_summary_keeps_its_joules_and_adds_the_watt_hours_that_report_shows)
{
	machine_add_card("navi21", "full");
	CHECK_RUN(EXIT_DONE, "log --rate 100 --count 60 -o %s", test_path("a.csv"));
	CHECK_CONTAINS(messages, " J = ");

	char *end;
	double joules = strtod(strstr(messages, "Energy") + strlen("Energy"), &end);

	CHECK_NEAR(strtod(end + strlen(" J = "), &end), joules / 3600, 0.01);
	CHECK(!strncmp(end, " Wh", 3));
}

TEST(prometheus_exports_the_busiest_processes_only_on_request)
{
	const char *path = test_path("a.prom");

	start_job();
	ADD_PROCESS(.pid = PID + 3, .name = "a\"b\\", .gpu_files = 1, .vram_mib = 2);
	for (int i = 0; i < 40; i++)
		ADD_PROCESS(.pid = PID + 100 + i, .name = "idler", .gpu_files = 1, .vram_mib = 1);
	CHECK_RUN(EXIT_DONE, "log --rate 100 --count 2 --format jsonl --prometheus %s", path);
	CHECK(!strstr(test_read(path, NULL), "wavetop_process"));
	CHECK_RUN(EXIT_DONE, "log --rate 100 --count 10 --prometheus %s --export-processes", path);

	const char *text = test_read(path, NULL), *labels = "pid=\"5000001\",name=\"worker\",container=\"\"} ";
	int exported = 0;

	CHECK_NEAR(strtod(strstr(text, labels) + strlen(labels), NULL), 10 * 0.3, 0.1);
	CHECK_CONTAINS(text, "name=\"a\\\"b\\\\\",container=\"\"} 2097152\n");
	while ((text = strstr(text + 1, "\nwavetop_process_vram_bytes{")))
		exported++;
	CHECK_INT(exported, 32);
}

TEST(processes_are_unknown_when_proc_cannot_be_listed)
{
	machine_add_card("navi21", "steady");
	sim_break_file(sim, "/proc", -ENOENT);
	CHECK_RUN(EXIT_DONE, "info --json");
	CHECK_CONTAINS(output, "\"unreadable_processes\":null");
	CHECK_RUN(EXIT_DONE, "log --count 1 -o %s", test_path("a.jsonl"));
	CHECK_CONTAINS(test_read(test_path("a.jsonl"), NULL), "\"processes\":null");
}
