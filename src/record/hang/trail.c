#include "record/hang/trail.h"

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

struct trail {
	pthread_mutex_t lock;
	struct row *row[ROWS_MAX];
	size_t first, count;
	char events[2048];
	int64_t busy_ns, reset_ns;
};

struct trail *trail_new(void)
{
	struct trail *trail = memory_new(1, sizeof(*trail));

	pthread_mutex_init(&trail->lock, NULL);
	trail->reset_ns = NEVER;
	return trail;
}

static void drop_oldest(struct trail *trail)
{
	row_free(trail->row[trail->first]);
	trail->first = (trail->first + 1) % ROWS_MAX;
	trail->count--;
}

void trail_free(struct trail *trail)
{
	while (trail->count)
		drop_oldest(trail);
	pthread_mutex_destroy(&trail->lock);
	free(trail);
}

void trail_see_row(struct trail *trail, struct row *row)
{
	pthread_mutex_lock(&trail->lock);
	if (row_saw_reset(row))
		trail->reset_ns = MIN(trail->reset_ns, row->mono_ns - row->interval_ns);
	if (row_get(row, METRIC_GPU_BUSY) >= BUSY_PCT)
		trail->busy_ns = row->mono_ns;
	row_join_events(row, *trail->events ? trail->events : NULL);
	*trail->events = '\0';
	while (trail->count == ROWS_MAX ||
	       (trail->count >= ROWS_MIN && row->mono_ns - trail->row[trail->first]->mono_ns >= KEPT_NS))
		drop_oldest(trail);
	trail->row[(trail->first + trail->count++) % ROWS_MAX] = row_copy(row);
	pthread_mutex_unlock(&trail->lock);
}

void trail_add_event(struct trail *trail, const char *event)
{
	char clean[512];

	text_clean(clean, sizeof(clean), event);
	for (char *at = clean; (at = strchr(at, ';'));)
		*at = ',';
	pthread_mutex_lock(&trail->lock);
	if (strlen(trail->events) + 1 + strlen(clean) < sizeof(trail->events))
		text_append(trail->events, sizeof(trail->events), "%s%s", *trail->events ? ";" : "", clean);
	pthread_mutex_unlock(&trail->lock);
}

char *trail_csv(struct trail *trail)
{
	struct row **rows = memory_new(ROWS_MAX, sizeof(struct row *));
	char *text = NULL;
	size_t count, size;

	pthread_mutex_lock(&trail->lock);
	for (count = 0; count < trail->count; count++)
		rows[count] = row_copy(trail->row[(trail->first + count) % ROWS_MAX]);
	pthread_mutex_unlock(&trail->lock);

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

int64_t trail_busy_ns(struct trail *trail)
{
	pthread_mutex_lock(&trail->lock);

	int64_t busy_ns = trail->busy_ns;

	pthread_mutex_unlock(&trail->lock);
	return busy_ns;
}

int64_t trail_take_reset(struct trail *trail)
{
	pthread_mutex_lock(&trail->lock);

	int64_t reset_ns = trail->reset_ns;

	trail->reset_ns = NEVER;
	pthread_mutex_unlock(&trail->lock);
	return reset_ns;
}
