#include "analysis/report/events.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define EVENT_TEXT_MAX 512

static size_t find_kind(struct events *events, const char *text)
{
	char name[sizeof(events->kind->name)];
	size_t index = 0;

	text_clean(name, MIN(strcspn(text, ":") + 1, sizeof(name)), text);
	while (index < events->kind_count && strcmp(events->kind[index].name, name))
		index++;
	index = MIN(index, EVENT_KINDS_MAX - 1);
	if (index == events->kind_count)
		text_copy(events->kind[events->kind_count++].name, sizeof(name),
			  index == EVENT_KINDS_MAX - 1 ? "other" : name);
	return index;
}

void events_add(struct events *events, const struct row *row, int64_t start_ns)
{
	char *copy = memory_strdup(row->event), *cursor = copy, clean[EVENT_TEXT_MAX];

	while (cursor) {
		const char *text = text_trim(strsep(&cursor, ";"));

		if (!*text)
			continue;

		size_t kind = find_kind(events, text);

		events->total++;
		if (++events->kind[kind].count > EVENTS_OF_A_KIND_MAX)
			continue;

		struct event *event = ARRAY_APPEND(events->event, events->count, events->capacity);

		*event = (struct event){ .at_ns = row->mono_ns - start_ns,
					 .time_ns = row->time_ns,
					 .text = memory_strdup(text_clean(clean, sizeof(clean), text)),
					 .kind = kind };
		memcpy(event->gpu, row->gpu, GPU_ID_MAX);
	}
	free(copy);
}

void events_clear(struct events *events)
{
	for (size_t i = 0; i < events->count; i++)
		free(events->event[i].text);
	free(events->event);
	*events = (struct events){ 0 };
}
