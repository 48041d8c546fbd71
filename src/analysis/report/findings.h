/* What the live advice would have said over a run, and what only a whole run can show. */
#pragma once
#include "analysis/advice.h"
#include "analysis/clock/wall_clock.h"
#include "analysis/frames/pacing.h"
#include "analysis/series.h"

struct finding {
	const char *id;
	enum advice_level level;
	double seconds; /* For how long it held. */
	char verdict[96]; /* How the text begins. */
	char text[512];
	bool is_repeat; /* Another finding tells of the same cause, so only scripts need it. */
	const char *cause; /* As in struct advice. */
};

struct finding_list {
	struct finding *finding;
	size_t count, capacity;
};

#define THROTTLE_KINDS 3

/* For one of the firmware's reasons to throttle. */
struct throttling {
	const char *reason; /* "power", "current" or "thermal" */
	bool known;
	double seconds, busy_seconds; /* Time throttled, and time throttled while busy. */
	double clock_mhz, free_clock_mhz; /* The mean shader clock of a busy GPU, with the reason and with none. */
};

struct judge;

/* Both are borrowed. `card` may be NULL. */
struct judge *judge_new(const struct columns *columns, const struct card *card);
void judge_free(struct judge *judge);
/* `end_ns` is the row's end from the start of the run. */
void judge_add(struct judge *judge, const struct row *row, int64_t end_ns);
/* After the last row. Adds to `findings`. */
void judge_finish(struct judge *judge, const struct wall_clock *clock, struct finding_list *findings,
		  struct throttling throttling[THROTTLE_KINDS]);

/* Adds a finding if minimum VRAM usage keeps rising. `total_mib` may be NAN. */
void find_leak(const struct series *series, size_t track, const struct wall_clock *clock, double total_mib,
	       struct finding_list *findings);
/* Adds a finding if there are hitches. `start_ns` is the start of the run on the frames' clock. */
void find_stutter(const struct pacing *pacing, const struct wall_clock *clock, int64_t start_ns,
		  struct finding_list *findings);
/* Warnings first, then by how long they held. */
void findings_sort(struct finding_list *findings);
/* Of the one that held longest; "" if there is none. */
const char *findings_main_verdict(const struct finding_list *findings);
