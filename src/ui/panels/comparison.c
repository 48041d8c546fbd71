#include "ui/panels/comparison.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define KEY_WIDTH_MIN 22
#define VERDICT_WIDTH 19 /* Only a remark after the verdict can be longer. */
#define KEY_WIDTH_MAX 44
#define TABLE_ROWS_MIN 4

enum { BEFORE, AFTER, DELTA, PERCENT, INTERVAL, VERDICT, FIELD_COUNT };
static const char *const headings[FIELD_COUNT] = { "A", "B", "CHANGE", "%", "95% INTERVAL", "VERDICT" };
/* The order in which a narrow table gives columns up. */
static const int drop_order[] = { PERCENT, AFTER, BEFORE, INTERVAL, DELTA };

struct line {
	const struct change *change;
	struct change_text text;
};

struct widths {
	int key, field[FIELD_COUNT]; /* 0 leaves a field out. */
};

static const char *field_of(const struct line *line, int field)
{
	const struct change_text *text = &line->text;
	const char *const fields[FIELD_COUNT] = { text->mean[SIDE_A], text->mean[SIDE_B], text->delta,
						  text->percent,      text->interval,	  text->verdict };

	return fields[field];
}

static struct widths measure(const struct line *lines, int count, int width)
{
	struct widths widths = { .key = KEY_WIDTH_MIN };
	int room = width - 1;

	for (int field = 0; field < FIELD_COUNT; field++) {
		widths.field[field] = canvas_text_width(headings[field]) + 2;
		for (int i = 0; i < count; i++)
			widths.field[field] =
				MAX(widths.field[field], canvas_text_width(field_of(&lines[i], field)) + 2);
		room -= field == VERDICT ? MIN(widths.field[field], VERDICT_WIDTH) : widths.field[field];
	}
	for (int i = 0; i < count; i++)
		widths.key = CLAMP(canvas_text_width(lines[i].change->metric->key), widths.key, KEY_WIDTH_MAX);
	for (size_t i = 0; i < ARRAY_SIZE(drop_order) && room < KEY_WIDTH_MIN; i++) {
		room += widths.field[drop_order[i]];
		widths.field[drop_order[i]] = 0;
	}
	widths.key = CLAMP(room, 1, widths.key);
	return widths;
}

static enum style style_of(const struct change *change)
{
	int merit = change_merit(change);

	if (change->verdict != VERDICT_CHANGED)
		return STYLE_DIM;
	return merit > 0 ? STYLE_GOOD : merit < 0 ? STYLE_BAD : STYLE_STRONG;
}

/* The headings if `line` is NULL. */
static void draw_line(struct canvas *canvas, int y, const struct line *line, const struct widths *widths)
{
	int x = 1 + widths->key;

	canvas_field(canvas, 1, y, widths->key, line ? STYLE_PLAIN : STYLE_DIM,
		     line ? line->change->metric->key : "METRIC");
	for (int field = 0; field < FIELD_COUNT; x += widths->field[field++]) {
		const char *text = line ? field_of(line, field) : headings[field];
		enum style style = !line ? STYLE_DIM : field <= AFTER ? STYLE_PLAIN : style_of(line->change);

		if (field == VERDICT)
			canvas_text(canvas, x + 2, y, style, "%s", text);
		else if (widths->field[field])
			canvas_text_right(canvas, x + widths->field[field], y, style, "%s", text);
	}
}

/* All of the selected line, whatever the table had room for. */
static void draw_selected(struct canvas *canvas, const struct line *line)
{
	const struct change_text *text = &line->text;
	char words[512];

	text_format(words, sizeof(words), "%s in A, %s in B", text->mean[SIDE_A], text->mean[SIDE_B]);
	if (*text->percent)
		text_append(words, sizeof(words), " (%s)", text->percent);
	text_append(words, sizeof(words), ": %s.", text->verdict);
	canvas_rule(canvas, 0, line->change->metric->key, NULL);
	canvas_paragraph(canvas, 1, 1, STYLE_PLAIN, words);
}

static int write_notes(struct canvas *canvas, const struct comparison *comparison)
{
	char text[1024];
	int y = 1;

	for (size_t i = 0; i < comparison->difference_count; i++) {
		const struct setup_difference *difference = &comparison->difference[i];

		text_format(text, sizeof(text), "%s differs: %s in A, %s in B.", difference->what,
			    difference->value[SIDE_A], difference->value[SIDE_B]);
		y = canvas_paragraph(canvas, 1, y, STYLE_WARNING, text);
	}
	for (size_t i = 0; i < comparison->notes.count; i++)
		y = canvas_paragraph(canvas, 1, y, STYLE_DIM, comparison->notes.text[i]);
	canvas_rule(canvas, 0, "Notes", y > canvas->height ? "i shows them all" : NULL);
	return y > 1 ? y : 0;
}

static void draw_heading(struct canvas *canvas, const struct comparison *comparison, const char *const names[2])
{
	char title[320], length[2][NUMBER_TEXT_MAX];

	for (int side = SIDE_A; side <= SIDE_B; side++)
		number_format_duration(length[side], llround(comparison->duration_s[side] * 1e9));
	text_format(title, sizeof(title), "A: %s (%s)   B: %s (%s)", names[SIDE_A], length[SIDE_A], names[SIDE_B],
		    length[SIDE_B]);
	canvas_rule(canvas, 0, title, comparison->simulated ? "simulated" : NULL);
	canvas_take_top(canvas, canvas_paragraph(canvas, 1, 1, STYLE_STRONG, comparison->summary));
}

void comparison_draw(struct canvas *canvas, const struct comparison *comparison, const char *const names[2],
		     struct comparison_table *table)
{
	struct line *lines = memory_new(comparison->count + 1, sizeof(*lines));
	struct canvas body = *canvas, nowhere = { .width = canvas->width };
	int count = 0;

	for (size_t i = 0; i < comparison->count; i++) {
		const struct change *change = &comparison->change[i];

		if (table->all || change->verdict == VERDICT_CHANGED ||
		    (!change->detail && change->verdict != VERDICT_CONSTANT)) {
			lines[count].change = change;
			change_describe(change, &lines[count++].text);
		}
	}
	draw_heading(&body, comparison, names);

	int room = table->all_notes ? body.height : body.height < 3 * TABLE_ROWS_MIN ? 0 : body.height / 4;
	struct canvas notes = canvas_take_bottom(&body, MIN(write_notes(&nowhere, comparison), room));
	struct canvas selected = canvas_take_bottom(&body, body.height < TABLE_ROWS_MIN + 3 ? 0 : 2);
	struct canvas heading = canvas_take_top(&body, 1);
	struct widths widths = measure(lines, count, canvas->width);

	write_notes(&notes, comparison);
	draw_line(&heading, 0, NULL, &widths);
	list_fit(&table->list, count, body.height);
	for (int i = table->list.top; i < list_end(&table->list); i++)
		draw_line(&body, i - table->list.top, &lines[i], &widths);
	list_mark(&table->list, &body);
	if (count)
		draw_selected(&selected, &lines[table->list.selected]);
	table->metric = count ? lines[table->list.selected].change->metric : NULL;
	free(lines);
}
