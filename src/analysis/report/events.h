/* A run's events. Each kind has a limit of its own, so that a flood of one never hides a marker or a reset. */
#pragma once
#include "metric/card.h"

#define EVENTS_OF_A_KIND_MAX 500
#define EVENT_KINDS_MAX 16

struct report_event {
	int64_t at_ns; /* From the start of the run. */
	int64_t time_ns;
	const struct card *card;
	char *text;
	size_t kind; /* An index into `kind`. */
};

/* A zeroed one is empty. */
struct report_events {
	struct report_event *event;
	size_t count, capacity;
	int64_t total; /* With those past the limits. */
	struct report_event_kind {
		char name[24]; /* What comes before the colon. The last kind is "other". */
		int64_t count;
	} kind[EVENT_KINDS_MAX];
	size_t kind_count;
};

void report_events_add(struct report_events *events, const struct row *row, const struct card *card, int64_t start_ns);
void report_events_clear(struct report_events *events);
