#include "host/linux.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xf86drm.h>

#include "base/memory.h"
#include "base/text.h"
#include "config.h"
#include "host/pci.h"
#include "host/saved_devices.h"

struct linux_host {
	struct host host;
	struct host_ops ops;
	char *root; /* NULL on the real machine. */
	struct saved_device *saved;
	size_t saved_count;
};

static const char *rooted(const struct host *host, const char *path, char buffer[PATH_MAX])
{
	const struct linux_host *tree = (const struct linux_host *)host;
	const char *device = tree->root ? text_after(path, PCI_DEVICES "/") : NULL;

	for (size_t i = 0; device && i < tree->saved_count; i++) {
		const char *rest = text_after(device, tree->saved[i].device.slot);

		if (rest && (!*rest || *rest == '/'))
			return text_format(buffer, PATH_MAX, "%s%s%s", tree->root, tree->saved[i].dir, rest);
	}
	return tree->root ? text_format(buffer, PATH_MAX, "%s%s", tree->root, path) : path;
}

static ssize_t result(ssize_t value)
{
	return value < 0 ? -errno : value;
}

static int linux_open(struct host *host, const char *path, int flags)
{
	(void)host;
	return (int)result(open(path, flags | O_CLOEXEC | O_NOCTTY));
}

static void linux_close(struct host *host, int fd)
{
	(void)host;
	close(fd);
}

static ssize_t linux_pread(struct host *host, int fd, void *buffer, size_t size, uint64_t offset)
{
	(void)host;
	return result(TEMP_FAILURE_RETRY(pread(fd, buffer, size, (off_t)offset)));
}

static ssize_t linux_pwrite(struct host *host, int fd, const void *buffer, size_t size, uint64_t offset)
{
	(void)host;
	return result(TEMP_FAILURE_RETRY(pwrite(fd, buffer, size, (off_t)offset)));
}

static int linux_ioctl(struct host *host, int fd, unsigned long request, void *argument)
{
	(void)host;
	return (int)result(drmIoctl(fd, request, argument));
}

static int linux_list(struct host *host, const char *dir, host_visit *visit, void *context)
{
	char buffer[PATH_MAX];
	DIR *listing = opendir(rooted(host, dir, buffer));

	if (!listing)
		return -errno;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..") && !visit(context, entry->d_name))
			break;
	closedir(listing);
	return 0;
}

static ssize_t linux_readlink(struct host *host, const char *path, char *target, size_t size)
{
	char buffer[PATH_MAX];
	ssize_t length = result(readlink(rooted(host, path, buffer), target, size - 1));

	target[length < 0 ? 0 : length] = '\0';
	return length;
}

static int linux_stat(struct host *host, const char *path, struct host_stat *info)
{
	char buffer[PATH_MAX];
	struct stat found;

	if (stat(rooted(host, path, buffer), &found))
		return -errno;
	*info = (struct host_stat){ found.st_mode, found.st_uid, found.st_rdev, found.st_ino, found.st_size };
	return 0;
}

static int linux_lock(struct host *host, int fd, bool take)
{
	(void)host;
	return flock(fd, take ? LOCK_EX | LOCK_NB : LOCK_UN) ? -errno : 0;
}

static bool linux_is_root(struct host *host)
{
	return !host->saved && geteuid() == 0;
}

static void linux_free(struct host *host)
{
	if (!host->saved)
		pci_release();
	free(((struct linux_host *)host)->root);
	free(((struct linux_host *)host)->saved);
	free(host);
}

struct host *host_linux_new(void)
{
	struct linux_host *machine = memory_new(1, sizeof(*machine));

	machine->ops = (struct host_ops){
		.list_devices = pci_list_devices,
		.open = linux_open,
		.close = linux_close,
		.pread = linux_pread,
		.pwrite = linux_pwrite,
		.ioctl = linux_ioctl,
		.list = linux_list,
		.readlink = linux_readlink,
		.stat = linux_stat,
		.map_bar = pci_map_bar,
		.unmap_bar = pci_unmap_bar,
		.lock = linux_lock,
		.is_root = linux_is_root,
		.free = linux_free,
	};
	machine->host = (struct host){ .ops = &machine->ops, .time = timebase_real() };
	return &machine->host;
}

/* An untrusted tree may contain pipes, or links to devices. */
static int sysroot_open(struct host *host, const char *path, int flags)
{
	char buffer[PATH_MAX];
	struct host_stat info = { 0 };
	bool names = !strcmp(path, LIBDRM_NAMES_PATH);

	if (names && linux_stat(host, SAVED_NAMES_PATH, &info))
		return linux_open(host, path, O_RDONLY);
	path = names ? SAVED_NAMES_PATH : path;

	int ret = linux_stat(host, path, &info);

	if (ret)
		return ret;
	if (flags != O_RDONLY || !S_ISREG(info.mode))
		return -EROFS;
	return linux_open(host, rooted(host, path, buffer), O_RDONLY);
}

static int sysroot_map_bar(struct host *host, const char *slot, int index, struct host_bar *bar)
{
	(void)host, (void)slot, (void)index, (void)bar;
	return -ENODEV;
}

static int sysroot_list_devices(struct host *host, struct host_device *devices, int capacity)
{
	const struct linux_host *tree = (const struct linux_host *)host;
	int count = (int)MIN(tree->saved_count, (size_t)capacity);

	for (int i = 0; i < count; i++)
		devices[i] = tree->saved[i].device;
	return count;
}

struct host *host_sysroot_new(const char *root)
{
	struct linux_host *tree = (struct linux_host *)host_linux_new();

	tree->root = memory_strdup(root);
	tree->host.saved = true;
	tree->ops.list_devices = sysroot_list_devices;
	tree->ops.open = sysroot_open;
	tree->ops.map_bar = sysroot_map_bar;
	tree->host.simulated = host_exists(&tree->host, "", SAVED_SIMULATED_PATH);
	tree->saved_count = saved_devices_find(&tree->host, &tree->saved);
	return &tree->host;
}
