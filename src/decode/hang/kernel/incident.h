/* Groups a log's events by time, and says of each group what came first and how it ended. */
#pragma once
#include "decode/hang/kernel_log.h"

#define INCIDENT_TEXT_MAX 1024

/* Borrows from the log. */
struct incident {
	const struct kernel_event *first, *end; /* `end` is past the last. */
	const struct kernel_event *cause;
};

/* Start with a zeroed one. False after the last. */
bool incident_next(const struct kernel_log *log, struct incident *incident);
/* False if it has only warnings and effects. */
bool incident_is_serious(const struct incident *incident);
/* The one to explain first: the latest of the most serious. The log must have an event. */
struct incident incident_main(const struct kernel_log *log);

/* A few sentences: the cause, what followed, the process and the outcome. Returns `out`. */
char *incident_describe(char out[INCIDENT_TEXT_MAX], const struct incident *incident);
/* What to try, or NULL. */
const char *incident_advice(const struct incident *incident);
/* Sets `summary`, `cause` and `incidents` in `object`. */
void incidents_to_json(struct json_object *object, const struct kernel_log *log);
