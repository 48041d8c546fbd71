#include <locale.h>

#include "support/drawn.h"
#include "ui/keys.h"
#include "ui/layout/layout.h"
#include "ui/list.h"

TEST(outside_text_reaches_the_cells_only_as_printable_characters)
{
	struct canvas *canvas = blank(20, 1, false);

	canvas_text(canvas, 0, 0, STYLE_PLAIN, "%s", "\033[31ma\xff\xc2\x9b\n\xe2\x80\xaez");
	CHECK_SCREEN(canvas, "?[31ma????z\n");
}

TEST(text_that_is_too_long_is_never_cut_inside_a_number)
{
	struct canvas *canvas = blank(10, 3, false);

	canvas_text(canvas, 0, 0, STYLE_PLAIN, "at 2475.25 MHz");
	canvas_text(canvas, 0, 1, STYLE_PLAIN, "gnome-shell");
	canvas_text_right(canvas, 3, 2, STYLE_PLAIN, "2475");
	CHECK_SCREEN(canvas, "at …\n"
			     "gnome-she…\n"
			     "\n");
}

TEST(a_wide_character_takes_two_cells_and_is_never_left_in_half)
{
	struct canvas *canvas = blank(8, 1, false);

	CHECK(setlocale(LC_CTYPE, "C.UTF-8"));
	CHECK_INT(canvas_text(canvas, 0, 0, STYLE_PLAIN, "原神x"), 5);
	canvas_put(canvas, 1, 0, STYLE_PLAIN, 'a');
	CHECK_SCREEN(canvas, " a神x\n");
}

TEST(bars_are_rounded_to_cells_and_unknown_is_no_bar_at_all)
{
	struct canvas *canvas = blank(4, 5, false);
	const double shares[] = { 0, 13.0 / 32, 1, 7, NAN };

	for (int y = 0; y < 5; y++)
		canvas_bar(canvas, 0, y, 4, STYLE_PLAIN, shares[y]);
	CHECK_SCREEN(canvas, "····\n"
			     "■■··\n"
			     "■■■■\n"
			     "■■■■\n"
			     "\n");
}

TEST(lines_that_share_cells_keep_all_their_dots_and_both_colours)
{
	struct canvas *canvas = blank(2, 1, false);

	for (int x = 0; x < 4; x++)
		canvas_dot(canvas, x, 0, STYLE_GOOD);
	for (int x = 0; x < 4; x++)
		canvas_dot(canvas, x, 3, STYLE_ACCENT);
	CHECK_SCREEN(canvas, "⣉⣉\n");
	CHECK(canvas_cell(canvas, 0, 0)->style != canvas_cell(canvas, 1, 0)->style);
}

TEST(dividers_join_the_rules_in_ascii_too)
{
	for (int ascii = 0; ascii <= 1; ascii++) {
		struct canvas *canvas = blank(12, 3, ascii);

		canvas_rule(canvas, 0, "A", NULL);
		canvas_rule(canvas, 2, NULL, NULL);
		canvas_divider(canvas, 7, 0, 2);
		CHECK_SCREEN(canvas, ascii ? "- A ---+----\n       |\n-------+----\n"
					   : "─ A ───┬────\n       │\n───────┴────\n");
	}
}

TEST(paragraphs_break_at_spaces_and_inside_words_that_are_too_long)
{
	struct canvas *canvas = blank(7, 5, false);

	CHECK_INT(canvas_paragraph(canvas, 1, 0, STYLE_PLAIN, "one of abcdefghi\nx"), 4);
	CHECK_SCREEN(canvas, " one of\n abcdef\n ghi\n x\n\n");
}

TEST(a_list_keeps_its_selection_in_sight_and_among_the_items)
{
	struct list list = { 0 };

	list_fit(&list, 10, 3);
	list_act(&list, ACTION_PAGE_DOWN);
	CHECK(list.selected == 3 && list.top == 1);
	list_act(&list, ACTION_LAST);
	CHECK(list.selected == 9 && list.top == 7);
	list_fit(&list, 2, 3);
	CHECK(list.selected == 1 && list.top == 0);
	CHECK(!list_act(&list, ACTION_OPEN));
}

static bool overlap(struct rect a, struct rect b)
{
	return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

TEST(panels_stay_inside_the_screen_and_never_overlap)
{
	unsigned seed = 1;

	for (int trial = 0; trial < 20000; trial++) {
		struct layout_request request = { rand_r(&seed) % 250, rand_r(&seed) % 70,
						  .gauge_rows = 1 + rand_r(&seed) % 20,
						  .process_rows = rand_r(&seed) % 50 };
		struct rect areas[PANEL_COUNT];

		for (int i = 0; i < PANEL_COUNT; i++)
			request.hidden[i] = rand_r(&seed) % 4 == 0;
		layout_overview(&request, areas);
		for (int i = 0; i < PANEL_COUNT; i++) {
			CHECK(areas[i].x + areas[i].width <= request.width);
			CHECK(areas[i].y + areas[i].height <= request.height);
			CHECK(!request.hidden[i] || !areas[i].height);
			for (int j = 0; j < i; j++)
				CHECK(!areas[i].height || !areas[j].height || !overlap(areas[i], areas[j]));
		}
	}
}
