#include "analysis/report/events.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static size_t find_kind(struct report_events *events, const struct event *event)
{
	char room[sizeof(events->kind->name)];
	const char *name = event_name(event, room, sizeof(room));
	size_t index = 0;

	while (index < events->kind_count && strcmp(events->kind[index].name, name))
		index++;
	index = MIN(index, EVENT_KINDS_MAX - 1);
	if (index == events->kind_count)
		text_copy(events->kind[events->kind_count++].name, sizeof(room),
			  index == EVENT_KINDS_MAX - 1 ? "other" : name);
	return index;
}

void report_events_add(struct report_events *events, const struct row *row, const struct card *card, int64_t start_ns)
{
	for (size_t i = 0; i < row->events.count; i++) {
		char clean[EVENT_TEXT_MAX];
		const char *text = row->events.event[i].text;

		text += strspn(text, " \t");
		if (!*text)
			continue;

		size_t kind = find_kind(events, &row->events.event[i]);

		events->total++;
		if (++events->kind[kind].count > EVENTS_OF_A_KIND_MAX)
			continue;

		struct report_event *event = ARRAY_APPEND(events->event, events->count, events->capacity);

		*event =
			(struct report_event){ .at_ns = row->mono_ns - start_ns,
					       .time_ns = row->time_ns,
					       .card = card,
					       .text = memory_strdup(text_trim(text_clean(clean, sizeof(clean), text))),
					       .kind = kind };
	}
}

void report_events_clear(struct report_events *events)
{
	for (size_t i = 0; i < events->count; i++)
		free(events->event[i].text);
	free(events->event);
	*events = (struct report_events){ 0 };
}
