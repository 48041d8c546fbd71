/* debugfs dri/client-ID, which newer kernels have for each open DRM file (drm_debugfs.c, amdgpu_debugfs.c). Touches no
 * hardware. A client or queue that goes away meanwhile is left out. */
#pragma once
#include "core/device/gpu.h"
#include "decode/waves/capture.h"

/* Appends amdgpu's user queues, whose descriptors are yet to be read. */
void drm_clients_list_queues(const struct gpu *gpu, struct user_queues *queues);
/* The process that last used the client. */
bool drm_clients_user(const struct gpu *gpu, uint64_t client, struct wave_process *process);
/* The process that has these page tables. A last resort: amdgpu_pt_info_read() waits, deaf to signals, for each
 * client's lock, which amdgpu_cs_ioctl() holds while it waits behind a hung job. */
bool drm_clients_find(const struct gpu *gpu, uint64_t root, struct wave_process *process);

/* Whether two directory entries name one table, whatever their flags. */
static inline bool same_page_tables(uint64_t a, uint64_t b)
{
	return a && b && !vm_address((a ^ b) & ~UINT64_C(0x3f));
}
