#include "core/device/partitions.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/device/kfd.h"

/* A virtual function on Linux 6.12 lacks the mode file, and a chip that is not listed here may have it. */
bool partitions_are_possible(const struct gpu *gpu)
{
	static const uint32_t versions[] = { ASIC_VERSION(9, 4, 3), ASIC_VERSION(9, 4, 4), ASIC_VERSION(9, 5, 0),
					     ASIC_VERSION(12, 1, 0) };

	for (size_t i = 0; i < ARRAY_SIZE(versions); i++)
		if (gpu->asic.version[ASIC_IP_GC] == versions[i])
			return true;
	return host_exists(gpu->host, gpu->sysfs, PARTITION_MODE_FILE);
}

unsigned partitions_count_xccs(const struct gpu *gpu)
{
	char name[64];
	unsigned count = 0;
	uint64_t fused_off;

	for (unsigned xcc = 0; xcc < PARTITIONS_MAX; xcc++) {
		text_format(name, sizeof(name), "ip_discovery/die/0/GC/%u/harvest", xcc);
		count += host_read_unsigned(gpu->host, gpu->sysfs, name, &fused_off) == 0 && !fused_off;
	}
	return count;
}

struct minor_search {
	const struct gpu *gpu;
	unsigned *minor;
};

static void take_node(void *context, const struct kfd_node *node)
{
	struct minor_search *search = context;
	const struct gpu *gpu = search->gpu;

	if (!strcmp(node->slot, gpu->slot))
		search->minor[0] = node->render_minor;
	/* Only the render node distinguishes a partition from another PCI function, such as a VF. */
	else if (!strcmp(node->partitioned_slot, gpu->slot) && partitions_own_minor(gpu->host, node->render_minor))
		search->minor[node->partition] = node->render_minor;
}

/* Only KFD ties a partition's node to its card: in sysfs the node belongs to a platform device with no parent. */
void partitions_find_minors(const struct gpu *gpu, unsigned minor[PARTITIONS_MAX])
{
	memset(minor, 0, PARTITIONS_MAX * sizeof(*minor));
	kfd_list_nodes(gpu->host, take_node, &(struct minor_search){ gpu, minor });
}

bool partitions_own_minor(struct host *host, unsigned minor)
{
	char path[HOST_PATH_MAX], target[HOST_PATH_MAX];

	text_format(path, sizeof(path), "/sys/class/drm/renderD%u", minor);
	return HOST_CALL(host, readlink, path, target, sizeof(target)) > 0 && strstr(target, "/amdgpu_xcp");
}
