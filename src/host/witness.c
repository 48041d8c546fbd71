#include "host/witness.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

struct witness {
	struct host host;
	struct host *inner;
	pthread_mutex_t lock;
	struct witnessed_file *files;
	size_t file_count, file_capacity;
	struct open_file {
		int fd;
		char *path;
	} * open;
	size_t open_count, open_capacity;
};

#define INNER(host, operation, ...) HOST_CALL(((struct witness *)(host))->inner, operation, ##__VA_ARGS__)

static int witness_open(struct host *host, const char *path, int flags)
{
	struct witness *witness = (struct witness *)host;
	int fd = INNER(host, open, path, flags);

	if (fd >= 0 && text_after(path, "/sys/bus/pci/devices/")) {
		pthread_mutex_lock(&witness->lock);
		*ARRAY_APPEND(witness->open, witness->open_count, witness->open_capacity) =
			(struct open_file){ fd, memory_strdup(path) };
		pthread_mutex_unlock(&witness->lock);
	}
	return fd;
}

static struct open_file *find_open(const struct witness *witness, int fd)
{
	for (size_t i = 0; i < witness->open_count; i++)
		if (witness->open[i].fd == fd)
			return &witness->open[i];
	return NULL;
}

static void witness_close(struct host *host, int fd)
{
	struct witness *witness = (struct witness *)host;

	pthread_mutex_lock(&witness->lock);

	struct open_file *open = find_open(witness, fd);

	if (open) {
		free(open->path);
		*open = witness->open[--witness->open_count];
	}
	pthread_mutex_unlock(&witness->lock);
	INNER(host, close, fd);
}

static void keep(struct witness *witness, const char *path, const void *data, size_t size, uint64_t offset)
{
	size_t i = 0;

	while (i < witness->file_count && strcmp(witness->files[i].path, path))
		i++;
	if (i == witness->file_count)
		ARRAY_APPEND(witness->files, witness->file_count, witness->file_capacity)->path = memory_strdup(path);

	struct witnessed_file *file = &witness->files[i];

	if (offset > file->size)
		return;
	file->size = (size_t)offset + size;
	file->data = memory_resize(file->data, file->size, 1);
	memcpy(file->data + offset, data, size);
}

static ssize_t witness_pread(struct host *host, int fd, void *buffer, size_t size, uint64_t offset)
{
	struct witness *witness = (struct witness *)host;
	ssize_t got = INNER(host, pread, fd, buffer, size, offset);

	pthread_mutex_lock(&witness->lock);

	const struct open_file *open = find_open(witness, fd);

	if (open && got >= 0)
		keep(witness, open->path, buffer, (size_t)got, offset);
	pthread_mutex_unlock(&witness->lock);
	return got;
}

static int witness_list_devices(struct host *host, struct host_device *devices, int capacity)
{
	return INNER(host, list_devices, devices, capacity);
}

static ssize_t witness_pwrite(struct host *host, int fd, const void *buffer, size_t size, uint64_t offset)
{
	return INNER(host, pwrite, fd, buffer, size, offset);
}

static int witness_ioctl(struct host *host, int fd, unsigned long request, void *argument)
{
	return INNER(host, ioctl, fd, request, argument);
}

static int witness_list(struct host *host, const char *folder, host_visit *visit, void *context)
{
	return INNER(host, list, folder, visit, context);
}

static ssize_t witness_readlink(struct host *host, const char *path, char *target, size_t size)
{
	return INNER(host, readlink, path, target, size);
}

static int witness_stat(struct host *host, const char *path, struct host_stat *info)
{
	return INNER(host, stat, path, info);
}

static int witness_map_bar(struct host *host, const char *slot, int index, struct host_bar *bar)
{
	return INNER(host, map_bar, slot, index, bar);
}

static void witness_unmap_bar(struct host *host, struct host_bar *bar)
{
	INNER(host, unmap_bar, bar);
}

static bool witness_is_root(struct host *host)
{
	return INNER(host, is_root);
}

static void witness_free(struct host *host)
{
	struct witness *witness = (struct witness *)host;

	for (size_t i = 0; i < witness->file_count; i++) {
		free(witness->files[i].path);
		free(witness->files[i].data);
	}
	for (size_t i = 0; i < witness->open_count; i++)
		free(witness->open[i].path);
	pthread_mutex_destroy(&witness->lock);
	free(witness->files);
	free(witness->open);
	free(witness);
}

struct host *witness_new(struct host *inner)
{
	static const struct host_ops ops = {
		.list_devices = witness_list_devices,
		.open = witness_open,
		.close = witness_close,
		.pread = witness_pread,
		.pwrite = witness_pwrite,
		.ioctl = witness_ioctl,
		.list = witness_list,
		.readlink = witness_readlink,
		.stat = witness_stat,
		.map_bar = witness_map_bar,
		.unmap_bar = witness_unmap_bar,
		.is_root = witness_is_root,
		.free = witness_free,
	};
	struct witness *witness = memory_new(1, sizeof(*witness));

	witness->host = *inner;
	witness->host.ops = &ops;
	witness->inner = inner;
	pthread_mutex_init(&witness->lock, NULL);
	return &witness->host;
}

const struct witnessed_file *witness_files(const struct host *witness, size_t *count)
{
	*count = ((const struct witness *)witness)->file_count;
	return ((const struct witness *)witness)->files;
}
