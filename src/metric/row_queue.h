/* A bounded queue of rows, which it owns. When it is full the oldest row is dropped, and the next row of that card to
 * be taken gets a gap event and the dropped rows' events. The caller does the locking. */
#pragma once
#include "metric/row.h"

struct row_queue {
	struct row **row;
	size_t capacity, first, count;
	const char *gap_words;
	struct row_loss *loss; /* One for each card that has ever lost a row. */
	size_t loss_count, loss_capacity;
};

/* `gap_words` follow the count in the gap event: "rows were dropped because ...". They are borrowed. */
struct row_queue row_queue_new(size_t capacity, const char *gap_words);
void row_queue_free(struct row_queue *queue);

void row_queue_put(struct row_queue *queue, struct row *row);
/* The oldest row, to be freed; NULL if there is none. */
struct row *row_queue_take(struct row_queue *queue);
/* 0 is the oldest. NULL past the newest. */
const struct row *row_queue_peek(const struct row_queue *queue, size_t index);
