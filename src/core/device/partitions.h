/* Cards with several XCCs (compute dies), from Instinct MI300 on. The driver can split them into partitions, each with
 * a render node of its own. Nothing here touches the card. */
#pragma once
#include "core/device/gpu.h"
#include "metric/partitions.h"

#define PARTITION_MODE_FILE "current_compute_partition"

bool partitions_are_possible(const struct gpu *gpu);
/* The XCCs that are not fused off; 0 if the kernel does not say. */
unsigned partitions_count_xccs(const struct gpu *gpu);

/* N of /dev/dri/renderDN, by partition; 0 if there is no such partition, or KFD hides it from this container. */
void partitions_find_minors(const struct gpu *gpu, unsigned minor[PARTITIONS_MAX]);
/* Whether the driver reserves renderDN for a partition of any card, in use or not. */
bool partitions_own_minor(struct host *host, unsigned minor);
