/* Whole runs of `wavetop log` on the virtual clock, with things happening to the machine meanwhile. */
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/command.h"
#include "log/read/reader.h"
#include "support/sim_machine.h"

#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define ROWS_MAX 1000

/* A script ends with an entry that has no action. */
struct incident {
	int64_t at_ns;
	void (*happen)(void);
};

static struct row_source *source;
static struct row *rows[ROWS_MAX];
static size_t row_count;

static int64_t follow_script(void *context)
{
	const struct incident **next = context;

	for (; (*next)->happen; ++*next) {
		if (timebase_now(virtual) < VIRTUAL_START_NS + (*next)->at_ns)
			return VIRTUAL_START_NS + (*next)->at_ns;
		(*next)->happen();
	}
	return NEVER;
}

static void read_rows(const char *path)
{
	const struct row *row;

	CHECK_OK(reader_open(&path, 1, NULL, &source, &err));
	while (source_next(source, &row, &err) > 0 && row_count < ROWS_MAX)
		rows[row_count++] = row_copy(row);
	CHECK_INT(source->info->warnings.count, 0);
}

static void run_log(const char *options, const struct incident *script, int status)
{
	struct task *task = virtual->task_start(virtual, "script", follow_script, &script);

	CHECK_RUN(status, "log -o %s %s", test_path("night.csv"), options);
	virtual->task_stop(task);
	read_rows(test_path("night.csv"));
}

static int64_t end_of(const struct row *row)
{
	return row->mono_ns - VIRTUAL_START_NS;
}

/* In minutes from the start: the end of the first row with this event. */
static double minute_of(const char *event)
{
	for (size_t i = 0; i < row_count; i++)
		for (size_t j = 0; j < rows[i]->events.count; j++)
			if (strstr(rows[i]->events.event[j].text, event))
				return (double)end_of(rows[i]) / MINUTE;
	return NAN;
}

static void reset(void)
{
	sim_reset(sim, 0, 3 * MINUTE);
}

static void unplug(void)
{
	sim_set_plugged(sim, 0, false);
}

static void plug_in(void)
{
	sim_set_plugged(sim, 0, true);
}

static void suspend(void)
{
	timebase_virtual_suspend(virtual, 2 * HOUR);
}

static void set_clock_back(void)
{
	timebase_virtual_step(virtual, -HOUR);
}

static void fill_disk(void)
{
	size_t size;

	test_read(test_path("night.csv"), &size);
	CHECK(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){ size + 100, RLIM_INFINITY }));
}

static void make_room(void)
{
	bool whole = text_ends_with(test_read(test_path("night.csv"), NULL), "\n");

	CHECK(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY }) && whole);
}

static void terminate(void)
{
	kill(getpid(), SIGTERM);
}

TEST(a_night_of_trouble_is_logged_as_events_and_never_as_zeros)
{
	const int64_t mid_row = 30 * SECOND;
	const struct incident script[] = {
		{ 1 * HOUR + mid_row, reset },		{ 2 * HOUR + mid_row, unplug },
		{ 3 * HOUR + mid_row, plug_in },	{ 4 * HOUR + mid_row, suspend },
		{ 5 * HOUR + mid_row, set_clock_back }, { 6 * HOUR + mid_row, fill_disk },
		{ 7 * HOUR + mid_row, make_room },	{ 0 },
	};
	double last_hour_busy = 0;

	machine_add_card("navi21", "steady");
	run_log("--rate 5 -i 1m --duration 8h", script, EXIT_DONE);
	CHECK_INT(row_count, 480);
	CHECK_NEAR(minute_of("reset"), 61.5, 0.6);
	CHECK_NEAR(minute_of("lost:"), 121.5, 0.6);
	CHECK_NEAR(minute_of("found"), 181.5, 0.6);
	CHECK_NEAR(minute_of("suspend"), 241, 0.1);
	CHECK_NEAR(minute_of("clock step"), 301, 0.1);
	CHECK_NEAR(minute_of("disk full"), 362, 0.1);
	CHECK_INT(rows[62]->state, STATE_RESET);
	CHECK_INT(rows[150]->state, STATE_LOST);
	for (size_t i = 0; i < row_count; i++) {
		CHECK_NEAR(seconds_of(rows[i]->interval_ns), 60, 1);
		CHECK(isnan(row_get(rows[i], METRIC_GPU_BUSY)) == (rows[i]->samples == 0));
		CHECK(row_get(rows[i], METRIC_TEMP_EDGE) != 0 && row_get(rows[i], METRIC_POWER_GPU) != 0);
		last_hour_busy += i >= 420 ? row_get(rows[i], METRIC_GPU_BUSY) / 60 : 0;
	}
	CHECK_NEAR(last_hour_busy, 60, 1.5);
}

TEST(a_duration_that_is_no_multiple_of_the_interval_ends_in_a_short_row)
{
	machine_add_card("navi21", "steady");
	machine_add_card("polaris10", "light");
	run_log("-d all --rate 50 --duration 2500ms", (struct incident[]){ { 0 } }, EXIT_DONE);
	CHECK_INT(row_count, 6);
	CHECK_NEAR(seconds_of(rows[5]->interval_ns), 0.5, 0.03);
}

TEST(only_the_card_that_the_command_uses_is_logged_and_no_other_is_woken)
{
	machine_add_card("navi21", "idle");
	machine_add_card("navi31", "steady");
	machine_add_card("navi23", "idle");
	sim_end_process(sim, SIM_WORKLOAD_PID);
	sim_end_process(sim, SIM_WORKLOAD_PID + 2);
	timebase_sleep_until(virtual, VIRTUAL_START_NS + 10 * SECOND);
	CHECK(sim_audit(sim, 2).asleep);
	run_log("--rate 200 --count 20 -- sleep 1000", (struct incident[]){ { 29900 * MILLISECOND, terminate }, { 0 } },
		128 + SIGTERM);
	CHECK_INT(row_count, 20);
	for (size_t i = 0; i < row_count; i++)
		CHECK_CONTAINS(rows[i]->gpu, sim_card_slot(sim, 1));
	CHECK_NEAR(row_get(rows[0], METRIC_GPU_BUSY), 60, 12);
	CHECK_NEAR(row_get(rows[10], METRIC_CMD_GFX), 60, 3);
	CHECK_INT(sim_audit(sim, 2).counts.wakeups, 0);
	CHECK_INT(source->info->meta->card_count, 1);
}

static void add_two_unused_cards(const char *second_load)
{
	machine_add_card("navi21", "idle");
	machine_add_card("navi31", second_load);
	sim_end_process(sim, SIM_WORKLOAD_PID);
	sim_end_process(sim, SIM_WORKLOAD_PID + 1);
}

static void start_on_second_card(void)
{
	ADD_PROCESS(.pid = 500, .parent = getpid(), .name = "game", .gpu_files = 1, .card = 1, .work_share = 1,
		    .vram_mib = 900);
}

/* The command begins to use the second of two cards at `start_s`, and is stopped after 90 rows. */
static void log_a_late_start(const char *options, double start_s)
{
	const struct incident script[] = { { llround(start_s * 1e9), start_on_second_card },
					   { 95 * SECOND, terminate },
					   { 0 } };
	char words[128];

	add_two_unused_cards("steady");
	run_log(text_format(words, sizeof(words), "%s --count 90 -- sleep 1000", options), script, 128 + SIGTERM);
}

TEST(the_card_that_the_command_takes_up_soon_replaces_the_rows_of_the_usual_one)
{
	log_a_late_start("--rate 20", 20.5);
	CHECK_INT(row_count, 90);
	for (size_t i = 0; i < row_count; i++) {
		CHECK_CONTAINS(rows[i]->gpu, sim_card_slot(sim, 1));
		CHECK_NEAR(seconds_of(end_of(rows[i])), (double)i + 1, 0.1);
	}
	CHECK_INT(source->info->meta->card_count, 1);
	CHECK_CONTAINS(source->info->meta->card[0].gpu, sim_card_slot(sim, 1));
	CHECK(!strstr(messages, sim_card_slot(sim, 0)));
}

TEST(the_log_moves_to_a_card_that_the_command_takes_up_late)
{
	log_a_late_start("--rate 20", 70.5);
	CHECK_INT(row_count, 90);
	CHECK_NEAR(seconds_of(end_of(rows[0])), 1, 0.1);
	CHECK_CONTAINS(rows[0]->gpu, sim_card_slot(sim, 0));
	CHECK_INT(rows[15]->state, STATE_ACTIVE);
	CHECK_NEAR(minute_of("card: ") * 60, 71.5, 0.6);
	CHECK_CONTAINS(rows[row_count - 1]->gpu, sim_card_slot(sim, 1));
	CHECK_INT(source->info->meta->card_count, 2);
}

static const char *log_so_far;

static void look_at_log(void)
{
	log_so_far = test_read(test_path("night.csv"), NULL);
}

TEST(rows_are_in_the_file_while_the_card_is_still_sought)
{
	add_two_unused_cards("idle");
	run_log("--rate 20 --count 5 -- sleep 1000",
		(struct incident[]){ { 1900 * MILLISECOND, look_at_log }, { 9 * SECOND, terminate }, { 0 } },
		128 + SIGTERM);
	CHECK_CONTAINS(log_so_far, sim_card_slot(sim, 0));
}
