#include "ui/model/event_log.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum severity event_severity(enum event_kind kind)
{
	switch (kind) {
	case EVENT_RESET:
	case EVENT_LOST:
	case EVENT_HANG:
		return SEVERITY_FAULT;
	case EVENT_THROTTLE:
	case EVENT_ECC:
		return SEVERITY_WARNING;
	default:
		return SEVERITY_NOTE;
	}
}

/* These come in the row of every card. */
static bool is_of_machine(const struct event *event)
{
	return event->kind == EVENT_MARKER || event->kind == EVENT_SUSPEND || event->kind == EVENT_CLOCK_STEP ||
	       event->kind == EVENT_RESTART || (event->kind == EVENT_GAP && text_after(event->words, ROW_HELD_UP));
}

static const struct logged_event *latest_like(const struct event_log *log, const struct logged_event *like)
{
	for (size_t i = log->count; i-- > 0;) {
		const struct logged_event *event = &log->event[i];

		if (event->kind == like->kind && event->card == like->card && !strcmp(event->words, like->words))
			return event;
	}
	return NULL;
}

static void drop_one(struct event_log *log)
{
	size_t counts[EVENT_UNKNOWN + 1] = { 0 }, oldest = 0;
	enum event_kind commonest = log->event->kind;

	for (size_t i = 0; i < log->count; i++)
		if (++counts[log->event[i].kind] > counts[commonest])
			commonest = log->event[i].kind;
	while (log->event[oldest].kind != commonest)
		oldest++;
	free(log->event[oldest].words);
	memmove(&log->event[oldest], &log->event[oldest + 1], (--log->count - oldest) * sizeof(*log->event));
}

void event_log_add(struct event_log *log, int card, const struct row *row, const struct event *event)
{
	char words[EVENT_TEXT_MAX];
	struct logged_event added = { row->time_ns, row->mono_ns, is_of_machine(event) ? EVENT_OF_MACHINE : card,
				      event->kind, .words = text_clean(words, sizeof(words), event->words) };
	const struct logged_event *earlier = latest_like(log, &added);

	if (earlier && added.card == EVENT_OF_MACHINE && earlier->mono_ns == added.mono_ns)
		return;
	/* A busy card meets the same limit all day, and that is news only once. */
	added.unseen = event_severity(added.kind) > SEVERITY_NOTE &&
		       !(added.kind == EVENT_THROTTLE && earlier && !earlier->unseen);
	text_copy(added.name, sizeof(added.name),
		  event_name(event, (char[sizeof(added.name)]){ 0 }, sizeof(added.name)));
	added.words = memory_strdup(words);
	if (log->count == EVENT_LOG_MAX)
		drop_one(log);
	*ARRAY_APPEND(log->event, log->count, log->capacity) = added;
	log->total++;
}

void event_log_add_row(struct event_log *log, int card, const struct row *row)
{
	for (size_t i = 0; i < row->events.count; i++)
		event_log_add(log, card, row, &row->events.event[i]);
}

void event_log_clear(struct event_log *log)
{
	for (size_t i = 0; i < log->count; i++)
		free(log->event[i].words);
	free(log->event);
	*log = (struct event_log){ 0 };
}

const struct logged_event *event_log_alert(const struct event_log *log, int *count)
{
	const struct logged_event *worst = NULL;

	*count = 0;
	for (size_t i = 0; i < log->count; i++) {
		const struct logged_event *event = &log->event[i];

		*count += event->unseen;
		if (event->unseen && (!worst || event_severity(event->kind) >= event_severity(worst->kind)))
			worst = event;
	}
	return worst;
}

void event_log_mark_seen(struct event_log *log)
{
	for (size_t i = 0; i < log->count; i++)
		log->event[i].unseen = false;
}
