/* What happened during a row. A log's cell has "kind" or "kind: words" for each event, joined by ';'. */
#pragma once
#include <stddef.h>

/* The names are a file format: add new ones, never rename. docs/logging.md says what each means. */
enum event_kind {
	EVENT_MARKER,
	EVENT_RESET,
	EVENT_RECOVERED,
	EVENT_LOST,
	EVENT_FOUND,
	EVENT_THROTTLE,
	EVENT_PARTITIONS,
	EVENT_ECC,
	EVENT_SUSPEND,
	EVENT_CLOCK_STEP,
	EVENT_RESTART,
	EVENT_GAP,
	EVENT_DISK_FULL,
	EVENT_WRITE_ERROR,
	EVENT_CARD,
	EVENT_HANG,
	EVENT_CAPTURE,
	EVENT_NO_HANG,
	EVENT_UNKNOWN /* Only from a file. */
};
extern const char *const event_kind_names[EVENT_UNKNOWN];

/* The words of a hang or a capture end with this and its folder. Readers rely on it. */
#define EVENT_SAVED_IN ", saved in "
#define EVENT_TEXT_MAX 512
/* The default limit for events that wait for a row. */
#define EVENTS_WAITING_MAX 256

struct event {
	enum event_kind kind;
	char *text; /* Whole, exactly as in the log. */
	const char *words; /* The part of `text` after the colon; "" if there is none. */
};

/* A zeroed one is empty, and has no limit. */
struct events {
	struct event *event;
	size_t count, capacity;
	size_t limit; /* For each kind, so that a flood of one never hides another. */
	size_t dropped; /* Those past the limit. */
};

/* The words are cleaned, and get ',' for each ';'. They may be empty. */
void events_add(struct events *events, enum event_kind kind, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* Adds those of a log's cell. */
void events_parse(struct events *events, const char *cell);
/* Adds copies, and a gap event if `from` has dropped any. */
void events_append(struct events *events, const struct events *from);
/* Keeps the limit. */
void events_clear(struct events *events);

size_t events_count(const struct events *events, enum event_kind kind);
/* The log's cell, to be freed; NULL if there is no event. */
char *events_format(const struct events *events);
/* The name of its kind, even if that is unknown. Points into `out`. */
const char *event_name(const struct event *event, char *out, size_t size);
