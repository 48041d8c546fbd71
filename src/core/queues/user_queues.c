#include "core/queues/user_queues.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/queues/drm_clients.h"
#include "core/queues/kfd.h"
#include "decode/queues/descriptors.h"
#include "decode/shaders/launches.h"

/* The name's bit, or 0. */
static unsigned bit_of(const char *name, const char *const *names, unsigned count)
{
	for (unsigned i = 0; name && i < count; i++)
		if (!strcmp(name, names[i]))
			return 1u << i;
	return 0;
}

static int parse_item(const char *item, struct queue_choice *choice, struct error *err)
{
	const char *name = text_after(item, "comm="), *pid = text_after(item, "pid="), *id = text_after(item, "queue=");
	const char *client = text_after(item, "client=");
	unsigned driver = bit_of(item, queue_driver_names, QUEUE_DRIVER_COUNT);
	unsigned engine = bit_of(text_after(item, "type="), queue_engine_names, QUEUE_ENGINE_COUNT);
	uint64_t number = 0;
	bool numeric = number_parse_unsigned(pid ?: id ?: client ?: "", &number) && number <= INT_MAX;

	choice->drivers |= driver;
	choice->engines |= engine;
	if (name && *name) {
		text_copy(choice->name, sizeof(choice->name), name); /* Truncated like the kernel's comm. */
	} else if (pid && numeric && number) {
		choice->pid = (int)number;
	} else if (id && numeric) {
		choice->by_id = true;
		choice->id = (unsigned)number;
	} else if (client && numeric) {
		choice->by_client = true;
		choice->client = (unsigned)number;
	} else if (!driver && !engine) {
		return error_set(
			err, -EINVAL,
			"give any of kfd or kgd, comm=NAME, pid=PID, client=ID, type=gfx|compute|sdma and queue=N, between commas");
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

static bool matches_but_for_id(const struct queue_choice *choice, const struct user_queue *queue)
{
	return (!choice->drivers || choice->drivers >> queue->driver & 1) &&
	       (!choice->engines || choice->engines >> queue->engine & 1) &&
	       (!choice->pid || choice->pid == queue->pid) && (!*choice->name || !strcmp(choice->name, queue->name)) &&
	       (!choice->by_client || choice->client == queue->client);
}

static int explain_none(const struct gpu *gpu, const struct queue_choice *choice, const struct user_queues *queues,
			struct error *err)
{
	char name[QUEUE_NAME_MAX], others[600] = "";

	for (size_t i = 0; i < queues->count; i++) {
		const struct user_queue *queue = &queues->queue[i];

		if (matches_but_for_id(choice, queue) && queue->id == UNKNOWN)
			return error_set(
				err, -ENOENT,
				"%s: the kernel lacks /sys/class/kfd/kfd/proc/%d/queues, which numbers the queues, or they are changing: leave out queue=",
				gpu->id, queue->pid);
		text_append(others, sizeof(others), "%s%s (%s)", *others ? "; " : "", user_queue_name(name, queue),
			    queue_driver_names[queue->driver]);
	}
	if (*others)
		return error_set(err, -ENOENT, "%s has no such user queue: choose among %s", gpu->id, others);
	if (choice->drivers == 1u << QUEUE_KGD || choice->by_client)
		return error_set(
			err, -ENOENT,
			"%s has no amdgpu user queue: they need amdgpu.user_queue=1, a kernel with debugfs dri/client-ID, and a program that uses them",
			gpu->id);
	return error_set(err, -ENOENT, "%s has no ROCm queue%s: start the program first, or choose its card with -d",
			 gpu->id, choice->drivers ? "" : " or other user queue");
}

int user_queues_find(const struct gpu *gpu, const struct queue_choice *choice, struct user_queues *queues,
		     struct error *err)
{
	char dir[HOST_PATH_MAX];
	struct user_queues all = { 0 };
	int ret = driver_find_debugfs(gpu, dir, err);

	*queues = (struct user_queues){ 0 };
	if (ret)
		return ret;
	ret = kfd_queues_list(gpu, &all, err);
	if (gpu->asic.chip)
		drm_clients_list_queues(gpu, &all);
	for (size_t i = 0; i < all.count; i++)
		if (matches_but_for_id(choice, &all.queue[i]) && (!choice->by_id || all.queue[i].id == choice->id))
			*ARRAY_APPEND(queues->queue, queues->count, queues->capacity) = all.queue[i];
	if (queues->count)
		ret = 0;
	else if (!ret || all.count || choice->drivers == 1u << QUEUE_KGD || choice->by_client)
		ret = explain_none(gpu, choice, &all, err);
	user_queues_clear(&all);
	return ret;
}

/* The firmware chooses the VMID, and writes the process's page tables to it. It takes them from the upper ones. */
static void locate_kgd(const struct gpu *gpu, struct gpu_memory *memory, uint32_t preferred_vmids,
		       struct user_queue *queue)
{
	uint32_t words[MQD_WORDS];
	struct error ignored;
	uint64_t root;

	if (gpu_memory_read(memory, 0, queue->descriptor, words, sizeof(words), &ignored) == sizeof(words))
		kgd_parse_mqd(words, gpu->asic.chip, queue);
	for (unsigned vmid = VMID_COUNT - 1; vmid; vmid--) {
		bool better = queue->vmid == UNKNOWN ||
			      (preferred_vmids >> vmid & 1 && !(preferred_vmids >> queue->vmid & 1));

		if (better && !gpu_memory_owner(memory, vmid, &root, NULL) && same_page_tables(root, queue->root))
			queue->vmid = vmid;
	}
}

int user_queues_locate(const struct gpu *gpu, struct registers *registers, uint32_t preferred_vmids,
		       struct user_queues *queues, struct error *err)
{
	struct gpu_memory *memory = gpu_memory_new(gpu, registers);
	bool has_kfd = false;

	for (size_t i = 0; i < queues->count; i++)
		has_kfd |= queues->queue[i].driver == QUEUE_KFD;

	int ret = has_kfd ? kfd_queues_locate(gpu, registers, queues, err) : 0;

	for (size_t i = 0; i < queues->count; i++) {
		struct user_queue *queue = &queues->queue[i];

		gpu_memory_choose_hub(memory, (struct vm_hub){ .copy = queue->xcc });
		if (queue->driver == QUEUE_KGD)
			locate_kgd(gpu, memory, preferred_vmids, queue);
		else if (queue->vmid != UNKNOWN)
			gpu_memory_owner(memory, (unsigned)queue->vmid, &queue->root, NULL);
	}
	gpu_memory_free(memory);
	return ret;
}

int user_queues_list(const struct gpu *gpu, struct registers *registers, struct user_queues *queues, struct error *err)
{
	int ret = user_queues_find(gpu, &(struct queue_choice){ 0 }, queues, err);

	if (ret || !registers)
		return ret == -ENOENT ? 0 : ret;
	user_queues_locate(gpu, registers, 0, queues, NULL);
	for (size_t i = 0; i < queues->count; i++) {
		struct queue_memory from;

		queue_memory_open(&from, gpu, registers, &queues->queue[i]);
		user_queue_read_position(&queues->queue[i], &from.reader, NULL);
		queue_memory_close(&from);
	}
	return 0;
}

/* A ROCm queue and its arguments are often in the program's own pages, which amdgpu_iomem refuses. ROCm gives them the
 * same addresses in the process. */
static size_t read_either(void *context, unsigned vmid, uint64_t address, void *buffer, size_t size, struct error *err)
{
	struct queue_memory *from = context;
	struct host *host = from->gpu->host;
	struct error why = { .code = -EFAULT, .text = "its page tables are unknown" };
	char path[HOST_PATH_MAX];
	size_t done = 0;

	if (!vmid || (from->queue->root && !gpu_memory_assume_root(from->memory, vmid, from->queue->root, &why)))
		done = gpu_memory_read(from->memory, vmid, address, buffer, size, &why);
	if (done == size)
		return done;
	error_format(err, why.code, "%s", why.text);
	if (from->queue->driver != QUEUE_KFD)
		return done;
	text_format(path, sizeof(path), "/proc/%d/mem", from->queue->pid);
	if (from->fd < 0)
		from->fd = HOST_CALL(host, open, path, O_RDONLY);

	ssize_t got = from->fd < 0
			      ? from->fd
			      : HOST_CALL(host, pread, from->fd, (char *)buffer + done, size - done, address + done);

	if (got < 0)
		error_format(err, why.code, "%s; and %s gives: %s", why.text, path, strerror((int)-got));
	return done + (size_t)MAX(got, 0);
}

void queue_memory_open(struct queue_memory *from, const struct gpu *gpu, struct registers *registers,
		       const struct user_queue *queue)
{
	*from = (struct queue_memory){ { read_either, from }, gpu, queue, gpu_memory_new(gpu, registers), -1 };
	gpu_memory_choose_hub(from->memory, (struct vm_hub){ .copy = queue->xcc });
}

void queue_memory_close(struct queue_memory *from)
{
	if (from->fd >= 0)
		HOST_CALL(from->gpu->host, close, from->fd);
	gpu_memory_free(from->memory);
}

int user_queue_read(const struct gpu *gpu, struct registers *registers, struct user_queue *queue,
		    struct shader_map *map, int64_t *head, struct error *err)
{
	struct queue_memory from;

	*head = UNKNOWN;
	queue_memory_open(&from, gpu, registers, queue);

	int ret = user_queue_read_position(queue, &from.reader, err);
	bool runs_shaders = !ret && queue->vmid != UNKNOWN && queue->engine != QUEUE_DMA;

	if (runs_shaders && queue->aql) {
		ret = aql_add_queue(map, &gpu->asic, queue, &from.reader, head, err);
	} else if (runs_shaders) {
		struct launch_survey survey = launches_in_queue(map, &gpu->asic, queue, &from.reader);

		if (*survey.fault)
			ret = error_set(err, -EBADMSG, "not all packets could be read: %s", survey.fault);
	}
	queue_memory_close(&from);
	return ret;
}

void live_queue_walk(const void *live_queue, const struct packet_visitor *visitor)
{
	const struct live_queue *live = live_queue;
	struct packet fault = { .name = "FAULT", .labels = "", .role = PACKET_FAULT };
	struct user_queue now = *live->queue;
	struct queue_memory from;
	struct error err;

	queue_memory_open(&from, live->gpu, live->registers, &now);
	if (user_queue_read_position(&now, &from.reader, &err)) {
		text_copy(fault.summary, sizeof(fault.summary), err.text);
		visitor->packet(visitor->context, &fault);
	} else {
		user_queue_walk_pending(&now, &live->gpu->asic, &from.reader, visitor);
	}
	queue_memory_close(&from);
}
