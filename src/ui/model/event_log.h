/* The events of every card, in bounded memory, and which of them the user has yet to see. */
#pragma once
#include "metric/row.h"

#define EVENT_LOG_MAX 1000
#define EVENT_OF_MACHINE (-1)

struct logged_event {
	int64_t time_ns, mono_ns; /* Of its row. */
	int card; /* An index, or EVENT_OF_MACHINE. */
	enum event_kind kind;
	char name[24], *words;
	bool unseen;
};

/* A zeroed one is empty. */
struct event_log {
	struct logged_event *event; /* The oldest first. */
	size_t count, capacity;
	int64_t total; /* With those that were dropped. */
};

/* When the log is full, the commonest kind loses its oldest, so a flood of throttling never hides a reset. */
void event_log_add(struct event_log *log, int card, const struct row *row, const struct event *event);
void event_log_add_row(struct event_log *log, int card, const struct row *row);
void event_log_clear(struct event_log *log);

enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_FAULT };
enum severity event_severity(enum event_kind kind);

/* The latest of the most severe unseen events, or NULL. `count` is how many are unseen. */
const struct logged_event *event_log_alert(const struct event_log *log, int *count);
void event_log_mark_seen(struct event_log *log);
