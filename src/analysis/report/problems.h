/* What went wrong in a run at a moment: hangs, resets and the like. All are counted, and the first of each kind kept.
 */
#pragma once
#include "analysis/ending.h"
#include "log/read/source.h"

#define PROBLEMS_OF_A_KIND_MAX 100

enum problem_kind {
	PROBLEM_HANG,
	PROBLEM_RESET,
	PROBLEM_LOST,
	PROBLEM_ECC,
	PROBLEM_GAP, /* Time without a row of any card. */
	PROBLEM_DROP, /* Samples, readings or events that the logger says are missing. */
	PROBLEM_KINDS
};
extern const char *const problem_kind_names[PROBLEM_KINDS];

struct problem {
	const struct card *card; /* NULL if it is of the whole log. */
	int64_t at_ns; /* From the start of the run. */
	double seconds; /* Of a gap; else NAN. */
	char words[256];
	char outcome[128], folder[EVENT_TEXT_MAX]; /* Of a hang; either may be empty. */
};

struct problem_list {
	struct problem *problem;
	size_t kept, capacity;
	int64_t count;
};

/* Zero it and set `info`. */
struct problems {
	struct run_info *info;
	struct problem_list of[PROBLEM_KINDS];
	double gap_seconds;
	struct problem longest_gap;
	struct run_ending ending; /* After problems_finish(). */
	bool hangs_watched;
	bool is_sparse; /* Most rows have a gap before them that no event explains. */

	int64_t intervals, unexplained_gaps, end_ns, end_time_ns;
	struct card_problems {
		enum row_state state;
		bool reset_lacks_event;
		size_t hang; /* The number of its last hang among those kept, from 1; else 0. */
		bool has_hang;
	} card[RUN_CARDS_MAX];
};

void problems_add(struct problems *problems, const struct row *row, const struct card *card);
/* It may add to the run's warnings. */
void problems_finish(struct problems *problems);
void problems_clear(struct problems *problems);
/* Ctrl-C is the user's choice, so it is no failure. */
bool problems_command_failed(const struct problems *problems);
