#include "ui/profile/view.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "ui/keys.h"

#define BAR_WIDTH 10
#define WIDTH_FOR_BARS 96
#define SHARE_WIDTH 13
#define NOTES_MAX 2
#define SPOT_ROW "%-9s  %-20s  %s"

void profile_view_set(struct profile_view *view, const struct profile *profile)
{
	enum profile_page page = view->page == PAGE_ONE_SHADER ? view->page_before : view->page;

	free(view->spot);
	*view = (struct profile_view){ .profile = profile, .page = page };
}

void profile_view_turn(struct profile_view *view)
{
	view->page = view->page == PAGE_SHADERS ? PAGE_INSTRUCTIONS : PAGE_SHADERS;
}

static int by_address(const void *left, const void *right)
{
	uint64_t a = (*(const struct profile_spot *const *)left)->pc,
		 b = (*(const struct profile_spot *const *)right)->pc;

	return (a > b) - (a < b);
}

static bool open_shader(struct profile_view *view)
{
	const struct profile *profile = view->profile;
	size_t selected = (size_t)view->list[view->page].selected;

	if (view->page == PAGE_ONE_SHADER ||
	    selected >= (view->page == PAGE_SHADERS ? profile->shader_count : profile->spot_count))
		return false;

	view->shader = view->page == PAGE_SHADERS ? selected : profile->spot[selected].shader;
	view->spot = memory_resize(view->spot, profile->spot_count, sizeof(struct profile_spot *));
	view->spot_count = 0;
	for (size_t i = 0; i < profile->spot_count; i++)
		if (profile->spot[i].shader == view->shader)
			view->spot[view->spot_count++] = &profile->spot[i];

	const struct profile_spot *chosen = view->page == PAGE_SHADERS ? view->spot[0] : &profile->spot[selected];

	qsort(view->spot, view->spot_count, sizeof(struct profile_spot *), by_address);
	view->page_before = view->page;
	view->page = PAGE_ONE_SHADER;
	view->list[view->page] = (struct list){ 0 };
	while (view->spot[view->list[view->page].selected] != chosen)
		view->list[view->page].selected++;
	return true;
}

bool profile_view_act(struct profile_view *view, int action)
{
	if (action == ACTION_OPEN)
		return open_shader(view);
	if (action == ACTION_BACK && view->page == PAGE_ONE_SHADER) {
		view->page = view->page_before;
		return true;
	}
	return list_act(&view->list[view->page], action);
}

static void draw_heading(const struct profile *profile, struct canvas *canvas)
{
	struct canvas top = canvas_take_top(canvas, 2);
	char text[SHADER_PHRASE_MAX];
	unsigned waits[WAIT_SETS];
	size_t count = profile_waits(profile, waits);

	canvas_text(&top, 1, 0, STYLE_STRONG, "%s", profile_words_headline(text, profile));
	canvas_text(&top, 1, 1, STYLE_DIM, "%s", profile_words_effort(text, profile));
	text_copy(text, sizeof(text), "Waiting for");
	for (size_t i = 0; i < count; i++) {
		char wait[WAIT_TEXT_MAX];

		text_append(text, sizeof(text), "%s %s %.0f%%", i ? "," : "", wave_wait_label(wait, waits[i]),
			    hits_share(&profile->wait[waits[i]], &profile->all).pct);
	}
	for (size_t i = !count; i <= MIN(profile->about.notes.count, NOTES_MAX); i++) {
		struct canvas room = canvas_part(canvas, (struct rect){ 0, 0, canvas->width, 2 });
		int rows = canvas_paragraph(&room, 1, 0, i ? STYLE_WARNING : STYLE_PLAIN,
					    i ? profile->about.notes.text[i - 1] : text);

		canvas_take_top(canvas, MIN(rows, 2));
	}
}

static int text_column(const struct canvas *canvas)
{
	return 1 + SHARE_WIDTH + (canvas->width >= WIDTH_FOR_BARS ? BAR_WIDTH + 2 : 0);
}

static void draw_share(struct canvas *canvas, int y, struct share share)
{
	char text[NUMBER_TEXT_MAX];

	canvas_text(canvas, 1, y, STYLE_PLAIN, "%s", profile_words_share(text, share));
	if (canvas->width >= WIDTH_FOR_BARS)
		canvas_bar(canvas, 1 + SHARE_WIDTH, y, BAR_WIDTH, STYLE_ACCENT, share.pct / 100);
}

/* The shader of the selected line, and an example of what starts it. */
static void draw_shader(const struct profile *profile, size_t index, const struct profile_spot *spot,
			struct canvas *canvas)
{
	const struct profile_shader *row = &profile->shader[index];
	char text[SHADER_PHRASE_MAX], title[SHADER_PHRASE_MAX];
	int y = 2;

	text_format(title, sizeof(title), "Shader #%zu", index + 1);
	if (spot)
		text_format(text, sizeof(text), "PC 0x%llx", (unsigned long long)spot->pc);
	canvas_rule(canvas, 0, title, spot ? text : NULL);
	canvas_text(canvas, 1, 1, STYLE_PLAIN, "%s", profile_words_shader(text, profile, row));
	if (row->shader && *shader_words_launch(text, row->shader))
		canvas_text(canvas, 1, y++, STYLE_DIM, "%s", text);
	if (row->shader && *shader_words_extent(text, &row->shader->launch))
		canvas_text(canvas, 1, y, STYLE_DIM, "%s", text);
}

static const struct profile_spot *spot_at(const struct profile_view *view, int index)
{
	if (view->page == PAGE_SHADERS)
		return NULL;
	return view->page == PAGE_ONE_SHADER ? view->spot[index] : &view->profile->spot[index];
}

static void draw_row(const struct profile_view *view, int index, struct canvas *canvas, int y)
{
	const struct profile *profile = view->profile;
	const struct profile_spot *spot = spot_at(view, index);
	char offset[NUMBER_TEXT_MAX], wait[SHADER_PHRASE_MAX], text[SHADER_PHRASE_MAX];

	draw_share(canvas, y, profile_share(profile, spot ? &spot->count : &profile->shader[index].count));
	if (spot)
		canvas_text(canvas, text_column(canvas), y, STYLE_PLAIN, SPOT_ROW, profile_words_offset(offset, spot),
			    profile_words_wait(wait, &spot->count), profile_words_instruction(text, spot));
	else
		canvas_text(canvas, text_column(canvas), y, STYLE_PLAIN, "#%d %s", index + 1,
			    profile_words_shader(text, profile, &profile->shader[index]));
}

void profile_view_draw(struct profile_view *view, const struct canvas *area)
{
	static const char *const titles[] = { "Instructions, hottest first", "Shaders, hottest first",
					      "One shader's sampled instructions, in order" };
	const struct profile *profile = view->profile;
	const size_t counts[] = { profile->spot_count, profile->shader_count, view->spot_count };
	struct list *list = &view->list[view->page];
	struct canvas rest = *area;
	char note[NUMBER_TEXT_MAX];

	draw_heading(profile, &rest);
	if (!profile->spot_count)
		return;

	struct canvas top = canvas_take_top(&rest, 2), bottom = canvas_take_bottom(&rest, rest.height < 8 ? 0 : 4);

	list_fit(list, (int)counts[view->page], rest.height);
	canvas_rule(&top, 0, titles[view->page],
		    text_format(note, sizeof(note), "%d of %d", list->selected + 1, list->count));
	canvas_text(&top, 1, 1, STYLE_DIM, "%6s %4s", "SHARE", "+/-");
	canvas_text(&top, text_column(&top), 1, STYLE_DIM, view->page == PAGE_SHADERS ? "%s%.0s%.0s" : SPOT_ROW,
		    "SHADER", "WAITING FOR", "INSTRUCTION");
	for (int i = list->top; i < list_end(list); i++)
		draw_row(view, i, &rest, i - list->top);
	list_mark(list, &rest);

	const struct profile_spot *spot = spot_at(view, list->selected);

	draw_shader(profile, spot ? spot->shader : (size_t)list->selected, spot, &bottom);
}
