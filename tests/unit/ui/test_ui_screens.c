/* The whole program but its terminal, on the virtual clock. */
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "support/screens.h"
#include "ui/app/settings.h"

TEST(the_overview_is_complete_at_80x24_and_usable_at_40x12)
{
	static const char *const parts[] = { "SIMULATED", "LIVE",    "GPU busy", "100%",      "MHz",   "VRAM",
					     "Texturing", "Load, %", "41870",	 "GPU-bound", "q Quit" };

	machine_add_card("navi21", "full");
	watch(POWER_AUTO);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		CHECK_CONTAINS(screen(), parts[i]);
	width = 40, height = 12;
	for (size_t i = 0; i < 6; i++)
		CHECK_CONTAINS(screen(), parts[i]);
	quit();
}

TEST(the_overview_shows_the_partitions_that_there_are_with_their_nodes)
{
	machine_add_card("mi300x", "rocm");
	sim_set_conditions(sim, SIM_LINUX_7_3);
	sim_set_partitions(sim, 0, 2, 1 << 1);
	watch(POWER_AUTO);
	pass(20);
	CHECK_CONTAINS(screen(), "from the firmware");
	CHECK_CONTAINS(screen(), "P1 renderD145");
	CHECK_CONTAINS(screen(), "partition 1 is 90% busy, the card 45%");
	CHECK_LACKS(screen(), "Partition 2");
	sim_set_partitions(sim, 0, 4, 1 << 3);
	pass(3);
	CHECK_CONTAINS(screen(), "P3 renderD147");
	quit();
}

TEST(any_keys_at_any_size_leave_the_program_standing_and_ascii_stays_ascii)
{
	static const int keys[] = { '1',
				    '2',
				    '3',
				    '4',
				    '5',
				    '6',
				    'z',
				    'x',
				    'X',
				    'g',
				    's',
				    'S',
				    '/',
				    'a',
				    'b',
				    'B',
				    'd',
				    ' ',
				    'm',
				    '?',
				    'A',
				    'K',
				    'e',
				    '0',
				    '+',
				    '-',
				    'i',
				    PRESS_TAB,
				    PRESS_BACK_TAB,
				    PRESS_ENTER,
				    PRESS_ESCAPE,
				    PRESS_ESCAPE,
				    PRESS_UP,
				    PRESS_DOWN,
				    PRESS_LEFT,
				    PRESS_RIGHT,
				    PRESS_PAGE_UP,
				    PRESS_PAGE_DOWN,
				    PRESS_HOME,
				    PRESS_END,
				    PRESS_BACKSPACE };
	unsigned seed = 7;

	machine_add_card("polaris10", "game");
	machine_add_card("navi23", "idle");
	machine_add_card("unknown", "full");
	watch(POWER_AUTO);
	ascii = true;
	for (int i = 0; i < 1500; i++) {
		width = 1 + rand_r(&seed) % (i % 3 ? 210 : 12);
		height = 1 + rand_r(&seed) % (i % 5 ? 62 : 6);
		press(keys[(size_t)rand_r(&seed) % ARRAY_SIZE(keys)]);
		pass(0.01);
		for (const char *at = screen(); *at; at++)
			CHECK(*at == '\n' || (*at >= ' ' && *at <= '~'));
	}
	quit();
}

TEST(looking_at_the_other_cards_does_not_wake_them_even_with_power_always)
{
	machine_add_card("navi23", "idle");
	machine_add_card("navi21", "full");
	timebase_sleep_until(virtual, timebase_now(virtual) + 20 * SECOND);
	watch(POWER_ALWAYS);
	CHECK_CONTAINS(screen(), "GPU 1 (of 2)");
	type("a");
	pass(3);
	CHECK_CONTAINS(screen(), "Asleep");
	type("d1");
	pass(3);
	CHECK_CONTAINS(screen(), "Asleep");
	CHECK_INT(sim_audit(sim, 0).counts.wakeups, 0);
	quit();
}

TEST(a_card_is_polled_only_while_it_is_in_sight)
{
	machine_add_card("navi21", "full");
	machine_add_card("navi31", "full");
	watch(POWER_AUTO);
	CHECK(sim_audit(sim, 1).counts.samples < 10);
	type("d");
	pass(3);
	CHECK(sim_audit(sim, 1).counts.samples > 1000);
	CHECK_CONTAINS(screen(), "100%");
	quit();
}

/* The keys come before the job's task has had its turn. */
static void type_at_once(const char *keys)
{
	for (; *keys; keys++)
		tui_press(&tui, *keys);
}

TEST(waves_are_read_only_on_a_card_that_their_screen_is_showing)
{
	static const char *const screens[] = { "w", "9" };

	machine_add_card("renoir", "full");
	machine_add_card("renoir", "full");
	watch(POWER_AUTO);
	for (size_t i = 0; i < ARRAY_SIZE(screens); i++) {
		int first = tui.card_index, second = !first;
		struct sim_counts before[] = { sim_audit(sim, 0).counts, sim_audit(sim, 1).counts };

		type_at_once(screens[i]);
		type_at_once("1d");
		pass(5);
		CHECK(sim_audit(sim, first).counts.wave_reads > before[first].wave_reads);
		CHECK_INT(sim_audit(sim, second).counts.wave_reads, before[second].wave_reads);
		type(screens[i]);
		pass(5);
		CHECK(sim_audit(sim, second).counts.wave_reads > before[second].wave_reads);
	}
	quit();
}

TEST(turning_to_another_card_during_a_halt_scans_that_one_without_a_halt)
{
	machine_add_card("renoir", "hang");
	machine_add_card("renoir", "hang");
	watch(POWER_AUTO);
	type("w");
	pass(1);
	type_at_once("Hyd");
	pass(2);
	CHECK_INT(sim_audit(sim, 0).counts.halts, 1);
	CHECK_INT(sim_audit(sim, 1).counts.halts, 0);
	CHECK_CONTAINS(screen(), "waiting for vector memory");
	CHECK_LACKS(screen(), "halted for");
	quit();
}

static ssize_t write_until_halted(struct host *host, int fd, const void *buffer, size_t size, uint64_t offset)
{
	return sim_audit(sim, 0).halted_waves ? -EIO : plain_ops->pwrite(host, fd, buffer, size, offset);
}

static ssize_t read_until_halted(struct host *host, int fd, void *buffer, size_t size, uint64_t offset)
{
	return sim_audit(sim, 0).halted_waves ? -EIO : plain_ops->pread(host, fd, buffer, size, offset);
}

static char last_message[512];

static void keep_message(const char *text, bool may_drop)
{
	if (!may_drop)
		text_copy(last_message, sizeof(last_message), text);
}

static void check_that_a_stuck_halt_is_told_of(bool reads_fail)
{
	machine_add_card("renoir", "hang");
	machine_intercept()->pwrite = write_until_halted;
	if (reads_fail)
		machine_intercept()->pread = read_until_halted;
	watch(POWER_AUTO);
	type("w");
	pass(1);
	type_at_once("Hy1");
	pass(1);
	CHECK(sim_audit(sim, 0).halted_waves > 0);
	CHECK_CONTAINS(screen(), "may still be halted");
	message_set_handler(keep_message);
	quit();
	CHECK_CONTAINS(last_message, "wavetop resume -d 0000:03:00.0");
}

TEST(waves_that_stay_halted_are_told_of_on_any_screen_and_at_the_end)
{
	check_that_a_stuck_halt_is_told_of(false);
}

TEST(waves_that_stay_halted_are_told_of_although_their_scan_failed)
{
	check_that_a_stuck_halt_is_told_of(true);
}

TEST(a_time_given_while_waves_are_sampled_holds_for_the_next_profile)
{
	machine_add_card("renoir", "hang");
	watch(POWER_AUTO);
	type_at_once("9t8s\n");
	CHECK_CONTAINS(screen(), "s samples for the new time");
	pass(3);

	/* The test's clock runs through a job in one step. */
	int64_t began_ns = timebase_now(virtual);

	type("s");
	pass(0.1);
	CHECK_NEAR(seconds_of(timebase_now(virtual) - began_ns), 8, 0.5);
	quit();
}

TEST(pause_freezes_the_figures_and_loses_no_row)
{
	machine_add_card("navi21", "full");
	watch(POWER_ALWAYS);
	type(" ");

	char *frozen = memory_strdup(screen());
	int rows = tui_view(&tui)->history.count;

	CHECK_CONTAINS(frozen, "PAUSED");
	sim_set_load(sim, 0, "idle");
	pass(5);
	CHECK_TEXT(screen(), frozen);
	type(" ");
	CHECK_INT(tui_view(&tui)->history.count, rows + 5);
	free(frozen);
	quit();
}

TEST(a_recording_holds_the_rows_and_markers_of_its_time_paused_or_not)
{
	struct row_source *source;
	const struct row *row;
	struct error err;
	int rows = 0, markers = 0;
	glob_t found;

	CHECK_INT(chdir(test_path(".")), 0);
	machine_add_card("navi21", "full");
	machine_add_card("navi31", "full");
	watch(POWER_AUTO);
	type("r Mboss fight\n");
	pass(4);
	CHECK_CONTAINS(screen(), "REC 00:04");
	type("r");
	pass(2);
	CHECK_LACKS(screen(), "REC");
	quit();
	CHECK_INT(glob("wavetop-*.csv", 0, NULL, &found), 0);
	CHECK_INT(run_open((const char *const *)found.gl_pathv, 1, NULL, &source, &err), 0);
	for (; source_next(source, &row, &err) > 0; rows++) {
		CHECK_TEXT(row->gpu, "sim:0000:03:00.0");
		markers += row->events.count && !strcmp(row->events.event->text, "marker: boss fight");
	}
	CHECK_INT(rows, 4);
	CHECK_INT(markers, 1);
	source_free(source);
	globfree(&found);
}

TEST(a_baseline_gives_deltas_and_a_comparison)
{
	machine_add_card("navi21", "full");
	watch(POWER_ALWAYS);
	pass(30);
	type("b");
	sim_set_load(sim, 0, "idle");
	pass(60);
	CHECK_CONTAINS(screen(), "0%   -100");
	type("c");
	CHECK_CONTAINS(screen(), "A: baseline (30 s)");
	CHECK_CONTAINS(screen(), ">power.gpu_w");
	type("B1");
	CHECK_LACKS(screen(), "-100");
	quit();
}

TEST(the_selected_metric_is_explained_and_graphed_with_one_key)
{
	machine_add_card("navi21", "steady");
	watch(POWER_AUTO);
	type("2/grbm_status.ta_\n?");
	CHECK_CONTAINS(screen(), "GRBM_STATUS.TA_BUSY");
	type("?g1");
	CHECK_CONTAINS(screen(), "─ Textures (TA), % ─");
	quit();
}

TEST(a_panel_can_be_switched_off_and_zoomed)
{
	machine_add_card("navi21", "steady");
	watch(POWER_AUTO);
	type("\tz");
	CHECK_LACKS(screen(), "Sensors and memory");
	CHECK_CONTAINS(screen(), "Commands  CP");
	type("x\033");
	CHECK_LACKS(screen(), "─ Blocks");
	type("2\tx");
	CHECK_LACKS(screen(), "Pixel output");
	type("x");
	CHECK_CONTAINS(screen(), "Pixel output");
	quit();
}

/* Row i ends at i seconds, and has i as its power. */
static const char *write_log(const char *name, int rows, int event_row)
{
	const char *path = test_path(name);
	FILE *file = fopen(path, "w");

	fputs("mono_s,interval_s,gpu,state,gpu.busy_pct,power.gpu_w,frame.rate_fps,hud.draws,event\n", file);
	for (int i = 1; i <= rows; i++)
		fprintf(file, "%d,1,sim:0000:03:00.0,active,50,%d,144,7,%s\n", 500 + i, i,
			i == event_row ? "reset" : "");
	fclose(file);
	return path;
}

#define CHECK_AT_ROW(number) CHECK_NEAR(row_get(tui_view(&tui)->now, METRIC_POWER_GPU), number, 0)

TEST(replay_plays_at_its_speed_and_shows_frames_and_that_the_log_is_simulated)
{
	replay(write_log("a.csv", 100, 0));
	CHECK_AT_ROW(1);
	pass(3.5);
	CHECK_AT_ROW(4);
	type("++");
	pass(2);
	CHECK_AT_ROW(14);
	CHECK_CONTAINS(screen(), "SIMULATED  REPLAY  ×5");
	CHECK_CONTAINS(screen(), "144 fps");
	type("3");
	CHECK_CONTAINS(screen(), "draws");
	pass(60);
	CHECK_CONTAINS(screen(), "REPLAY END");
	type(" ");
	CHECK_AT_ROW(1);
	quit();
}

TEST(replay_seeks_to_the_exact_row_of_a_long_log_with_its_history)
{
	replay(write_log("long.csv", 150000, 123456));
	type("n");
	CHECK_AT_ROW(123456);
	CHECK_CONTAINS(screen(), "Event: reset");
	CHECK_INT(tui_view(&tui)->history.count, HISTORY_POINTS);
	type(",");
	CHECK_AT_ROW(123455);
	type("..");
	CHECK_AT_ROW(123457);
	type("n");
	CHECK_CONTAINS(screen(), "no later event");
	type("t1:00:05\n");
	CHECK_AT_ROW(3605);
	press(PRESS_LEFT);
	CHECK_AT_ROW(3595);
	type("]");
	CHECK_AT_ROW(3595 + 7500);
	type("t-10s\nN");
	CHECK_AT_ROW(123456);
	type("tsoon\n");
	CHECK_CONTAINS(screen(), "'soon' is not a time");
	quit();
}

TEST(a_log_can_be_the_baseline_and_a_missing_one_is_named)
{
	write_log("before.csv", 99, 0);
	CHECK_INT(chdir(test_path(".")), 0);
	replay(write_log("a.csv", 100, 0));
	type("conothing.csv\n");
	pass(0.1);
	CHECK_CONTAINS(screen(), "nothing.csv");
	type("o\025before.csv\n");
	pass(9);
	CHECK_CONTAINS(screen(), "A: before.csv");
	type("1");
	CHECK_CONTAINS(screen(), "10 W    -40");
	quit();
}

TEST(settings_of_version_1_still_open)
{
	struct preferences preferences = { 0 };
	char *folder = realpath("tests/fixtures/settings1", NULL);

	setenv("XDG_CONFIG_HOME", folder, 1);
	CHECK_INT(settings_load(&preferences, NULL), 0);
	CHECK_TEXT(preferences.graph[0], "power.gpu_w");
	CHECK_TEXT(preferences.sort, "vram");
	CHECK(preferences.reversed && preferences_hidden(&preferences, "grbm2") &&
	      !preferences_hidden(&preferences, "grbm"));
	dict_clear(&preferences.hidden);
	free(folder);
}

TEST(settings_that_cannot_be_read_are_neither_used_nor_overwritten)
{
	static const char *const broken[] = { "{\"sort\": \"pid\", ", "[1]", "\377\376",
					      "{\"version\": 2, \"sort\": \"pid\"}" };
	struct error err;

	setenv("XDG_CONFIG_HOME", test_path("."), 1);
	for (size_t i = 0; i < ARRAY_SIZE(broken); i++) {
		const char *path = test_write("wavetop/screen.json", broken[i], strlen(broken[i]));
		struct preferences preferences = { 0 };

		CHECK(settings_load(&preferences, &err) < 0);
		CHECK_CONTAINS(err.text, "screen.json");
		CHECK_TEXT(preferences.sort, "");
		CHECK(settings_save(&preferences, &err) < 0);
		CHECK_TEXT(test_read(path, NULL), broken[i]);
	}
}

TEST(saving_settings_keeps_unknown_keys_and_survives_wrong_types)
{
	static const char text[] =
		"\xef\xbb\xbf{\"later\": 5,\r\n\"graphs\": [null, 3], \"hidden\": \"x\", \"sort\": []}";
	const char *path = test_write("wavetop/screen.json", text, strlen(text));
	struct preferences preferences = { 0 };

	setenv("XDG_CONFIG_HOME", test_path("."), 1);
	CHECK_INT(settings_load(&preferences, NULL), 0);
	CHECK_INT(settings_save(&preferences, NULL), 0);
	CHECK_CONTAINS(test_read(path, NULL), "\"later\"");
}

TEST(the_rings_screen_opens_on_the_stuck_job_and_scrolls_through_its_packets)
{
	machine_add_card("navi31", "hang");
	watch(POWER_AUTO);
	CHECK_CONTAINS(screen(), "Profile Events►");
	type("R");
	pass(1);
	CHECK_CONTAINS(screen(), "> gfx_0.0.0      3 pending, none ended in 250 ms");
	CHECK_CONTAINS(screen(), "THE GPU IS HERE");
	press(PRESS_ENTER);
	CHECK_CONTAINS(screen(), "DRAW_INDEX_AUTO");
	CHECK(!strstr(screen(), "SPI_SHADER_PGM"));
	type("v");
	CHECK_CONTAINS(screen(), "SPI_SHADER_PGM");
	press(PRESS_ESCAPE);
	press(PRESS_DOWN);
	CHECK_CONTAINS(screen(), "No unfinished job");
	CHECK_INT(sim_audit(sim, 0).counts.register_writes, 0);
	quit();
}
