#include "core/processes/scanner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "decode/fdinfo.h"

struct scan {
	struct client {
		int pid;
		struct fdinfo info;
	} * client;
	size_t count, capacity;
	int64_t time_ns;
};

struct scanner {
	struct host *host;
	const struct gpu_list *gpus;
	struct scan last, before;
	int pid;
};

struct scanner *scanner_new(struct host *host, const struct gpu_list *gpus)
{
	return memory_copy(&(struct scanner){ .host = host, .gpus = gpus }, sizeof(struct scanner));
}

void scanner_free(struct scanner *scanner)
{
	if (!scanner)
		return;
	free(scanner->last.client);
	free(scanner->before.client);
	free(scanner);
}

void scanner_follow(struct scanner *scanner, int pid)
{
	(void)scanner, (void)pid;
}

static const struct fdinfo *find(const struct scan *scan, const struct fdinfo *info)
{
	for (size_t i = 0; i < scan->count; i++)
		if (scan->client[i].info.client == info->client && !strcmp(scan->client[i].info.slot, info->slot))
			return &scan->client[i].info;
	return NULL;
}

static bool visit_descriptor(void *context, const char *name)
{
	struct scanner *scanner = context;
	struct scan *scan = &scanner->last;
	char path[HOST_PATH_MAX], text[4096];
	struct client client = { .pid = scanner->pid };

	text_format(path, sizeof(path), "/proc/%d/fdinfo/%s", scanner->pid, name);

	ssize_t got = host_read_file(scanner->host, path, text, sizeof(text) - 1);

	text[MAX(got, 0)] = '\0';
	if (fdinfo_parse(text, &client.info) && !find(scan, &client.info))
		*ARRAY_APPEND(scan->client, scan->count, scan->capacity) = client;
	return true;
}

static bool visit_process(void *context, const char *name)
{
	struct scanner *scanner = context;
	char path[HOST_PATH_MAX];
	uint64_t pid;

	if (number_parse_unsigned(name, &pid) && (int)pid != getpid()) {
		scanner->pid = (int)pid;
		HOST_CALL(scanner->host, list, text_format(path, sizeof(path), "/proc/%s/fd", name), visit_descriptor,
			  scanner);
	}
	return true;
}

void scanner_scan(struct scanner *scanner)
{
	free(scanner->before.client);
	scanner->before = scanner->last;
	scanner->last = (struct scan){ .time_ns = host_now(scanner->host) };
	HOST_CALL(scanner->host, list, "/proc", visit_process, scanner);
}

struct process_list *scanner_list(const struct scanner *scanner, size_t card)
{
	struct process_list *list = memory_new(1, sizeof(*list));
	double elapsed_ns = (double)(scanner->last.time_ns - scanner->before.time_ns);
	char folder[32];

	for (size_t i = 0; i < scanner->last.count; i++) {
		const struct client *client = &scanner->last.client[i];
		const struct fdinfo *now = &client->info, *before = find(&scanner->before, now);

		if (strcmp(now->slot, scanner->gpus->gpu[card].slot))
			continue;

		struct process *process = ARRAY_APPEND(list->process, list->count, list->capacity);

		*process = (struct process){ .pid = client->pid, .vram_mib = now->vram_mib, .gtt_mib = now->gtt_mib,
					     .evicted_mib = now->evicted_mib, .compute_units = NAN, .clients = 1 };
		host_read_text(scanner->host, text_format(folder, sizeof(folder), "/proc/%d", client->pid), "comm",
			       process->name, sizeof(process->name));
		text_clean(process->name, sizeof(process->name), process->name);
		for (size_t e = 0; e < ENGINE_COUNT; e++)
			process->engine_pct[e] = before && now->engine_ns[e] >= before->engine_ns[e] ?
				100 * (double)(now->engine_ns[e] - before->engine_ns[e]) / elapsed_ns : NAN;
	}
	return list;
}
