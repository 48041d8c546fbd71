#include <stdio.h>
#include <time.h>

#include "support/screens.h"

TEST(a_reset_stays_in_sight_on_every_screen_until_the_events_have_been_opened)
{
	setenv("TZ", "EET-2", 1);
	tzset();
	machine_add_card("navi21", "steady");
	watch(POWER_AUTO);
	CHECK_LACKS(screen(), "(e)");
	sim_reset(sim, 0, 2 * SECOND);
	pass(600);
	CHECK_CONTAINS(screen(), "! reset 02:00:0");
	type("3");
	CHECK_CONTAINS(screen(), "! reset 02:00:0");
	type("e");
	CHECK_CONTAINS(screen(), "Jan  1 02:00:0");
	CHECK_CONTAINS(screen(), "dmesg has the driver's report");
	type("1");
	CHECK_LACKS(screen(), "! reset");
	sim_reset(sim, 0, 2 * SECOND);
	pass(30);
	CHECK_CONTAINS(screen(), "! reset 02:10:0");
	quit();
}

TEST(a_hang_is_one_event_that_outlasts_it_and_rocm_work_is_none)
{
	machine_add_card("navi21", "hang");
	machine_add_card("navi21", "rocm");
	watch(POWER_AUTO);
	type("a");
	pass(8);
	sim_set_load(sim, 0, "steady");
	pass(30);
	CHECK_CONTAINS(screen(), "! GPU 0 hang?");

	int hangs = 0;

	for (size_t i = 0; i < tui.events.count; i++)
		hangs += tui.events.event[i].kind == EVENT_HANG;
	CHECK_INT(hangs, 1);
	quit();
}

TEST(a_marker_is_listed_once_for_all_cards_and_raises_no_alert)
{
	machine_add_card("navi21", "steady");
	machine_add_card("navi21", "steady");
	watch(POWER_AUTO);
	type("Mboss\n");
	pass(2);
	CHECK_LACKS(screen(), "(e)");
	type("0");
	CHECK_CONTAINS(screen(), "all  marker       boss");
	CHECK_INT(tui.events.total, 1);
	quit();
}

static void log_cell(struct event_log *log, const char *cell)
{
	struct row row = { .mono_ns = log->total };

	events_parse(&row.events, cell);
	event_log_add_row(log, 0, &row);
	events_clear(&row.events);
}

TEST(a_flood_of_throttling_neither_hides_nor_drops_a_reset)
{
	struct event_log log = { 0 };
	int count;

	log_cell(&log, "reset");
	for (int i = 0; i < 3000; i++)
		log_cell(&log, "throttle: power");
	CHECK_INT(log.count, EVENT_LOG_MAX);
	CHECK_TEXT(event_log_alert(&log, &count)->name, "reset");
	event_log_clear(&log);
}

TEST(only_a_new_reason_for_throttling_raises_another_alert)
{
	struct event_log log = { 0 };
	int count;

	log_cell(&log, "throttle: power");
	CHECK(event_log_alert(&log, &count));
	event_log_mark_seen(&log);
	log_cell(&log, "throttle: power");
	CHECK(!event_log_alert(&log, &count));
	log_cell(&log, "throttle: edge \033[2J");
	CHECK_TEXT(event_log_alert(&log, &count)->words, "edge ?[2J");
	event_log_clear(&log);
}

TEST(a_replay_lists_the_events_of_the_whole_log_and_enter_goes_to_one)
{
	const char *path = test_path("a.csv");
	FILE *file = fopen(path, "w");

	fputs("mono_s,interval_s,gpu,state,power.gpu_w,event\n", file);
	for (int i = 1; i <= 900; i++)
		fprintf(file, "%d,1,0000:03:00.0,active,%d,%s\n", 500 + i, i,
			i == 700   ? "reset"
			: i == 800 ? "marker: late"
				   : "");
	fclose(file);
	replay(path);
	type("e");
	CHECK_CONTAINS(screen(), "marker       late");
	type("\n");
	CHECK_NEAR(row_get(tui_view(&tui)->now, METRIC_POWER_GPU), 700, 0);
	CHECK_CONTAINS(screen(), "Overview]");
	quit();
}

TEST(f10_quits)
{
	machine_add_card("navi21", "steady");
	watch(POWER_AUTO);
	press(PRESS_F10);
	CHECK(tui_job_cancelled(&tui));
	quit();
}
