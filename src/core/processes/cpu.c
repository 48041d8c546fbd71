#include "core/processes/cpu.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "core/processes/threads.h"

#define SPAN_MIN_NS (450 * MILLISECOND)
#define FIRST_SPAN_MIN_NS (50 * MILLISECOND)
/* Thread files to read in one update, beyond those of the recently busy threads. */
#define SWEEP_BUDGET 512
#define SWEEP_BUDGET_MIN 16
/* Of a core. So the threads of a process that uses less are never swept. */
#define THREAD_TOLERANCE 0.05

struct process_cpu {
	int pid; /* 0 once it has moved to the next update. */
	int readings;
	int64_t read_ns;
	struct task_stat stat;
	struct threads threads;
	double cpu_pct, top_thread_pct;
	struct busiest_thread busiest;
};

static bool is_due(int readings, int64_t span_ns)
{
	return !readings || span_ns >= (readings == 1 ? FIRST_SPAN_MIN_NS : SPAN_MIN_NS);
}

double machine_cpu_busy_pct(struct machine_cpu *cpu, struct host *host)
{
	int64_t now_ns = host_now(host);
	struct machine_stat stat;
	char text[256];

	if (!is_due(cpu->readings, now_ns - cpu->read_ns))
		return cpu->busy_pct;
	host_read_text(host, "/proc", "stat", text, sizeof(text));
	if (!machine_stat_parse(text, &stat)) {
		cpu->readings = 0;
		return NAN;
	}

	double busy = (double)stat.busy_ticks - (double)cpu->stat.busy_ticks;
	double all = (double)stat.all_ticks - (double)cpu->stat.all_ticks;

	/* The kernel's count of I/O wait can fall. */
	cpu->busy_pct = cpu->readings && all > 0 && busy >= 0 ? fmin(100 * busy / all, 100) : NAN;
	cpu->readings = MIN(cpu->readings + 1, 2);
	cpu->stat = stat;
	cpu->read_ns = now_ns;
	return cpu->busy_pct;
}

static void forget(struct process_cpu *cpu)
{
	threads_clear(&cpu->threads);
	*cpu = (struct process_cpu){ .pid = cpu->pid, .cpu_pct = NAN, .top_thread_pct = NAN };
}

static void measure(struct process_cpu *cpu, const struct task_stat *stat, int64_t span_ns, size_t budget)
{
	double core_ticks = seconds_of(span_ns) * (double)sysconf(_SC_CLK_TCK);
	double ticks = (double)(stat->ticks - cpu->stat.ticks);

	cpu->busiest = threads_find_busiest(&cpu->threads, ticks, THREAD_TOLERANCE * core_ticks, budget);
	/* Whole ticks can add up to a little more than the time that passed, and a thread's to more than its
	 * process's. */
	cpu->cpu_pct = 100 * ticks / core_ticks;
	if (stat->threads == 1 && cpu->stat.threads == 1)
		cpu->cpu_pct = fmin(cpu->cpu_pct, 100);
	cpu->top_thread_pct =
		isnan(cpu->busiest.ticks) ? NAN : fmin(100 * cpu->busiest.ticks / core_ticks, fmin(cpu->cpu_pct, 100));
}

static void read_process(struct process_cpu *cpu, struct host *host, size_t budget)
{
	int64_t now_ns = host_now(host);
	char dir[32], text[512];
	struct task_stat stat;

	if (!is_due(cpu->readings, now_ns - cpu->read_ns))
		return;
	host_read_text(host, text_format(dir, sizeof(dir), "/proc/%d", cpu->pid), "stat", text, sizeof(text));
	if (!task_stat_parse(text, &stat)) {
		forget(cpu);
		return;
	}
	/* Another start time means that the pid was reused. */
	if (cpu->readings && stat.started == cpu->stat.started && stat.ticks >= cpu->stat.ticks) {
		measure(cpu, &stat, now_ns - cpu->read_ns, budget);
	} else {
		forget(cpu);
		threads_start(&cpu->threads, host, cpu->pid, SWEEP_BUDGET);
	}
	cpu->readings = MIN(cpu->readings + 1, 2);
	cpu->stat = stat;
	cpu->read_ns = now_ns;
}

static struct process_cpu take(struct process_cpus *cpus, int pid)
{
	struct process_cpu taken = { .pid = pid };

	for (size_t i = 0; i < cpus->count; i++) {
		if (cpus->process[i].pid == pid) {
			taken = cpus->process[i];
			cpus->process[i] = (struct process_cpu){ 0 };
			break;
		}
	}
	return taken;
}

void process_cpus_update(struct process_cpus *cpus, struct host *host, struct process *processes, size_t count)
{
	struct process_cpus next = { .process = memory_new(count + 1, sizeof(*next.process)), .count = count };
	size_t budget = MAX(SWEEP_BUDGET / MAX(cpus->sweeps, 1), SWEEP_BUDGET_MIN);
	double page_mib = (double)sysconf(_SC_PAGESIZE) / MIB;

	for (size_t i = 0; i < count; i++) {
		struct process *process = &processes[i];
		struct process_cpu *cpu = &next.process[i];

		*cpu = take(cpus, process->pid);
		read_process(cpu, host, budget);
		next.sweeps += cpu->busiest.swept;
		process->started = cpu->stat.started;
		process->cpu_pct = cpu->cpu_pct;
		process->top_thread_pct = cpu->top_thread_pct;
		text_copy(process->top_thread, sizeof(process->top_thread), cpu->busiest.name);
		/* It reads 0 once the main thread has exited. */
		process->rss_mib = cpu->stat.resident_pages ? (double)cpu->stat.resident_pages * page_mib : NAN;
	}
	process_cpus_clear(cpus);
	*cpus = next;
}

void process_cpus_clear(struct process_cpus *cpus)
{
	for (size_t i = 0; i < cpus->count; i++)
		threads_clear(&cpus->process[i].threads);
	free(cpus->process);
	*cpus = (struct process_cpus){ 0 };
}
