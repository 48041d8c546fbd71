#include "metric/row.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"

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
	copy->events = (struct events){ 0 };
	events_append(&copy->events, &row->events);
	copy->processes = row->processes ? process_list_copy(row->processes) : NULL;
	copy->average_frame = row->average_frame ? memory_copy(row->average_frame, sizeof(*row->average_frame)) : NULL;
	copy->details = copy->absent = (struct dict){ 0 };
	dict_update(&copy->details, &row->details);
	dict_update(&copy->absent, &row->absent);
	return copy;
}

static void free_extras(struct row *row)
{
	events_clear(&row->events);
	process_list_free(row->processes);
	free(row->average_frame);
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

bool row_saw_reset(const struct row *row)
{
	return row->state == STATE_RESET || events_count(&row->events, EVENT_RESET);
}

bool row_was_held_up(const struct row *row)
{
	for (size_t i = 0; i < row->events.count; i++)
		if (row->events.event[i].kind == EVENT_GAP && text_after(row->events.event[i].words, ROW_HELD_UP))
			return true;
	return false;
}
