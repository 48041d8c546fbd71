#include "metric/row.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define EVENT_MAX 512

const char *const row_state_names[STATE_COUNT] = { "active", "idle", "asleep", "reset", "lost" };

struct row *row_new(const struct columns *columns)
{
	struct row *row = memory_new(1, sizeof(*row));

	row->columns = columns;
	row->value = memory_resize(NULL, columns->count, sizeof(*row->value));
	row_clear(row);
	return row;
}

struct row *row_copy(const struct row *row)
{
	struct row *copy = memory_copy(row, sizeof(*row));

	copy->value = memory_copy(row->value, row->columns->count * sizeof(*row->value));
	copy->event = row->event ? memory_strdup(row->event) : NULL;
	copy->processes = row->processes ? process_list_copy(row->processes) : NULL;
	copy->details = copy->absent = (struct dict){ 0 };
	dict_update(&copy->details, &row->details);
	dict_update(&copy->absent, &row->absent);
	return copy;
}

static void free_extras(struct row *row)
{
	free(row->event);
	process_list_free(row->processes);
	dict_clear(&row->details);
	dict_clear(&row->absent);
}

void row_free(struct row *row)
{
	if (!row)
		return;
	free_extras(row);
	free(row->value);
	free(row);
}

void row_clear(struct row *row)
{
	free_extras(row);
	*row = (struct row){ .columns = row->columns, .value = row->value };
	for (size_t i = 0; i < row->columns->count; i++)
		row->value[i] = NAN;
}

void row_add_event(struct row *row, const char *format, ...)
{
	char event[EVENT_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(event, sizeof(event), format, args);
	va_end(args);
	for (char *at = event; (at = strchr(at, ';'));)
		*at = ',';
	row_join_events(row, text_clean(event, sizeof(event), event));
}

void row_join_events(struct row *row, const char *events)
{
	if (!events || !*events)
		return;

	char *joined = row->event ? memory_printf("%s;%s", row->event, events) : memory_strdup(events);

	free(row->event);
	row->event = joined;
}

bool row_saw_reset(const struct row *row)
{
	return row->state == STATE_RESET ||
	       (row->event && (text_after(row->event, "reset") || strstr(row->event, ";reset")));
}
