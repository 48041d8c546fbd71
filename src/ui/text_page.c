#include "ui/text_page.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "ui/keys.h"

#define LINE_BYTES_MAX 512
#define COLUMNS_A_STEP 16
#define COLUMN_MAX 160

int text_count_lines(const char *text)
{
	int count = 0;

	for (; (text = strchr(text, '\n')); text++)
		count++;
	return count;
}

void text_draw_lines(struct canvas *canvas, const char *text, int first, int column)
{
	for (int y = -first; *text && y < canvas->height; y++) {
		int length = (int)strcspn(text, "\n");
		enum style style = *text == '=' ? STYLE_ACCENT : *text != ' ' ? STYLE_STRONG : STYLE_PLAIN;

		if (y >= 0 && length > column)
			canvas_text(canvas, 1, y, style, "%.*s", MIN(length - column, LINE_BYTES_MAX), text + column);
		text += length + (text[length] != '\0');
	}
}

bool text_page_act(struct text_page *page, int action)
{
	if (action != ACTION_LEFT && action != ACTION_RIGHT)
		return list_act(&page->lines, action);
	page->column = CLAMP(page->column + (action == ACTION_LEFT ? -COLUMNS_A_STEP : COLUMNS_A_STEP), 0, COLUMN_MAX);
	return true;
}

void text_page_draw(struct text_page *page, const char *title, const char *text, const struct canvas *area)
{
	struct canvas canvas = *area, rule = canvas_take_top(&canvas, 1);
	struct list *lines = &page->lines;
	char note[64];

	lines->scroll_only = true;
	list_fit(lines, text_count_lines(text), canvas.height);
	text_format(note, sizeof(note), "lines %d-%d of %d", lines->top + 1, list_end(lines), lines->count);
	canvas_rule(&rule, 0, title, note);
	text_draw_lines(&canvas, text, lines->top, page->column);
}
