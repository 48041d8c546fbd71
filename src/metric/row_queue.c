#include "metric/row_queue.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

struct row_loss {
	char gpu[GPU_ID_MAX];
	size_t rows;
	struct events events;
};

struct row_queue row_queue_new(size_t capacity, const char *gap_words)
{
	return (struct row_queue){ memory_new(capacity, sizeof(struct row *)), capacity, .gap_words = gap_words };
}

static struct row *pop(struct row_queue *queue)
{
	struct row *row = queue->row[queue->first];

	queue->first = (queue->first + 1) % queue->capacity;
	queue->count--;
	return row;
}

void row_queue_free(struct row_queue *queue)
{
	while (queue->count)
		row_free(pop(queue));
	for (size_t i = 0; i < queue->loss_count; i++)
		events_clear(&queue->loss[i].events);
	free(queue->loss);
	free(queue->row);
}

static struct row_loss *find_loss(struct row_queue *queue, const struct row *row)
{
	for (size_t i = 0; i < queue->loss_count; i++)
		if (!strcmp(queue->loss[i].gpu, row->gpu))
			return &queue->loss[i];
	return NULL;
}

static void drop_oldest(struct row_queue *queue)
{
	struct row *row = pop(queue);
	struct row_loss *loss = find_loss(queue, row);

	if (!loss) {
		loss = ARRAY_APPEND(queue->loss, queue->loss_count, queue->loss_capacity);
		memcpy(loss->gpu, row->gpu, GPU_ID_MAX);
		loss->events.limit = EVENTS_WAITING_MAX;
	}
	loss->rows++;
	events_append(&loss->events, &row->events);
	row_free(row);
}

void row_queue_put(struct row_queue *queue, struct row *row)
{
	if (queue->count == queue->capacity)
		drop_oldest(queue);
	queue->row[(queue->first + queue->count++) % queue->capacity] = row;
}

struct row *row_queue_take(struct row_queue *queue)
{
	struct row *row = queue->count ? pop(queue) : NULL;
	struct row_loss *loss = row ? find_loss(queue, row) : NULL;

	if (loss && loss->rows) {
		events_add(&row->events, EVENT_GAP, "%zu %s", loss->rows, queue->gap_words);
		events_append(&row->events, &loss->events);
		events_clear(&loss->events);
		loss->rows = 0;
	}
	return row;
}

const struct row *row_queue_peek(const struct row_queue *queue, size_t index)
{
	return index < queue->count ? queue->row[(queue->first + index) % queue->capacity] : NULL;
}
