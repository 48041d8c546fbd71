/* Finds the busiest thread of a process, without reading every thread each time. The threads that were busy lately are
 * read first; the others only if the process used enough time beyond theirs to hide a busier one. */
#pragma once
#include "base/host.h"

struct threads {
	struct host *host;
	int pid;
	struct thread *thread; /* By tid. */
	size_t count, next_to_sweep;
	uint64_t round, listed_in;
};

struct busiest_thread {
	double ticks; /* Since the previous call. NAN if a much busier thread may have been missed. */
	char name[32]; /* MAIN_THREAD, or its own. */
	bool swept; /* It took more than the recently busy threads to tell. */
};

/* Takes the first readings, of at most `budget` threads. */
void threads_start(struct threads *threads, struct host *host, int pid, size_t budget);
/* The process has used `ticks` since the previous call. The answer may be up to `tolerance` ticks too low. Beyond the
 * recently busy threads, it reads at most `budget`. */
struct busiest_thread threads_find_busiest(struct threads *threads, double ticks, double tolerance, size_t budget);
void threads_clear(struct threads *threads);
