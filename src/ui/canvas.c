#include "ui/canvas.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/memory.h"
#include "base/text.h"
#include "ui/keys.h"

#define LINE_MAX_BYTES 2048
#define BRAILLE_BLANK 0x2800u
#define NUMBER_CHARACTERS "0123456789."

static uint32_t to_ascii(uint32_t character)
{
	static const wchar_t fancy[] = L"─│┬┴┼┤├└┌┐┘█▓▒░▚▞·…°±×µ▲▼►◄→←↑↓●≈–—▁▂▃▄▅▆▇■";
	static const char plain[] = "-|+++++++++#%=:x/.~'+xu^v><><^v*~--_..:::##";
	const wchar_t *found = wcschr(fancy, (wchar_t)character);

	_Static_assert(ARRAY_SIZE(fancy) == ARRAY_SIZE(plain), "one replacement for each character");
	if (character < 0x80)
		return character;
	return found ? (uint32_t)plain[found - fancy] : '?';
}

static int width_of(uint32_t character)
{
	int width = character < 0x80 || !text_is_printable(character) ? 1 : wcwidth((wchar_t)character);

	return width < 0 ? 1 : width;
}

struct canvas canvas_new(int width, int height, bool ascii)
{
	struct canvas canvas = {
		memory_new((size_t)(width * height) + 1, sizeof(struct cell)), width, height, width, ascii, false
	};

	canvas_clear(&canvas);
	return canvas;
}

void canvas_free(struct canvas *canvas)
{
	free(canvas->cell);
	*canvas = (struct canvas){ 0 };
}

struct canvas canvas_part(const struct canvas *canvas, struct rect area)
{
	int left = CLAMP(area.x, 0, canvas->width), right = CLAMP(area.x + area.width, left, canvas->width);
	int top = CLAMP(area.y, 0, canvas->height), bottom = CLAMP(area.y + area.height, top, canvas->height);
	struct cell *corner = right > left && bottom > top ? canvas_cell(canvas, left, top) : canvas->cell;

	return (struct canvas){ corner, right - left, bottom - top, canvas->stride, canvas->ascii, canvas->monochrome };
}

struct canvas canvas_take_top(struct canvas *canvas, int height)
{
	struct canvas top = canvas_part(canvas, (struct rect){ 0, 0, canvas->width, height });

	*canvas = canvas_part(canvas, (struct rect){ 0, top.height, canvas->width, canvas->height });
	return top;
}

struct canvas canvas_take_bottom(struct canvas *canvas, int height)
{
	struct canvas bottom = canvas_part(canvas, (struct rect){ 0, canvas->height - height, canvas->width, height });

	canvas->height -= bottom.height;
	return bottom;
}

void canvas_clear(struct canvas *canvas)
{
	for (int y = 0; y < canvas->height; y++)
		for (int x = 0; x < canvas->width; x++)
			*canvas_cell(canvas, x, y) = (struct cell){ ' ', .style = STYLE_PLAIN };
}

int canvas_put(struct canvas *canvas, int x, int y, enum style style, uint32_t character)
{
	int width = width_of(character);

	if (!width || x < 0 || y < 0 || x + width > canvas->width || y >= canvas->height)
		return width;
	if (!text_is_printable(character))
		character = '?';
	else if (canvas->ascii)
		character = to_ascii(character);

	struct cell *cell = canvas_cell(canvas, x, y);

	/* Half of a wide character cannot stay. */
	if (!cell[0].character && x > 0)
		cell[-1].character = ' ';
	if (x + width < canvas->width && !cell[width].character)
		cell[width].character = ' ';
	cell[0] = (struct cell){ character, .style = style };
	if (width == 2)
		cell[1] = (struct cell){ character < 0x80 ? ' ' : 0, .style = style };
	return width;
}

void canvas_restyle(struct canvas *canvas, int y, enum style style)
{
	for (int x = 0; y >= 0 && y < canvas->height && x < canvas->width; x++)
		canvas_cell(canvas, x, y)->style = style;
}

void canvas_on_click(struct canvas *canvas, int left, int right, int y, struct click click)
{
	for (int x = MAX(left, 0); y >= 0 && y < canvas->height && x < MIN(right, canvas->width); x++)
		canvas_cell(canvas, x, y)->click = click;
}

int canvas_text_width(const char *text)
{
	int width = 0;

	while (*text)
		width += width_of(text_next_char(&text));
	return width;
}

/* Where to cut `text` to fit `width` cells. Never inside a number, which would show a wrong value. */
static const char *cut_point(const char *text, int width)
{
	const char *cut = text;

	for (const char *next = text; *next && (width -= width_of(text_next_char(&next))) >= 0;)
		cut = next;
	while (cut > text && *cut && strchr(NUMBER_CHARACTERS, *cut) && strchr(NUMBER_CHARACTERS, cut[-1]))
		cut--;
	return cut;
}

static int put_text(struct canvas *canvas, int x, int y, int right, enum style style, const char *text)
{
	int end = x + canvas_text_width(text);

	if (y < 0 || y >= canvas->height || x >= right)
		return end;
	for (const char *cut = end > right ? cut_point(text, right - x - 1) : strchr(text, '\0'); text < cut;)
		x += canvas_put(canvas, x, y, style, text_next_char(&text));
	if (end > right)
		canvas_put(canvas, x, y, style, U'…');
	return end;
}

int canvas_text(struct canvas *canvas, int x, int y, enum style style, const char *format, ...)
{
	char text[LINE_MAX_BYTES];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	return put_text(canvas, x, y, canvas->width, style, text);
}

int canvas_text_right(struct canvas *canvas, int right, int y, enum style style, const char *format, ...)
{
	char text[LINE_MAX_BYTES];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);

	int x = right - canvas_text_width(text);

	if (x >= 0 && right <= canvas->width)
		put_text(canvas, x, y, right, style, text);
	return x;
}

void canvas_field(struct canvas *canvas, int x, int y, int width, enum style style, const char *text)
{
	put_text(canvas, x, y, MIN(x + width, canvas->width), style, text);
}

/* Where the line that starts at `text` ends: at a newline, the last space that fits, or inside a long word. */
static const char *line_end(const char *text, int width)
{
	const char *space = NULL;

	for (const char *at = text, *next = text;; at = next) {
		uint32_t character = text_next_char(&next);

		if (!character || character == '\n')
			return at;
		if (character == ' ')
			space = at;
		width -= width_of(character);
		if (width < 0)
			return space ?: at > text ? at : next;
	}
}

int canvas_paragraph(struct canvas *canvas, int x, int y, enum style style, const char *text)
{
	for (; *text; y++) {
		const char *end = line_end(text, canvas->width - x);

		for (int at = x; text < end;)
			at += canvas_put(canvas, at, y, style, text_next_char(&text));
		text += *text == ' ' || *text == '\n';
	}
	return y;
}

void canvas_rule(struct canvas *canvas, int y, const char *title, const char *note)
{
	int used = 1;

	for (int x = 0; x < canvas->width; x++)
		canvas_put(canvas, x, y, STYLE_DIM, U'─');
	if (title)
		used = canvas_text(canvas, 1, y, STYLE_TITLE, " %s ", title);
	if (note && *note && used + canvas_text_width(note) + 4 <= canvas->width)
		canvas_text_right(canvas, canvas->width - 1, y, STYLE_DIM, " %s ", note);
}

static bool holds(const struct canvas *canvas, int x, int y, uint32_t character)
{
	return x >= 0 && x < canvas->width &&
	       canvas_cell(canvas, x, y)->character == (canvas->ascii ? to_ascii(character) : character);
}

void canvas_divider(struct canvas *canvas, int x, int top, int bottom)
{
	for (int y = MAX(top, 0); y <= bottom && y < canvas->height; y++) {
		bool crossed = holds(canvas, x, y, U'┴') || (y == top && holds(canvas, x, y, U'│'));
		bool left = holds(canvas, x - 1, y, U'─'), right = holds(canvas, x + 1, y, U'─');

		if (left && right)
			canvas_put(canvas, x, y, STYLE_DIM,
				   y == top && !crossed	     ? U'┬'
				   : y == bottom && y != top ? U'┴'
							     : U'┼');
		else if (holds(canvas, x, y, ' ') && (y < bottom || y == canvas->height - 1))
			canvas_put(canvas, x, y, STYLE_DIM, left ? U'┤' : right ? U'├' : U'│');
	}
}

void canvas_bar(struct canvas *canvas, int x, int y, int width, enum style style, double share)
{
	if (isnan(share))
		return;

	int filled = (int)lround(CLAMP(share, 0, 1) * width);

	for (int i = 0; i < width; i++)
		canvas_put(canvas, x + i, y, i < filled ? style : STYLE_DIM, i < filled ? U'■' : U'·');
}

void canvas_dot(struct canvas *canvas, int dot_x, int dot_y, enum style style)
{
	/* Unicode numbers the bottom row of dots last. */
	static const uint32_t bits[4][2] = { { 0x01, 0x08 }, { 0x02, 0x10 }, { 0x04, 0x20 }, { 0x40, 0x80 } };
	int x = dot_x / 2, y = dot_y / 4;

	if (dot_x < 0 || dot_y < 0 || x >= canvas->width || y >= canvas->height)
		return;

	const struct cell *cell = canvas_cell(canvas, x, y);
	bool adds = (cell->character & ~0xffu) == BRAILLE_BLANK;

	/* A cell has one colour, so lines that run through the same cells take turns. */
	canvas_put(canvas, x, y, adds && x % 2 ? cell->style : style,
		   (adds ? cell->character : BRAILLE_BLANK) | bits[dot_y % 4][dot_x % 2]);
}

char *canvas_dump(const struct canvas *canvas)
{
	char *text = memory_new((size_t)canvas->height * ((size_t)canvas->width * 4 + 1) + 1, 1), *end = text;

	for (int y = 0; y < canvas->height; y++) {
		const char *line = end;

		for (int x = 0; x < canvas->width; x++)
			if (canvas_cell(canvas, x, y)->character)
				end += keys_encode(end, canvas_cell(canvas, x, y)->character);
		while (end > line && end[-1] == ' ')
			end--;
		*end++ = '\n';
	}
	*end = '\0';
	return text;
}
