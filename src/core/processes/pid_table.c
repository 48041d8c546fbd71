#include "core/processes/pid_table.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

/* Budgets per second. A count is one stat(); a sweep costs one directory listing plus one per link. */
#define COUNTS_PER_S 700
#define SWEPT_PER_S 150
#define SWEPT_PER_S_WITHOUT_COUNTS 1500
#define DIR_COST 4
/* With fd counts a sweep finds little, so limit how often a small machine is swept. */
#define SWEEP_MIN_S 60.0
/* The rescan backoff, per fd, for a process whose fds keep changing. */
#define BACKOFF_PER_FD_NS (10 * MILLISECOND)
/* Most programs open the card soon after they start. */
#define NEW_PROCESS_NS (5 * SECOND)

/* The kernel's sched.h */
#define PF_EXITING 0x00000004
#define PF_KTHREAD 0x00200000
#define ANCESTORS_MAX 64

static int compare_pids(const void *a, const void *b)
{
	int left = *(const int *)a, right = *(const int *)b;

	return (left > right) - (left < right);
}

static struct pid_entry *find(const struct pid_table *pid_table, int pid)
{
	_Static_assert(offsetof(struct pid_entry, pid) == 0, "compare_pids() takes an entry for its pid");
	return pid_table->count
		       ? bsearch(&pid, pid_table->entry, pid_table->count, sizeof(struct pid_entry), compare_pids)
		       : NULL;
}

const struct pid_entry *pid_table_find(const struct pid_table *pid_table, int pid)
{
	return find(pid_table, pid);
}

/* "PID (NAME) STATE PARENT GROUP SESSION TTY FOREGROUND FLAGS ...", where NAME may hold anything. */
static void read_stat(const struct pid_table *pid_table, struct pid_entry *entry)
{
	char dir[32], text[512], state, parent[12], flags[12];

	text_format(dir, sizeof(dir), "/proc/%d", entry->pid);
	host_read_text(pid_table->host, dir, "stat", text, sizeof(text));

	const char *after_name = strrchr(text, ')');
	int got = after_name ? sscanf(after_name, ") %c %11s %*s %*s %*s %*s %11s", &state, parent, flags) : 0;

	entry->parent = got >= 2 ? (int)strtol(parent, NULL, 10) : 0;
	/* While a process exits, its fd directory is root's, which is no sign that it is another user's. */
	entry->has_no_fds =
		(got >= 1 && state == 'Z') || (got == 3 && strtoul(flags, NULL, 10) & (PF_KTHREAD | PF_EXITING));
}

static bool descends_from_followed(const struct pid_table *pid_table, struct pid_entry *entry)
{
	for (int depth = 0; entry && depth < ANCESTORS_MAX; depth++) {
		if (entry->followed || entry->pid == pid_table->followed_pid)
			return true;
		if (entry->parent < 0)
			read_stat(pid_table, entry);
		if (entry->parent == pid_table->followed_pid)
			return true;
		entry = find(pid_table, entry->parent);
	}
	return false;
}

void pid_table_follow(struct pid_table *pid_table, int pid)
{
	pid_table->followed_pid = pid;
	for (size_t i = 0; i < pid_table->count; i++)
		pid_table->entry[i].followed = false;
	for (size_t i = 0; pid && i < pid_table->count; i++)
		pid_table->entry[i].followed = descends_from_followed(pid_table, &pid_table->entry[i]);
}

/* Only the link is read: a stat() of an unknown file can hang on an unreachable network file system. */
static int read_link(const struct pid_table *pid_table, int pid, struct handle *handle, char target[HOST_PATH_MAX])
{
	char path[64];

	text_format(path, sizeof(path), "/proc/%d/fd/%d", pid, handle->fd);

	ssize_t got = HOST_CALL(pid_table->host, readlink, path, target, HOST_PATH_MAX);
	const char *node = got < 0 ? NULL : strstr(target, "/dev/dri/"); /* Not at the start in a chroot. */

	if (!node)
		return got < 0 ? (int)got : -ENODEV;
	handle->node_card = NO_CARD;
	for (size_t card = 0; card < pid_table->gpus->count; card++)
		if (!strcmp(node, pid_table->gpus->gpu[card].render_node) ||
		    !strcmp(node, pid_table->gpus->gpu[card].card_node))
			handle->node_card = (int)card;
	return 0;
}

bool pid_table_check_handle(const struct pid_table *pid_table, int pid, struct handle *handle)
{
	char target[HOST_PATH_MAX];

	return read_link(pid_table, pid, handle, target) == 0;
}

static bool parse_id(const char *name, int *id)
{
	uint64_t number;

	if (!number_parse_unsigned(name, &number) || number > INT_MAX)
		return false;
	*id = (int)number;
	return true;
}

struct fd_scan {
	const struct pid_table *pid_table;
	const struct pid_entry *entry;
	struct handle *handle;
	size_t count, capacity;
	int64_t fd_count;
	bool refused, holds_kfd;
};

static bool scan_fd(void *context, const char *name)
{
	struct fd_scan *fd_scan = context;
	const struct pid_entry *entry = fd_scan->entry;
	struct handle handle = { 0 };
	char target[HOST_PATH_MAX] = "";

	if (!parse_id(name, &handle.fd))
		return true;
	fd_scan->fd_count++;

	int ret = read_link(fd_scan->pid_table, entry->pid, &handle, target);

	fd_scan->holds_kfd |= strstr(target, "/dev/kfd") != NULL;
	/* Root without CAP_SYS_PTRACE may list the directory, but not follow its links. */
	fd_scan->refused = ret == -EACCES || ret == -EPERM;
	if (ret)
		return !fd_scan->refused;
	for (size_t i = 0; i < entry->handle_count; i++)
		if (entry->handle[i].fd == handle.fd && entry->handle[i].node_card == handle.node_card)
			handle = entry->handle[i];
	*ARRAY_APPEND(fd_scan->handle, fd_scan->count, fd_scan->capacity) = handle;
	return true;
}

static void scan_fds(struct pid_table *pid_table, struct pid_entry *entry)
{
	struct fd_scan fd_scan = { .pid_table = pid_table, .entry = entry };
	char dir[32];

	text_format(dir, sizeof(dir), "/proc/%d/fd", entry->pid);

	int ret = HOST_CALL(pid_table->host, list, dir, scan_fd, &fd_scan);

	free(entry->handle);
	entry->handle = fd_scan.handle;
	entry->handle_count = fd_scan.count;
	entry->fd_count = fd_scan.fd_count;
	entry->holds_kfd = fd_scan.holds_kfd;
	entry->fds_scanned_ns = pid_table->now_ns;
	entry->current_in = pid_table->updates;
	entry->gone = ret == -ENOENT || ret == -ESRCH;
	entry->unreadable = !entry->gone && (ret || fd_scan.refused);
	entry->has_no_fds = false;
	if (!entry->gone && !fd_scan.fd_count)
		read_stat(pid_table, entry);
}

/* Negative if the process has exited. */
static int64_t count_fds(const struct pid_table *pid_table, const struct pid_entry *entry)
{
	struct host_stat info;
	char dir[32];

	text_format(dir, sizeof(dir), "/proc/%d/fd", entry->pid);
	return HOST_CALL(pid_table->host, stat, dir, &info) ? -1 : info.size;
}

static bool is_new(const struct pid_table *pid_table, const struct pid_entry *entry)
{
	return entry->first_seen_ns && pid_table->now_ns - entry->first_seen_ns < NEW_PROCESS_NS;
}

static void rescan_if_changed(struct pid_table *pid_table, struct pid_entry *entry)
{
	bool recent = is_new(pid_table, entry);

	/* A process that a service manager starts is unreadable until it has called exec(). */
	if (entry->current_in == pid_table->updates || entry->gone || entry->has_no_fds ||
	    (entry->unreadable && !recent))
		return;
	if (pid_table->kernel_counts && !entry->unreadable && count_fds(pid_table, entry) == entry->fd_count) {
		entry->current_in = pid_table->updates;
		return;
	}
	if (entry->followed || (pid_table->kernel_counts && recent) || pid_table->now_ns >= entry->next_scan_ns) {
		scan_fds(pid_table, entry);
		entry->next_scan_ns = pid_table->now_ns + entry->fd_count * BACKOFF_PER_FD_NS;
	}
}

struct pids {
	int *pid;
	size_t count, capacity;
	int own;
};

static bool take_pid(void *context, const char *name)
{
	struct pids *pids = context;
	int pid;

	if (parse_id(name, &pid) && pid != pids->own)
		*ARRAY_APPEND(pids->pid, pids->count, pids->capacity) = pid;
	return true;
}

/* Keeps the entries that are still listed, and adds new pids unscanned. */
static void replace_entries(struct pid_table *pid_table, const struct pids *pids, bool first)
{
	struct pid_entry *entries = memory_new(pids->count + 1, sizeof(*entries));

	for (size_t i = 0; i < pids->count; i++) {
		struct pid_entry *old = find(pid_table, pids->pid[i]);

		if (old && !old->gone) {
			entries[i] = *old;
			old->handle = NULL;
		} else {
			entries[i] = (struct pid_entry){ .pid = pids->pid[i],
							 .parent = -1,
							 .was_current = !first && !old,
							 .first_seen_ns = first ? 0 : pid_table->now_ns };
		}
	}
	pid_table_clear(pid_table);
	pid_table->entry = entries;
	pid_table->count = pids->count;
}

static void list_processes(struct pid_table *pid_table)
{
	struct pids pids = { .own = pid_table->host->saved ? 0 : getpid() };
	bool first = pid_table->updates == 1 || pid_table->error;

	pid_table->error = HOST_CALL(pid_table->host, list, "/proc", take_pid, &pids);
	if (pids.count)
		qsort(pids.pid, pids.count, sizeof(*pids.pid), compare_pids);
	replace_entries(pid_table, &pids, first);
	free(pids.pid);
	for (struct pid_entry *entry = pid_table->entry; entry < pid_table->entry + pid_table->count; entry++) {
		if (entry->current_in)
			continue;
		entry->followed = pid_table->followed_pid && descends_from_followed(pid_table, entry);
		scan_fds(pid_table, entry);
		if (!pid_table->kernel_counts && !pid_table->host->saved && entry->fd_count)
			pid_table->kernel_counts = count_fds(pid_table, entry) == entry->fd_count;
	}
}

static struct pid_entry *next_round_robin(struct pid_table *pid_table, size_t *next)
{
	if (*next >= pid_table->count)
		*next = 0;
	return &pid_table->entry[(*next)++];
}

static bool is_countable(const struct pid_entry *entry)
{
	return !entry->unreadable && !entry->has_no_fds;
}

static void count_round_robin(struct pid_table *pid_table, double elapsed_s)
{
	size_t countable = 0;

	for (size_t i = 0; i < pid_table->count; i++)
		countable += is_countable(&pid_table->entry[i]);

	/* 25% extra, so that timer jitter skips no process at one scan per second. */
	double budget = ceil(MIN((double)countable * 1.25, COUNTS_PER_S) * elapsed_s);

	for (size_t turns = 0; turns < pid_table->count && budget > 0; turns++) {
		struct pid_entry *entry = next_round_robin(pid_table, &pid_table->next_to_count);

		budget -= is_countable(entry);
		rescan_if_changed(pid_table, entry);
	}
}

static double sweep_cost(const struct pid_entry *entry)
{
	return DIR_COST + (double)entry->fd_count;
}

static double sweep_budget(const struct pid_table *pid_table)
{
	double whole = 0;

	if (!pid_table->kernel_counts)
		return SWEPT_PER_S_WITHOUT_COUNTS;
	for (size_t i = 0; i < pid_table->count; i++)
		whole += sweep_cost(&pid_table->entry[i]);
	return MIN(whole / SWEEP_MIN_S, SWEPT_PER_S);
}

/* Finds what counting cannot: one fd closed and another opened, and changes of permission. */
static void sweep_round_robin(struct pid_table *pid_table, double elapsed_s)
{
	pid_table->sweep_credit = MIN(pid_table->sweep_credit, 0) + sweep_budget(pid_table) * elapsed_s;
	for (size_t turns = 0; turns < pid_table->count && pid_table->sweep_credit > 0; turns++) {
		struct pid_entry *entry = next_round_robin(pid_table, &pid_table->next_to_sweep);

		if (entry->fds_scanned_ns == pid_table->now_ns || entry->gone)
			continue;
		/* Most processes are kernel threads, and a count shows whether the pid was reused. */
		if (!entry->has_no_fds || !pid_table->kernel_counts || count_fds(pid_table, entry))
			scan_fds(pid_table, entry);
		pid_table->sweep_credit -= sweep_cost(entry);
	}
}

/* Processes can be moved in and out at any time. */
static void follow_cgroup(struct pid_table *pid_table)
{
	cgroup_update(&pid_table->followed_cgroup);
	for (size_t i = 0; i < pid_table->count; i++)
		pid_table->entry[i].followed = cgroup_has(&pid_table->followed_cgroup, pid_table->entry[i].pid);
}

void pid_table_update(struct pid_table *pid_table)
{
	int64_t now_ns = host_now(pid_table->host);
	double elapsed_s = pid_table->updates ? seconds_of(now_ns - pid_table->now_ns) : 0;

	for (size_t i = 0; i < pid_table->count; i++)
		pid_table->entry[i].was_current = pid_table->entry[i].current_in == pid_table->updates;
	pid_table->now_ns = now_ns;
	pid_table->updates++;
	list_processes(pid_table);
	if (pid_table->followed_cgroup.path)
		follow_cgroup(pid_table);
	for (size_t i = 0; i < pid_table->count; i++) {
		struct pid_entry *entry = &pid_table->entry[i];

		if (entry->followed || is_new(pid_table, entry) || (entry->handle_count && pid_table->kernel_counts))
			rescan_if_changed(pid_table, entry);
	}
	if (pid_table->kernel_counts)
		count_round_robin(pid_table, elapsed_s);
	sweep_round_robin(pid_table, elapsed_s);
}

void pid_table_clear(struct pid_table *pid_table)
{
	for (size_t i = 0; i < pid_table->count; i++)
		free(pid_table->entry[i].handle);
	free(pid_table->entry);
	pid_table->entry = NULL;
	pid_table->count = 0;
}
