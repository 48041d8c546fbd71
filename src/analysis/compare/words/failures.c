#include "analysis/compare/words/failures.h"

#include <signal.h>

#include "base/text.h"

/* The status of timeout(1). */
#define STATUS_TIMED_OUT 124

enum failure { FAILURE_BREAKS_OFF, FAILURE_HANG, FAILURE_RESET, FAILURE_LOST, FAILURE_COMMAND, FAILURE_COUNT };

static bool timed_out(const struct run_ending *ending)
{
	return ending->timed_out || ending->exit_status == STATUS_TIMED_OUT;
}

static bool was_stopped(const struct run_ending *ending)
{
	return timed_out(ending) || ending->exit_status == EXIT_SIGNAL_BASE + SIGINT ||
	       ending->exit_status == EXIT_SIGNAL_BASE + SIGTERM;
}

/* A benchmark that never ends is stopped on purpose, and then every run is that gets so far. */
static bool all_were_stopped(const struct run_set sides[2])
{
	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; i < sides[side].count; i++) {
			const struct run_ending *ending = &sides[side].run[i]->faults.ending;

			if (!was_stopped(ending) && !ending->breaks_off)
				return false;
		}
	}
	return true;
}

static bool has_failure(const struct run_faults *faults, enum failure failure)
{
	const bool has[FAILURE_COUNT] = { faults->ending.breaks_off, faults->hangs > 0, faults->reset, faults->lost,
					  faults->ending.timed_out || faults->ending.exit_status > 0 };

	return has[failure];
}

/* What follows the side's letter. */
static const char *describe(const struct run_ending *ending, enum failure failure, char *out, size_t size)
{
	static const char *const words[] = { "'s log breaks off (a frozen machine, or wavetop was killed)",
					     " hung the GPU", " reset the GPU", " lost the GPU" };
	int status = ending->exit_status;

	if (failure != FAILURE_COMMAND)
		return words[failure];
	if (timed_out(ending))
		return " timed out";
	if (!ending_signal(ending))
		return text_format(out, size, " failed with status %d", status);
	return text_format(out, size, " %s (SIG%s, status %d)",
			   was_stopped(ending) || status == EXIT_SIGNAL_BASE + SIGKILL ? "was killed" : "crashed",
			   ending_signal(ending), status);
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

	const char *what = describe(&first->faults.ending, failure, room, sizeof(room));

	if (runs->count == 1)
		notes_add(failures, "%c%s.", 'A' + side, what);
	else
		notes_add(failures, "%c%s in %zu of %zu runs, first in %s.", 'A' + side, what, count, runs->count,
			  first->name);
}

void failures_add(struct comparison *comparison, const struct run_set sides[2])
{
	enum failure end = all_were_stopped(sides) ? FAILURE_COMMAND : FAILURE_COUNT;

	for (int side = SIDE_B; side >= SIDE_A; side--)
		for (enum failure failure = 0; failure < end; failure++)
			add_failure(&comparison->failures, &sides[side], side, failure);
}
