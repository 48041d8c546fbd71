#include "core/shaders/user_queues.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/processes/rocm.h"
#include "decode/waves/words.h"

#define KFD_DEBUGFS "/sys/kernel/debug/kfd"
#define KFD_SYSFS "/sys/class/kfd/kfd"
#define TEXT_BYTES_MAX ((size_t)64 << 20)

static int parse_item(const char *item, struct queue_choice *choice, struct error *err)
{
	const char *name = text_after(item, "comm="), *pid = text_after(item, "pid="), *id = text_after(item, "queue=");
	uint64_t number = 0;
	bool numeric = number_parse_unsigned(pid ?: id ?: "", &number) && number <= INT_MAX;

	if (!strcmp(item, "kgd") || text_after(item, "client="))
		return error_set(
			err, -ENOTSUP,
			"only ROCm's queues (kfd) can be read: amdgpu's own user queues need a debugfs file for their MQDs, which Linux 6.12 lacks");
	if (name && *name) {
		text_copy(choice->name, sizeof(choice->name), name); /* Truncated like the kernel's comm. */
	} else if (pid && numeric && number) {
		choice->pid = (int)number;
	} else if (id && numeric) {
		choice->by_id = true;
		choice->id = (unsigned)number;
	} else if (strcmp(item, "kfd")) {
		return error_set(err, -EINVAL, "give kfd,comm=NAME,queue=N or kfd,pid=PID,queue=N");
	}
	return 0;
}

int queue_choice_parse(const char *text, struct queue_choice *choice, struct error *err)
{
	char *copy = memory_strdup(text), *rest = copy;
	int ret = 0;

	*choice = (struct queue_choice){ 0 };
	for (const char *item; !ret && (item = strsep(&rest, ","));)
		ret = parse_item(item, choice, err);
	free(copy);
	return ret;
}

char *user_queue_name(char out[QUEUE_NAME_MAX], const struct kfd_queue *queue)
{
	char id[NUMBER_TEXT_MAX];

	return text_format(out, QUEUE_NAME_MAX, "queue %s of %s%spid %d", wave_words_decimal(id, queue->id),
			   queue->name, *queue->name ? ", " : "", queue->pid);
}

/* Free *text, also after a failure. */
static int read_debugfs(const struct gpu *gpu, const char *name, const char *use, char **text, struct error *err)
{
	char path[HOST_PATH_MAX];
	int fd = HOST_CALL(gpu->host, open, text_format(path, sizeof(path), KFD_DEBUGFS "/%s", name), O_RDONLY);
	size_t size = 0, room = 65536;
	ssize_t got = fd;

	*text = memory_new(room + 1, 1);
	while (fd >= 0 && size < TEXT_BYTES_MAX &&
	       (got = HOST_CALL(gpu->host, pread, fd, *text + size, room - size, size)) > 0)
		if ((size += (size_t)got) == room)
			*text = memory_resize(*text, (room *= 2) + 1, 1);
	(*text)[size] = '\0';
	if (fd >= 0)
		HOST_CALL(gpu->host, close, fd);
	if (got == -ENOENT)
		return error_set(
			err, -ENOENT,
			"%s: the kernel lacks %s, which %s: it needs CONFIG_HSA_AMD, and a card that KFD supports",
			gpu->id, path, use);
	if (got == -EACCES || got == -EPERM)
		return driver_explain_refusal(gpu, path, (int)got, err);
	return got < 0 ? error_set(err, (int)got, "%s: cannot read %s: %s: see `dmesg`", gpu->id, path,
				   strerror((int)-got))
		       : 0;
}

struct queue_dirs {
	struct host *host;
	char path[HOST_PATH_MAX];
	struct queue_dir {
		uint64_t id, inode, gpu_id, type;
	} * dir;
	size_t count, capacity;
};

static bool add_dir(void *context, const char *name)
{
	struct queue_dirs *dirs = context;
	struct queue_dir dir;
	char path[HOST_PATH_MAX];
	struct host_stat info;

	text_format(path, sizeof(path), "%s/%s", dirs->path, name);
	if (number_parse_unsigned(name, &dir.id) && !HOST_CALL(dirs->host, stat, path, &info) &&
	    !host_read_unsigned(dirs->host, path, "gpuid", &dir.gpu_id) &&
	    !host_read_unsigned(dirs->host, path, "type", &dir.type)) {
		dir.inode = info.inode;
		*ARRAY_APPEND(dirs->dir, dirs->count, dirs->capacity) = dir;
	}
	return dirs->count < KFD_QUEUES_MAX;
}

static int newest_first(const void *left, const void *right)
{
	const struct queue_dir *a = left, *b = right;

	return (a->inode < b->inode) - (a->inode > b->inode) ?: (a->id < b->id) - (a->id > b->id);
}

/* mqds lists a process's queues newest first, without their ids. sysfs has a directory for each id. Ids are reused, but
 * inode numbers increase. If the two lists disagree, the ids stay unknown. */
static void name_process(struct host *host, struct kfd_queue *queue, size_t count)
{
	struct queue_dirs dirs = { .host = host };
	char name[sizeof(queue->name)] = "", path[HOST_PATH_MAX];

	if (host_read_text(host, text_format(path, sizeof(path), "/proc/%d", queue->pid), "comm", name, sizeof(name)) <
	    0)
		*name = '\0';
	text_format(dirs.path, sizeof(dirs.path), KFD_SYSFS "/proc/%d/queues", queue->pid);
	HOST_CALL(host, list, dirs.path, add_dir, &dirs);

	bool agree = dirs.dir && dirs.count == count;

	if (agree)
		qsort(dirs.dir, count, sizeof(*dirs.dir), newest_first);
	for (size_t i = 0; agree && i < count; i++)
		agree = dirs.dir[i].gpu_id == queue[i].gpu_id && !dirs.dir[i].type == queue[i].compute;
	for (size_t i = 0; i < count; i++) {
		text_clean(queue[i].name, sizeof(queue[i].name), name);
		queue[i].id = agree ? (int64_t)dirs.dir[i].id : UNKNOWN;
	}
	free(dirs.dir);
}

static void name_queues(struct host *host, struct kfd_queues *queues)
{
	for (size_t first = 0, end = 0; first < queues->count; first = end) {
		while (end < queues->count && queues->queue[end].pid == queues->queue[first].pid)
			end++;
		name_process(host, queues->queue + first, end - first);
	}
}

static bool is_on_card(const struct rocm *nodes, const struct kfd_queue *queue)
{
	for (size_t i = 0; i < nodes->node_count; i++)
		if (nodes->node[i].gpu_id == queue->gpu_id)
			return true;
	return false;
}

static bool matches_process(const struct queue_choice *choice, const struct kfd_queue *queue)
{
	return (!choice->pid || choice->pid == queue->pid) && (!*choice->name || !strcmp(choice->name, queue->name));
}

/* Why the queue cannot be read, or NULL. */
static const char *why_unreadable(const struct rocm *nodes, const struct kfd_queue *queue)
{
	if (!nodes->node_count)
		return "is on no card that " KFD_SYSFS "/topology names as this one: choose its card with -d";
	if (!is_on_card(nodes, queue))
		return "is on another card: choose that one with -d";
	if (!queue->compute)
		return "is a DMA queue, which runs no shader: choose another";
	if (!queue->described)
		return "has a descriptor in " KFD_DEBUGFS "/mqds that is truncated or corrupt: try again";
	return queue->aql ? NULL : "holds PM4 packets, not AQL: give its buffer as VMID@ADDR.SIZE";
}

static int explain_none(const struct gpu *gpu, const struct queue_choice *choice, const struct rocm *nodes,
			const struct kfd_queues *queues, struct error *err)
{
	char name[QUEUE_NAME_MAX], others[600] = "";

	for (size_t i = 0; i < queues->count; i++) {
		const struct kfd_queue *queue = &queues->queue[i];
		bool named = choice->pid || *choice->name || choice->by_id;

		if (matches_process(choice, queue) && choice->by_id && queue->id == UNKNOWN)
			return error_set(
				err, -ENOENT,
				"%s: the kernel lacks " KFD_SYSFS
				"/proc/%d/queues, which numbers the queues, or they are changing: leave out queue=",
				gpu->id, queue->pid);
		if (named && matches_process(choice, queue) &&
		    (choice->by_id ? queue->id == choice->id : queue->compute))
			return error_set(err, -ENOENT, "%s: %s, %s", gpu->id, user_queue_name(name, queue),
					 why_unreadable(nodes, queue));
		if (!why_unreadable(nodes, queue))
			text_append(others, sizeof(others), "%s%s", *others ? "; " : "", user_queue_name(name, queue));
	}
	if (!*others)
		return error_set(err, -ENOENT,
				 "%s has no ROCm queue: start the program first, or choose its card with -d", gpu->id);
	return error_set(err, -ENOENT, "%s has no such ROCm queue: choose among %s", gpu->id, others);
}

int user_queues_find(const struct gpu *gpu, const struct queue_choice *choice, struct kfd_queues *queues,
		     struct error *err)
{
	char dir[HOST_PATH_MAX], *text = NULL;
	struct kfd_queues all = { 0 };
	struct rocm nodes = { 0 };
	int ret = driver_find_debugfs(gpu, dir, err);

	*queues = (struct kfd_queues){ 0 };
	if (!ret)
		ret = read_debugfs(gpu, "mqds", "lists ROCm's queues", &text, err);
	if (!ret && gpu->asic.chip) {
		kfd_parse_mqds(text, gpu->asic.chip->gfx_major, &all);
		name_queues(gpu->host, &all);
		rocm_find_nodes(&nodes, gpu->host, &(struct gpu_list){ (struct gpu *)gpu, 1 });
	}
	for (size_t i = all.count; i--;) {
		const struct kfd_queue *queue = &all.queue[i];

		if (matches_process(choice, queue) && (!choice->by_id || queue->id == choice->id) &&
		    !why_unreadable(&nodes, queue))
			*ARRAY_APPEND(queues->queue, queues->count, queues->capacity) = *queue;
	}
	if (!ret && !queues->count)
		ret = explain_none(gpu, choice, &nodes, &all, err);
	kfd_queues_clear(&all);
	rocm_clear(&nodes);
	free(text);
	return ret;
}

int user_queues_locate(const struct gpu *gpu, struct registers *registers, struct kfd_queues *queues, struct error *err)
{
	char *text;

	registers_hold_power(registers); /* The driver reads the hardware's registers for this file. */

	int ret = read_debugfs(gpu, "hqds", "gives each queue's VMID", &text, err);

	kfd_parse_hqds(text, queues);
	free(text);
	return ret;
}

struct queue_memory {
	struct host *host;
	struct gpu_memory *memory;
	char path[HOST_PATH_MAX];
	int fd;
};

/* A queue and its arguments are often in the program's own pages, which amdgpu_iomem refuses. ROCm gives them the same
 * addresses in the process. */
static size_t read_either(void *context, unsigned vmid, uint64_t address, void *buffer, size_t size, struct error *err)
{
	struct queue_memory *from = context;
	size_t done = gpu_memory_read(from->memory, vmid, address, buffer, size, err);

	if (done == size)
		return done;
	if (from->fd < 0)
		from->fd = HOST_CALL(from->host, open, from->path, O_RDONLY);

	ssize_t got = from->fd < 0 ? from->fd
				   : HOST_CALL(from->host, pread, from->fd, (char *)buffer + done, size - done,
					       address + done);

	if (got < 0)
		error_format(err, err->code, "%s; and %s gives: %s", err->text, from->path, strerror((int)-got));
	return done + (size_t)MAX(got, 0);
}

int user_queue_read(const struct gpu *gpu, struct gpu_memory *memory, const struct kfd_queue *queue,
		    struct shader_map *map, int64_t *head, struct error *err)
{
	struct queue_memory from = { gpu->host, memory, .fd = -1 };

	text_format(from.path, sizeof(from.path), "/proc/%d/mem", queue->pid);
	gpu_memory_choose_hub(memory, (struct vm_hub){ .copy = queue->xcc });

	int ret = aql_add_queue(map, &gpu->asic, queue, &(struct vm_reader){ read_either, &from }, head, err);

	gpu_memory_choose_hub(memory, (struct vm_hub){ 0 });
	if (from.fd >= 0)
		HOST_CALL(gpu->host, close, from.fd);
	return ret;
}
