#include "core/processes/rocm.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "core/device/kfd.h"

#define KFD_PROCESSES "/sys/class/kfd/kfd/proc"

struct walk {
	struct rocm *rocm;
	struct host *host;
	const struct gpu_list *gpus;
	bool nodes_checked;
	int host_pid; /* The process whose directory is being read. */
};

static bool find_card(const struct gpu_list *gpus, const char *slot, size_t *card)
{
	for (*card = 0; *card < gpus->count; ++*card)
		if (!strcmp(gpus->gpu[*card].slot, slot))
			return true;
	return false;
}

static void take_node(void *context, const struct kfd_node *found)
{
	struct walk *walk = context;
	struct rocm *rocm = walk->rocm;
	struct rocm_node node = { .gpu_id = found->gpu_id };

	if (find_card(walk->gpus, found->slot, &node.card) ||
	    find_card(walk->gpus, found->partitioned_slot, &node.card))
		*ARRAY_APPEND(rocm->node, rocm->node_count, rocm->node_capacity) = node;
}

struct queue_search {
	struct host *host;
	char dir[HOST_PATH_MAX];
	uint64_t gpu_id;
	bool found;
};

static bool check_queue(void *context, const char *name)
{
	struct queue_search *search = context;
	char file[HOST_PATH_MAX];
	uint64_t gpu_id;

	text_format(file, sizeof(file), "%s/gpuid", name);
	search->found = !host_read_unsigned(search->host, search->dir, file, &gpu_id) && gpu_id == search->gpu_id;
	return !search->found;
}

static bool has_queue(struct host *host, const char *process, uint64_t gpu_id)
{
	struct queue_search search = { .host = host, .gpu_id = gpu_id };

	text_format(search.dir, sizeof(search.dir), "%s/queues", process);
	HOST_CALL(host, list, search.dir, check_queue, &search);
	return search.found;
}

static double read_figure(struct host *host, const char *dir, const char *name)
{
	uint64_t value;

	return host_read_unsigned(host, dir, name, &value) || value > INT64_MAX ? NAN : (double)value;
}

static void read_context(const struct walk *walk, const char *dir)
{
	struct rocm *rocm = walk->rocm;
	uint64_t pasid;
	char file[64];

	if (host_read_unsigned(walk->host, dir, "pasid", &pasid))
		pasid = 0;
	for (const struct rocm_node *node = rocm->node; node < rocm->node + rocm->node_count; node++) {
		struct rocm_use use = {
			.host_pid = walk->host_pid, .pasid = (uint32_t)pasid, .card = node->card, .compute_units = NAN
		};

		/* Every process has these files for every card, used or not. */
		text_format(file, sizeof(file), "vram_%" PRIu64, node->gpu_id);
		use.vram_mib = read_figure(walk->host, dir, file) / MIB;
		if (!(use.vram_mib > 0) && !has_queue(walk->host, dir, node->gpu_id))
			continue;
		text_format(file, sizeof(file), "stats_%" PRIu64 "/cu_occupancy", node->gpu_id);
		if (rocm->guard.allows && rocm->guard.allows(rocm->guard.context, node->card))
			use.compute_units = read_figure(walk->host, dir, file);
		*ARRAY_APPEND(rocm->use, rocm->count, rocm->capacity) = use;
	}
}

/* A process's extra contexts are subdirectories with the same layout (kfd_create_process_sysfs). */
static bool take_context(void *context, const char *name)
{
	const struct walk *walk = context;
	char dir[HOST_PATH_MAX];

	if (text_after(name, "context_"))
		read_context(walk, text_format(dir, sizeof(dir), KFD_PROCESSES "/%d/%s", walk->host_pid, name));
	return true;
}

/* Repartitioning creates new nodes. */
static void check_nodes(struct walk *walk)
{
	struct rocm *rocm = walk->rocm;
	uint64_t generation = kfd_generation(walk->host);

	if (!generation || generation != rocm->generation || !rocm->node_count)
		rocm_find_nodes(rocm, walk->host, walk->gpus);
	rocm->generation = generation;
	walk->nodes_checked = true;
}

static bool take_process(void *context, const char *name)
{
	struct walk *walk = context;
	char dir[HOST_PATH_MAX];
	uint64_t pid;

	if (!number_parse_unsigned(name, &pid) || pid > INT_MAX)
		return true;
	if (!walk->nodes_checked)
		check_nodes(walk);
	walk->host_pid = (int)pid;
	read_context(walk, text_format(dir, sizeof(dir), KFD_PROCESSES "/%s", name));
	HOST_CALL(walk->host, list, dir, take_context, walk);
	return true;
}

void rocm_find_nodes(struct rocm *rocm, struct host *host, const struct gpu_list *gpus)
{
	rocm->node_count = 0;
	kfd_list_nodes(host, take_node, &(struct walk){ .rocm = rocm, .host = host, .gpus = gpus });
}

void rocm_update(struct rocm *rocm, struct host *host, const struct gpu_list *gpus)
{
	rocm->count = 0;
	HOST_CALL(host, list, KFD_PROCESSES, take_process, &(struct walk){ .rocm = rocm, .host = host, .gpus = gpus });
}

void rocm_clear(struct rocm *rocm)
{
	free(rocm->node);
	free(rocm->use);
	*rocm = (struct rocm){ 0 };
}

/* Of gfx9, only Vega 12 (vega12_hwmgr.c) and the desktop and laptop APUs have GFXOFF. Earlier chips lack the file. */
bool rocm_occupancy_is_always_safe(const struct gpu *gpu)
{
	const struct asic_chip *chip = gpu->asic.chip;

	return chip && chip->gfx_major == 9 && !chip->apu && chip->gc_version != ASIC_VERSION(9, 2, 1);
}
