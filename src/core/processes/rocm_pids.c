#include "core/processes/rocm_pids.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define INIT_PID_NAMESPACE "pid:[4026531836]" /* PROC_PID_INIT_INO */
#define SAME_MEMORY_SHARE 0.01

struct match {
	struct rocm *rocm;
	const struct pid_table *pid_table;
	const struct clients *clients;
	bool *taken; /* Per client: a process that holds it is already matched. */
};

static bool is_in_container(struct host *host)
{
	char link[32];

	return HOST_CALL(host, readlink, "/proc/self/ns/pid", link, sizeof(link)) > 0 &&
	       strcmp(link, INIT_PID_NAMESPACE);
}

static bool holds_card(const struct pid_entry *entry, size_t card)
{
	for (size_t h = 0; h < entry->handle_count; h++)
		if (entry->handle[h].kind != HANDLE_FOREIGN && entry->handle[h].card == card)
			return true;
	return false;
}

static void assign(struct match *match, int host_pid, const struct pid_entry *entry)
{
	for (size_t i = 0; i < match->rocm->count; i++)
		if (match->rocm->use[i].host_pid == host_pid)
			match->rocm->use[i].pid = entry->pid;
	for (size_t h = 0; h < entry->handle_count; h++) {
		const struct client *client = clients_find(match->clients, &entry->handle[h]);

		if (client)
			match->taken[client - match->clients->client] = true;
	}
}

/* In MiB; INFINITY if the client cannot match the use. KFD maps its buffers through a DRM client of the process, so
 * they are in that client's fdinfo, beside a few of the driver's own. */
static double mismatch(const struct match *match, const struct rocm_use *use, const struct pid_entry *entry,
		       const struct fdinfo *info)
{
	if (use->pasid && info->pasid)
		return use->pasid == info->pasid ? 0 : INFINITY;

	double asked = fmax(use->vram_mib, 0), held = info->vram_mib + fmax(info->evicted_mib, 0);

	if (match->pid_table->gpus->gpu[use->card].apu && fabs(info->gtt_mib - asked) < fabs(held - asked))
		held = info->gtt_mib;

	/* KFD still lists a process that has closed /dev/kfd, but then only its memory size can identify it. */
	bool possible = entry->holds_kfd ? held >= asked / 2 : fabs(held - asked) < SAME_MEMORY_SHARE * asked;

	return possible ? fabs(held - asked) : INFINITY;
}

struct pair {
	int host_pid;
	const struct pid_entry *entry;
	double mismatch;
};

static void try_entry(const struct match *match, const struct pid_entry *entry, struct pair *best)
{
	const struct rocm *rocm = match->rocm;

	for (size_t h = 0; h < entry->handle_count; h++) {
		const struct client *client = clients_find(match->clients, &entry->handle[h]);

		if (!client || match->taken[client - match->clients->client])
			continue;
		for (const struct rocm_use *use = rocm->use; use < rocm->use + rocm->count; use++) {
			if (use->pid || use->card != client->card)
				continue;

			double off = mismatch(match, use, entry, &client->info);

			if (off < best->mismatch)
				*best = (struct pair){ use->host_pid, entry, off };
		}
	}
}

static bool assign_best_pair(struct match *match, bool holding_kfd)
{
	struct pair best = { .mismatch = INFINITY };

	for (size_t i = 0; i < match->pid_table->count; i++)
		if (match->pid_table->entry[i].holds_kfd == holding_kfd)
			try_entry(match, &match->pid_table->entry[i], &best);
	if (best.entry)
		assign(match, best.host_pid, best.entry);
	return best.entry;
}

void rocm_find_pids(struct rocm *rocm, const struct pid_table *pid_table, const struct clients *clients)
{
	if (!rocm->count)
		return;

	struct match match = { rocm, pid_table, clients, memory_new(clients->count + 1, sizeof(*match.taken)) };
	bool in_container = is_in_container(pid_table->host);

	/* A container may have the host's /proc, or else another process of the same number. */
	for (const struct rocm_use *use = rocm->use; use < rocm->use + rocm->count; use++) {
		const struct pid_entry *entry = pid_table_find(pid_table, use->host_pid);

		if (!use->pid && entry && (!in_container || holds_card(entry, use->card)))
			assign(&match, use->host_pid, entry);
	}
	while (assign_best_pair(&match, true) || assign_best_pair(&match, false))
		continue;
	/* It has only just started, or /proc hides it. */
	for (size_t i = 0; i < rocm->count && !in_container; i++)
		rocm->use[i].pid = rocm->use[i].pid ?: rocm->use[i].host_pid;
	free(match.taken);
}
