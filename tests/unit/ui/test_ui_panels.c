#include "base/memory.h"
#include "base/text.h"
#include "support/drawn.h"
#include "ui/layout/bars.h"
#include "ui/layout/overview.h"
#include "ui/panels/board.h"
#include "ui/panels/panels.h"
#include "ui/panels/processes.h"

static struct card card = { .gpu = "0000:03:00.0", .name = "Radeon" };
static struct columns *columns;
static struct view *view;
static struct row *row;
static struct preferences preferences;

#define BEGIN(...) begin((const char *const[]){ __VA_ARGS__, NULL })
#define ADD(...) add(SECOND, (const double[]){ __VA_ARGS__ })

static void begin(const char *const *keys)
{
	columns = columns_new();
	for (; *keys; keys++)
		columns_add(columns, *keys);
	view = view_new(&card, columns);
	row = row_new(columns);
	row->samples = 1000;
}

static void add(int64_t interval_ns, const double *values)
{
	row->mono_ns += row->interval_ns = interval_ns;
	memcpy(row->value, values, columns->count * sizeof(*values));
	view_add_row(view, row);
}

static struct canvas *summary(enum summary which, int width, int height)
{
	struct section section = section_summary(view, which);
	struct canvas *canvas = blank(width, height, false);

	gauges_draw(canvas, view, &section, NULL);
	section_clear(&section);
	return canvas;
}

TEST(sensors_show_their_limits_and_an_absent_one_says_why)
{
	BEGIN("power.gpu_w", "power.cap_w", "clock.gfx_mhz", "mem.vram_used_mib", "mem.vram_total_mib", "temp.edge_c");
	dict_set(&row->absent, "temp.edge_c", "EIO");
	ADD(150, 300, 2310, 6144, 24576, NAN);
	CHECK_SCREEN(summary(SUMMARY_SENSORS, 41, 4), " Power      ■■■■■■······     150 / 300 W\n"
						      " Core clock                     2310 MHz\n"
						      " VRAM       ■■■·········  6.0 / 24.0 GiB\n"
						      " Edge temp                     n/a (EIO)\n");
	CHECK_SCREEN(summary(SUMMARY_SENSORS, 21, 3), " Power         150 W\n"
						      " Core clock 2310 MHz\n"
						      " VRAM       6144 MiB\n");
}

TEST(an_apus_power_is_called_package_power)
{
	BEGIN("power.gpu_w");
	card.apu = true;
	ADD(15);
	CHECK_CONTAINS(text_of(summary(SUMMARY_SENSORS, 40, 1)), "Package");
}

/* 1.96 * sqrt(0.5 * 0.5 / 1000) is 3.1 points. */
TEST(a_sampled_share_shows_its_error_and_its_change_from_the_baseline)
{
	BEGIN("gpu.busy_pct");
	ADD(50);
	view->baseline = memory_copy(&(double){ 62 }, sizeof(double));
	CHECK_SCREEN(summary(SUMMARY_BLOCKS, 45, 1), " GPU busy  ■■■■■■■■········  50% ±3.1    -12\n");
}

TEST(a_sleeping_card_is_shown_as_asleep_and_not_with_its_last_readings)
{
	BEGIN("gpu.busy_pct", "power.gpu_w");
	add(100 * MILLISECOND, (const double[]){ 80, 55 });
	row->state = STATE_ASLEEP;
	add(100 * MILLISECOND, (const double[]){ NAN, NAN });
	CHECK_SCREEN(summary(SUMMARY_BLOCKS, 24, 1), " GPU busy        asleep\n");
	CHECK_SCREEN(summary(SUMMARY_SENSORS, 24, 1), " Power           asleep\n");
}

TEST(a_reading_is_held_between_sensor_reads_but_not_for_long)
{
	BEGIN("gpu.busy_pct", "power.gpu_w");
	add(10 * MILLISECOND, (const double[]){ 80, 55 });
	add(10 * MILLISECOND, (const double[]){ NAN, NAN });
	CHECK(isnan(view_value(view, 0)));
	CHECK_NEAR(view_value(view, 1), 55, 0);
	for (int i = 0; i < 100; i++)
		add(10 * MILLISECOND, (const double[]){ 80, NAN });
	CHECK(isnan(view_value(view, 1)));
}

TEST(a_bit_that_is_set_when_idle_is_shown_the_right_way_round)
{
	struct canvas *canvas = blank(34, 6, false);

	BEGIN("grbm_status.cb_clean_pct", "sdma0_status_reg.idle_pct", "grbm_status.ta_busy_pct");
	ADD(75, 100, 75);
	board_draw(canvas, view, BOARD_BLOCKS, &preferences, &(struct board){ 0 });
	CHECK_SCREEN(canvas, "─ GRBM ───────────────────────────\n"
			     ">CB dirty    ■■■■···········  25%\n"
			     " Textures TA ■■■■■■■■■■■····  75%\n"
			     "─ SDMA copy ──────────────────────\n"
			     " Copy SDMA0 ················   0%\n"
			     "──────────────────────────────────\n");
}

TEST(the_shader_engines_share_a_table_until_a_filter_asks_for_one)
{
	struct canvas *canvas = blank(39, 3, false);

	BEGIN("grbm_status_se0.ta_busy_pct", "grbm_status_se1.ta_busy_pct", "grbm_status_se2.ta_busy_pct");
	ADD(10, 100, NAN);
	board_draw(canvas, view, BOARD_BLOCKS, &preferences, &(struct board){ 0 });
	CHECK_CONTAINS(text_of(canvas), "Shader engines 0 to 2, %");
	CHECK_CONTAINS(text_of(canvas), ">Textures TA     10    100    n/a\n");
	canvas_clear(canvas);
	board_draw(canvas, view, BOARD_BLOCKS, &preferences, &(struct board){ .filter = "se1" });
	CHECK_CONTAINS(text_of(canvas), "Shader engine 1");
}

TEST(a_limit_is_not_repeated_under_its_reading)
{
	struct canvas *canvas = blank(50, 6, false);

	BEGIN("temp.edge_c", "temp.edge_limit_c", "temp.mem_limit_c");
	ADD(64, 100, 108);
	board_draw(canvas, view, BOARD_SENSORS, &preferences, &(struct board){ 0 });
	CHECK_CONTAINS(text_of(canvas), "64 / 100 °C");
	CHECK_CONTAINS(text_of(canvas), "Mem limit");
	CHECK_LACKS(text_of(canvas), "Edge limit");
}

TEST(the_overview_has_the_frame_strip_only_while_there_is_a_cadence)
{
	struct canvas *canvas = blank(80, 21, false);

	BEGIN("gpu.busy_pct", "cadence.rate_hz", "cadence.busy_ms");
	ADD(50, NAN, NAN);
	overview_draw(canvas, view, &preferences, &(struct process_table){ 0 }, &(struct overview){ 0 });
	CHECK_LACKS(text_of(canvas), "One frame");
	ADD(50, 50, 10);
	overview_draw(canvas, view, &preferences, &(struct process_table){ 0 }, &(struct overview){ 0 });
	CHECK_CONTAINS(text_of(canvas), "One frame, 20.0 ms");
}

static const struct graph first_column = { .count = 1 };

/* The plot has 16 columns, so in a minute's window each stands for 4 s. */
TEST(a_graph_leaves_gaps_empty_and_tells_them_from_zero)
{
	struct canvas *canvas = blank(22, 3, true);

	BEGIN("gpu.busy_pct");
	add(4 * SECOND, (const double[]){ 100 });
	row->state = STATE_ASLEEP;
	for (int i = 0; i < 8; i++)
		add(4 * SECOND, (const double[]){ NAN });
	row->state = STATE_ACTIVE;
	add(4 * SECOND, (const double[]){ 0 });
	add(4 * SECOND, (const double[]){ 0 });
	row->mono_ns += 8 * SECOND;
	add(4 * SECOND, (const double[]){ 75 });
	events_add(&row->events, EVENT_MARKER, "1");
	add(4 * SECOND, (const double[]){ 25 });
	graph_draw(canvas, view, &first_column, 60);
	CHECK_SCREEN(canvas, "- GPU busy, % --------\n"
			     " 100+ *            *v\n"
			     "   0+   asleep **   *\n");
}

TEST(series_share_a_scale_of_their_limits_and_differ_without_colour)
{
	const struct graph load = { "Load", true, { 0, 1 }, 2 };
	struct canvas *canvas = blank(46, 4, false);

	BEGIN("gpu.busy_pct", "power.gpu_w", "power.cap_w");
	for (int i = 0; i < 100; i++)
		ADD(100, 0, 300);
	graph_draw(canvas, view, &load, 60);
	CHECK_CONTAINS(text_of(canvas), "Load, % of limit  ● GPU busy  ● Power");
	CHECK_CONTAINS(text_of(canvas), "100┤⠉⠉⠉⠉");
	CHECK_CONTAINS(text_of(canvas), "  0┤⣀⣀⣀⣀");
	CHECK(canvas_cell(canvas, 9, 1)->style != canvas_cell(canvas, 9, 3)->style);
	for (int i = 0; i < 100; i++)
		ADD(100, 150, 300);
	canvas_clear(canvas);
	canvas->monochrome = true;
	graph_draw(canvas, view, &load, 60);
	CHECK_CONTAINS(text_of(canvas), "+ Power");
	CHECK_CONTAINS(text_of(canvas), " 50┤++++");
}

TEST(a_scale_of_temperatures_starts_at_room_temperature_unless_one_is_lower)
{
	BEGIN("temp.edge_c", "temp.edge_limit_c");
	for (int i = 0; i < 2; i++) {
		struct canvas *canvas = blank(40, 4, false);

		ADD(i ? 15 : 60, 100);
		graph_draw(canvas, view, &first_column, 60);
		CHECK_CONTAINS(text_of(canvas), i ? "\n   0┤" : "\n  20┤");
	}
}

TEST(a_graph_reaches_back_twelve_hours_in_a_fixed_number_of_points)
{
	const struct {
		int window_s;
		const char *extent;
	} cases[] = { { 60, "min 300  mean 300  max 300" },
		      { 4 * 3600, "min 100  mean 150  max 300" },
		      { 12 * 3600, "min 100  mean 117  max 300" } };

	BEGIN("power.gpu_w");
	for (int second = 0; second < 14 * 3600; second++)
		ADD(second < 3600 ? 900 : second < 13 * 3600 ? 100 : 300);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct canvas *canvas = blank(60, 8, false);

		graph_draw(canvas, view, &first_column, cases[i].window_s);
		CHECK_CONTAINS(text_of(canvas), cases[i].extent);
	}
}

TEST(the_window_grows_with_the_history_until_the_user_chooses_one)
{
	static const int chosen_s[] = { 60, 120, 300, 900, 3600, 14400, 43200, 300 };

	BEGIN("power.gpu_w");
	ADD(1);
	CHECK_INT(graphs_window_s(view, &preferences, 80), 60);
	for (int i = 0; i < 2000; i++)
		ADD(1);
	CHECK_INT(graphs_window_s(view, &preferences, 200), 900);
	for (size_t i = 0; i < ARRAY_SIZE(chosen_s); i++) {
		graphs_next_window(&preferences);
		CHECK_INT(graphs_window_s(view, &preferences, 80), chosen_s[i]);
	}
}

TEST(a_graphs_mean_is_weighted_by_time)
{
	struct canvas *canvas = blank(60, 8, false);

	BEGIN("power.gpu_w");
	add(3 * SECOND, (const double[]){ 100 });
	ADD(200);
	graph_draw(canvas, view, &first_column, 60);
	CHECK_CONTAINS(text_of(canvas), "min 100  mean 125  max 200");
}

TEST(the_time_split_keeps_its_order_and_has_patterns_only_without_colour)
{
	struct canvas *canvas = blank(45, 2, false);

	BEGIN("breakdown.idle_pct", "breakdown.geometry_pct", "breakdown.command_pct");
	ADD(50, 30, 20);
	breakdown_draw(canvas, view);
	CHECK_SCREEN(canvas, "─ Time split ■■■■■■■■■■·········· Idle 50% ──\n"
			     " ■ Commands 20%  ■ Geometry 30%\n");
	CHECK(canvas_cell(canvas, 16, 0)->style != canvas_cell(canvas, 17, 0)->style);
	canvas->monochrome = true;
	breakdown_draw(canvas, view);
	CHECK_SCREEN(canvas, "─ Time split ▚▚▚▚▓▓▓▓▓▓·········· Idle 50% ──\n"
			     " ▚ Commands 20%  ▓ Geometry 30%\n");
}

TEST(a_crowded_legend_leaves_out_the_smallest_classes_and_never_idle)
{
	struct canvas *canvas = blank(45, 2, false);

	BEGIN("breakdown.idle_pct", "breakdown.command_pct", "breakdown.geometry_pct", "breakdown.backend_pct",
	      "breakdown.copy_pct");
	ADD(60, 4, 15, 20, 1);
	breakdown_draw(canvas, view);
	CHECK_CONTAINS(text_of(canvas), "Idle 60% ──\n ■ Geometry 15%  ■ Pixel output 20%\n");
}

static enum style style_of_bar(int y)
{
	return canvas_cell(summary(SUMMARY_SENSORS, 60, 2), 12, y)->style;
}

TEST(a_bar_turns_warm_near_a_limit_that_hurts)
{
	BEGIN("power.gpu_w", "power.cap_w", "clock.gfx_mhz", "clock.gfx_max_mhz");
	ADD(100, 200, 2500, 2500);
	CHECK_INT(style_of_bar(0), STYLE_GOOD);
	ADD(180, 200, 2500, 2500);
	CHECK_INT(style_of_bar(0), STYLE_THIRD_ACCENT);
	ADD(199, 200, 2500, 2500);
	CHECK_INT(style_of_bar(0), STYLE_WARNING);
	CHECK_INT(style_of_bar(1), STYLE_ACCENT);
}

TEST(an_older_card_that_plays_video_shows_its_decoder)
{
	BEGIN("gpu.busy_pct", "grbm_status.spi_busy_pct", "srbm_status.uvd_busy_pct");
	ADD(6, 3, 36);
	CHECK_CONTAINS(text_of(summary(SUMMARY_BLOCKS, 40, 2)), "Decode UVD");
}

TEST(the_blocks_on_the_overview_suit_the_work)
{
	BEGIN("gpu.busy_pct", "grbm_status.spi_busy_pct", "grbm_status.db_busy_pct", "grbm_status.cb_busy_pct",
	      "driver.mem_busy_pct", "video.busy_pct");
	ADD(95, 80, 50, 30, 40, 10);
	CHECK_CONTAINS(text_of(summary(SUMMARY_BLOCKS, 40, 3)), "Depth   DB");
	view_forget(view);
	ADD(95, 90, 1, 1, 70, 0);
	CHECK_CONTAINS(text_of(summary(SUMMARY_BLOCKS, 40, 2)), "Mem busy");
	CHECK_LACKS(text_of(summary(SUMMARY_BLOCKS, 40, 20)), "Depth");
	view_forget(view);
	ADD(6, 4, 1, 1, 5, 45);
	CHECK_CONTAINS(text_of(summary(SUMMARY_BLOCKS, 40, 2)), "Video");
}

static void add_processes(double blender_pct)
{
	struct process processes[] = {
		{ .pid = 7, .name = "Xorg", .engine_pct = { 5.25 }, .vram_mib = 900 },
		{ .pid = 9, .name = "new", .engine_pct = { NAN }, .vram_mib = NAN },
		{ .pid = 4187200, .name = "blender", .engine_pct = { blender_pct }, .vram_mib = 480 },
	};

	row->processes = &(struct process_list){ processes, 3, .unreadable = 12 };
	ADD(90);
	row->processes = NULL;
}

static struct canvas *table_of(struct process_table *table)
{
	struct canvas *canvas = blank(44, 5, false);

	processes_draw(canvas, view, &preferences, table, true);
	return canvas;
}

TEST(processes_are_sorted_with_unknown_last_and_the_unreadable_are_counted)
{
	struct process_table table = { 0 };

	BEGIN("gpu.busy_pct");
	add_processes(86.14);
	CHECK_SCREEN(table_of(&table), "─ Processes ──────── 3 of 3, 12 unreadable ─\n"
				       "     PID  COMMAND            GPU%▼ VRAM MiB\n"
				       ">4187200  blender            86.1       480\n"
				       "       7  Xorg                5.2       900\n"
				       "       9  new                 n/a       n/a\n");
	text_copy(table.filter, sizeof(table.filter), "xO");
	CHECK_CONTAINS(text_of(table_of(&table)), "Xorg");
	CHECK_LACKS(text_of(table_of(&table)), "blender");
}

TEST(a_rocm_process_gets_the_unexplained_load_as_an_estimate_unless_there_are_two)
{
	struct process_table table = { 0 };
	struct process processes[] = {
		{ .pid = 7, .name = "Xorg", .engine_pct = { 5 }, .vram_mib = 900 },
		{ .pid = 8, .name = "llama", .engine_pct = { 0, NAN, NAN }, .vram_mib = 480, .rocm = true },
		{ .pid = 9, .name = "torch", .engine_pct = { 0, NAN, NAN }, .vram_mib = 100, .rocm = true },
	};

	BEGIN("gpu.busy_pct", "breakdown.texture_pct", "breakdown.shader_pct");
	row->processes = &(struct process_list){ processes, .count = 2 };
	ADD(100, 30, 55);
	CHECK_CONTAINS(text_of(table_of(&table)), "8  llama [ROCm]        ~80       480\n"
						  "       7  Xorg                5.0       900\n"
						  " The kernel does not time");
	row->processes->count = 3;
	ADD(100, 30, 55);
	CHECK_CONTAINS(text_of(table_of(&table)), "8  llama [ROCm]        n/a       480\n"
						  "       9  torch [ROCm]        n/a       100\n");
	row->processes = NULL;
}

TEST(a_game_on_a_user_queue_gets_an_estimate_and_without_busy_bits_none)
{
	struct process_table table = { 0 };
	struct process game = { .pid = 8, .name = "g", .engine_pct = { NAN, NAN, NAN }, .user_queue = true };

	BEGIN("gpu.busy_pct");
	row->processes = &(struct process_list){ &game, .count = 1 };
	ADD(71);
	CHECK_CONTAINS(text_of(table_of(&table)), "g [user queue]      ~71");
	ADD(NAN);
	CHECK_CONTAINS(text_of(table_of(&table)), "g [user queue]      n/a");
	row->processes = NULL;
}

TEST(the_selection_follows_its_process_when_the_order_changes)
{
	struct process_table table = { 0 };

	BEGIN("gpu.busy_pct");
	add_processes(86);
	table_of(&table);
	add_processes(1);
	CHECK_CONTAINS(text_of(table_of(&table)), "900\n>4187200  blender");
}

TEST(the_top_row_keeps_its_warnings_however_narrow_it_is)
{
	const struct top_row top = { .subject = "AMD Radeon RX 7900 XTX",
				     .chip = "gfx1100",
				     .simulated = true,
				     .mode = "PAUSED",
				     .pace = "1 s",
				     .recording = "REC 02:14" };

	for (int width = 28; width < 100; width++) {
		struct canvas *canvas = blank(width, 1, false);

		top_row_draw(canvas, &top);
		CHECK_CONTAINS(text_of(canvas), "REC 02:14  SIMULATED  PAUSED");
	}
}

static const char *const titles[] = { "Overview", "Blocks", "Sensors",	 "Processes", "GPUs",
				      "Compare",  "Waves",  "Registers", "Profile",   "Events" };

TEST(the_open_tab_has_its_whole_title_at_any_width_and_all_fit_in_80_columns)
{
	for (int width = 13; width < 120; width++) {
		for (int current = 0; current < 10; current++) {
			struct canvas *canvas = blank(width, 1, false);
			char open[32];

			tabs_draw(canvas, titles, 10, current);
			CHECK_CONTAINS(text_of(canvas), text_format(open, sizeof(open), "%s]", titles[current]));
			for (int i = 0; width >= 80 && i < 10; i++)
				CHECK_CONTAINS(text_of(canvas), titles[i]);
		}
	}
}

TEST(a_tenth_tab_has_the_key_0)
{
	struct canvas *canvas = blank(120, 1, false);

	tabs_draw(canvas, titles, 10, 9);
	CHECK_CONTAINS(text_of(canvas), "9 Profile  [0 Events]");
}

TEST(a_reason_too_long_for_its_line_is_told_in_short)
{
	BEGIN("power.gpu_w");
	dict_set(&row->absent, "power.gpu_w", "not read, so that the card can sleep");
	ADD(NAN);
	CHECK_SCREEN(summary(SUMMARY_SENSORS, 40, 1), " Power                  n/a (may sleep)\n");
}

TEST(a_next_step_that_does_not_fit_beside_the_evidence_is_left_out)
{
	struct canvas *canvas = blank(34, 2, false);
	struct advice advice = { .verdict = "CPU-bound",
				 .evidence = "a game's thread is at 99%",
				 .next_step = "Profile it." };

	advice_draw(canvas, &advice);
	CHECK_SCREEN(canvas, " ► CPU-bound:\n   a game's thread is at 99%.\n");
}

TEST(narrow_advice_leaves_its_evidence_out_rather_than_cut_it)
{
	struct canvas *canvas = blank(26, 1, false);

	advice_draw(canvas, &(struct advice){ .verdict = "Not GPU-bound", .evidence = "no work 29% of the time" });
	CHECK_SCREEN(canvas, " ► Not GPU-bound.\n");
}

TEST(a_graphs_mean_counts_rest_as_no_work)
{
	struct canvas *canvas = blank(60, 8, false);

	BEGIN("gpu.busy_pct");
	ADD(80);
	row->state = STATE_IDLE;
	ADD(NAN);
	CHECK_NEAR(view_value(view, 0), 0, 0);
	row->state = STATE_ASLEEP;
	ADD(NAN);
	ADD(NAN);
	graph_draw(canvas, view, &first_column, 60);
	CHECK_CONTAINS(text_of(canvas), "mean 20");
}
