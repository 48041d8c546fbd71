/* The GPUs screen, and the process table of every card. */
#include "support/screens.h"

/* The line of the screen that holds `part`. Valid until the next call. */
static const char *line_with(const char *part)
{
	static char line[1024];
	const char *text = screen(), *at = strstr(text, part);

	CHECK_THAT(at, "\"%s\" is not in\n%s", part, text);
	while (at > text && at[-1] != '\n')
		at--;
	return text_format(line, sizeof(line), "%.*s", (int)strcspn(at, "\n"), at);
}

TEST(eight_cards_and_their_processes_fit_in_80x24)
{
	char start[32], figures[64];

	for (int i = 0; i < 8; i++)
		machine_add_card("navi21", "full");
	watch(POWER_AUTO);
	type("a");
	pass(4);
	for (int i = 0; i < 8; i++) {
		const struct row *row = tui.card[i].view->now;

		text_format(start, sizeof(start), " %d RX 6900", i);
		text_format(figures, sizeof(figures), "100%%%5.0f W%5.0f °C", row_get(row, METRIC_POWER_GPU),
			    row_get(row, METRIC_TEMP_JUNCTION));
		CHECK_CONTAINS(line_with(start), figures);
		CHECK_CONTAINS(line_with(start), " / 16 ");
		CHECK(strstr(line_with(start), "GPU-bound") || strstr(line_with(start), "At the power limit"));
	}
	CHECK_CONTAINS(screen(), "PID  GPU  COMMAND");
	CHECK_CONTAINS(screen(), "CPU%");
	quit();
}

static void watch_two_cards_with_a_process_each(void)
{
	machine_add_card("navi21", "full");
	machine_add_card("navi31", "full");
	sim_add_process(sim, &(struct sim_process){ 7001, .name = "first", .gpu_files = 1, .vram_mib = 3000 });
	sim_add_process(sim, &(struct sim_process){ 7002, .name = "second", .command = "second --fast", .card = 1,
						    .gpu_files = 1, .vram_mib = 200 });
	watch(POWER_AUTO);
}

TEST(the_process_table_holds_every_cards_processes_and_opens_the_right_one)
{
	watch_two_cards_with_a_process_each();
	for (const char *key = "45"; *key; key++) {
		press(*key);
		CHECK_CONTAINS(screen(), "7001    0  first");
		CHECK_CONTAINS(screen(), "7002    1  second");
	}
	type("/second\n\t\n");
	CHECK_CONTAINS(screen(), "second --fast");
	CHECK_CONTAINS(screen(), "200.0 MiB");
	quit();
}

TEST(a_container_has_a_column_only_if_a_process_is_in_one_and_the_filter_finds_it)
{
	watch_two_cards_with_a_process_each();
	type("4");
	CHECK_LACKS(screen(), "CONTAINER");

	struct process *process = (struct process *)process_in_view(tui.card[1].view, 7002);

	text_copy(process->container, sizeof(process->container), "slurm:4182");
	CHECK_CONTAINS(line_with("7002"), "slurm:4182");
	type("/slurm\n");
	CHECK_CONTAINS(screen(), "1 of ");
	quit();
}

/* Points at the first cell of `part`. */
static void point(int key, const char *part)
{
	struct canvas *canvas = blank(width, height, true);

	tui_draw(&tui, canvas);

	const char *text = text_of(canvas), *at = strstr(text, part), *line = text;
	int y = 0;

	CHECK_THAT(at, "\"%s\" is not in\n%s", part, text);
	for (; text < at; text++)
		if (*text == '\n')
			y++, line = text + 1;
	tui_point(&tui, key, canvas_cell(canvas, (int)(at - line), y)->click);
	pass(0);
}

TEST(a_click_opens_a_tab_selects_and_opens_a_row_and_presses_a_key_of_the_bar)
{
	watch_two_cards_with_a_process_each();
	point(PRESS_CLICK, "GPUs");
	point(PRESS_CLICK, "second");
	CHECK_CONTAINS(screen(), ">   7002");
	point(PRESS_CLICK, "1 RX 7900");
	CHECK_INT(tui.card_index, 1);
	point(PRESS_CLICK, "1 RX 7900");
	CHECK_CONTAINS(screen(), "[Overview]");
	point(PRESS_CLICK, "second");
	point(PRESS_CLICK, "second");
	CHECK_CONTAINS(screen(), "Process 7002");
	point(PRESS_CLICK, "Quit");
	CHECK(tui_job_cancelled(&tui));
	quit();
}

TEST(a_click_on_a_heading_sorts_by_it_and_again_reverses_and_the_wheel_moves_the_list_under_it)
{
	watch_two_cards_with_a_process_each();
	type("a");
	point(PRESS_CLICK, "PID");
	CHECK_CONTAINS(screen(), "PID▲");
	point(PRESS_CLICK, "PID");
	CHECK_CONTAINS(screen(), "PID▼");
	point(PRESS_WHEEL_DOWN, "second");
	CHECK_INT(tui.processes.list.selected, 1);
	CHECK_INT(tui.card_index, 0);
	point(PRESS_WHEEL_DOWN, "0 RX 6900");
	CHECK_INT(tui.card_index, 1);
	quit();
}

TEST(a_click_neither_answers_a_question_nor_types_into_it)
{
	watch_two_cards_with_a_process_each();
	type("4/sec");
	point(PRESS_CLICK, "Sensors");
	CHECK_TEXT(tui.prompt.text, "sec");
	CHECK_CONTAINS(screen(), "[Processes]");
	quit();
}
