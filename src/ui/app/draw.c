/* One whole frame: the top row, the tabs, a screen or its help, and the key bar. */
#include "base/memory.h"
#include "base/text.h"
#include "metric/bits.h"
#include "ui/app/tui.h"
#include "ui/panels/events.h"
#include "ui/panels/panels.h"

#define TABS_FROM_HEIGHT 10
#define KEY_BAR_FROM_HEIGHT 6
#define HELP_WIDTH_MAX 110

/* A screen's own keys come first. */
static char events_key(const struct tui *tui)
{
	for (int i = 0; i < tui->screen_count; i++)
		if (tui->screen[i].screen->hot_key == EVENTS_KEY && keys_find(tui->current->screen->keys, EVENTS_KEY))
			return tab_key(i);
	return EVENTS_KEY;
}

static void draw_top_row(const struct tui *tui, struct canvas *canvas)
{
	const struct view *view = tui_view(tui);
	struct top_row row = { .simulated = tui->simulated, .mode = "SAVED" };

	text_clean(row.subject, sizeof(row.subject), tui->subject ?: "");
	if (view) {
		if (!tui->subject)
			text_clean(row.subject, sizeof(row.subject),
				   *view->card->name ? view->card->name : view->card->gpu);
		text_copy(row.chip, sizeof(row.chip), view->card->gfx);
		if (tui->card_count > 1)
			text_format(row.place, sizeof(row.place), "GPU %d (of %d)", tui->card_index, tui->card_count);
		if (view->now->state != STATE_ACTIVE)
			text_copy(row.state, sizeof(row.state), row_state_names[view->now->state]);
		if (view->baseline)
			text_copy(row.activity, sizeof(row.activity), "vs baseline");
	}
	row.alert_key = events_key(tui);
	events_describe_alert(&tui->events, tui->card_count > 1, &row);
	if (tui->source)
		tui->source->describe(tui, &row);
	for (const struct open_screen *open = tui->screen; open < tui->screen + tui->screen_count; open++)
		if (open->task && open->job.label)
			text_format(row.activity, sizeof(row.activity), "%s…", open->job.label);
	top_row_draw(canvas, &row);
}

static void draw_tabs(const struct tui *tui, struct canvas *canvas)
{
	const char *titles[SCREENS_MAX];

	for (int i = 0; i < tui->screen_count; i++)
		titles[i] = tui->screen[i].screen->title;
	tabs_draw(canvas, titles, tui->screen_count, (int)(tui->current - tui->screen));
}

static int write_screen_keys(const struct tui *tui, struct canvas *canvas, int y)
{
	for (int i = 0; tui->screen_count > 1 && i < tui->screen_count; i++) {
		const struct screen *screen = tui->screen[i].screen;
		const struct key_binding keys[] = { { tab_key(i), .help = screen->title },
						    { .key = screen->hot_key },
						    { 0 } };

		y = key_help_draw(canvas, y, i ? NULL : "Screens", keys);
	}
	return y;
}

/* The hundreds of single bits explain themselves where they are selected. */
static int write_glossary(const struct view *view, struct canvas *canvas, int y)
{
	struct bit_description bit;

	for (size_t i = 0; i < view->columns->count; i++)
		if (!bit_describe(view->columns->metric[i]->key, &bit))
			y = explanation_draw(canvas, y, view, view->columns->metric[i]);
	return y;
}

/* Starts at row `y`, which is above the canvas when the help is scrolled, and returns the y after it. */
static int write_help(const struct tui *tui, struct canvas *canvas, int y)
{
	const struct screen *screen = tui->current->screen;
	const struct view *view = tui_view(tui);

	if (tui->selected && view)
		y = explanation_draw(canvas, y, view, tui->selected) + 1;
	canvas_rule(canvas, y++, screen->title, "help");
	y = canvas_paragraph(canvas, 1, y, STYLE_PLAIN, screen->help ?: "");
	y = key_help_draw(canvas, y, NULL, screen->keys);
	y = key_help_draw(canvas, y + 1, "On every screen", program_keys);
	y = key_help_draw(canvas, y, NULL, tui->source ? tui->source->keys : NULL);
	y = key_help_draw(canvas, y, NULL, view ? card_keys : NULL);
	y = key_help_draw(canvas, y, NULL, navigation_keys);
	y = write_screen_keys(tui, canvas, y + 1);
	return view ? write_glossary(view, canvas, y + 1) : y;
}

static void draw_help(struct tui *tui, struct canvas *canvas)
{
	struct canvas page = canvas_part(canvas, (struct rect){ 0, 0, HELP_WIDTH_MAX, canvas->height });
	struct canvas nowhere = { .width = page.width };

	tui->help.scroll_only = true;
	list_fit(&tui->help, write_help(tui, &nowhere, 0), page.height);
	write_help(tui, &page, -tui->help.top);
}

static void draw_key_bar(const struct tui *tui, struct canvas *canvas)
{
	static const struct key_binding help_keys[] = { { PRESS_ESCAPE, .label = "Close" },
							{ PRESS_DOWN, .label = "Scroll" },
							{ PRESS_PAGE_DOWN, .label = "Page" },
							{ 0 } };
	static const struct key_binding screen_keys[] = { { PRESS_DIGITS, .label = "Screen" }, { 0 } };
	static const struct key_binding several_card_keys[] = { { 'd', .label = "Next GPU" },
								{ 'a', .label = "All" },
								{ 0 } };
	static const struct key_binding process_keys[] = { { 'K', .label = "Signal" }, { 0 } };
	const struct key_binding *tables[7] = { help_keys };
	size_t count = 0;

	if (!tui->help_open) {
		if (tui->screen_count > 1)
			tables[count++] = screen_keys;
		if (tui->card_count > 1 && !tui->all_cards_visible)
			tables[count++] = several_card_keys;
		if (tui->current->screen->keys)
			tables[count++] = tui->current->screen->keys;
		if (tui->selected_process.view && !tui->selected_process.view->replayed)
			tables[count++] = process_keys;
		if (tui->source)
			tables[count++] = tui->source->keys;
		if (tui->card_count)
			tables[count++] = card_keys;
		tables[count] = NULL;
	}
	key_bar_draw(canvas, tables);
}

void tui_draw(struct tui *tui, struct canvas *canvas)
{
	struct canvas body = *canvas, top = canvas_take_top(&body, 1);
	struct canvas tabs = canvas_take_top(&body, canvas->height >= TABS_FROM_HEIGHT && tui->screen_count > 1);
	struct canvas key_bar = canvas_take_bottom(&body, canvas->height >= KEY_BAR_FROM_HEIGHT);

	if (tui->source && tui->source->draw_strip && canvas->height >= TABS_FROM_HEIGHT) {
		struct canvas strip = canvas_take_top(&body, 1);

		tui->source->draw_strip(tui, &strip);
	}

	struct canvas screen = body, under_top_row = *canvas;

	tui->called = tui->current;
	if (tui->help_open) {
		draw_help(tui, &screen);
	} else {
		tui->selected = NULL;
		tui->selected_process = (struct selected_process){ 0 };
		tui->current->screen->draw(tui, tui->current->state, &screen);
	}
	draw_top_row(tui, &top);
	draw_tabs(tui, &tabs);
	draw_key_bar(tui, &key_bar);
	canvas_take_top(&under_top_row, 1);
	if (tui->prompt.asker)
		prompt_draw(&under_top_row, tui->prompt.answer ? STYLE_STRONG : STYLE_WARNING, tui->prompt.question,
			    tui->prompt.answer ? tui->prompt.text : NULL);
	else if (*tui->message)
		prompt_draw(&body, STYLE_SELECTED, tui->message, NULL);
}
