/* What a key or a click does: in a prompt, in the help, on a screen, or anywhere. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "ui/app/tui.h"
#include "ui/layout/bars.h"

#define CONTROL(letter) ((letter) - '@')

enum { QUIT = ACTION_OWN, HELP, FREEZE_BASELINE, CLEAR_BASELINE, NEXT_CARD, SIGNAL };

const struct key_binding program_keys[] = {
	{ '?', HELP, NULL, "This help; it begins with the selected metric" },
	{ 'h', HELP, NULL, NULL },
	{ PRESS_F1, HELP, NULL, NULL },
	{ 'q', QUIT, NULL, "Quit" },
	{ PRESS_F10, QUIT, NULL, NULL },
	{ 0 },
};

const struct key_binding card_keys[] = {
	{ 'b', FREEZE_BASELINE, "Baseline",
	  "Freeze a baseline, and show each figure's change from it. It is the time since the marker if there is one, else the last 30 s" },
	{ 'B', CLEAR_BASELINE, NULL, "Clear the baseline" },
	{ 'd', NEXT_CARD, NULL, "Switch to the next GPU" },
	{ 'K', SIGNAL, NULL, "Send a signal to the selected process, after a confirmation" },
	{ PRESS_F9, SIGNAL, NULL, NULL },
	{ 0 },
};

void tui_ask(struct tui *tui, const char *question, const char *initial, tui_answer *answer)
{
	tui->prompt = (struct prompt){ .asker = tui->called, .answer = answer };
	text_copy(tui->prompt.question, sizeof(tui->prompt.question), question);
	text_clean(tui->prompt.text, sizeof(tui->prompt.text), initial ?: "");
}

void tui_confirm(struct tui *tui, const char *question, int action)
{
	tui->prompt = (struct prompt){ .asker = tui->called, .action = action };
	text_format(tui->prompt.question, sizeof(tui->prompt.question), "%s [y/N]", question);
}

static bool act(struct tui *tui, struct open_screen *open, int action)
{
	tui->called = open;
	return open->screen->act && open->screen->act(tui, open->state, action);
}

static void edit(char *text, size_t size, int key)
{
	size_t length = strlen(text);

	if (key == PRESS_BACKSPACE) {
		while (length && (text[--length] & 0xc0) == 0x80)
			continue;
	} else if (key == CONTROL('U')) {
		length = 0;
	} else if (key < PRESS_UP && text_is_printable((uint32_t)key) && length + 4 < size) {
		length += keys_encode(text + length, (uint32_t)key);
	}
	text[length] = '\0';
}

static void press_in_prompt(struct tui *tui, int key)
{
	struct prompt prompt = tui->prompt;

	if (prompt.on_key) {
		prompt.on_key(tui, key);
		return;
	}
	if (prompt.answer && key != PRESS_ENTER && key != PRESS_ESCAPE) {
		edit(tui->prompt.text, sizeof(tui->prompt.text), key);
		return;
	}
	tui->prompt.asker = NULL;
	tui->called = prompt.asker;
	if (prompt.answer && key == PRESS_ENTER)
		prompt.answer(tui, prompt.asker->state, prompt.text);
	else if (!prompt.answer && (key == 'y' || key == 'Y'))
		act(tui, prompt.asker, prompt.action);
}

void tui_show(struct tui *tui, struct open_screen *screen)
{
	tui->current = tui->called = screen;
	tui->all_cards_visible = tui->help_open = false;
	if (screen->screen->enter)
		screen->screen->enter(tui, screen->state);
}

void tui_select_card(struct tui *tui, int index)
{
	tui->card_index = index;
	tui->processes.pid = 0;
	tui_show(tui, tui->current);
}

static void act_anywhere(struct tui *tui, int action)
{
	if (action == QUIT) {
		atomic_store(&tui->quitting, true);
	} else if (action == HELP) {
		tui->help_open = !tui->help_open;
		tui->help.top = 0;
	} else if (action == FREEZE_BASELINE) {
		baseline_freeze(tui);
	} else if (action == CLEAR_BASELINE) {
		baseline_clear(&tui->card[tui->card_index]);
	} else if (action == SIGNAL) {
		signal_prompt_open(tui);
	} else if (tui->card_count > 1) {
		tui_select_card(tui, (tui->card_index + 1) % tui->card_count);
	} else {
		tui_say(tui, "There is no other GPU.");
	}
}

static bool switch_screen(struct tui *tui, int key)
{
	for (int i = 0; i < tui->screen_count; i++) {
		if (key == tab_key(i) || key == tui->screen[i].screen->hot_key) {
			tui_show(tui, &tui->screen[i]);
			return true;
		}
	}
	return false;
}

static void press_in_help(struct tui *tui, int key)
{
	const struct key_binding *binding = keys_find(navigation_keys, key);

	if (binding && (binding->action == ACTION_BACK || binding->action == ACTION_OPEN))
		tui->help_open = false;
	else if (binding || key == ' ')
		list_act(&tui->help, binding ? binding->action : ACTION_PAGE_DOWN);
	else if ((binding = keys_find(program_keys, key)))
		act_anywhere(tui, binding->action);
	else
		switch_screen(tui, key);
}

static void navigate(struct tui *tui, int action)
{
	if (act(tui, tui->current, action))
		return;
	if (action == ACTION_BACK && tui->current != tui->screen)
		tui_show(tui, tui->screen);
	else if (action == ACTION_OPEN && tui->selected)
		act_anywhere(tui, HELP);
}

void tui_press(struct tui *tui, int key)
{
	const struct key_binding *binding;

	tui->message[0] = '\0';
	tui->called = tui->current;
	tui->dirty = true;
	if (tui->prompt.asker)
		press_in_prompt(tui, key);
	else if (tui->help_open)
		press_in_help(tui, key);
	else if ((binding = keys_find(tui->current->screen->keys, key)))
		act(tui, tui->current, binding->action);
	else if (tui->source && (binding = keys_find(tui->source->keys, key)))
		tui->source->act(tui, binding->action);
	else if ((binding = keys_find(program_keys, key)) || (tui->card_count && (binding = keys_find(card_keys, key))))
		act_anywhere(tui, binding->action);
	else if ((binding = keys_find(navigation_keys, key)))
		navigate(tui, binding->action);
	else
		switch_screen(tui, key);
}

/* Returns whether the keys went to another list. */
static bool focus_under(struct tui *tui, struct click under)
{
	const struct screen *screen = tui->current->screen;

	return screen->focus && (under.kind == CLICK_ROW || under.kind == CLICK_PROCESS) &&
	       screen->focus(tui->current->state, under.kind == CLICK_PROCESS);
}

/* A click on the selected row opens it. */
static void click_row(struct tui *tui, struct click under)
{
	if (!focus_under(tui, under) && !under.value)
		navigate(tui, ACTION_OPEN);
	for (int i = 0; i < abs(under.value); i++)
		navigate(tui, under.value > 0 ? ACTION_DOWN : ACTION_UP);
}

void tui_point(struct tui *tui, int key, struct click under)
{
	/* Only the keyboard answers a question. */
	if (tui->prompt.asker)
		return;
	tui->message[0] = '\0';
	tui->dirty = true;
	if (key != PRESS_CLICK) {
		focus_under(tui, under);
		tui_press(tui, key == PRESS_WHEEL_UP ? PRESS_UP : PRESS_DOWN);
	} else if (under.kind == CLICK_KEY) {
		tui_press(tui, under.value);
	} else if (under.kind == CLICK_COLUMN) {
		processes_sort_by(&tui->preferences, under.value);
	} else if (under.kind != CLICK_NOTHING) {
		click_row(tui, under);
	}
}
