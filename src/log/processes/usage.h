/* What each process used of a card: GPU time, energy and memory, summed over rows. docs/jobs.md gives the method. */
#pragma once
#include "metric/row.h"

#define USAGE_PROCESSES_MAX 1024

struct process_usage {
	int pid;
	uint64_t started; /* As in struct process. */
	char name[64], container[64];
	uint64_t cards; /* A bit for each, as the table's owner numbers them. */
	double gpu_s, energy_j, peak_vram_mib; /* NAN if unknown. */
	double untimed_s; /* GPU time that may have been its own, and is not in gpu_s. */
	bool estimated; /* Some of gpu_s comes from the card's load, since the kernel does not time its queues. */
};

/* A zeroed table is empty. When it is full, the half that used least is summed into `others`. */
struct usage_table {
	struct process_usage *process;
	size_t count, capacity;
	struct process_usage others; /* Its pid is 0. */
	int64_t other_count;
};

/* A pid that is used again is another process. Without start times, only the name can tell. */
bool usage_same_process(const struct process_usage *a, const struct process_usage *b);
/* False if so little of its GPU time is known that gpu_s and energy_j would mislead. */
bool usage_is_timed(const struct process_usage *usage);
/* Adds times and energy, and keeps the higher peak. */
void usage_add(struct process_usage *sum, const struct process_usage *more);
/* To the entry of the same process and cards, or to a new one. */
void usage_table_add(struct usage_table *table, const struct process_usage *usage);
/* NULL if it has no entry. */
const struct process_usage *usage_table_find(const struct usage_table *table, const struct process *process);
/* Forgets the processes that are not in the list. */
void usage_table_keep_listed(struct usage_table *table, const struct process_list *list);
/* Most GPU time first. */
void usage_table_sort(struct usage_table *table);
void usage_table_clear(struct usage_table *table);

/* Turns the rows of one card into usage. A list of processes stands for the rows since the list before it. Zero it. */
struct usage_meter {
	uint64_t cards; /* For the entries. */
	struct process_list *list; /* The last. */
	double seconds, joules; /* Of the rows since then. */
	bool has_energy;
	double power_w;
	int64_t power_ns;
	struct mean_load {
		double sum, seconds;
	} busy, shaders;
};

void usage_meter_add(struct usage_meter *meter, const struct row *row, struct usage_table *table);
/* Counts the rows after the last list as that list says, and frees it. */
void usage_meter_finish(struct usage_meter *meter, struct usage_table *table);
