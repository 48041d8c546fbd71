#include "core/processes/scanner.h"

#include <math.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "core/processes/accounting.h"
#include "core/processes/cpu.h"
#include "core/processes/rocm_pids.h"
#include "decode/cgroup.h"

#define PASSWD_MAX (256 * 1024)
#define CGROUP_MAX 4096
#define NO_CPU_FIGURES .cpu_pct = NAN, .top_thread_pct = NAN, .rss_mib = NAN

/* The processes that use a card, without their GPU figures. */
struct identities {
	struct process *process;
	size_t count, capacity;
};

struct scanner {
	struct pid_table pid_table;
	struct clients clients;
	struct rocm rocm;
	struct identities identities;
	struct process_cpus cpus;
	bool reads_cpu, reads_start_times;
	enum user_queues user_queues;
};

bool is_session_manager(const char *name)
{
	static const char *const managers[] = { "systemd", "systemd-logind", "elogind", "elogind-daemon", "seatd" };

	for (size_t i = 0; i < ARRAY_SIZE(managers); i++)
		if (!strcmp(name, managers[i]))
			return true;
	return false;
}

struct scanner *scanner_new(struct host *host, const struct gpu_list *gpus)
{
	struct scanner *scanner = memory_new(1, sizeof(*scanner));

	scanner->pid_table = (struct pid_table){ .host = host, .gpus = gpus };
	scanner->user_queues = accounting_user_queues(host);
	return scanner;
}

void scanner_free(struct scanner *scanner)
{
	if (!scanner)
		return;
	pid_table_clear(&scanner->pid_table);
	cgroup_clear(&scanner->pid_table.followed_cgroup);
	clients_clear(&scanner->clients);
	rocm_clear(&scanner->rocm);
	process_cpus_clear(&scanner->cpus);
	free(scanner->identities.process);
	free(scanner);
}

void scanner_read_occupancy(struct scanner *scanner, struct occupancy_guard guard)
{
	scanner->rocm.guard = guard;
}

void scanner_read_cpu(struct scanner *scanner)
{
	scanner->reads_cpu = true;
}

void scanner_read_start_times(struct scanner *scanner)
{
	scanner->reads_start_times = true;
}

void scanner_follow(struct scanner *scanner, int pid)
{
	pid_table_follow(&scanner->pid_table, pid);
}

void scanner_follow_cgroup(struct scanner *scanner, const char *dir)
{
	scanner->pid_table.followed_cgroup = (struct cgroup){ .host = scanner->pid_table.host, .path = dir };
}

const char *scanner_why_followed_unseen(const struct scanner *scanner)
{
	const struct pid_table *pid_table = &scanner->pid_table;
	bool any = false;

	for (const struct pid_entry *entry = pid_table->entry; entry < pid_table->entry + pid_table->count; entry++) {
		if (entry->followed && entry->unreadable && !entry->has_no_fds)
			return HOST_CALL(pid_table->host, is_root)
				       ? "the job's processes cannot be looked at: that needs CAP_SYS_PTRACE"
				       : "the job's processes cannot be looked at: run as root";
		any |= entry->followed;
	}
	if (!any && pid_table->followed_cgroup.count > cgroup_has(&pid_table->followed_cgroup, getpid()))
		return "the job's processes are not in this /proc: run as root, outside any container";
	return NULL;
}

static struct process *find_process(struct process *processes, size_t count, int pid)
{
	for (size_t i = 0; i < count; i++)
		if (processes[i].pid == pid && !processes[i].has_host_pid)
			return &processes[i];
	return NULL;
}

/* Not getpwuid(), which may wait for a directory server, and knows nothing of a saved or simulated machine. */
static void name_user(struct host *host, uid_t uid, struct process *process)
{
	char *table = memory_resize(NULL, PASSWD_MAX, 1), line[1024];
	ssize_t size = host_read_file(host, "/etc/passwd", table, PASSWD_MAX);
	FILE *stream = size > 0 ? fmemopen(table, (size_t)size, "r") : NULL;
	struct passwd entry, *found = NULL;

	while (stream && fgetpwent_r(stream, &entry, line, sizeof(line), &found) == 0 && found->pw_uid != uid)
		found = NULL;
	if (found)
		text_clean(process->user, sizeof(process->user), found->pw_name);
	else
		text_format(process->user, sizeof(process->user), "%u", uid);
	if (stream)
		fclose(stream);
	free(table);
}

static void read_command(struct host *host, const char *dir, struct process *process)
{
	char path[64], *command = process->command;
	ssize_t got = host_read_file(host, text_format(path, sizeof(path), "%s/cmdline", dir), command,
				     sizeof(process->command) - 1);
	struct host_stat info;

	command[MAX(got, 0)] = '\0';
	for (ssize_t i = 0; i < got; i++)
		if (!command[i])
			command[i] = ' ';
	text_clean(command, sizeof(process->command), text_trim(command));
	if (HOST_CALL(host, stat, dir, &info) == 0)
		name_user(host, info.uid, process);
}

static void read_container(struct host *host, const char *dir, struct process *process)
{
	char text[CGROUP_MAX];

	host_read_text(host, dir, "cgroup", text, sizeof(text));
	cgroup_container(text, process->container, sizeof(process->container));
}

static void read_start_time(struct host *host, const char *dir, struct process *process)
{
	struct task_stat stat;
	char text[512];

	host_read_text(host, dir, "stat", text, sizeof(text));
	if (task_stat_parse(text, &stat))
		process->started = stat.started;
}

/* Reading a command line takes the process's mmap lock, so it is read again only when the name changes. */
static void identify(struct scanner *scanner, const struct identities *earlier, int pid)
{
	struct identities *identities = &scanner->identities;
	struct host *host = scanner->pid_table.host;
	const struct process *known = find_process(earlier->process, earlier->count, pid);
	struct process process = { .pid = pid, NO_CPU_FIGURES };
	char dir[32];

	if (find_process(identities->process, identities->count, pid))
		return;
	text_format(dir, sizeof(dir), "/proc/%d", pid);

	bool named = host_read_text(host, dir, "comm", process.name, sizeof(process.name)) > 0;

	text_clean(process.name, sizeof(process.name), named ? process.name : "?");
	if (known && (!named || !strcmp(known->name, process.name))) {
		process = *known;
	} else {
		read_command(host, dir, &process);
		read_container(host, dir, &process);
	}
	if (scanner->reads_start_times)
		read_start_time(host, dir, &process);
	*ARRAY_APPEND(identities->process, identities->count, identities->capacity) = process;
}

void scanner_scan(struct scanner *scanner)
{
	struct pid_table *pid_table = &scanner->pid_table;
	struct identities earlier = scanner->identities;

	pid_table_update(pid_table);
	clients_update(&scanner->clients, pid_table);
	rocm_update(&scanner->rocm, pid_table->host, pid_table->gpus);
	rocm_find_pids(&scanner->rocm, pid_table, &scanner->clients);

	scanner->identities = (struct identities){ 0 };
	for (size_t i = 0; i < pid_table->count; i++)
		for (size_t h = 0; h < pid_table->entry[i].handle_count; h++)
			if (pid_table->entry[i].handle[h].kind != HANDLE_FOREIGN)
				identify(scanner, &earlier, pid_table->entry[i].pid);
	for (size_t i = 0; i < scanner->rocm.count; i++)
		if (scanner->rocm.use[i].pid)
			identify(scanner, &earlier, scanner->rocm.use[i].pid);
	free(earlier.process);
	if (scanner->reads_cpu)
		process_cpus_update(&scanner->cpus, pid_table->host, scanner->identities.process,
				    scanner->identities.count);
}

void scanner_pass(struct scanner *scanner)
{
	clients_pass(&scanner->clients, host_now(scanner->pid_table.host));
	scanner->rocm.count = 0;
}

static const struct process *identity_of(const struct scanner *scanner, int pid)
{
	static const struct process nameless = { .name = "?", NO_CPU_FIGURES };

	return find_process(scanner->identities.process, scanner->identities.count, pid) ?: &nameless;
}

static struct process *add_entry(struct process_list *list, const struct process *identity, int pid)
{
	struct process *process = ARRAY_APPEND(list->process, list->count, list->capacity);

	*process = *identity;
	process->pid = pid;
	process->vram_mib = process->gtt_mib = process->evicted_mib = process->compute_units = NAN;
	for (size_t engine = 0; engine < ENGINE_COUNT; engine++)
		process->engine_pct[engine] = NAN;
	return process;
}

/* The process's entry, with unknown figures if it is new. */
static struct process *entry_for(const struct scanner *scanner, struct process_list *list, int pid)
{
	struct process *process = find_process(list->process, list->count, pid);
	const struct pid_entry *entry = pid_table_find(&scanner->pid_table, pid);

	if (process)
		return process;
	process = add_entry(list, identity_of(scanner, pid), pid);
	process->followed = entry && entry->followed;
	return process;
}

/* A shared client is attributed to the first process with the strongest claim. */
static int claim_of(const struct scanner *scanner, const struct pid_entry *entry)
{
	if (is_session_manager(identity_of(scanner, entry->pid)->name))
		return 1;
	for (size_t i = 0; i < scanner->rocm.count; i++)
		if (scanner->rocm.use[i].pid == entry->pid)
			return entry->followed ? 5 : 3;
	return entry->followed ? 4 : 2;
}

struct ownership {
	int pid, claim;
	int holders, last_holder;
};

static struct ownership *find_owners(const struct scanner *scanner)
{
	const struct pid_table *pid_table = &scanner->pid_table;
	struct ownership *owners = memory_new(scanner->clients.count + 1, sizeof(*owners));

	for (size_t i = 0; i < pid_table->count; i++) {
		const struct pid_entry *entry = &pid_table->entry[i];

		for (size_t h = 0; h < entry->handle_count; h++) {
			const struct client *client = clients_find(&scanner->clients, &entry->handle[h]);

			if (!client)
				continue;

			struct ownership *owner = &owners[client - scanner->clients.client];
			int claim = claim_of(scanner, entry);

			owner->holders += owner->last_holder != entry->pid;
			owner->last_holder = entry->pid;
			if (claim > owner->claim) {
				owner->claim = claim;
				owner->pid = entry->pid;
			}
		}
	}
	return owners;
}

static void add_clients(const struct scanner *scanner, size_t card, struct process_list *list)
{
	struct ownership *owners = find_owners(scanner);

	for (size_t i = 0; i < scanner->clients.count; i++) {
		const struct client *client = &scanner->clients.client[i];

		if (client->card != card)
			continue;

		struct process *process = entry_for(scanner, list, owners[i].pid);

		for (size_t engine = 0; engine < ENGINE_COUNT; engine++) {
			/* Jobs on several rings of one kind overlap, and the driver adds their times up. */
			double pct = number_sum_known(process->engine_pct[engine], client->engine_pct[engine]);

			process->engine_pct[engine] = pct > 100 ? 100 : pct;
		}
		process->vram_mib = number_sum_known(process->vram_mib, client->info.vram_mib);
		process->gtt_mib = number_sum_known(process->gtt_mib, client->info.gtt_mib);
		process->evicted_mib = number_sum_known(process->evicted_mib, client->info.evicted_mib);
		process->user_queue |= client->info.doorbell_mib > 0;
		process->clients++;
		process->sharers = MAX(process->sharers, owners[i].holders - 1);
		if (!client->info.has_engine_time)
			text_copy(list->problem, sizeof(list->problem),
				  "Linux 5.14 to 5.18 gives a process's memory but not its GPU time: that needs 5.19");
	}
	free(owners);
}

/* Processes that have the card open but no fdinfo figures. */
static void add_holders_without_fdinfo(const struct scanner *scanner, size_t card, struct process_list *list)
{
	const struct pid_table *pid_table = &scanner->pid_table;
	size_t with_figures = list->count;

	for (size_t i = 0; i < pid_table->count; i++) {
		const struct pid_entry *entry = &pid_table->entry[i];

		for (size_t h = 0; h < entry->handle_count; h++)
			if (entry->handle[h].kind == HANDLE_NO_FDINFO && entry->handle[h].card == card)
				entry_for(scanner, list, entry->pid);
	}
	if (pid_table->gpus->gpu[card].driver == DRIVER_RADEON)
		text_copy(list->problem, sizeof(list->problem), "the radeon driver keeps no figures for each process");
	else if (list->count && !with_figures)
		text_copy(list->problem, sizeof(list->problem),
			  "this kernel gives no figures for each process: GPU time needs Linux 5.19");
}

static void add_rocm(const struct scanner *scanner, size_t card, struct process_list *list)
{
	static const struct process outsider = { .name = "?", .has_host_pid = true, NO_CPU_FIGURES };
	const struct rocm_use *end = scanner->rocm.use + scanner->rocm.count;

	/* A process's uses are adjacent. */
	for (const struct rocm_use *first = scanner->rocm.use, *use = first; first < end; first = use) {
		double vram_mib = NAN, compute_units = NAN;
		bool used = false;

		for (; use < end && use->host_pid == first->host_pid; use++) {
			if (use->card != card)
				continue;
			used = true;
			vram_mib = number_sum_known(vram_mib, use->vram_mib);
			compute_units = number_sum_known(compute_units, use->compute_units);
		}
		if (!used)
			continue;

		struct process *process =
			first->pid ? entry_for(scanner, list, first->pid) : add_entry(list, &outsider, first->host_pid);

		process->rocm = true;
		process->compute_units = compute_units;
		accounting_add_rocm_memory(process, &scanner->pid_table.gpus->gpu[card], vram_mib);
	}
}

static double load_of(const struct process *process)
{
	/* Sort a process with unknown usage as busy: it may be the cause of the card's load. */
	double load = process_is_unaccounted(process) && !(process->compute_units == 0) ? 100 : 0;

	for (size_t engine = ENGINE_GFX; engine <= ENGINE_DMA; engine++)
		load = number_sum_known(load, process->engine_pct[engine]);
	return number_sum_known(load, process_video_pct(process));
}

static int busiest_first(const void *left, const void *right)
{
	const struct process *a = left, *b = right;
	double order = load_of(b) - load_of(a);

	if (order == 0)
		order = number_sum_known(0, b->vram_mib) - number_sum_known(0, a->vram_mib);
	if (order == 0)
		order = a->pid - b->pid;
	return (order > 0) - (order < 0);
}

void scanner_sort(struct process_list *list)
{
	if (list->count)
		qsort(list->process, list->count, sizeof(*list->process), busiest_first);
}

struct process_list *scanner_list(const struct scanner *scanner, size_t card)
{
	const struct pid_table *pid_table = &scanner->pid_table;
	struct process_list *list = memory_new(1, sizeof(*list));

	add_clients(scanner, card, list);
	add_holders_without_fdinfo(scanner, card, list);
	add_rocm(scanner, card, list);
	accounting_mark_gaps(list, &pid_table->gpus->gpu[card], scanner->user_queues);
	list->read_as_root = HOST_CALL(pid_table->host, is_root);
	for (size_t i = 0; i < pid_table->count; i++)
		list->unreadable += pid_table->entry[i].unreadable && !pid_table->entry[i].has_no_fds;
	list->unlisted = pid_table->error;
	if (pid_table->error && pid_table->host->saved)
		text_copy(list->problem, sizeof(list->problem), "the saved tree has no /proc");
	else if (pid_table->error)
		text_format(list->problem, sizeof(list->problem), "/proc: cannot list: %s: is it mounted?",
			    strerror(-pid_table->error));
	scanner_sort(list);
	return list;
}
