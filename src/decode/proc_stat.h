/* CPU time as /proc gives it (fs/proc/array.c, fs/proc/stat.c), in clock ticks. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* /proc/PID/stat, or /proc/PID/task/TID/stat. */
struct task_stat {
	char name[32]; /* Cleaned with text_clean(). */
	char state; /* As ps shows it. */
	int parent;
	uint64_t ticks; /* User and system time, without that of children. */
	uint64_t threads, started, resident_pages;
};

/* The first line of /proc/stat. */
struct machine_stat {
	uint64_t busy_ticks, all_ticks;
};

/* Both return false if `text` is cut short or is something else. */
bool task_stat_parse(const char *text, struct task_stat *out);
bool machine_stat_parse(const char *text, struct machine_stat *out);
