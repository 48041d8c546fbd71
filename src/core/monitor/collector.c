#include "core/monitor/collector.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

/* Lets the interval's last sample arrive. */
#define GRACE_NS (2 * MILLISECOND)
/* Short rows are made in batches, to save wake-ups. */
#define BATCH_NS (20 * MILLISECOND)
#define HELD_UP_NS SECOND
#define CLOCK_JUMP_NS (100 * MILLISECOND)
#define QUEUE_INTERVALS 4096u
#define EVENTS_MAX 64u
#define CARRIED_EVENTS_MAX 2048u

/* How far the other clocks are ahead of CLOCK_MONOTONIC. */
struct clock_offsets {
	int64_t boot_ns, unix_ns;
};

struct collector {
	struct timebase *time;
	struct row_builder *const *assemblies;
	size_t card_count;
	int64_t gather_period_ns;
	struct task *task;
	int fd;

	/* The task's own. */
	struct cadence rows;
	int64_t begin_ns, due_ns;
	bool has_rows;
	struct clock_offsets offsets;
	uint64_t dropped;
	char **carried; /* For each card: the events of its dropped rows. */

	pthread_mutex_t lock;
	struct row **queue;
	size_t capacity, first, queued;
	struct timed_event {
		int64_t time_ns;
		char *text;
	} events[EVENTS_MAX];
	size_t event_count;
};

int collector_new(struct timebase *time, struct row_builder *const *assemblies, size_t count, int64_t gather_period_ns,
		  struct collector **out, struct error *err)
{
	int fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);

	if (fd < 0)
		return error_set(err, -errno, "cannot make the row queue: %s: raise `ulimit -n`", strerror(errno));

	struct collector *collector = *out = memory_new(1, sizeof(*collector));

	*collector = (struct collector){ time, assemblies, count, gather_period_ns, .fd = fd };
	collector->capacity = QUEUE_INTERVALS * count;
	collector->queue = memory_new(collector->capacity, sizeof(*collector->queue));
	collector->carried = memory_new(count, sizeof(*collector->carried));
	pthread_mutex_init(&collector->lock, NULL);
	return 0;
}

void collector_free(struct collector *collector)
{
	if (!collector)
		return;
	collector_stop(collector);
	for (struct row *row; (row = collector_take(collector));)
		row_free(row);
	for (size_t i = 0; i < collector->event_count; i++)
		free(collector->events[i].text);
	for (size_t i = 0; i < collector->card_count; i++)
		free(collector->carried[i]);
	close(collector->fd);
	pthread_mutex_destroy(&collector->lock);
	free(collector->carried);
	free(collector->queue);
	free(collector);
}

static void add_event_at(struct collector *collector, const char *event, int64_t time_ns)
{
	pthread_mutex_lock(&collector->lock);
	if (collector->event_count < EVENTS_MAX)
		collector->events[collector->event_count++] = (struct timed_event){ time_ns, memory_strdup(event) };
	pthread_mutex_unlock(&collector->lock);
}

void collector_add_event(struct collector *collector, const char *event)
{
	add_event_at(collector, event, timebase_now(collector->time));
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
	char event[96], length[NUMBER_TEXT_MAX];

	if (slept_ns > CLOCK_JUMP_NS)
		add_event_at(collector,
			     text_format(event, sizeof(event), "suspend: the system slept for %s",
					 number_format_duration(length, slept_ns)),
			     collector->begin_ns);
	if (llabs(stepped_ns) > CLOCK_JUMP_NS)
		add_event_at(collector,
			     text_format(event, sizeof(event), "clock step: the date was set %s by %s",
					 stepped_ns < 0 ? "back" : "forward",
					 number_format_duration(length, llabs(stepped_ns))),
			     collector->begin_ns);
	collector->offsets = offsets;
}

/* This and enqueue() need the lock. */
static void move_events(struct collector *collector, struct row **rows, size_t count, int64_t end_ns)
{
	size_t kept = 0;

	for (size_t i = 0; i < collector->event_count; i++) {
		struct timed_event event = collector->events[i];

		if (event.time_ns > end_ns) {
			collector->events[kept++] = event;
			continue;
		}
		for (size_t card = 0; card < count; card++)
			row_add_event(rows[card], "%s", event.text);
		free(event.text);
	}
	collector->event_count = kept;
}

static void drop(struct row *row, char **carried)
{
	if (row->event && (!*carried || strlen(*carried) < CARRIED_EVENTS_MAX)) {
		char *joined = *carried ? memory_printf("%s;%s", *carried, row->event) : memory_strdup(row->event);

		free(*carried);
		*carried = joined;
	}
	row_free(row);
}

static void enqueue(struct collector *collector, struct row **rows, size_t count)
{
	bool full = collector->capacity - collector->queued < count;

	if (!full && collector->queued == 0)
		eventfd_write(collector->fd, 1);
	for (size_t card = 0; card < count; card++) {
		if (full) {
			drop(rows[card], &collector->carried[card]);
			continue;
		}
		if (collector->dropped)
			row_add_event(rows[card], "gap: %llu rows were dropped because the output did not keep up",
				      (unsigned long long)collector->dropped);
		row_join_events(rows[card], collector->carried[card]);
		free(collector->carried[card]);
		collector->carried[card] = NULL;
		collector->queue[(collector->first + collector->queued++) % collector->capacity] = rows[card];
	}
	collector->dropped = full ? collector->dropped + 1 : 0;
}

static void end_interval(struct collector *collector, int64_t end_ns, bool on_time)
{
	struct row *rows[GPU_MAX];
	size_t count = collector->card_count;

	for (size_t card = 0; card < count; card++) {
		rows[card] = row_builder_finish(collector->assemblies[card], collector->begin_ns, end_ns, on_time);
		rows[card]->time_ns = end_ns + collector->offsets.unix_ns;
	}
	collector->begin_ns = end_ns;
	collector->has_rows = true;
	pthread_mutex_lock(&collector->lock);
	move_events(collector, rows, count, end_ns);
	enqueue(collector, rows, count);
	pthread_mutex_unlock(&collector->lock);
}

static void end_intervals(struct collector *collector, int64_t until_ns, bool on_time)
{
	for (int64_t end_ns; (end_ns = cadence_next(collector->rows, collector->begin_ns)) <= until_ns;)
		end_interval(collector, end_ns, on_time);
}

/* After Ctrl-Z or a frozen machine, the time without samples is one long row, not thousands. */
static void bridge_gap(struct collector *collector, int64_t now)
{
	int64_t gap_end_ns = cadence_next(collector->rows, now - GRACE_NS) - collector->rows.period_ns;
	char event[96], length[NUMBER_TEXT_MAX];

	end_intervals(collector, MIN(collector->due_ns, gap_end_ns), false);
	add_event_at(collector,
		     text_format(event, sizeof(event), "gap: wavetop was held up for %s",
				 number_format_duration(length, now - collector->due_ns)),
		     collector->begin_ns);
	if (gap_end_ns > collector->begin_ns)
		end_interval(collector, gap_end_ns, false);
}

static int64_t step(void *context)
{
	struct collector *collector = context;
	int64_t now = timebase_now(collector->time);

	notice_clock_jumps(collector);
	if (now - collector->due_ns > HELD_UP_NS)
		bridge_gap(collector, now);
	end_intervals(collector, now - GRACE_NS, true);

	int64_t end_ns = cadence_next(collector->rows, collector->begin_ns);

	for (size_t card = 0; card < collector->card_count; card++)
		row_builder_gather(collector->assemblies[card], collector->begin_ns, end_ns);
	collector->due_ns = CLAMP(end_ns + GRACE_NS, now + BATCH_NS, now + collector->gather_period_ns);
	return collector->due_ns;
}

int collector_start(struct collector *collector, int64_t begin_ns, struct cadence rows, struct error *err)
{
	collector->rows = rows;
	collector->begin_ns = collector->due_ns = begin_ns;
	collector->offsets = read_offsets(collector->time);
	return timebase_start_task(collector->time, "rows", step, collector, &collector->task, err);
}

void collector_stop(struct collector *collector)
{
	timebase_stop_task(collector->time, &collector->task);
}

void collector_finish(struct collector *collector, int64_t end_ns, bool short_row)
{
	notice_clock_jumps(collector);
	if (end_ns - collector->due_ns > HELD_UP_NS)
		bridge_gap(collector, end_ns);
	end_intervals(collector, end_ns, false);
	if (short_row &&
	    (end_ns - collector->begin_ns >= MILLISECOND || collector->event_count || !collector->has_rows))
		end_interval(collector, MAX(end_ns, collector->begin_ns + MICROSECOND), false);
}

int collector_fd(const struct collector *collector)
{
	return collector->fd;
}

struct row *collector_take(struct collector *collector)
{
	struct row *row = NULL;
	eventfd_t ignored;

	pthread_mutex_lock(&collector->lock);
	if (collector->queued) {
		row = collector->queue[collector->first];
		collector->first = (collector->first + 1) % collector->capacity;
		if (--collector->queued == 0)
			eventfd_read(collector->fd, &ignored);
	}
	pthread_mutex_unlock(&collector->lock);
	return row;
}
