#include "core/processes/roster.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

/* Budgets, for each second. A count is one stat(); a sweep pays for a folder and for each link in it. */
#define COUNTS_PER_S 700
#define SWEPT_PER_S 150
#define SWEPT_PER_S_WITHOUT_COUNTS 1500
#define FOLDER_COST 4
/* With counts a sweep finds little, so a small machine does not spend its whole budget on it. */
#define SWEEP_MIN_S 60.0
/* A process whose descriptors keep changing waits this long for each of them between looks. */
#define REST_PER_DESCRIPTOR_NS (10 * MILLISECOND)
/* Most programs open the card soon after they start. */
#define YOUTH_NS (5 * SECOND)

#define PF_KTHREAD 0x00200000 /* The kernel's sched.h */
#define ANCESTORS_MAX 64

static int compare_pids(const void *a, const void *b)
{
	int left = *(const int *)a, right = *(const int *)b;

	return (left > right) - (left < right);
}

static struct member *find(const struct roster *roster, int pid)
{
	_Static_assert(offsetof(struct member, pid) == 0, "compare_pids() takes a member for its pid");
	return roster->count ? bsearch(&pid, roster->member, roster->count, sizeof(struct member), compare_pids) : NULL;
}

const struct member *roster_find(const struct roster *roster, int pid)
{
	return find(roster, pid);
}

/* "PID (NAME) STATE PARENT GROUP SESSION TTY FOREGROUND FLAGS ...", where NAME may hold anything. */
static void read_stat(const struct roster *roster, struct member *member)
{
	char folder[32], text[512], state, parent[12], flags[12];

	text_format(folder, sizeof(folder), "/proc/%d", member->pid);
	host_read_text(roster->host, folder, "stat", text, sizeof(text));

	const char *after_name = strrchr(text, ')');
	int got = after_name ? sscanf(after_name, ") %c %11s %*s %*s %*s %*s %11s", &state, parent, flags) : 0;

	member->parent = got >= 2 ? (int)strtol(parent, NULL, 10) : 0;
	member->hollow = (got >= 1 && state == 'Z') || (got == 3 && strtoul(flags, NULL, 10) & PF_KTHREAD);
}

static bool descends_from_followed(const struct roster *roster, struct member *member)
{
	for (int depth = 0; member && depth < ANCESTORS_MAX; depth++) {
		if (member->followed || member->pid == roster->followed_pid)
			return true;
		if (member->parent < 0)
			read_stat(roster, member);
		if (member->parent == roster->followed_pid)
			return true;
		member = find(roster, member->parent);
	}
	return false;
}

void roster_follow(struct roster *roster, int pid)
{
	roster->followed_pid = pid;
	for (size_t i = 0; i < roster->count; i++)
		roster->member[i].followed = false;
	for (size_t i = 0; pid && i < roster->count; i++)
		roster->member[i].followed = descends_from_followed(roster, &roster->member[i]);
}

/* Only the link is read: a stat() of an unknown file can hang on a lost network file system. */
static int read_link(const struct roster *roster, int pid, struct handle *handle, char target[HOST_PATH_MAX])
{
	char path[64];

	text_format(path, sizeof(path), "/proc/%d/fd/%d", pid, handle->fd);

	ssize_t got = HOST_CALL(roster->host, readlink, path, target, HOST_PATH_MAX);
	const char *node = got < 0 ? NULL : strstr(target, "/dev/dri/"); /* Not at the start in a chroot. */

	if (!node)
		return got < 0 ? (int)got : -ENODEV;
	handle->node_card = NO_CARD;
	for (size_t card = 0; card < roster->gpus->count; card++)
		if (!strcmp(node, roster->gpus->gpu[card].render_node) ||
		    !strcmp(node, roster->gpus->gpu[card].card_node))
			handle->node_card = (int)card;
	return 0;
}

bool roster_check_handle(const struct roster *roster, int pid, struct handle *handle)
{
	char target[HOST_PATH_MAX];

	return read_link(roster, pid, handle, target) == 0;
}

static bool parse_id(const char *name, int *id)
{
	uint64_t number;

	if (!number_parse_unsigned(name, &number) || number > INT_MAX)
		return false;
	*id = (int)number;
	return true;
}

struct look {
	const struct roster *roster;
	const struct member *member;
	struct handle *handle;
	size_t count, capacity;
	int64_t descriptors;
	bool refused, holds_kfd;
};

static bool look_at_descriptor(void *context, const char *name)
{
	struct look *look = context;
	const struct member *member = look->member;
	struct handle handle = { 0 };
	char target[HOST_PATH_MAX] = "";

	if (!parse_id(name, &handle.fd))
		return true;
	look->descriptors++;

	int ret = read_link(look->roster, member->pid, &handle, target);

	look->holds_kfd |= strstr(target, "/dev/kfd") != NULL;
	/* Root without CAP_SYS_PTRACE may list the folder, but not follow its links. */
	look->refused = ret == -EACCES || ret == -EPERM;
	if (ret)
		return !look->refused;
	for (size_t i = 0; i < member->handle_count; i++)
		if (member->handle[i].fd == handle.fd && member->handle[i].node_card == handle.node_card)
			handle = member->handle[i];
	*ARRAY_APPEND(look->handle, look->count, look->capacity) = handle;
	return true;
}

static void look_at(struct roster *roster, struct member *member)
{
	struct look look = { .roster = roster, .member = member };
	char folder[32];

	text_format(folder, sizeof(folder), "/proc/%d/fd", member->pid);

	int ret = HOST_CALL(roster->host, list, folder, look_at_descriptor, &look);

	free(member->handle);
	member->handle = look.handle;
	member->handle_count = look.count;
	member->descriptors = look.descriptors;
	member->holds_kfd = look.holds_kfd;
	member->looked_ns = roster->now_ns;
	member->current_in = roster->updates;
	member->gone = ret == -ENOENT || ret == -ESRCH;
	member->unreadable = !member->gone && (ret || look.refused);
	member->hollow = false;
	if (!member->gone && !look.descriptors)
		read_stat(roster, member);
}

/* Negative if the process has gone. */
static int64_t count_descriptors(const struct roster *roster, const struct member *member)
{
	struct host_stat info;
	char folder[32];

	text_format(folder, sizeof(folder), "/proc/%d/fd", member->pid);
	return HOST_CALL(roster->host, stat, folder, &info) ? -1 : info.size;
}

static bool is_young(const struct roster *roster, const struct member *member)
{
	return member->born_ns && roster->now_ns - member->born_ns < YOUTH_NS;
}

static void look_if_changed(struct roster *roster, struct member *member)
{
	bool young = is_young(roster, member);

	/* A process that a service manager starts is unreadable until it has called exec(). */
	if (member->current_in == roster->updates || member->gone || member->hollow || (member->unreadable && !young))
		return;
	if (roster->kernel_counts && !member->unreadable && count_descriptors(roster, member) == member->descriptors) {
		member->current_in = roster->updates;
		return;
	}
	if (member->followed || (roster->kernel_counts && young) || roster->now_ns >= member->rests_until_ns) {
		look_at(roster, member);
		member->rests_until_ns = roster->now_ns + member->descriptors * REST_PER_DESCRIPTOR_NS;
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

/* Keeps the members that are still listed, and adds the others with no look at them yet. */
static void replace_members(struct roster *roster, const struct pids *pids, bool first)
{
	struct member *members = memory_new(pids->count + 1, sizeof(*members));

	for (size_t i = 0; i < pids->count; i++) {
		struct member *old = find(roster, pids->pid[i]);

		if (old && !old->gone) {
			members[i] = *old;
			old->handle = NULL;
		} else {
			members[i] = (struct member){ .pid = pids->pid[i],
						      .parent = -1,
						      .was_current = !first && !old,
						      .born_ns = first ? 0 : roster->now_ns };
		}
	}
	roster_clear(roster);
	roster->member = members;
	roster->count = pids->count;
}

static void list_processes(struct roster *roster)
{
	struct pids pids = { .own = roster->host->saved ? 0 : getpid() };
	bool first = roster->updates == 1 || roster->error;

	roster->error = HOST_CALL(roster->host, list, "/proc", take_pid, &pids);
	if (pids.count)
		qsort(pids.pid, pids.count, sizeof(*pids.pid), compare_pids);
	replace_members(roster, &pids, first);
	free(pids.pid);
	for (struct member *member = roster->member; member < roster->member + roster->count; member++) {
		if (member->current_in)
			continue;
		member->followed = roster->followed_pid && descends_from_followed(roster, member);
		look_at(roster, member);
		if (!roster->kernel_counts && !roster->host->saved && member->descriptors)
			roster->kernel_counts = count_descriptors(roster, member) == member->descriptors;
	}
}

static struct member *next_in_turn(struct roster *roster, size_t *next)
{
	if (*next >= roster->count)
		*next = 0;
	return &roster->member[(*next)++];
}

static bool is_countable(const struct member *member)
{
	return !member->unreadable && !member->hollow;
}

static void count_in_turn(struct roster *roster, double elapsed_s)
{
	size_t countable = 0;

	for (size_t i = 0; i < roster->count; i++)
		countable += is_countable(&roster->member[i]);

	/* A little more than all of them, so that jitter in a scan a second skips none. */
	double budget = ceil(MIN((double)countable * 1.25, COUNTS_PER_S) * elapsed_s);

	for (size_t turns = 0; turns < roster->count && budget > 0; turns++) {
		struct member *member = next_in_turn(roster, &roster->next_to_count);

		budget -= is_countable(member);
		look_if_changed(roster, member);
	}
}

static double sweep_cost(const struct member *member)
{
	return FOLDER_COST + (double)member->descriptors;
}

static double sweep_budget(const struct roster *roster)
{
	double whole = 0;

	if (!roster->kernel_counts)
		return SWEPT_PER_S_WITHOUT_COUNTS;
	for (size_t i = 0; i < roster->count; i++)
		whole += sweep_cost(&roster->member[i]);
	return MIN(whole / SWEEP_MIN_S, SWEPT_PER_S);
}

/* Finds what counting cannot: one descriptor closed and another opened, and changes of permission. */
static void sweep_in_turn(struct roster *roster, double elapsed_s)
{
	roster->sweep_credit = MIN(roster->sweep_credit, 0) + sweep_budget(roster) * elapsed_s;
	for (size_t turns = 0; turns < roster->count && roster->sweep_credit > 0; turns++) {
		struct member *member = next_in_turn(roster, &roster->next_to_sweep);

		if (member->looked_ns == roster->now_ns || member->gone)
			continue;
		/* Most processes are kernel threads, and a count shows whether the pid is still theirs. */
		if (!member->hollow || !roster->kernel_counts || count_descriptors(roster, member))
			look_at(roster, member);
		roster->sweep_credit -= sweep_cost(member);
	}
}

void roster_update(struct roster *roster)
{
	int64_t now_ns = host_now(roster->host);
	double elapsed_s = roster->updates ? seconds_of(now_ns - roster->now_ns) : 0;

	for (size_t i = 0; i < roster->count; i++)
		roster->member[i].was_current = roster->member[i].current_in == roster->updates;
	roster->now_ns = now_ns;
	roster->updates++;
	list_processes(roster);
	for (size_t i = 0; i < roster->count; i++) {
		struct member *member = &roster->member[i];

		if (member->followed || is_young(roster, member) || (member->handle_count && roster->kernel_counts))
			look_if_changed(roster, member);
	}
	if (roster->kernel_counts)
		count_in_turn(roster, elapsed_s);
	sweep_in_turn(roster, elapsed_s);
}

void roster_clear(struct roster *roster)
{
	for (size_t i = 0; i < roster->count; i++)
		free(roster->member[i].handle);
	free(roster->member);
	roster->member = NULL;
	roster->count = 0;
}
