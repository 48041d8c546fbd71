#include "core/queues/kfd.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "core/device/blocks.h"
#include "core/device/kfd.h"
#include "core/processes/rocm.h"
#include "decode/queues/descriptors.h"

#define KFD_DEBUGFS "/sys/kernel/debug/kfd"
#define KFD_SYSFS "/sys/class/kfd/kfd"
#define TEXT_BYTES_MAX ((size_t)64 << 20)
#define DISPATCH_INFO_ALWAYS_VALID 0x400 /* HSA_DBG_*, in kfd_sysfs.h */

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
	return dirs->count < USER_QUEUES_MAX;
}

static int newest_first(const void *left, const void *right)
{
	const struct queue_dir *a = left, *b = right;

	return (a->inode < b->inode) - (a->inode > b->inode) ?: (a->id < b->id) - (a->id > b->id);
}

/* mqds lists a process's queues newest first, without their ids. sysfs has a directory for each id. Ids are reused, but
 * inode numbers increase. If the two lists disagree, the ids stay unknown. */
static void name_process(struct host *host, struct user_queue *queue, size_t count)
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
		agree = dirs.dir[i].gpu_id == queue[i].gpu_id &&
			!dirs.dir[i].type == (queue[i].engine == QUEUE_COMPUTE);
	for (size_t i = 0; i < count; i++) {
		text_clean(queue[i].name, sizeof(queue[i].name), name);
		queue[i].id = agree ? (int64_t)dirs.dir[i].id : UNKNOWN;
	}
	free(dirs.dir);
}

static void name_queues(struct host *host, struct user_queues *queues)
{
	for (size_t first = 0, end = 0; first < queues->count; first = end) {
		while (end < queues->count && queues->queue[end].pid == queues->queue[first].pid)
			end++;
		name_process(host, queues->queue + first, end - first);
	}
}

int kfd_queues_list(const struct gpu *gpu, struct user_queues *queues, struct error *err)
{
	struct user_queues all = { 0 };
	struct rocm nodes = { 0 };
	char *text;
	int ret = read_debugfs(gpu, "mqds", "lists ROCm's queues", &text, err);

	if (!ret && gpu->asic.chip) {
		kfd_parse_mqds(text, gpu->asic.chip->gfx_major, &all);
		name_queues(gpu->host, &all);
		rocm_find_nodes(&nodes, gpu->host, &(struct gpu_list){ (struct gpu *)gpu, 1 });
	}
	for (size_t i = all.count; i--;)
		for (size_t node = 0; node < nodes.node_count; node++)
			if (nodes.node[node].gpu_id == all.queue[i].gpu_id)
				*ARRAY_APPEND(queues->queue, queues->count, queues->capacity) = all.queue[i];
	user_queues_clear(&all);
	rocm_clear(&nodes);
	free(text);
	return ret;
}

struct hardware_slot {
	struct registers *registers;
	struct asic map;
	struct register_bank bank;
	int status;
	struct error *err;
};

/* 0 once a read has failed. */
static uint32_t read_slot(struct hardware_slot *slot, const char *name)
{
	struct asic_register reg;
	uint32_t value = 0;

	if (!slot->status && asic_find_register(&slot->map, name, &reg))
		slot->status = registers_read(slot->registers, &reg, &slot->bank, &value, slot->err);
	return slot->status ? 0 : value;
}

/* Two processes may have a queue at the same address, but MQD addresses are unique. */
static void place(struct hardware_slot *slot, struct user_queues *queues)
{
	if (!(read_slot(slot, "CP_HQD_ACTIVE") & 1))
		return;

	uint64_t low = read_slot(slot, "CP_MQD_BASE_ADDR"), high = read_slot(slot, "CP_MQD_BASE_ADDR_HI");
	uint32_t vmid = read_slot(slot, "CP_HQD_VMID") & 0xf;

	/* The scheduler may have given the slot to another process's queue between the reads. */
	if (read_slot(slot, "CP_MQD_BASE_ADDR") != low)
		return;
	for (size_t i = 0; i < queues->count && !slot->status; i++) {
		struct user_queue *queue = &queues->queue[i];

		if (queue->driver == QUEUE_KFD && queue->described &&
		    !vm_address(queue->descriptor ^ (high << 32 | low))) {
			queue->vmid = vmid;
			queue->pipe = slot->bank.pipe;
			queue->slot = slot->bank.queue;
			queue->xcc = slot->bank.xcc;
		}
	}
}

/* debugfs kfd/hqds has the same registers, but to make it the kernel reads those of every card, even one whose graphics
 * block is powered off. The numbers of pipes and queues are from each gfx_v*_sw_init(). */
int kfd_queues_locate(const struct gpu *gpu, struct registers *registers, struct user_queues *queues, struct error *err)
{
	uint32_t version = gpu->asic.chip->gc_version;
	bool gfx12 = version >= ASIC_VERSION(12, 0, 0) && !asic_has_wide_addresses(version);
	unsigned pipes = gfx12 ? 2 : 4,
		 slots = version >= ASIC_VERSION(10, 3, 0) && !asic_has_wide_addresses(version) ? 4 : 8;
	struct hardware_slot slot = { .registers = registers, .err = err };

	for (unsigned xcc = 0, xccs = block_copies(gpu, ASIC_IP_GC); xcc < xccs; xcc++) {
		slot.map = gpu->asic;
		if (xccs > 1 && !block_choose(gpu, ASIC_IP_GC, xcc, &slot.map))
			continue;
		for (unsigned i = 0; i < pipes * slots; i++) {
			slot.bank = (struct register_bank){
				.by_srbm = true, .me = 1, .pipe = i / slots, .queue = i % slots, .xcc = xcc
			};
			place(&slot, queues);
		}
	}
	return slot.status;
}

struct node_search {
	uint64_t gpu_id, debug_properties;
};

static void see_node(void *context, const struct kfd_node *node)
{
	struct node_search *search = context;

	if (node->gpu_id == search->gpu_id)
		search->debug_properties = node->debug_properties;
}

/* kfd_dbg_has_ttmps_always_setup() */
bool kfd_waves_name_dispatch(struct host *host, uint64_t gpu_id)
{
	struct node_search search = { gpu_id, 0 };

	kfd_list_nodes(host, see_node, &search);
	return search.debug_properties & DISPATCH_INFO_ALWAYS_VALID;
}
