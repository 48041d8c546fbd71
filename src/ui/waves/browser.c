#include "ui/waves/browser.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "decode/shaders/words.h"
#include "decode/waves/words.h"
#include "ui/keys.h"

/* "cu1" is not in "cu12", but the start of an address is in the address. */
static bool has_word(const char *text, const char *word)
{
	size_t length = strlen(word);
	bool whole_number =
		length && isdigit((unsigned char)word[length - 1]) && word[strspn(word, "0123456789abcdefx")];

	for (const char *found = text; (found = strcasestr(found, word)); found++)
		if (!whole_number || !isdigit((unsigned char)found[length]))
			return true;
	return false;
}

static bool passes(const struct wave_browser *browser, const struct wave_group *group, const struct wave *wave)
{
	const struct wave_model *model = &browser->capture->model;
	char slot[SLOT_NAME_MAX], vmid[NUMBER_TEXT_MAX], pc[NUMBER_TEXT_MAX], phrase[3][PHRASE_MAX];
	char place[SHADER_PHRASE_MAX], text[4 * PHRASE_MAX + SHADER_PHRASE_MAX], words[WAVE_FILTER_MAX], *rest;

	if (!*browser->filter)
		return true;
	text_format(text, sizeof(text), "%s vmid=%s %s %s %s %s %s %s",
		    wave_capture_slot_name(slot, browser->capture, wave), wave_words_decimal(vmid, wave->vmid),
		    wave_words_hex(pc, wave->pc), wave_words_instruction(phrase[0], group),
		    wave_words_wait(phrase[1], wave_waits_for(model, wave, group->code)), wave_words_state(model, wave),
		    wave_words_exceptions(phrase[2], model, wave),
		    shader_words_place(place, shader_map_find(&browser->capture->shaders, wave->vmid, wave->pc)));
	text_copy(words, sizeof(words), browser->filter);
	for (const char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
		bool unwanted = *word == '!' && word[1];

		if (has_word(text, word + unwanted) == unwanted)
			return false;
	}
	return true;
}

void wave_browser_clear(struct wave_browser *browser)
{
	free(browser->shown_wave);
	free(browser->shown_group);
	*browser = (struct wave_browser){ 0 };
}

void wave_browser_set_capture(struct wave_browser *browser, const struct wave_capture *capture)
{
	struct wave_browser fresh = { .capture = capture };

	text_copy(fresh.filter, sizeof(fresh.filter), browser->filter);
	wave_browser_clear(browser);
	*browser = fresh;
	if (!capture)
		return;
	browser->shown_wave = memory_new(capture->wave_count, sizeof(*browser->shown_wave));
	browser->shown_group = memory_new(capture->group_count, sizeof(*browser->shown_group));
	for (size_t i = 0; i < capture->group_count; i++) {
		const struct wave_group *group = &capture->group[i];
		size_t first = browser->shown_wave_count;

		for (const struct wave *wave = group->wave; wave < group->wave + group->count; wave++)
			if (passes(browser, group, wave))
				browser->shown_wave[browser->shown_wave_count++] = wave;
		if (browser->shown_wave_count > first)
			browser->shown_group[browser->shown_group_count++] =
				(struct shown_group){ group, first, browser->shown_wave_count - first };
	}
}

void wave_browser_set_filter(struct wave_browser *browser, const char *filter)
{
	text_trim(text_clean(browser->filter, sizeof(browser->filter), filter + strspn(filter, " ")));
	wave_browser_set_capture(browser, browser->capture);
}

const struct shown_group *wave_browser_group(const struct wave_browser *browser)
{
	return (size_t)browser->groups.selected < browser->shown_group_count
		       ? &browser->shown_group[browser->groups.selected]
		       : NULL;
}

const struct wave *wave_browser_wave(const struct wave_browser *browser)
{
	const struct shown_group *group = wave_browser_group(browser);
	size_t index = (size_t)browser->waves.selected;

	return group && index < group->count ? browser->shown_wave[group->first + index] : NULL;
}

static void open_page(struct wave_browser *browser, enum wave_level level)
{
	browser->level = level;
	browser->page = (struct text_page){ 0 };
}

void wave_browser_toggle_map(struct wave_browser *browser)
{
	enum wave_level next = browser->level == LEVEL_MAP ? browser->level_under_map : LEVEL_MAP;

	browser->level_under_map = browser->level;
	open_page(browser, next);
}

static bool go_in(struct wave_browser *browser)
{
	if (browser->level >= LEVEL_WAVE || !wave_browser_group(browser))
		return false;
	if (browser->level == LEVEL_GROUPS)
		browser->waves = (struct list){ 0 };
	open_page(browser, browser->level + 1);
	return true;
}

static bool go_back(struct wave_browser *browser)
{
	if (browser->level == LEVEL_MAP)
		wave_browser_toggle_map(browser);
	else if (browser->level != LEVEL_GROUPS)
		browser->level--;
	else if (*browser->filter)
		wave_browser_set_filter(browser, "");
	else
		return false;
	return true;
}

bool wave_browser_act(struct wave_browser *browser, int action)
{
	if (action == ACTION_OPEN || action == ACTION_BACK)
		return action == ACTION_OPEN ? go_in(browser) : go_back(browser);
	if (browser->level < LEVEL_WAVE)
		return list_act(browser->level == LEVEL_GROUPS ? &browser->groups : &browser->waves, action);
	return text_page_act(&browser->page, action);
}
