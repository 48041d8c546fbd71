#include "core/device/driver.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <fcntl.h>
#include <radeon_drm.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "core/device/partitions.h"

#define DEBUGFS_DRI "/sys/kernel/debug/dri"

struct node_search {
	const char *prefix;
	int minor; /* -1 until found. */
};

static bool match_node(void *context, const char *name)
{
	struct node_search *search = context;
	const char *digits = text_after(name, search->prefix);

	if (digits && *digits && !digits[strspn(digits, "0123456789")])
		search->minor = (int)strtol(digits, NULL, 10);
	return search->minor < 0;
}

/* Not cached: a replugged card may get other minors. */
static int find_minor(const struct gpu *gpu, const char *prefix)
{
	struct node_search search = { prefix, -1 };
	char dir[HOST_PATH_MAX];

	HOST_CALL(gpu->host, list, text_format(dir, sizeof(dir), "%s/drm", gpu->sysfs), match_node, &search);
	return search.minor;
}

/* A container may have been given only a partition's node. Its ioctls go to the same card. */
static int open_partition_node(const struct gpu *gpu, int refusal, char path[HOST_PATH_MAX])
{
	unsigned minor[PARTITIONS_MAX];
	char other[HOST_PATH_MAX];

	partitions_find_minors(gpu, minor);
	for (size_t i = 1; i < PARTITIONS_MAX; i++) {
		if (!minor[i])
			continue;

		int node = HOST_CALL(gpu->host, open, text_format(other, sizeof(other), "/dev/dri/renderD%u", minor[i]),
				     O_RDWR);

		if (node >= 0)
			return node;
		/* Prefer to report a node that exists and only lacks permission. */
		if (node == -EACCES && refusal != -EACCES) {
			refusal = node;
			text_copy(path, HOST_PATH_MAX, other);
		}
	}
	return refusal;
}

int driver_open_node(const struct gpu *gpu, struct error *err)
{
	char path[HOST_PATH_MAX];
	int minor = gpu->host->saved ? -1 : find_minor(gpu, "renderD");

	if (minor < 0)
		return error_set(err, -ENODEV, "%s: the driver offers no render node: see `dmesg` for why", gpu->id);

	int node = HOST_CALL(gpu->host, open, text_format(path, sizeof(path), "/dev/dri/renderD%d", minor), O_RDWR);

	if (gpu->several_xccs && (node == -ENOENT || node == -EPERM || node == -EACCES))
		node = open_partition_node(gpu, node, path);
	if (node == -EACCES)
		return error_set(
			err, node,
			"%s: no permission to open %s: join its group (`sudo usermod -aG render $USER`) and log in again",
			gpu->id, path);
	if (node == -ENOENT || node == -EPERM)
		return error_set(err, node, "%s: cannot open %s: %s: in a container or sandbox, pass that device in",
				 gpu->id, path, strerror(-node));
	if (node < 0)
		return error_set(err, node, "%s: cannot open %s: %s: see `dmesg` for the driver's reason", gpu->id,
				 path, strerror(-node));
	return node;
}

int driver_open_awake_node(const struct gpu *gpu)
{
	return gpu_presence(gpu) == GPU_AWAKE ? driver_open_node(gpu, NULL) : -EAGAIN;
}

int driver_minor_version(const struct gpu *gpu, int node)
{
	struct drm_version version = { 0 };
	int ret = HOST_CALL(gpu->host, ioctl, node, DRM_IOCTL_VERSION, &version);

	return ret < 0 ? ret : version.version_minor;
}

int driver_query(const struct gpu *gpu, int node, struct drm_amdgpu_info *request, void *result, uint32_t size)
{
	memset(result, 0, size);
	/* The same ioctl number means something else to radeon. */
	if (gpu->driver != DRIVER_AMDGPU)
		return -ENOTSUP;
	request->return_pointer = (uintptr_t)result;
	request->return_size = size;
	return HOST_CALL(gpu->host, ioctl, node, DRM_IOCTL_AMDGPU_INFO, request);
}

int driver_query_radeon(const struct gpu *gpu, int node, uint32_t request, void *value)
{
	struct drm_radeon_info info = { .request = request, .value = (uintptr_t)value };

	return gpu->driver == DRIVER_RADEON ? HOST_CALL(gpu->host, ioctl, node, DRM_IOCTL_RADEON_INFO, &info)
					    : -ENOTSUP;
}

int driver_query_shape(const struct gpu *gpu, int node, struct gpu_shape *shape, struct error *err)
{
	struct drm_amdgpu_info device_request = { .query = AMDGPU_INFO_DEV_INFO };
	struct drm_amdgpu_info dma_request = { .query = AMDGPU_INFO_HW_IP_INFO, .query_hw_ip.type = AMDGPU_HW_IP_DMA };
	struct drm_amdgpu_info_device device;
	struct drm_amdgpu_info_hw_ip dma;

	*shape = (struct gpu_shape){ 0 };
	if (gpu->driver == DRIVER_RADEON) {
		/* Every chip from Southern Islands on has two: radeon's si.c and cik_sdma.c. */
		shape->dma_engines = 2;
		driver_query_radeon(gpu, node, RADEON_INFO_MAX_SE, &shape->shader_engines);
		return 0;
	}

	int ret = driver_query(gpu, node, &device_request, &device, sizeof(device));

	if (ret < 0)
		return error_set(err, ret, "%s: the driver does not describe the card: %s: see `dmesg`", gpu->id,
				 strerror(-ret));
	shape->shader_engines = device.num_shader_engines;
	shape->arrays_per_engine = device.num_shader_arrays_per_engine;
	shape->cus_per_array = device.num_cu_per_sh;
	shape->active_cus = device.cu_active_number;
	memcpy(shape->cu_bitmap, device.cu_bitmap, sizeof(shape->cu_bitmap));
	if (driver_query(gpu, node, &dma_request, &dma, sizeof(dma)) == 0)
		shape->dma_engines = (unsigned)__builtin_popcount(dma.available_rings);
	return 0;
}

int driver_find_debugfs(const struct gpu *gpu, char dir[HOST_PATH_MAX], struct error *err)
{
	struct host_stat info;

	if (gpu->driver != DRIVER_AMDGPU)
		return error_set(err, -ENOTSUP,
				 "%s: the radeon driver does not offer this in debugfs: use amdgpu for the card",
				 gpu->id);

	int ret = HOST_CALL(gpu->host, stat, text_format(dir, HOST_PATH_MAX, DEBUGFS_DRI "/%s", gpu->slot), &info);

	/* Older kernels name the directory by the card's minor number alone. */
	if (ret == -ENOENT)
		ret = HOST_CALL(gpu->host, stat,
				text_format(dir, HOST_PATH_MAX, DEBUGFS_DRI "/%d", find_minor(gpu, "card")), &info);
	if (ret == 0)
		return 0;
	if (!HOST_CALL(gpu->host, is_root))
		return error_set(err, -EACCES, "%s: only root can read debugfs: run with sudo", gpu->id);
	return error_set(err, ret == -ENOENT ? -ENODEV : ret,
			 "%s: cannot find the card in " DEBUGFS_DRI
			 ": %s: run `mount -t debugfs none /sys/kernel/debug`",
			 gpu->id, strerror(-ret));
}

int driver_explain_refusal(const struct gpu *gpu, const char *what, int cause, struct error *err)
{
	char lockdown[64];

	if (cause != -EPERM && cause != -EACCES)
		return error_set(err, cause, "%s: cannot open %s: %s: see `dmesg`", gpu->id, what, strerror(-cause));
	if (!HOST_CALL(gpu->host, is_root))
		return error_set(err, cause, "%s: only root can open %s: run with sudo", gpu->id, what);
	if (host_read_text(gpu->host, "/sys/kernel/security", "lockdown", lockdown, sizeof(lockdown)) > 0
		    ? !strstr(lockdown, "[none]")
		    : cause == -EPERM)
		return error_set(
			err, cause,
			"%s: kernel lockdown forbids %s, even to root: boot without lockdown (Secure Boot turns it on)",
			gpu->id, what);
	return error_set(err, cause, "%s: cannot open %s: %s, even as root: check the container or security module",
			 gpu->id, what, strerror(-cause));
}

int driver_open_debugfs(const struct gpu *gpu, const char *name, int flags, struct error *err)
{
	char path[HOST_PATH_MAX];
	int ret = driver_find_debugfs(gpu, path, err);

	if (ret < 0)
		return ret;
	/* Check that the file exists before opening it for writing. */
	bool missing = flags != O_RDONLY && !host_exists(gpu->host, path, name);

	text_append(path, sizeof(path), "/%s", name);
	ret = missing ? -ENOENT : HOST_CALL(gpu->host, open, path, flags);
	if (ret == -ENOENT)
		return error_set(err, ret, "%s: this kernel has no %s: a newer one may", gpu->id, path);
	return ret < 0 ? driver_explain_refusal(gpu, path, ret, err) : ret;
}
