#include "record/hang/recent_rows.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/lock.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/timebase.h"
#include "log/write/encode.h"
#include "metric/row_queue.h"

#define KEPT_NS (30 * SECOND)
#define ROWS_MIN 10
#define ROWS_MAX 4096
#define BUSY_PCT 50

struct recent_rows {
	_Atomic int64_t busy_ns, reset_ns;
	pthread_mutex_t lock; /* Protects the fields below. */
	struct row_queue rows;
	struct events waiting;
};

struct recent_rows *recent_rows_new(void)
{
	struct recent_rows *recent = memory_new(1, sizeof(*recent));

	pthread_mutex_init(&recent->lock, NULL);
	recent->rows = row_queue_new(ROWS_MAX, NULL);
	recent->waiting.limit = EVENTS_WAITING_MAX;
	recent->reset_ns = NEVER;
	return recent;
}

void recent_rows_free(struct recent_rows *recent)
{
	row_queue_free(&recent->rows);
	events_clear(&recent->waiting);
	pthread_mutex_destroy(&recent->lock);
	free(recent);
}

void recent_rows_see_row(struct recent_rows *recent, struct row *row)
{
	struct row_queue *rows = &recent->rows;

	if (events_count(&row->events, EVENT_RESET))
		atomic_compare_exchange_strong(&recent->reset_ns, &(int64_t){ NEVER }, row->mono_ns - row->interval_ns);
	if (row_get(row, METRIC_GPU_BUSY) >= BUSY_PCT)
		recent->busy_ns = row->mono_ns;
	SCOPED_LOCK(&recent->lock);
	events_append(&row->events, &recent->waiting);
	events_clear(&recent->waiting);
	/* Drop old rows before the queue overflows: the log has them, so this is not a gap. */
	while (rows->count == ROWS_MAX ||
	       (rows->count >= ROWS_MIN && row->mono_ns - row_queue_peek(rows, 0)->mono_ns >= KEPT_NS))
		row_free(row_queue_take(rows));
	row_queue_put(rows, row_copy(row));
}

void recent_rows_add_event(struct recent_rows *recent, enum event_kind kind, const char *words)
{
	SCOPED_LOCK(&recent->lock);
	events_add(&recent->waiting, kind, "%s", words);
}

char *recent_rows_csv(struct recent_rows *recent)
{
	const struct row_queue *rows = &recent->rows;
	char *text = NULL;
	size_t size;

	SCOPED_LOCK(&recent->lock);

	FILE *stream = rows->count ? open_memstream(&text, &size) : NULL;

	if (stream) {
		log_encode_header(stream, LOG_CSV, row_queue_peek(rows, 0)->columns);
		for (size_t i = 0; i < rows->count; i++)
			log_encode_row(stream, LOG_CSV, row_queue_peek(rows, i));
		fclose(stream);
	}
	return text;
}

int64_t recent_rows_busy_ns(struct recent_rows *recent)
{
	return recent->busy_ns;
}

int64_t recent_rows_take_reset(struct recent_rows *recent)
{
	return atomic_exchange(&recent->reset_ns, NEVER);
}
