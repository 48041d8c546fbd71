#include "core/processes/clients.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

/* A child may close an inherited fd and reopen the card under the same number: only fdinfo shows that. */
#define SHARING_TRUSTED_NS (30 * SECOND)

static struct client *find(const struct clients *clients, const struct handle *handle)
{
	for (size_t i = 0; handle->kind == HANDLE_CLIENT && i < clients->count; i++)
		if (clients->client[i].card == handle->card && clients->client[i].info.client == handle->client)
			return &clients->client[i];
	return NULL;
}

const struct client *clients_find(const struct clients *clients, const struct handle *handle)
{
	return find(clients, handle);
}

static double share_pct(uint64_t busy_ns, int64_t elapsed_ns, unsigned engines)
{
	return elapsed_ns > 0 ? 100 * (double)busy_ns / (double)elapsed_ns / engines : NAN;
}

/* A counter may dip and catch up (drm-usage-stats.rst), which must not count twice, or restart from a lower value. */
static double engine_share(struct client *client, const struct fdinfo *info, size_t engine, int64_t now_ns)
{
	struct high_water *highest = &client->highest[engine], from = *highest;
	uint64_t ns = info->engine_ns[engine], last_ns = client->info.engine_ns[engine];

	if (ns < last_ns)
		return NAN;
	if (ns < from.ns)
		from = (struct high_water){ last_ns, client->read_ns };
	if (ns >= highest->ns || ns > last_ns)
		*highest = (struct high_water){ ns, now_ns };
	return share_pct(ns - from.ns, now_ns - from.at_ns, info->engine_capacity[engine]);
}

static void account(struct clients *clients, const struct pid_table *pid_table, const struct pid_entry *entry,
		    const struct handle *handle, const struct fdinfo *info)
{
	struct client *client = find(clients, handle);
	int64_t now_ns = host_now(pid_table->host);
	bool is_new = !client;

	if (is_new)
		client = ARRAY_APPEND(clients->client, clients->count, clients->capacity);
	else if (client->read_in == pid_table->updates)
		return;
	for (size_t engine = 0; engine < ENGINE_COUNT; engine++) {
		double pct = NAN;

		if (!is_new) {
			pct = engine_share(client, info, engine, now_ns);
		} else {
			client->highest[engine] = (struct high_water){ info->engine_ns[engine], now_ns };
			/* Opened since the last scan, so all its work is in this interval, unless that is over 100%. */
			if (entry->was_current)
				pct = share_pct(info->engine_ns[engine], now_ns - clients->scanned_ns,
						info->engine_capacity[engine]);
			pct = pct <= 100 ? pct : NAN;
		}
		client->engine_pct[engine] = info->has_engine_time && !pid_table->host->saved ? pct : NAN;
	}
	client->card = handle->card;
	client->info = *info;
	client->read_in = pid_table->updates;
	client->read_ns = now_ns;
}

/* In one read, since each makes the driver walk the client's buffers. */
static bool read_fdinfo(struct host *host, int pid, int fd_number, struct fdinfo *info)
{
	char path[64], text[4096];
	int fd = HOST_CALL(host, open, text_format(path, sizeof(path), "/proc/%d/fdinfo/%d", pid, fd_number), O_RDONLY);

	if (fd < 0)
		return false;

	ssize_t got = HOST_CALL(host, pread, fd, text, sizeof(text) - 1, 0);

	HOST_CALL(host, close, fd);
	text[MAX(got, 0)] = '\0';
	return fdinfo_parse(text, info);
}

/* False if the fd has been closed. */
static bool read_handle(struct clients *clients, const struct pid_table *pid_table, const struct pid_entry *entry,
			struct handle *handle)
{
	const struct client *known = find(clients, handle);
	struct fdinfo info = { 0 };

	if (handle->kind == HANDLE_FOREIGN)
		return true;
	if (known && known->read_in == pid_table->updates && pid_table->now_ns - handle->read_ns < SHARING_TRUSTED_NS)
		return pid_table_check_handle(pid_table, entry->pid, handle);
	handle->read_ns = pid_table->now_ns;
	if (!read_fdinfo(pid_table->host, entry->pid, handle->fd, &info)) {
		if (!pid_table_check_handle(pid_table, entry->pid, handle))
			return false;
		handle->kind = handle->node_card == NO_CARD ? HANDLE_FOREIGN : HANDLE_NO_FDINFO;
		handle->card = (size_t)handle->node_card;
		return true;
	}
	handle->kind = HANDLE_FOREIGN;
	for (size_t card = 0; card < pid_table->gpus->count; card++) {
		if (strcmp(info.slot, pid_table->gpus->gpu[card].slot))
			continue;
		handle->kind = HANDLE_CLIENT;
		handle->card = card;
		handle->client = info.client;
		account(clients, pid_table, entry, handle, &info);
	}
	return true;
}

void clients_update(struct clients *clients, struct pid_table *pid_table)
{
	size_t kept;

	for (struct pid_entry *entry = pid_table->entry; entry < pid_table->entry + pid_table->count; entry++) {
		kept = 0;
		for (size_t i = 0; i < entry->handle_count; i++)
			if (read_handle(clients, pid_table, entry, &entry->handle[i]))
				entry->handle[kept++] = entry->handle[i];
		entry->handle_count = kept;
	}
	kept = 0;
	for (size_t i = 0; i < clients->count; i++)
		if (clients->client[i].read_in == pid_table->updates)
			clients->client[kept++] = clients->client[i];
	clients->count = kept;
	clients->scanned_ns = pid_table->now_ns;
}

void clients_pass(struct clients *clients, int64_t now_ns)
{
	for (struct client *client = clients->client; client < clients->client + clients->count; client++) {
		for (size_t engine = 0; engine < ENGINE_COUNT; engine++) {
			client->engine_pct[engine] = client->info.has_engine_time ? 0 : NAN;
			client->highest[engine].at_ns = now_ns;
		}
		client->read_ns = now_ns;
	}
	clients->scanned_ns = now_ns;
}

void clients_clear(struct clients *clients)
{
	free(clients->client);
	*clients = (struct clients){ 0 };
}
