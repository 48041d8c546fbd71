#include "analysis/compare/words/failures.h"

#include <signal.h>

#include "base/text.h"

/* The statuses of timeout(1), and of a shell whose command was killed. */
#define STATUS_TIMED_OUT 124
#define STATUS_SIGNAL_BASE 128

enum failure { FAILURE_HANG, FAILURE_RESET, FAILURE_LOST, FAILURE_COMMAND, FAILURE_COUNT };

static bool was_stopped(const struct run_faults *faults)
{
	return faults->timed_out || faults->exit_status == STATUS_TIMED_OUT ||
	       faults->exit_status == STATUS_SIGNAL_BASE + SIGINT ||
	       faults->exit_status == STATUS_SIGNAL_BASE + SIGTERM;
}

/* A benchmark that never ends is stopped on purpose, and then every run is. */
static bool all_were_stopped(const struct run_set sides[2])
{
	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < sides[side].count; i++)
			if (!was_stopped(&sides[side].run[i]->faults))
				return false;
	return true;
}

static bool has_failure(const struct run_faults *faults, enum failure failure)
{
	const bool has[FAILURE_COUNT] = { faults->hangs > 0, faults->reset, faults->lost,
					  faults->timed_out || faults->exit_status };

	return has[failure];
}

static const char *describe(const struct run_faults *faults, enum failure failure, char *out, size_t size)
{
	static const char *const words[] = { "hung the GPU", "reset the GPU", "lost the GPU" };
	int status = faults->exit_status;
	const char *signal = status > STATUS_SIGNAL_BASE ? sigabbrev_np(status - STATUS_SIGNAL_BASE) : NULL;

	if (failure != FAILURE_COMMAND)
		return words[failure];
	if (faults->timed_out || status == STATUS_TIMED_OUT)
		return "timed out";
	if (!signal)
		return text_format(out, size, "failed with status %d", status);
	return text_format(out, size, "%s (SIG%s, status %d)",
			   was_stopped(faults) || status == STATUS_SIGNAL_BASE + SIGKILL ? "was killed" : "crashed",
			   signal, status);
}

static void add_failure(struct notes *failures, const struct run_set *runs, int side, enum failure failure)
{
	const struct digest *first = NULL;
	size_t count = 0;
	char room[64];

	for (size_t i = 0; i < runs->count; i++)
		if (has_failure(&runs->run[i]->faults, failure) && !count++)
			first = runs->run[i];
	if (!first)
		return;

	const char *what = describe(&first->faults, failure, room, sizeof(room));

	if (runs->count == 1)
		notes_add(failures, "%c %s.", 'A' + side, what);
	else
		notes_add(failures, "%c %s in %zu of %zu runs, first in %s.", 'A' + side, what, count, runs->count,
			  first->name);
}

void failures_add(struct comparison *comparison, const struct run_set sides[2])
{
	enum failure end = all_were_stopped(sides) ? FAILURE_COMMAND : FAILURE_COUNT;

	for (int side = SIDE_B; side >= SIDE_A; side--)
		for (enum failure failure = 0; failure < end; failure++)
			add_failure(&comparison->failures, &sides[side], side, failure);
}
