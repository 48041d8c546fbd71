/* What has happened to the cards: resets, hangs, throttling and markers. */
#include "ui/panels/events.h"

#include "ui/app/tui.h"

/* On what the alert was about. */
static void enter(struct tui *tui, void *state)
{
	struct event_table *table = state;
	int count;
	const struct logged_event *alert = event_log_alert(&tui->events, &count);

	table->total = tui->events.total;
	table->list.selected = alert ? (int)(tui->events.event + tui->events.count - 1 - alert) : 0;
}

static void draw(struct tui *tui, void *state, struct canvas *canvas)
{
	events_draw(canvas, &tui->events, tui->card_count > 1, state);
	event_log_mark_seen(&tui->events);
}

static bool act(struct tui *tui, void *state, int action)
{
	struct event_table *table = state;
	const struct logged_event *event = events_selected(&tui->events, table);

	if (action != ACTION_OPEN || !event)
		return list_act(&table->list, action);
	if (tui->source->go_to)
		tui->source->go_to(tui, event->mono_ns);
	if (event->card != EVENT_OF_MACHINE && event->card < tui->card_count)
		tui_select_card(tui, event->card);
	tui_show(tui, tui->screen);
	return true;
}

static const struct key_binding keys[] = {
	{ PRESS_ENTER, ACTION_OPEN, "Open", "Open the overview of the event's GPU; in a replay, at that time" },
	{ 0 },
};

const struct screen events_screen = {
	.title = "Events",
	.rank = 100,
	.hot_key = EVENTS_KEY,
	.help = "What has happened to every card since wavetop started, or in the whole of a replayed log. A reset, a hang, a lost card, an ECC error or a new reason for throttling stays in the top row until this screen has been opened.",
	.keys = keys,
	.state_size = sizeof(struct event_table),
	.enter = enter,
	.draw = draw,
	.act = act,
};
