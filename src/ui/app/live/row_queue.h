/* A bounded queue of rows, which it owns. */
#pragma once
#include <stdlib.h>

#include "base/memory.h"
#include "metric/row.h"

struct row_queue {
	struct row **row;
	size_t capacity, first, count;
};

static inline struct row_queue row_queue_new(size_t capacity)
{
	return (struct row_queue){ .row = memory_new(capacity, sizeof(struct row *)), .capacity = capacity };
}

/* NULL if it is empty. */
static inline struct row *row_queue_take(struct row_queue *queue)
{
	if (!queue->count)
		return NULL;

	struct row *row = queue->row[queue->first];

	queue->first = (queue->first + 1) % queue->capacity;
	queue->count--;
	return row;
}

/* Returns false if the oldest row had to go. */
static inline bool row_queue_put(struct row_queue *queue, struct row *row)
{
	bool had_room = queue->count < queue->capacity;

	if (!had_room)
		row_free(row_queue_take(queue));
	queue->row[(queue->first + queue->count++) % queue->capacity] = row;
	return had_room;
}

static inline void row_queue_free(struct row_queue *queue)
{
	while (queue->count)
		row_free(row_queue_take(queue));
	free(queue->row);
}
