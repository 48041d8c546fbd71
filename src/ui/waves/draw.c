/* Drawing a wave browser. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "decode/shaders/words.h"
#include "decode/waves/words.h"
#include "ui/waves/browser.h"

#define NOTE_ROWS_MAX 3
#define CODE_ROWS_MIN 4
#define GROUP_ROW "%6s %4s  %-14s  %-20s  %s"
#define NARROW_GROUP_ROW "%6s  %-13s  %s"
#define NARROW_COLUMNS 64
#define WAVE_ROW "%-*s  %-7s  %-18s  %s"

static void draw_heading(const struct wave_browser *browser, struct canvas *canvas)
{
	const struct wave_capture *capture = browser->capture;
	struct canvas top = canvas_take_top(canvas, 2);
	char text[PHRASE_MAX], duration[NUMBER_TEXT_MAX];
	int x;

	canvas_text(&top, 1, 0, STYLE_STRONG, "%s", wave_words_headline(text, capture));
	x = canvas_text(&top, 1, 1, STYLE_DIM, "%s%s%s%s", capture->model.asic.chip->isa,
			capture->chip_assumed ? " (assumed)" : "", *capture->time ? ", as at " : "", capture->time);
	if (capture->halt_ns)
		canvas_text(&top, x, 1, STYLE_DIM, ", halted for %s",
			    number_format_duration(duration, capture->halt_ns));
	for (size_t i = 0; browser->level == LEVEL_GROUPS && i < MIN(capture->notes.count, NOTE_ROWS_MAX); i++) {
		struct canvas room = canvas_part(canvas, (struct rect){ 0, 0, canvas->width, 2 });
		int rows = canvas_paragraph(&room, 1, 0, capture->left_halted ? STYLE_BAD : STYLE_WARNING,
					    capture->notes.text[i]);

		canvas_take_top(canvas, MIN(rows, 2));
	}
}

/* Gives the code what the list does not need, and at least a third. */
static struct canvas take_code_pane(struct canvas *canvas, size_t list_rows, const char *code)
{
	int rows = MIN(text_count_lines(code) + 1, MAX(canvas->height - (int)list_rows - 2, canvas->height * 2 / 5));

	return canvas_take_bottom(canvas, canvas->height < 3 * CODE_ROWS_MIN ? 0 : rows);
}

static void draw_code(struct canvas *canvas, const char *code, struct shader_place place)
{
	char where[SHADER_PHRASE_MAX], title[SHADER_PHRASE_MAX];
	const char *marked = text_after(code, "=>") ? code : strstr(code, "\n=>");
	struct canvas rule = canvas_take_top(canvas, 1);
	int lines = text_count_lines(code), at = marked && marked != code ? lines - text_count_lines(marked + 1) : 0;

	shader_words_place(where, place);
	text_format(title, sizeof(title), "Code%s%s%s", place.fit == FIT_OUTSIDE ? " of uncertain alignment" : "",
		    *where ? ": " : "", where);
	canvas_rule(&rule, 0, title, NULL);
	text_draw_lines(canvas, code, MAX(MIN(at - canvas->height / 2, lines - canvas->height), 0), 0);
}

static void draw_rule(const struct wave_browser *browser, struct canvas *canvas, const char *title, size_t shown,
		      size_t all)
{
	char note[PHRASE_MAX] = "", count[NUMBER_TEXT_MAX];

	if (*browser->filter)
		text_format(note, sizeof(note), "filter \"%s\": %s of ", browser->filter,
			    wave_words_count(count, shown));
	text_append(note, sizeof(note), "%s wave%s", wave_words_count(count, all), all == 1 ? "" : "s");
	canvas_rule(canvas, 0, title, note);
}

/* What the waves wait for, and in which instruction, matters more than where. */
static void draw_group_row(struct canvas *canvas, int row, enum style style, const char *const cell[5])
{
	if (canvas->width < NARROW_COLUMNS)
		canvas_text(canvas, 1, row, style, NARROW_GROUP_ROW, cell[0], cell[3], cell[4]);
	else
		canvas_text(canvas, 1, row, style, GROUP_ROW, cell[0], cell[1], cell[2], cell[3], cell[4]);
}

static void draw_groups(struct wave_browser *browser, struct canvas *canvas)
{
	struct canvas top = canvas_take_top(canvas, 2);
	char count[NUMBER_TEXT_MAX], vmid[NUMBER_TEXT_MAX], pc[NUMBER_TEXT_MAX], wait[WAIT_TEXT_MAX], text[PHRASE_MAX];

	draw_rule(browser, &top, "Groups", browser->shown_wave_count, browser->capture->wave_count);
	draw_group_row(&top, 1, STYLE_DIM, (const char *[]){ "WAVES", "VMID", "PC", "WAITING FOR", "INSTRUCTION" });
	list_fit(&browser->groups, (int)browser->shown_group_count, canvas->height);
	for (int i = browser->groups.top; i < list_end(&browser->groups); i++) {
		const struct wave_group *group = browser->shown_group[i].group;
		const char *cells[] = { wave_words_count(count, browser->shown_group[i].count),
					wave_words_decimal(vmid, group->vmid), wave_words_hex(pc, group->pc),
					wave_wait_label(wait, group->waits), wave_words_instruction(text, group) };

		draw_group_row(canvas, i - browser->groups.top, STYLE_PLAIN, cells);
	}
	if (browser->shown_group_count)
		list_mark(&browser->groups, canvas);
	else
		canvas_text(canvas, 1, 0, STYLE_DIM, "No wave matches the filter. Esc clears it.");
}

static void draw_waves(struct wave_browser *browser, const struct shown_group *shown, struct canvas *canvas)
{
	const struct wave_capture *capture = browser->capture;
	struct canvas top = canvas_take_top(canvas, 2);
	char slot[SLOT_NAME_MAX], vmid[NUMBER_TEXT_MAX], pc[NUMBER_TEXT_MAX], text[PHRASE_MAX];
	int slot_width = capture->shape.xccs > 1 ? 30 : 26;

	text_format(text, sizeof(text), "Waves at %s@%s", wave_words_decimal(vmid, shown->group->vmid),
		    wave_words_hex(pc, shown->group->pc));
	draw_rule(browser, &top, text, shown->count, shown->group->count);
	canvas_text(&top, 2, 1, STYLE_DIM, WAVE_ROW, slot_width, "SLOT", "STATE", "EXEC", "EXCEPTIONS");
	list_fit(&browser->waves, (int)shown->count, canvas->height);
	for (int i = browser->waves.top; i < list_end(&browser->waves); i++) {
		const struct wave *wave = browser->shown_wave[shown->first + (size_t)i];
		char exec[NUMBER_TEXT_MAX];

		canvas_text(canvas, 2, i - browser->waves.top, STYLE_PLAIN, WAVE_ROW, slot_width,
			    wave_capture_slot_name(slot, capture, wave), wave_words_state(&capture->model, wave),
			    wave_words_exec(exec, &capture->model, wave),
			    wave_words_exceptions(text, &capture->model, wave));
	}
	list_mark(&browser->waves, canvas);
}

void wave_browser_draw(struct wave_browser *browser, const char *text, const struct canvas *area)
{
	struct canvas rest = *area, *canvas = &rest;
	const struct shown_group *shown = wave_browser_group(browser);

	draw_heading(browser, canvas);
	if (!browser->capture->wave_count)
		return;
	if (browser->level >= LEVEL_WAVE) {
		text_page_draw(&browser->page,
			       browser->level == LEVEL_MAP ? "Occupancy and shaders" : "Code and registers", text,
			       canvas);
		return;
	}

	bool in_group = browser->level == LEVEL_WAVES && shown;
	struct canvas code = take_code_pane(canvas, in_group ? shown->count : browser->shown_group_count, text);

	if (in_group)
		draw_waves(browser, shown, canvas);
	else
		draw_groups(browser, canvas);
	if (shown)
		draw_code(&code, text,
			  shader_map_find(&browser->capture->shaders, shown->group->vmid, shown->group->pc));
}
