/* CPU time in /proc: the stat files of the machine, its processes and their threads (fs/proc/stat.c, array.c). */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "sim/kernel/kernel.h"

#define TICK_NS 1e7
#define SYSTEM_SHARE 5 /* One tick in so many is the kernel's. */
#define WORKLOAD_WORKERS 4
#define WORKLOAD_RSS_MIB 3200
#define FIRST_TID 3000000

struct sim_thread {
	struct sim_thread *next;
	struct sim *sim;
	struct sim_node *process, *folder;
	struct sim_card *card; /* If not NULL, its time follows this card's load. */
	int pid, tid;
	char name[16];
	unsigned rss_mib;
	int64_t started_ns, since_ns;
	double share, earlier_ns; /* Of a core since `since_ns`, and its time before that. */
};

static double time_ns(const struct sim_thread *thread)
{
	if (!thread->card)
		return thread->earlier_ns + thread->share * (double)(host_now(&thread->sim->host) - thread->since_ns);

	struct sim_work work = sim_card_work(sim_card_now(thread->sim, thread->card->index));

	return thread->tid == thread->pid ? work.main_thread : work.worker_threads / WORKLOAD_WORKERS;
}

static void print_stat(FILE *out, const struct sim_thread *thread, double ns, int threads)
{
	const struct sim_node *parent = thread->process->subject;
	long long ticks = (long long)(ns / TICK_NS);

	fprintf(out, "%d (%s) S %s %d %d 0 -1 4194304 0 0 0 0 %lld %lld 0 0 20 0 %d 0 %lld 0 %lld 0\n", thread->tid,
		thread->name, parent ? parent->name : "0", thread->pid, thread->pid, ticks - ticks / SYSTEM_SHARE,
		ticks / SYSTEM_SHARE, threads, (long long)((double)thread->started_ns / TICK_NS),
		((long long)thread->rss_mib << 20) / sysconf(_SC_PAGESIZE));
}

static void show_thread(const struct sim_node *node, FILE *out)
{
	print_stat(out, node->subject, time_ns(node->subject), 1);
}

/* A process keeps the time of its threads that have exited. */
static void show_process(const struct sim_node *node, FILE *out)
{
	const struct sim_thread *leader = node->subject;
	double ns = 0;
	int threads = 0;

	for (const struct sim_thread *thread = leader->sim->threads; thread; thread = thread->next) {
		if (thread->process != leader->process)
			continue;
		ns += time_ns(thread);
		threads += !thread->folder->error;
	}
	print_stat(out, leader, ns, threads);
}

static void show_machine(const struct sim_node *node, FILE *out)
{
	const struct sim *sim = node->subject;
	double all_ns = SIM_CORES * (double)timebase_now(sim->host.time), busy_ns = 0;

	for (const struct sim_thread *thread = sim->threads; thread; thread = thread->next)
		busy_ns += time_ns(thread);

	long long busy = (long long)(busy_ns / TICK_NS), idle = (long long)(fmax(all_ns - busy_ns, 0) / TICK_NS);

	fprintf(out, "cpu  %lld 0 %lld %lld 0 0 0 0 0 0\n", busy - busy / SYSTEM_SHARE, busy / SYSTEM_SHARE, idle);
}

static const struct sim_file_ops thread_ops = { .show = show_thread };
static const struct sim_file_ops process_ops = { .show = show_process };
static const struct sim_file_ops machine_ops = { .show = show_machine };

static struct sim_thread *add_thread(struct sim *sim, int pid, int tid, const char *name, double cpu_pct)
{
	struct sim_thread *thread = memory_new(1, sizeof(*thread));
	struct sim_node *process = sim_add_folder(sim->tree, "proc/%d", pid);

	*thread = (struct sim_thread){ .next = sim->threads,
				       .sim = sim,
				       .process = process,
				       .folder = sim_add_folder(process, "task/%d", tid),
				       .pid = pid,
				       .tid = tid,
				       .started_ns = host_now(&sim->host),
				       .since_ns = host_now(&sim->host),
				       .share = cpu_pct / 100 };
	text_copy(thread->name, sizeof(thread->name), name);
	sim_add_file(thread->folder, "stat", &thread_ops, thread);
	return sim->threads = thread;
}

static struct sim_thread *find_thread(const struct sim *sim, int tid)
{
	struct sim_thread *thread = sim->threads;

	while (thread && thread->tid != tid)
		thread = thread->next;
	return thread;
}

static void set_share(struct sim_thread *thread, double share)
{
	thread->earlier_ns = time_ns(thread);
	thread->since_ns = host_now(&thread->sim->host);
	thread->share = share;
	thread->card = NULL;
}

void sim_cpu_init(struct sim *sim)
{
	sim_add_file(sim->tree, "proc/stat", &machine_ops, sim);
}

void sim_cpu_free(struct sim *sim)
{
	for (struct sim_thread *thread = sim->threads, *next; thread; thread = next) {
		next = thread->next;
		free(thread);
	}
}

void sim_cpu_add_process(struct sim *sim, const struct sim_process *process)
{
	struct sim_thread *leader = add_thread(sim, process->pid, process->pid, process->name, process->cpu_pct);

	leader->rss_mib = process->rss_mib;
	sim_add_file(leader->process, "stat", &process_ops, leader);
}

void sim_cpu_add_workload(struct sim_card *card)
{
	int pid = sim_workload_pid(card);
	struct sim_thread *leader = find_thread(card->sim, pid);

	leader->card = card;
	leader->rss_mib = WORKLOAD_RSS_MIB;
	for (int i = 0; i < WORKLOAD_WORKERS; i++)
		add_thread(card->sim, pid, FIRST_TID + WORKLOAD_WORKERS * card->index + i, "worker", 0)->card = card;
}

void sim_cpu_rename(struct sim *sim, int pid, const char *name)
{
	struct sim_thread *leader = find_thread(sim, pid);

	text_copy(leader->name, sizeof(leader->name), name);
}

void sim_cpu_end_process(struct sim *sim, int pid)
{
	for (struct sim_thread *thread = sim->threads; thread; thread = thread->next)
		if (thread->pid == pid)
			set_share(thread, 0);
}

void sim_set_thread(struct sim *sim, int pid, int tid, const char *name, double cpu_pct)
{
	SIM_LOCK;

	set_share(find_thread(sim, tid) ?: add_thread(sim, pid, tid, name, 0), cpu_pct / 100);
}

void sim_end_thread(struct sim *sim, int tid)
{
	SIM_LOCK;
	struct sim_thread *thread = find_thread(sim, tid);

	set_share(thread, 0);
	thread->folder->error = -ENOENT;
}
