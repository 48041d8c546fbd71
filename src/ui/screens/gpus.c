/* Every GPU on one screen. */
#include "ui/app/tui.h"
#include "ui/panels/panels.h"

static const struct key_binding keys[] = {
	{ PRESS_ENTER, ACTION_OPEN, "Open", "Open the overview of the selected GPU" },
	{ 0 },
};

static void enter(struct tui *tui, void *state)
{
	struct list *list = state;

	list->selected = tui->card_index;
	tui->all_cards_visible = true;
}

static void draw(struct tui *tui, void *state, struct canvas *canvas)
{
	struct view *views[GPU_MAX];

	for (int i = 0; i < tui->card_count; i++)
		views[i] = tui->card[i].view;
	cards_draw(canvas, views, tui->card_count, state);
}

static bool act(struct tui *tui, void *state, int action)
{
	struct list *list = state;

	if (action == ACTION_OPEN)
		tui_show(tui, tui->screen);
	else if (list_act(list, action))
		tui_select_card(tui, list->selected);
	else
		return false;
	return true;
}

const struct screen gpus_screen = {
	.title = "GPUs",
	.rank = 50,
	.hot_key = 'a',
	.help = "Every card, with a graph of how busy it is. Looking here wakes none that is asleep. A recording that is started here holds them all.",
	.keys = keys,
	.state_size = sizeof(struct list),
	.enter = enter,
	.draw = draw,
	.act = act,
};
