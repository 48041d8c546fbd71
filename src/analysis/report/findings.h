/* What the live advice would have said over a run, and what only a whole run can show. */
#pragma once
#include "analysis/advice.h"
#include "analysis/series.h"

struct finding {
	const char *id;
	enum advice_level level;
	double seconds; /* For how long it held. */
	char text[400];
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
	double clock_mhz, free_clock_mhz; /* The mean shader clock of a busy GPU, with the reason and without. */
};

struct judge;

/* Both are borrowed. `card` may be NULL. */
struct judge *judge_new(const struct columns *columns, const struct card *card);
void judge_free(struct judge *judge);
/* `end_ns` is the row's end from the start of the run. */
void judge_add(struct judge *judge, const struct row *row, int64_t end_ns);
/* After the last row. Adds to `findings`. */
void judge_finish(struct judge *judge, struct finding_list *findings, struct throttling throttling[THROTTLE_KINDS]);

/* Adds a finding if minimum VRAM usage keeps rising. `total_mib` may be NAN. */
void find_leak(const struct series *series, size_t track, double total_mib, struct finding_list *findings);
/* Warnings first, then by how long they held. */
void findings_sort(struct finding_list *findings);
