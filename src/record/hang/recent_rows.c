#include "record/hang/recent_rows.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "base/timebase.h"
#include "log/write/encode.h"

#define KEPT_NS (30 * SECOND)
#define ROWS_MIN 10
#define ROWS_MAX 4096
#define BUSY_PCT 50

struct recent_rows {
	pthread_mutex_t lock;
	struct row *row[ROWS_MAX];
	size_t first, count;
	char events[2048];
	int64_t busy_ns, reset_ns;
};

struct recent_rows *recent_rows_new(void)
{
	struct recent_rows *recent_rows = memory_new(1, sizeof(*recent_rows));

	pthread_mutex_init(&recent_rows->lock, NULL);
	recent_rows->reset_ns = NEVER;
	return recent_rows;
}

static void drop_oldest(struct recent_rows *recent_rows)
{
	row_free(recent_rows->row[recent_rows->first]);
	recent_rows->first = (recent_rows->first + 1) % ROWS_MAX;
	recent_rows->count--;
}

void recent_rows_free(struct recent_rows *recent_rows)
{
	while (recent_rows->count)
		drop_oldest(recent_rows);
	pthread_mutex_destroy(&recent_rows->lock);
	free(recent_rows);
}

void recent_rows_see_row(struct recent_rows *recent_rows, struct row *row)
{
	pthread_mutex_lock(&recent_rows->lock);
	if (row_saw_reset(row))
		recent_rows->reset_ns = MIN(recent_rows->reset_ns, row->mono_ns - row->interval_ns);
	if (row_get(row, METRIC_GPU_BUSY) >= BUSY_PCT)
		recent_rows->busy_ns = row->mono_ns;
	row_join_events(row, *recent_rows->events ? recent_rows->events : NULL);
	*recent_rows->events = '\0';
	while (recent_rows->count == ROWS_MAX ||
	       (recent_rows->count >= ROWS_MIN &&
		row->mono_ns - recent_rows->row[recent_rows->first]->mono_ns >= KEPT_NS))
		drop_oldest(recent_rows);
	recent_rows->row[(recent_rows->first + recent_rows->count++) % ROWS_MAX] = row_copy(row);
	pthread_mutex_unlock(&recent_rows->lock);
}

void recent_rows_add_event(struct recent_rows *recent_rows, const char *event)
{
	char clean[512];

	text_clean(clean, sizeof(clean), event);
	for (char *at = clean; (at = strchr(at, ';'));)
		*at = ',';
	pthread_mutex_lock(&recent_rows->lock);
	if (strlen(recent_rows->events) + 1 + strlen(clean) < sizeof(recent_rows->events))
		text_append(recent_rows->events, sizeof(recent_rows->events), "%s%s", *recent_rows->events ? ";" : "",
			    clean);
	pthread_mutex_unlock(&recent_rows->lock);
}

char *recent_rows_csv(struct recent_rows *recent_rows)
{
	struct row **rows = memory_new(ROWS_MAX, sizeof(struct row *));
	char *text = NULL;
	size_t count, size;

	pthread_mutex_lock(&recent_rows->lock);
	for (count = 0; count < recent_rows->count; count++)
		rows[count] = row_copy(recent_rows->row[(recent_rows->first + count) % ROWS_MAX]);
	pthread_mutex_unlock(&recent_rows->lock);

	FILE *stream = count ? open_memstream(&text, &size) : NULL;

	if (stream)
		log_encode_header(stream, LOG_CSV, rows[0]->columns);
	for (size_t i = 0; i < count; i++) {
		if (stream)
			log_encode_row(stream, LOG_CSV, rows[i]);
		row_free(rows[i]);
	}
	if (stream)
		fclose(stream);
	free(rows);
	return text;
}

int64_t recent_rows_busy_ns(struct recent_rows *recent_rows)
{
	pthread_mutex_lock(&recent_rows->lock);

	int64_t busy_ns = recent_rows->busy_ns;

	pthread_mutex_unlock(&recent_rows->lock);
	return busy_ns;
}

int64_t recent_rows_take_reset(struct recent_rows *recent_rows)
{
	pthread_mutex_lock(&recent_rows->lock);

	int64_t reset_ns = recent_rows->reset_ns;

	recent_rows->reset_ns = NEVER;
	pthread_mutex_unlock(&recent_rows->lock);
	return reset_ns;
}
