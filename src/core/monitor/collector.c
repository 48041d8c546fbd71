#include "core/monitor/collector.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "metric/row_queue.h"

/* Lets the interval's last sample arrive. */
#define GRACE_NS (2 * MILLISECOND)
/* Short rows are made in batches, to save wake-ups. */
#define BATCH_NS (20 * MILLISECOND)
#define STALL_NS SECOND
#define CLOCK_JUMP_NS (100 * MILLISECOND)
#define QUEUE_INTERVALS 4096u

/* How far the other clocks are ahead of CLOCK_MONOTONIC. */
struct clock_offsets {
	int64_t boot_ns, unix_ns;
};

struct collector {
	struct timebase *time;
	struct row_builder *const *builders;
	size_t card_count;
	int64_t gather_period_ns;
	struct task *task;
	int fd;

	/* Used only by the task. */
	struct ticks rows;
	int64_t begin_ns, due_ns;
	int64_t changed_ns; /* When `rows` last changed. */
	bool has_rows;
	struct clock_offsets offsets;
	struct events events; /* For the next row of every card. */

	pthread_mutex_t lock;
	struct ticks asked; /* Zeroed unless `rows` is to change. */
	struct row_queue queue; /* Whole intervals only, so that an overflow drops whole intervals. */
	struct row_queue taking; /* The rest of the interval that is being taken. */
	struct marker {
		int64_t time_ns;
		char *words;
	} marker[EVENTS_WAITING_MAX];
	size_t marker_count, markers_dropped;
};

int collector_new(struct timebase *time, struct row_builder *const *builders, size_t count, int64_t gather_period_ns,
		  struct collector **out, struct error *err)
{
	int fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);

	if (fd < 0)
		return error_set(err, -errno, "cannot create the row queue: %s: raise `ulimit -n`", strerror(errno));

	struct collector *collector = *out = memory_new(1, sizeof(*collector));

	*collector = (struct collector){ time, builders, count, gather_period_ns, .fd = fd };
	collector->events.limit = EVENTS_WAITING_MAX;
	collector->queue =
		row_queue_new(QUEUE_INTERVALS * count, "rows were dropped because the output did not keep up");
	collector->taking = row_queue_new(count, NULL);
	pthread_mutex_init(&collector->lock, NULL);
	return 0;
}

void collector_free(struct collector *collector)
{
	if (!collector)
		return;
	collector_stop(collector);
	row_queue_free(&collector->queue);
	row_queue_free(&collector->taking);
	events_clear(&collector->events);
	for (size_t i = 0; i < collector->marker_count; i++)
		free(collector->marker[i].words);
	close(collector->fd);
	pthread_mutex_destroy(&collector->lock);
	free(collector);
}

void collector_add_marker(struct collector *collector, const char *words)
{
	int64_t now = timebase_now(collector->time);

	pthread_mutex_lock(&collector->lock);
	if (collector->marker_count < ARRAY_SIZE(collector->marker))
		collector->marker[collector->marker_count++] = (struct marker){ now, memory_strdup(words) };
	else
		collector->markers_dropped++;
	pthread_mutex_unlock(&collector->lock);
}

/* Read again if the thread was preempted between the clocks, which would look like a jump. */
static struct clock_offsets read_offsets(struct timebase *time)
{
	struct clock_offsets offsets;
	int64_t before;

	do {
		before = timebase_now(time);
		offsets = (struct clock_offsets){ time->now(time, CLOCK_BOOTTIME) - before,
						  time->now(time, CLOCK_REALTIME) - before };
	} while (timebase_now(time) - before > MILLISECOND);
	return offsets;
}

static void notice_clock_jumps(struct collector *collector)
{
	struct clock_offsets offsets = read_offsets(collector->time);
	int64_t slept_ns = offsets.boot_ns - collector->offsets.boot_ns;
	int64_t stepped_ns = offsets.unix_ns - collector->offsets.unix_ns - slept_ns;
	char length[NUMBER_TEXT_MAX];

	if (slept_ns > CLOCK_JUMP_NS)
		events_add(&collector->events, EVENT_SUSPEND, "the system slept for %s",
			   number_format_duration(length, slept_ns));
	if (llabs(stepped_ns) > CLOCK_JUMP_NS)
		events_add(&collector->events, EVENT_CLOCK_STEP, "the date was set %s by %s",
			   stepped_ns < 0 ? "back" : "forward", number_format_duration(length, llabs(stepped_ns)));
	collector->offsets = offsets;
}

/* Call with the lock held. */
static void take_markers(struct collector *collector, int64_t end_ns)
{
	size_t kept = 0;

	for (size_t i = 0; i < collector->marker_count; i++) {
		struct marker marker = collector->marker[i];

		if (marker.time_ns > end_ns) {
			collector->marker[kept++] = marker;
			continue;
		}
		events_add(&collector->events, EVENT_MARKER, "%s", marker.words);
		free(marker.words);
	}
	collector->marker_count = kept;
	collector->events.dropped += collector->markers_dropped;
	collector->markers_dropped = 0;
}

static void end_interval(struct collector *collector, int64_t end_ns, bool on_time)
{
	struct row *rows[GPU_MAX];
	size_t count = collector->card_count;

	for (size_t card = 0; card < count; card++) {
		rows[card] = row_builder_finish(collector->builders[card], collector->begin_ns, end_ns, on_time);
		rows[card]->time_ns = end_ns + collector->offsets.unix_ns;
	}
	collector->begin_ns = end_ns;
	collector->has_rows = true;
	pthread_mutex_lock(&collector->lock);
	take_markers(collector, end_ns);
	if (!collector->queue.count)
		eventfd_write(collector->fd, 1);
	for (size_t card = 0; card < count; card++) {
		events_append(&rows[card]->events, &collector->events);
		row_queue_put(&collector->queue, rows[card]);
	}
	pthread_mutex_unlock(&collector->lock);
	events_clear(&collector->events);
}

static int64_t next_end(const struct collector *collector)
{
	return ticks_next(collector->rows, MAX(collector->begin_ns, collector->changed_ns));
}

static void end_intervals(struct collector *collector, int64_t until_ns, bool on_time)
{
	for (int64_t end_ns; (end_ns = next_end(collector)) <= until_ns;)
		end_interval(collector, end_ns, on_time);
}

/* After Ctrl-Z or a frozen machine, the time without samples is one long row, not thousands. */
static void bridge_gap(struct collector *collector, int64_t now)
{
	int64_t gap_end_ns = ticks_next(collector->rows, now - GRACE_NS) - collector->rows.period_ns;
	char length[NUMBER_TEXT_MAX];

	end_intervals(collector, MIN(collector->due_ns, gap_end_ns), false);
	events_add(&collector->events, EVENT_GAP, ROW_HELD_UP " for %s",
		   number_format_duration(length, now - collector->due_ns));
	if (gap_end_ns > collector->begin_ns)
		end_interval(collector, gap_end_ns, false);
}

static void take_new_ticks(struct collector *collector)
{
	pthread_mutex_lock(&collector->lock);
	if (ticks_take(&collector->rows, &collector->asked))
		collector->changed_ns = collector->rows.origin_ns;
	pthread_mutex_unlock(&collector->lock);
}

static int64_t step(void *context)
{
	struct collector *collector = context;
	int64_t now = timebase_now(collector->time);

	notice_clock_jumps(collector);
	if (now - collector->due_ns > STALL_NS)
		bridge_gap(collector, now);
	end_intervals(collector, now - GRACE_NS, true);
	take_new_ticks(collector);

	int64_t end_ns = next_end(collector);

	for (size_t card = 0; card < collector->card_count; card++)
		row_builder_gather(collector->builders[card], collector->begin_ns, end_ns);
	collector->due_ns = CLAMP(end_ns + GRACE_NS, now + BATCH_NS, now + collector->gather_period_ns);
	return collector->due_ns;
}

int collector_start(struct collector *collector, int64_t begin_ns, struct ticks rows, struct error *err)
{
	collector->rows = rows;
	collector->begin_ns = collector->due_ns = collector->changed_ns = begin_ns;
	collector->offsets = read_offsets(collector->time);
	return timebase_start_task(collector->time, "rows", step, collector, &collector->task, err);
}

void collector_set_ticks(struct collector *collector, struct ticks rows)
{
	pthread_mutex_lock(&collector->lock);
	collector->asked = rows;
	pthread_mutex_unlock(&collector->lock);
	collector->time->task_wake(collector->task);
}

void collector_stop(struct collector *collector)
{
	timebase_stop_task(collector->time, &collector->task);
}

void collector_finish(struct collector *collector, int64_t end_ns, bool short_row)
{
	notice_clock_jumps(collector);
	if (end_ns - collector->due_ns > STALL_NS)
		bridge_gap(collector, end_ns);
	end_intervals(collector, end_ns, false);
	if (short_row && (end_ns - collector->begin_ns >= MILLISECOND || collector->events.count ||
			  collector->marker_count || !collector->has_rows))
		end_interval(collector, MAX(end_ns, collector->begin_ns + MICROSECOND), false);
}

int collector_fd(const struct collector *collector)
{
	return collector->fd;
}

struct row *collector_take(struct collector *collector)
{
	pthread_mutex_lock(&collector->lock);
	if (!collector->taking.count)
		while (collector->queue.count && collector->taking.count < collector->card_count)
			row_queue_put(&collector->taking, row_queue_take(&collector->queue));

	struct row *row = row_queue_take(&collector->taking);

	if (row && !collector->taking.count && !collector->queue.count)
		eventfd_read(collector->fd, &(eventfd_t){ 0 });
	pthread_mutex_unlock(&collector->lock);
	return row;
}
