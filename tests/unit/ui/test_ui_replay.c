#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "support/screens.h"

#define ROWS_A_SECOND 250

/* Rows of 4 ms for two cards. The first is busy in one row of five, and its power is the number of the second, read
 * ten times in each. The second card is idle but for one busy row in ten. */
static void replay_short_rows(int seconds, int event_row)
{
	const char *path = test_path("hud.csv");
	FILE *file = fopen(path, "w");

	fputs("mono_s,interval_s,gpu,samples,state,gpu.busy_pct,energy.gpu_j,power.gpu_w,event\n", file);
	for (int i = 1; i <= seconds * ROWS_A_SECOND; i++) {
		fprintf(file, "%.3f,0.004,0000:03:00.0,4,active,%d,0.5,", 500 + i * 0.004, i % 5 ? 0 : 100);
		if (i % 25 == 1)
			fprintf(file, "%d", 1 + i / ROWS_A_SECOND);
		fprintf(file, ",%s\n", i == event_row ? "reset" : "");
		fprintf(file, "%.3f,0.004,0000:04:00.0,%s,,,\n", 500 + i * 0.004,
			i % 10 == 3 ? "4,active,100" : "0,idle,");
	}
	fclose(file);
	replay(path);
}

static const struct row *shown(int card)
{
	return tui.card[card].view->now;
}

TEST(replay_merges_short_rows_to_a_second_for_each_card)
{
	replay_short_rows(5, 0);
	pass(2.2);
	CHECK_NEAR(seconds_of(shown(0)->interval_ns), 1, 1e-6);
	CHECK_INT(shown(0)->samples, 1000);
	CHECK_NEAR(row_get(shown(0), METRIC_GPU_BUSY), 20, 1e-3);
	CHECK_NEAR(row_get(shown(0), METRIC_ENERGY_GPU), 125, 1e-3);
	CHECK_NEAR(row_get(shown(0), METRIC_POWER_GPU), 3, 1e-3);
	CHECK_INT(shown(1)->state, STATE_ACTIVE);
	CHECK_NEAR(row_get(shown(1), METRIC_GPU_BUSY), 10, 1e-3);
	pass(9);
	CHECK_CONTAINS(screen(), "REPLAY END");
	CHECK_NEAR(row_get(shown(0), METRIC_POWER_GPU), 5, 1e-3);
	quit();
}

TEST(an_event_within_a_merged_row_is_found_once_from_either_side)
{
	replay_short_rows(9, 6 * ROWS_A_SECOND + 17);
	type("n");
	CHECK_NEAR(row_get(shown(0), METRIC_POWER_GPU), 7, 1e-3);
	CHECK_CONTAINS(screen(), "Event: reset");
	type("n");
	CHECK_CONTAINS(screen(), "no later event");
	type("N");
	CHECK_CONTAINS(screen(), "no earlier event");
	type(".N");
	CHECK_NEAR(row_get(shown(0), METRIC_POWER_GPU), 7, 1e-3);
	type(",");
	CHECK_NEAR(row_get(shown(0), METRIC_POWER_GPU), 6, 1e-3);
	quit();
}

TEST(the_slowest_replay_shows_each_row_as_it_was_logged)
{
	replay_short_rows(5, 0);
	type(" t3s\n----");
	CHECK_NEAR(seconds_of(shown(0)->mono_ns), 503, 1e-6);
	CHECK_INT(shown(0)->samples, 4);
	type(".");
	CHECK_NEAR(seconds_of(shown(0)->mono_ns), 503.004, 1e-6);
	quit();
}

/* A MangoHud log of 10 ms frames at 90% load, with two stalls in one second. */
static void replay_two_stalls(void)
{
	const char *path = test_path("mango.csv");
	FILE *file = fopen(path, "w");
	int64_t elapsed_ms = 0;

	fputs("fps,frametime,gpu_load,elapsed\n", file);
	for (int i = 0; i < 600; i++) {
		int ms = i == 310 ? 130 : i == 350 ? 70 : 10;

		elapsed_ms += ms;
		fprintf(file, "%f,%d,%d,%lld000000\n", 1000.0 / ms, ms, ms == 10 ? 90 : ms / 10, (long long)elapsed_ms);
	}
	fclose(file);
	replay(path);
}

TEST(replay_stops_at_each_slow_frame_and_shows_it_alone)
{
	replay_two_stalls();
	type("n");
	CHECK_CONTAINS(screen(), "Slow frame: 130 ms");
	CHECK_CONTAINS(screen(), "The figures are of this frame alone.");
	CHECK_NEAR(seconds_of(shown(0)->interval_ns), 0.13, 1e-6);
	CHECK_NEAR(row_get(shown(0), METRIC_GPU_BUSY), 13, 1e-3);
	type("n");
	CHECK_NEAR(row_get(shown(0), METRIC_GPU_BUSY), 7, 1e-3);
	type("n");
	CHECK_CONTAINS(screen(), "no later event or slow frame");
	type("N");
	CHECK_NEAR(row_get(shown(0), METRIC_GPU_BUSY), 13, 1e-3);
	quit();
}

TEST(the_replay_clock_is_local)
{
	const char *path = test_path("dated.csv");
	FILE *file = fopen(path, "w");

	fputs("time,interval_s,gpu.busy_pct\n2026-03-04T05:06:07Z,1,50\n", file);
	fclose(file);
	setenv("TZ", "IST-5:30", 1);
	tzset();
	replay(path);
	CHECK_CONTAINS(screen(), "2026-03-04 10:36:07");
}
