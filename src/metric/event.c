#include "metric/event.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

const char *const event_kind_names[EVENT_UNKNOWN] = { "marker",	   "reset",	  "recovered",	"lost",
						      "found",	   "throttle",	  "partitions", "ecc",
						      "suspend",   "clock step",  "restart",	"gap",
						      "disk full", "write error", "card",	"hang",
						      "capture",   "no hang" };

static void push(struct events *events, enum event_kind kind, const char *text)
{
	if (events->limit && events_count(events, kind) >= events->limit) {
		events->dropped++;
		return;
	}

	char *copy = memory_strdup(text), *colon = strchr(copy, ':');

	*ARRAY_APPEND(events->event, events->count, events->capacity) =
		(struct event){ kind, copy, colon ? colon + 1 + strspn(colon + 1, " ") : "" };
}

void events_add(struct events *events, enum event_kind kind, const char *format, ...)
{
	char words[EVENT_TEXT_MAX], text[EVENT_TEXT_MAX];

	TEXT_FORMAT_ARGS(words, format);
	text_format(text, sizeof(text), "%s%s%s", event_kind_names[kind], *words ? ": " : "", words);
	for (char *at = text; (at = strchr(at, ';'));)
		*at = ',';
	push(events, kind, text_clean(text, sizeof(text), text));
}

const char *event_name(const struct event *event, char *out, size_t size)
{
	const char *text = event->text + strspn(event->text, " \t");

	return text_trim(text_clean(out, MIN(strcspn(text, ":") + 1, size), text));
}

void events_parse(struct events *events, const char *cell)
{
	char *copy = memory_strdup(cell), *rest = *copy ? copy : NULL, room[32];

	for (struct event event; (event.text = strsep(&rest, ";"));) {
		const char *name = event_name(&event, room, sizeof(room));

		for (event.kind = 0; event.kind < EVENT_UNKNOWN && strcmp(name, event_kind_names[event.kind]);)
			event.kind++;
		push(events, event.kind, event.text);
	}
	free(copy);
}

void events_append(struct events *events, const struct events *from)
{
	for (size_t i = 0; i < from->count; i++)
		push(events, from->event[i].kind, from->event[i].text);
	if (from->dropped)
		events_add(events, EVENT_GAP, "%zu events were dropped because one row had too many", from->dropped);
}

void events_clear(struct events *events)
{
	for (size_t i = 0; i < events->count; i++)
		free(events->event[i].text);
	free(events->event);
	*events = (struct events){ .limit = events->limit };
}

size_t events_count(const struct events *events, enum event_kind kind)
{
	size_t count = 0;

	for (size_t i = 0; i < events->count; i++)
		count += events->event[i].kind == kind;
	return count;
}

char *events_format(const struct events *events)
{
	size_t size = 0;

	for (size_t i = 0; i < events->count; i++)
		size += strlen(events->event[i].text) + 1;

	char *cell = size ? memory_new(size, 1) : NULL, *end = cell;

	for (size_t i = 0; cell && i < events->count; i++)
		end = stpcpy(stpcpy(end, i ? ";" : ""), events->event[i].text);
	return cell;
}
