/* The processes of a run, with what each used: from the rows' lists, or else from the file beside each CSV log. */
#pragma once
#include "log/processes/usage.h"
#include "log/read/source.h"

/* Zero it and set `info`, whose warnings it adds to. JSON Lines must be opened with reader_options.processes. */
struct who_ran {
	struct run_info *info;
	struct who_ran_card *card[RUN_CARDS_MAX];

	/* Complete after who_ran_finish(). */
	bool recorded; /* False if the log does not say who ran, which is not to say that nobody did. */
	int unreadable; /* The most processes at one time that wavetop was not allowed to look at. */
	/* One entry a process, most GPU time first. `cards` has a bit for each index of info->card, and the figures are
	 * sums over those cards. Where untimed_s is above 0, gpu_s and energy_j are lower bounds, or NAN. */
	struct usage_table table;
};

/* Only the cards and the time of the rows that are added count, so --from, --to and -d apply by themselves. */
void who_ran_add(struct who_ran *who_ran, const struct row *row);
void who_ran_finish(struct who_ran *who_ran);
void who_ran_clear(struct who_ran *who_ran);
