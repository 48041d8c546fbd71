#include "core/processes/threads.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "decode/proc_stat.h"
#include "metric/process.h"

#define WATCHED_MAX 8

struct thread {
	int tid;
	uint64_t ticks, gained; /* At its last reading, and since the one before. */
	uint64_t read_in; /* The round; 0 if it has not been read. */
};

struct search {
	struct busiest_thread busiest;
	double unexplained; /* The process's ticks, less those of the threads that were read last round too. */
	double doubtful; /* The most that any other thread gained, over more than one round. */
};

static void read_thread(const struct threads *threads, struct thread *thread, struct search *search)
{
	bool consecutive = thread->read_in && thread->read_in + 1 == threads->round;
	char dir[48], text[512];
	struct task_stat stat;

	text_format(dir, sizeof(dir), "/proc/%d/task/%d", threads->pid, thread->tid);
	host_read_text(threads->host, dir, "stat", text, sizeof(text));
	thread->read_in = threads->round;
	thread->gained = 0;
	if (!task_stat_parse(text, &stat)) /* It has exited. */
		return;
	/* A count that fell is that of a new thread with the same id. */
	thread->gained = stat.ticks - (stat.ticks < thread->ticks ? 0 : thread->ticks);
	thread->ticks = stat.ticks;

	double gained = (double)thread->gained;

	if (!consecutive) {
		search->doubtful = fmax(search->doubtful, gained);
		return;
	}
	search->unexplained -= gained;
	if (gained > search->busiest.ticks) {
		search->busiest.ticks = gained;
		text_copy(search->busiest.name, sizeof(search->busiest.name),
			  thread->tid == threads->pid ? MAIN_THREAD : stat.name);
	}
}

static int by_tid(const void *left, const void *right)
{
	const struct thread *a = left, *b = right;

	return (a->tid > b->tid) - (a->tid < b->tid);
}

struct listing {
	const struct threads *earlier;
	struct thread *thread;
	size_t count, capacity;
};

static bool add_listed(void *context, const char *name)
{
	struct listing *listing = context;
	const struct threads *earlier = listing->earlier;
	uint64_t tid;

	if (!number_parse_unsigned(name, &tid) || tid > INT_MAX)
		return true;

	/* One that last round's listing lacked had used no time by then. */
	struct thread new = { .tid = (int)tid, .read_in = earlier->listed_in };
	const struct thread *known =
		earlier->count ? bsearch(&new, earlier->thread, earlier->count, sizeof(new), by_tid) : NULL;

	*ARRAY_APPEND(listing->thread, listing->count, listing->capacity) = known ? *known : new;
	return true;
}

/* Returns whether every thread has been read in this round. */
static bool sweep(struct threads *threads, size_t budget, struct search *search)
{
	struct listing listing = { .earlier = threads };
	char dir[32];

	if (HOST_CALL(threads->host, list, text_format(dir, sizeof(dir), "/proc/%d/task", threads->pid), add_listed,
		      &listing) < 0 ||
	    !listing.count) {
		free(listing.thread);
		return false;
	}
	qsort(listing.thread, listing.count, sizeof(*listing.thread), by_tid);
	free(threads->thread);
	threads->thread = listing.thread;
	threads->count = listing.count;
	threads->listed_in = threads->round;
	for (size_t i = 0; i < threads->count; i++, threads->next_to_sweep++) {
		struct thread *thread = &threads->thread[threads->next_to_sweep % threads->count];

		if (thread->read_in == threads->round)
			continue;
		if (!budget--)
			return false;
		read_thread(threads, thread, search);
	}
	return true;
}

/* The main thread, and then the one that gained most at its last reading; NULL if no other gained anything. */
static struct thread *next_watched(const struct threads *threads)
{
	struct thread *next = NULL;

	for (struct thread *thread = threads->thread; thread && thread < threads->thread + threads->count; thread++) {
		if (thread->read_in == threads->round)
			continue;
		if (thread->tid == threads->pid)
			return thread;
		if (thread->gained > (next ? next->gained : 0))
			next = thread;
	}
	return next;
}

void threads_start(struct threads *threads, struct host *host, int pid, size_t budget)
{
	*threads = (struct threads){ .host = host, .pid = pid, .round = 1 };
	sweep(threads, budget, &(struct search){ 0 });
}

struct busiest_thread threads_find_busiest(struct threads *threads, double ticks, double tolerance, size_t budget)
{
	struct search search = { .unexplained = ticks };
	struct thread *thread;

	/* No thread ran, so the last readings still hold. */
	if (ticks == 0)
		return search.busiest;
	threads->round++;
	for (int i = 0; i < WATCHED_MAX && (thread = next_watched(threads)); i++)
		read_thread(threads, thread, &search);
	if (search.unexplained <= search.busiest.ticks + tolerance)
		return search.busiest;
	search.busiest.swept = true;

	bool complete = sweep(threads, budget, &search);

	if (fmin(search.unexplained, complete ? search.doubtful : INFINITY) > search.busiest.ticks + tolerance)
		return (struct busiest_thread){ .ticks = NAN, .swept = true };
	return search.busiest;
}

void threads_clear(struct threads *threads)
{
	free(threads->thread);
	*threads = (struct threads){ 0 };
}
