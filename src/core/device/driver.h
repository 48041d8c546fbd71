/* The driver's files: the device node with its queries, and debugfs. */
#pragma once
#include "core/device/gpu.h"

struct drm_amdgpu_info;

/* Returns a host fd. Opening, using and closing the node each wake a sleeping card. */
int driver_open_node(const struct gpu *gpu, struct error *err);
/* The same, but -EAGAIN rather than wake the card. */
int driver_open_awake_node(const struct gpu *gpu);
/* The driver's DRM minor version, or a negative errno. */
int driver_minor_version(const struct gpu *gpu, int node);
/* AMDGPU_INFO. Sets the request's return pointer and size, and zeroes `result` first. */
int driver_query(const struct gpu *gpu, int node, struct drm_amdgpu_info *request, void *result, uint32_t size);
/* RADEON_INFO. `value` has the size that the request needs; some requests read it first. */
int driver_query_radeon(const struct gpu *gpu, int node, uint32_t request, void *value);

struct gpu_shape {
	unsigned shader_engines, arrays_per_engine, cus_per_array, active_cus; /* 0 if the driver does not say. */
	uint32_t cu_bitmap[4][4]; /* As in drm_amdgpu_info_device. */
	unsigned dma_engines;
};

int driver_query_shape(const struct gpu *gpu, int node, struct gpu_shape *shape, struct error *err);

/* The card's debugfs directory. The error distinguishes "not root" from "not mounted". */
int driver_find_debugfs(const struct gpu *gpu, char dir[HOST_PATH_MAX], struct error *err);
/* Returns a host fd, or -ENOENT if this kernel lacks the file. The error names lockdown if that is the cause. Opening
 * does not wake the card; reading does. */
int driver_open_debugfs(const struct gpu *gpu, const char *name, int flags, struct error *err);
/* Sets the error for a root-only file, distinguishing "not root" from kernel lockdown. Returns `cause`. */
int driver_explain_refusal(const struct gpu *gpu, const char *what, int cause, struct error *err);
