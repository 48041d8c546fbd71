/* FILE.processes: who used the cards during a CSV log, which has no place for that. docs/jobs.md gives the format. */
#pragma once
#include "base/error.h"
#include "base/notes.h"
#include "log/processes/usage.h"

#define PROCESS_LOG_SUFFIX ".processes"
#define PROCESS_LOG_VERSION 1

struct process_log;

/* The file appears with the first row that has a list of processes. Unless `append`, an earlier one is removed. */
struct process_log *process_log_open(const char *log_path, bool append);
/* These three return 0, or a failure to write: once, until a write succeeds again. What was not written is kept. */
int process_log_add(struct process_log *log, const struct row *row, struct error *err);
/* The log's rows so far are now at `part_path`, so their processes follow them. */
int process_log_rotate(struct process_log *log, const char *part_path, struct error *err);
/* Frees it in any case. All of these do nothing with NULL. */
int process_log_close(struct process_log *log, struct error *err);
/* Forgets every row that was added since the last rotation. */
void process_log_take_back(struct process_log *log);

/* One line of the file: one card over a few seconds. */
struct usage_span {
	char gpu[GPU_ID_MAX];
	int64_t time_ns, interval_ns; /* Its end in Unix time, and its length. */
	int unreadable; /* Processes that could not be looked at. */
	struct usage_table table;
};

/* -EBADMSG if the line is no span, -ENOTSUP if its format is newer. Clear span->table after success. */
int usage_span_parse(const char *line, struct usage_span *span);
/* Calls `see` for each span beside the log. False if there is no such file. Damage gives a warning. */
bool process_log_read(const char *log_path, void (*see)(void *context, const struct usage_span *span), void *context,
		      struct notes *warnings);
