#include "core/queues/drm_clients.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define DEBUGFS_DRI "/sys/kernel/debug/dri"

struct client_walk {
	const struct gpu *gpu;
	bool (*visit)(struct client_walk *walk); /* Returns false to stop. */
	uint64_t client;
	char dir[HOST_PATH_MAX];

	struct user_queues *queues;
	uint64_t root;
	struct wave_process process;
};

static bool number_after(const char *text, const char *label, uint64_t *number)
{
	const char *at = strstr(text, label);
	char *end = NULL;

	if (at)
		*number = strtoull(at + strlen(label), &end, 0);
	return at && end > at + strlen(label);
}

static bool read_process(const struct client_walk *walk, struct wave_process *process)
{
	char text[128];
	const char *name;
	uint64_t pid;

	if (host_read_text(walk->gpu->host, walk->dir, "proc_info", text, sizeof(text)) < 0 ||
	    !number_after(text, "pid: ", &pid) || !pid || pid > INT_MAX)
		return false;
	name = strstr(text, "comm: ");
	process->pid = (int)pid;
	text_clean(process->name, sizeof(process->name), name ? name + strlen("comm: ") : "");
	return true;
}

/* 0 if it cannot be read. */
static uint64_t read_root(const struct client_walk *walk)
{
	char text[256];
	uint64_t root;

	if (host_read_text(walk->gpu->host, walk->dir, "vm_pagetable_info", text, sizeof(text)) < 0)
		return 0;
	return number_after(text, "pd_address: ", &root) ? root : 0;
}

static bool see_entry(void *context, const char *name)
{
	struct client_walk *walk = context;
	char link[HOST_PATH_MAX], target[HOST_PATH_MAX];
	const char *id = text_after(name, "client-");

	if (!id || !number_parse_unsigned(id, &walk->client) || walk->client > INT64_MAX)
		return true;
	text_format(walk->dir, sizeof(walk->dir), DEBUGFS_DRI "/%s", name);
	text_format(link, sizeof(link), "%s/device", walk->dir);
	if (HOST_CALL(walk->gpu->host, readlink, link, target, sizeof(target)) < 0 ||
	    strcmp(text_after(target, "../") ?: "", walk->gpu->slot) != 0)
		return true;
	return walk->visit(walk);
}

static bool add_queue(void *context, const char *name)
{
	struct client_walk *walk = context;
	char file[HOST_PATH_MAX], text[128];
	const char *number = text_after(name, "queue_");
	uint64_t id, type, descriptor;
	struct wave_process process;

	text_format(file, sizeof(file), "%s/mqd_info", name);
	if (!number || !number_parse_unsigned(number, &id) || id > INT_MAX ||
	    host_read_text(walk->gpu->host, walk->dir, file, text, sizeof(text)) < 0 ||
	    !number_after(text, "queue_type: ", &type) || type >= QUEUE_ENGINE_COUNT ||
	    !number_after(text, "mqd_gpu_address: ", &descriptor) || !read_process(walk, &process))
		return true;

	struct user_queue *queue = user_queues_add(walk->queues, QUEUE_KGD, (enum queue_engine)type, process.pid);

	text_copy(queue->name, sizeof(queue->name), process.name);
	queue->id = (int64_t)id;
	queue->client = (int64_t)walk->client;
	queue->descriptor = descriptor;
	queue->root = read_root(walk);
	return walk->queues->count < USER_QUEUES_MAX;
}

static bool add_queues(struct client_walk *walk)
{
	HOST_CALL(walk->gpu->host, list, walk->dir, add_queue, walk);
	return walk->queues->count < USER_QUEUES_MAX;
}

void drm_clients_list_queues(const struct gpu *gpu, struct user_queues *queues)
{
	struct client_walk walk = { .gpu = gpu, .visit = add_queues, .queues = queues };

	HOST_CALL(gpu->host, list, DEBUGFS_DRI, see_entry, &walk);
}

bool drm_clients_user(const struct gpu *gpu, uint64_t client, struct wave_process *process)
{
	struct client_walk walk = { .gpu = gpu };

	text_format(walk.dir, sizeof(walk.dir), DEBUGFS_DRI "/client-%" PRIu64, client);
	return read_process(&walk, process);
}

static bool check_root(struct client_walk *walk)
{
	return !same_page_tables(read_root(walk), walk->root) || !read_process(walk, &walk->process);
}

bool drm_clients_find(const struct gpu *gpu, uint64_t root, struct wave_process *process)
{
	struct client_walk walk = { .gpu = gpu, .visit = check_root, .root = root };

	HOST_CALL(gpu->host, list, DEBUGFS_DRI, see_entry, &walk);
	*process = walk.process;
	return process->pid;
}
