#include "ui/layout/bars.h"

#include "base/memory.h"
#include "base/text.h"

#define GAP 2
#define KEY_COLUMN_WIDTH 13

struct piece {
	const char *text;
	enum style style;
	int need; /* The lowest are left out first. */
};

static int width_of_pieces(const struct piece *pieces, size_t count, int least_need)
{
	int width = 0;

	for (size_t i = 0; i < count; i++)
		if (*pieces[i].text && pieces[i].need >= least_need)
			width += canvas_text_width(pieces[i].text) + GAP;
	return width;
}

static void draw_pieces(struct canvas *canvas, int x, const struct piece *pieces, size_t count, int least_need)
{
	for (size_t i = 0; i < count; i++)
		if (*pieces[i].text && pieces[i].need >= least_need)
			x = canvas_text(canvas, x, 0, pieces[i].style, "%s", pieces[i].text) + GAP;
}

void top_row_draw(struct canvas *canvas, const struct top_row *row)
{
	enum { ALWAYS = 7 };
	char alert[sizeof(row->alert) + 8] = "";
	const struct piece left[] = {
		{ "wavetop", STYLE_TITLE, 3 },
		{ row->place, STYLE_PLAIN, 5 },
		{ row->subject, STYLE_STRONG, ALWAYS },
		{ row->chip, STYLE_DIM, 1 },
	};
	const struct piece right[] = {
		{ alert, row->fault ? STYLE_ALARM : STYLE_WARNING, ALWAYS },
		{ row->activity, STYLE_SECOND_ACCENT, 4 },
		{ row->state, STYLE_WARNING, 6 },
		{ row->file, STYLE_DIM, 0 },
		{ row->recording, STYLE_BAD, ALWAYS },
		{ row->simulated ? "SIMULATED" : "", STYLE_ALARM, ALWAYS },
		{ row->mode, *row->mode == 'L' ? STYLE_GOOD : STYLE_SELECTED, ALWAYS },
		{ row->pace, STYLE_DIM, 2 },
	};
	int need = 0, room = canvas->width + GAP;

	if (*row->alert)
		text_format(alert, sizeof(alert), "%s (%c)", row->alert, row->alert_key);
	if (*alert && width_of_pieces(right, ARRAY_SIZE(right), ALWAYS) > room)
		text_copy(alert, sizeof(alert), "!");
	while (need < ALWAYS &&
	       width_of_pieces(left, ARRAY_SIZE(left), need) + width_of_pieces(right, ARRAY_SIZE(right), need) > room)
		need++;

	int right_x = MAX(room - width_of_pieces(right, ARRAY_SIZE(right), need), 0);
	struct canvas rest = canvas_part(canvas, (struct rect){ 0, 0, right_x - 1, 1 });

	draw_pieces(&rest, 0, left, ARRAY_SIZE(left), need);
	draw_pieces(canvas, right_x, right, ARRAY_SIZE(right), need);
	canvas_on_click(canvas, right_x, right_x + canvas_text_width(alert), 0,
			(struct click){ CLICK_KEY, row->alert_key });
}

static struct click key_click(int key)
{
	return (struct click){ CLICK_KEY, key };
}

/* Draws the tabs from `first` to `last`, and returns their width, which does not depend on the open one. */
static int draw_tabs(struct canvas *canvas, const char *const *titles, int first, int last, int current, bool digits)
{
	int x = 0;

	for (int i = first; i <= last; i++) {
		bool open = i == current;
		int left = x;

		if (open)
			x = canvas_text(canvas, x, 0, STYLE_SELECTED, "[");
		if (digits)
			x = canvas_text(canvas, x, 0, open ? STYLE_SELECTED : STYLE_STRONG, "%c ", tab_key(i));
		x = canvas_text(canvas, x, 0, open ? STYLE_SELECTED : STYLE_DIM, "%s%s", titles[i], open ? "]" : "");
		canvas_on_click(canvas, left, x, 0, key_click(tab_key(i)));
		if (i < last)
			x += digits ? GAP : 1;
	}
	return x;
}

static void draw_arrow(struct canvas *canvas, int x, uint32_t arrow, int tab)
{
	canvas_put(canvas, x, 0, STYLE_DIM, arrow);
	canvas_on_click(canvas, x, x + 1, 0, key_click(tab_key(tab)));
}

void tabs_draw(struct canvas *canvas, const char *const *titles, int count, int current)
{
	struct canvas nowhere = { 0 };
	int first = 0, last = count - 1;
	bool digits = draw_tabs(&nowhere, titles, first, last, current, true) <= canvas->width;

	if (draw_tabs(&nowhere, titles, first, last, current, digits) <= canvas->width) {
		draw_tabs(canvas, titles, first, last, current, digits);
		return;
	}

	/* Each end that is cut takes a column for its arrow. */
	while (first < last && draw_tabs(&nowhere, titles, first, last, current, false) >
				       canvas->width - (first > 0) - (last < count - 1)) {
		if (last - current >= current - first)
			last--;
		else
			first++;
	}

	struct canvas between = canvas_part(canvas, (struct rect){ first > 0, 0, canvas->width - (first > 0), 1 });

	draw_tabs(&between, titles, first, last, current, false);
	if (first > 0)
		draw_arrow(canvas, 0, U'◄', first - 1);
	if (last < count - 1)
		draw_arrow(canvas, canvas->width - 1, U'►', last + 1);
}

static int draw_key(struct canvas *canvas, int left, int key, const char *label)
{
	char name[KEY_NAME_MAX];
	int x = canvas_text(canvas, left, 0, STYLE_TITLE, "%s", keys_name(name, key));

	x = canvas_text(canvas, x + 1, 0, STYLE_PLAIN, "%s", label);
	canvas_on_click(canvas, left, x, 0, key_click(key));
	return x + GAP;
}

void key_bar_draw(struct canvas *canvas, const struct key_binding *const *tables)
{
	int x = draw_key(canvas, 0, '?', "Help"), quit_x = canvas->width - canvas_text_width("q Quit");
	char name[KEY_NAME_MAX];

	if (x <= quit_x)
		draw_key(canvas, quit_x, 'q', "Quit");
	for (; *tables; tables++)
		for (const struct key_binding *binding = *tables; binding->key; binding++)
			if (binding->label && x + canvas_text_width(keys_name(name, binding->key)) + 1 +
							      canvas_text_width(binding->label) + GAP <=
						      quit_x)
				x = draw_key(canvas, x, binding->key, binding->label);
}

void prompt_draw(struct canvas *canvas, enum style style, const char *question, const char *answer)
{
	struct canvas nowhere = { .width = canvas->width };
	char text[2048];

	text_format(text, sizeof(text), answer ? "%s %s█" : "%s", question, answer);

	struct canvas rows = canvas_take_bottom(canvas, canvas_paragraph(&nowhere, 0, 0, style, text));

	canvas_clear(&rows);
	canvas_paragraph(&rows, 0, 0, style, text);
	for (int y = 0; y < rows.height; y++)
		canvas_restyle(&rows, y, style);
}

int key_help_draw(struct canvas *canvas, int y, const char *title, const struct key_binding *table)
{
	char names[64], name[KEY_NAME_MAX];

	if (!table || !table->key)
		return y;
	if (title)
		canvas_rule(canvas, y++, title, NULL);
	while (table->key) {
		const char *help = table->help ?: table->label ?: "";

		keys_name(names, table->key);
		for (table++; table->key && !table->help; table++)
			text_append(names, sizeof(names), " %s", keys_name(name, table->key));
		canvas_text(canvas, 1, y, STYLE_STRONG, "%s", names);
		y = canvas_paragraph(canvas, KEY_COLUMN_WIDTH, y + (canvas_text_width(names) >= KEY_COLUMN_WIDTH - 1),
				     STYLE_PLAIN, help);
	}
	return y;
}
