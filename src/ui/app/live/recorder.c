#include "ui/app/live/recorder.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "log/write/writer.h"
#include "metric/row_queue.h"
#include "record/metadata.h"

#define QUEUED_ROWS_MAX 4096

struct recorder {
	struct recorder_setup setup;
	struct task *task;

	/* Owned by the writer thread. */
	struct log_meta *meta;
	struct log_writer *writer;
	char *path;
	long long rows_written;
	bool ended;

	pthread_mutex_t lock; /* Protects the fields below; never held across I/O. */
	struct row_queue queue;
	bool stopping;
	struct recorder_status status;
};

static void set_status(struct recorder *recorder, bool failed, const char *message)
{
	pthread_mutex_lock(&recorder->lock);
	text_copy(recorder->status.message, sizeof(recorder->status.message), message);
	text_copy(recorder->status.path, sizeof(recorder->status.path), recorder->path);
	recorder->status.ended = recorder->ended;
	recorder->status.failed = failed;
	pthread_mutex_unlock(&recorder->lock);
	tui_wake(recorder->setup.tui);
}

static void open_log(struct recorder *recorder)
{
	const struct recorder_setup *setup = &recorder->setup;
	struct timebase *time = setup->machine->host->time;
	struct error err;

	recorder->meta = metadata_of_run(setup->machine, NULL, &setup->config, NULL);
	for (size_t i = 0; i < setup->machine->gpus.count; i++)
		if (setup->card == ALL_CARDS || setup->card == (int)i)
			log_meta_add_card(recorder->meta, monitor_card(setup->monitor, i));
	recorder->path = log_pick_name(NULL, "wavetop", time->now(time, CLOCK_REALTIME), "csv");
	recorder->ended =
		log_writer_open(&(struct log_writer_config){ .path = recorder->path }, monitor_columns(setup->monitor),
				recorder->meta, time, &recorder->writer, &err) < 0;
	if (!recorder->ended)
		text_format(err.text, sizeof(err.text), "Recording to %s; r stops.", recorder->path);
	set_status(recorder, recorder->ended, err.text);
}

static void close_log(struct recorder *recorder)
{
	struct error err;
	bool failed = log_writer_close(recorder->writer, &err) < 0;

	if (!failed)
		text_format(err.text, sizeof(err.text), "Recorded %lld row%s to %s", recorder->rows_written,
			    recorder->rows_written == 1 ? "" : "s", recorder->path);
	recorder->ended = true;
	set_status(recorder, failed, err.text);
}

/* `stopping` is read together with the queue, so that no row can come between the two. */
static struct row *take_row(struct recorder *recorder, bool *stopping)
{
	pthread_mutex_lock(&recorder->lock);

	struct row *row = row_queue_take(&recorder->queue);

	*stopping = recorder->stopping;
	pthread_mutex_unlock(&recorder->lock);
	return row;
}

static int64_t write_rows(void *context)
{
	struct recorder *recorder = context;
	const char *notice;
	bool stopping;

	if (!recorder->path)
		open_log(recorder);
	if (recorder->ended)
		return NEVER;
	for (struct row *row; (row = take_row(recorder, &stopping)); row_free(row)) {
		log_writer_add(recorder->writer, row);
		recorder->rows_written++;
	}
	log_writer_flush(recorder->writer);
	if ((notice = log_writer_notice(recorder->writer)))
		set_status(recorder, false, notice);
	if (stopping)
		close_log(recorder);
	return NEVER;
}

static void release(struct recorder *recorder)
{
	if (recorder->meta)
		log_meta_free(recorder->meta);
	row_queue_free(&recorder->queue);
	pthread_mutex_destroy(&recorder->lock);
	free(recorder->path);
	free(recorder);
}

struct recorder *recorder_start(const struct recorder_setup *setup)
{
	struct recorder *recorder = memory_new(1, sizeof(*recorder));
	struct timebase *time = setup->machine->host->time;

	recorder->setup = *setup;
	recorder->queue = row_queue_new(QUEUED_ROWS_MAX, "rows were dropped while the disk was stalled");
	pthread_mutex_init(&recorder->lock, NULL);
	recorder->task = time->task_start(time, "recorder", write_rows, recorder);
	if (recorder->task)
		return recorder;
	release(recorder);
	return NULL;
}

void recorder_add(struct recorder *recorder, const struct row *row)
{
	struct row *copy = row_copy(row);

	pthread_mutex_lock(&recorder->lock);
	row_queue_put(&recorder->queue, copy);
	pthread_mutex_unlock(&recorder->lock);
	recorder->setup.machine->host->time->task_wake(recorder->task);
}

void recorder_stop(struct recorder *recorder)
{
	pthread_mutex_lock(&recorder->lock);
	recorder->stopping = true;
	pthread_mutex_unlock(&recorder->lock);
	recorder->setup.machine->host->time->task_wake(recorder->task);
}

void recorder_status(struct recorder *recorder, struct recorder_status *status)
{
	pthread_mutex_lock(&recorder->lock);
	*status = recorder->status;
	recorder->status.message[0] = '\0';
	pthread_mutex_unlock(&recorder->lock);
}

void recorder_free(struct recorder *recorder, struct recorder_status *status)
{
	recorder_stop(recorder);
	recorder->setup.machine->host->time->task_stop(recorder->task);
	write_rows(recorder);
	recorder_status(recorder, status);
	release(recorder);
}
