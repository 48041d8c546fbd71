/* The topology of KFD, the ROCm half of the driver. It has a node for each card, or for each partition of one. */
#pragma once
#include "base/host.h"

struct kfd_node {
	uint64_t gpu_id;
	unsigned render_minor;
	/* A partition's number replaces the PCI function, so a node's location_id is ambiguous. */
	char slot[PCI_SLOT_MAX];
	char partitioned_slot[PCI_SLOT_MAX];
	unsigned partition;
	unsigned debug_properties; /* HSA_DBG_*, in kfd_sysfs.h */
};

/* Visits the GPUs' nodes. In a container, KFD hides those whose render node was not passed in. */
void kfd_list_nodes(struct host *host, void (*visit)(void *context, const struct kfd_node *node), void *context);
/* Increases when a node is added or removed; 0 if unknown. */
uint64_t kfd_generation(struct host *host);
