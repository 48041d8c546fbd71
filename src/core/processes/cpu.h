/* CPU use of the machine, and of the processes that use a card. The kernel counts it in ticks of 10 ms, so after the
 * first figure each one covers about half a second or more, and is held until the next. */
#pragma once
#include "base/host.h"
#include "decode/proc_stat.h"
#include "metric/process.h"

/* Zeroed at first. */
struct machine_cpu {
	struct machine_stat stat;
	int64_t read_ns;
	int readings;
	double busy_pct;
};

/* NAN on the first call, and if /proc/stat cannot be read. */
double machine_cpu_busy_pct(struct machine_cpu *cpu, struct host *host);

/* Zeroed at first. */
struct process_cpus {
	struct process_cpu *process;
	size_t count;
	size_t sweeps; /* In the last update. They share a budget. */
};

/* Sets the CPU figures and the resident memory of each of `processes`, and forgets all others. */
void process_cpus_update(struct process_cpus *cpus, struct host *host, struct process *processes, size_t count);
void process_cpus_clear(struct process_cpus *cpus);
