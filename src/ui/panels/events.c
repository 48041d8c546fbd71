#include "ui/panels/events.h"

#include <time.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define DATE_FROM_WIDTH 76
#define CARD_WIDTH 5
#define NAME_WIDTH 13
#define DETAIL_HEIGHT 4
#define DETAIL_FROM_HEIGHT 10

static const enum style severity_styles[] = { STYLE_PLAIN, STYLE_WARNING, STYLE_BAD };

/* Local time, as dmesg -T and journalctl show it; the monotonic clock for a log without dates. */
static char *format_time(char out[NUMBER_TEXT_MAX], const struct logged_event *event, bool with_date)
{
	time_t seconds = (time_t)(event->time_ns / SECOND);
	struct tm local;

	if (!event->time_ns || !localtime_r(&seconds, &local) ||
	    !strftime(out, NUMBER_TEXT_MAX, with_date ? "%b %e %T" : "%T", &local))
		text_format(out, NUMBER_TEXT_MAX, "%.0f s", seconds_of(event->mono_ns));
	return out;
}

static const char *next_step_for(enum event_kind kind)
{
	switch (kind) {
	case EVENT_RESET:
		return "dmesg has the driver's report. With --on-hang DIR, wavetop saves the evidence of each hang.";
	case EVENT_HANG:
		return "While it lasts, w shows where the waves are stuck.";
	case EVENT_LOST:
		return "See dmesg, and check the card's cable or slot.";
	case EVENT_THROTTLE:
		return "The Sensors screen shows how often each limit holds the clock down.";
	default:
		return "";
	}
}

/* The headings if `event` is NULL. */
static void draw_line(struct canvas *canvas, int y, const struct logged_event *event, bool several_cards)
{
	bool with_date = canvas->width >= DATE_FROM_WIDTH;
	enum severity severity = event ? event_severity(event->kind) : SEVERITY_NOTE;
	int x = with_date ? 19 : 12;
	char text[NUMBER_TEXT_MAX];

	canvas_field(canvas, 2, y, x - 3, STYLE_DIM, event ? format_time(text, event, with_date) : "TIME");
	if (several_cards) {
		if (event && event->card != EVENT_OF_MACHINE)
			canvas_text(canvas, x, y, STYLE_PLAIN, "%3d", event->card);
		else
			canvas_text(canvas, x, y, STYLE_DIM, event ? "all" : "GPU");
		x += CARD_WIDTH;
	}
	if (severity == SEVERITY_FAULT)
		canvas_put(canvas, 1, y, STYLE_BAD, '!');
	canvas_field(canvas, x, y, NAME_WIDTH - 1, event ? severity_styles[severity] : STYLE_DIM,
		     event ? event->name : "EVENT");
	canvas_text(canvas, x + NAME_WIDTH, y, event ? STYLE_PLAIN : STYLE_DIM, "%s", event ? event->words : "DETAIL");
}

static void draw_detail(struct canvas *canvas, const struct logged_event *event)
{
	canvas_rule(canvas, 0, event->name, NULL);
	canvas_paragraph(canvas, 1, canvas_paragraph(canvas, 1, 1, STYLE_PLAIN, event->words), STYLE_DIM,
			 next_step_for(event->kind));
}

const struct logged_event *events_selected(const struct event_log *log, const struct event_table *table)
{
	return (size_t)table->list.selected < log->count ? &log->event[log->count - 1 - (size_t)table->list.selected]
							 : NULL;
}

void events_draw(struct canvas *canvas, const struct event_log *log, bool several_cards, struct event_table *table)
{
	struct canvas body = *canvas, rule = canvas_take_top(&body, 1);
	struct list *list = &table->list;
	char note[64];

	text_format(note, sizeof(note), "%zu", log->count);
	if (log->total > (int64_t)log->count)
		text_append(note, sizeof(note), " of %lld", (long long)log->total);
	canvas_rule(&rule, 0, "Events, newest first", note);
	if (!log->count) {
		canvas_paragraph(&body, 1, 0, STYLE_DIM, "None so far. Resets, hangs, throttling and markers go here.");
		return;
	}

	struct canvas headings = canvas_take_top(&body, 1);
	struct canvas detail = canvas_take_bottom(&body, canvas->height >= DETAIL_FROM_HEIGHT ? DETAIL_HEIGHT : 0);

	if (list->selected)
		list->selected += (int)MIN(log->total - table->total, EVENT_LOG_MAX);
	table->total = log->total;
	list_fit(list, (int)log->count, body.height);
	draw_line(&headings, 0, NULL, several_cards);
	for (int i = list->top; i < list_end(list); i++)
		draw_line(&body, i - list->top, &log->event[log->count - 1 - (size_t)i], several_cards);
	list_mark(list, &body);
	draw_detail(&detail, events_selected(log, table));
}

void events_describe_alert(const struct event_log *log, bool several_cards, struct top_row *row)
{
	int count;
	const struct logged_event *event = event_log_alert(log, &count);
	char time[NUMBER_TEXT_MAX];

	if (!event)
		return;
	row->fault = event_severity(event->kind) == SEVERITY_FAULT;
	text_copy(row->alert, sizeof(row->alert), "!");
	if (several_cards)
		text_append(row->alert, sizeof(row->alert), " GPU %d", event->card);
	text_append(row->alert, sizeof(row->alert), " %s %s", event->name, format_time(time, event, false));
	if (count > 1)
		text_append(row->alert, sizeof(row->alert), " +%d", count - 1);
}
