#include "core/device/kfd.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define KFD_TOPOLOGY "/sys/class/kfd/kfd/topology"

struct walk {
	struct host *host;
	void (*visit)(void *context, const struct kfd_node *node);
	void *context;
};

/* From lines of "NAME NUMBER"; 0 if it is not there. */
static unsigned property(const char *properties, const char *name)
{
	for (const char *line = properties; line; line = strchr(line, '\n')) {
		const char *value = text_after(line += *line == '\n', name);

		if (value && *value == ' ')
			return (unsigned)strtoul(value, NULL, 10);
	}
	return 0;
}

static void format_slot(char slot[PCI_SLOT_MAX], unsigned domain, unsigned location)
{
	text_format(slot, PCI_SLOT_MAX, "%04x:%02x:%02x.%x", domain, location >> 8, location >> 3 & 0x1f, location & 7);
}

static bool take_node(void *context, const char *name)
{
	const struct walk *walk = context;
	char dir[HOST_PATH_MAX], properties[4096];
	struct kfd_node node;

	text_format(dir, sizeof(dir), KFD_TOPOLOGY "/nodes/%s", name);
	if (host_read_unsigned(walk->host, dir, "gpu_id", &node.gpu_id) || !node.gpu_id ||
	    host_read_text(walk->host, dir, "properties", properties, sizeof(properties)) < 0)
		return true;

	unsigned domain = property(properties, "domain"), location = property(properties, "location_id");

	format_slot(node.slot, domain, location);
	format_slot(node.partitioned_slot, domain, location & ~7u);
	node.partition = location & 7;
	node.render_minor = property(properties, "drm_render_minor");
	node.debug_properties = property(properties, "debug_prop");
	walk->visit(walk->context, &node);
	return true;
}

void kfd_list_nodes(struct host *host, void (*visit)(void *context, const struct kfd_node *node), void *context)
{
	HOST_CALL(host, list, KFD_TOPOLOGY "/nodes", take_node, &(struct walk){ host, visit, context });
}

uint64_t kfd_generation(struct host *host)
{
	uint64_t generation;

	return host_read_unsigned(host, KFD_TOPOLOGY, "generation_id", &generation) ? 0 : generation;
}
