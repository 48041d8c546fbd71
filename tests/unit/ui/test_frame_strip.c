#include "base/memory.h"
#include "base/number.h"
#include "support/drawn.h"
#include "ui/panels/frame_strip.h"

static struct card card = { .gpu = "0000:03:00.0" };
static struct columns *columns;
static struct view *view;
static struct row *row;

static void begin(void)
{
	columns = columns_new();
	columns_add(columns, "cadence.rate_hz");
	columns_add(columns, "cadence.busy_ms");
	view = view_new(&card, columns);
	row = row_new(columns);
}

static void add(double rate_hz, double busy_ms)
{
	row->mono_ns += row->interval_ns = 500 * MILLISECOND;
	row->value[0] = rate_hz;
	row->value[1] = busy_ms;
	view_add_row(view, row);
}

static struct canvas *drawn(int width, bool monochrome)
{
	struct canvas *canvas = blank(width, FRAME_STRIP_HEIGHT, false);

	canvas->monochrome = monochrome;
	frame_strip_draw(canvas, view);
	return canvas;
}

static void end(void)
{
	row_free(row);
	view_free(view);
	columns_free(columns);
}

TEST(the_frame_strip_shows_each_class_where_it_runs_with_a_name_that_fits)
{
	begin();
	row->average_frame = memory_new(1, sizeof(*row->average_frame));
	for (int phase = 0; phase < FRAME_PHASES; phase++) {
		int eighth = phase * 8 / FRAME_PHASES;
		enum metric_id id = eighth < 1	 ? METRIC_BREAKDOWN_GEOMETRY
				    : eighth < 4 ? METRIC_BREAKDOWN_TEXTURE
						 : METRIC_BREAKDOWN_IDLE;

		row->average_frame->share[phase][id - METRIC_BREAKDOWN_IDLE] = 1;
	}
	add(50, 10);
	CHECK_CONTAINS(text_of(drawn(34, true)), "One frame, 20.0 ms");
	CHECK_CONTAINS(text_of(drawn(34, true)), "\n ▓▓▓▓████████████················\n Geo Texturing   Idle 10.0 ms");
	CHECK_CONTAINS(text_of(drawn(80, false)), "the work repeats at 50.0 Hz");
	end();
}

TEST(the_frame_strip_of_a_log_shows_busy_and_idle_and_bears_any_figures)
{
	static const double odd[][2] = { { 50, 1e9 }, { 1e-300, 0 }, { 1e300, 1 }, { -1, 1 }, { 0, 0 }, { 50, -1 } };

	begin();
	add(50, 15);
	CHECK_CONTAINS(text_of(drawn(22, false)), "\n ■■■■■■■■■■■■■■■·····\n Busy 15.0 ms   Idle");
	for (size_t i = 0; i < ARRAY_SIZE(odd); i++) {
		add(odd[i][0], odd[i][1]);
		for (int width = 1; width < 40; width++)
			CHECK_LACKS(text_of(drawn(width, false)), "Idle -");
	}
	end();
}

TEST(the_frame_strip_keeps_its_place_but_no_old_figure_when_the_rhythm_ends)
{
	begin();
	CHECK(!frame_strip_is_wanted(view));
	add(50, 10);
	add(NAN, NAN);
	CHECK(frame_strip_is_wanted(view));
	CHECK_CONTAINS(text_of(drawn(80, false)), "no clear rhythm");
	for (int i = 0; i < 10; i++)
		add(NAN, NAN);
	CHECK(!frame_strip_is_wanted(view));
	end();
}
