#include "host/recording_host.h"

#include <stdlib.h>
#include <string.h>

#include "base/lock.h"
#include "base/memory.h"
#include "base/text.h"

struct recording_host {
	struct host host;
	struct host *inner;
	pthread_mutex_t lock;
	struct recorded_file *files;
	size_t file_count, file_capacity;
	struct open_file {
		int fd;
		char *path;
	} * open;
	size_t open_count, open_capacity;
};

#define INNER(host, operation, ...) HOST_CALL(((struct recording_host *)(host))->inner, operation, ##__VA_ARGS__)

static int recording_host_open(struct host *host, const char *path, int flags)
{
	struct recording_host *self = (struct recording_host *)host;
	int fd = INNER(host, open, path, flags);

	if (fd >= 0 && text_after(path, "/sys/bus/pci/devices/")) {
		pthread_mutex_lock(&self->lock);
		*ARRAY_APPEND(self->open, self->open_count, self->open_capacity) =
			(struct open_file){ fd, memory_strdup(path) };
		pthread_mutex_unlock(&self->lock);
	}
	return fd;
}

static struct open_file *find_open(const struct recording_host *self, int fd)
{
	for (size_t i = 0; i < self->open_count; i++)
		if (self->open[i].fd == fd)
			return &self->open[i];
	return NULL;
}

static void recording_host_close(struct host *host, int fd)
{
	struct recording_host *self = (struct recording_host *)host;

	pthread_mutex_lock(&self->lock);

	struct open_file *open = find_open(self, fd);

	if (open) {
		free(open->path);
		*open = self->open[--self->open_count];
	}
	pthread_mutex_unlock(&self->lock);
	INNER(host, close, fd);
}

static void keep(struct recording_host *self, const char *path, const void *data, size_t size, uint64_t offset)
{
	size_t i = 0;

	while (i < self->file_count && strcmp(self->files[i].path, path))
		i++;
	if (i == self->file_count)
		ARRAY_APPEND(self->files, self->file_count, self->file_capacity)->path = memory_strdup(path);

	struct recorded_file *file = &self->files[i];

	if (offset > file->size)
		return;
	file->size = (size_t)offset + size;
	file->data = memory_resize(file->data, file->size, 1);
	memcpy(file->data + offset, data, size);
}

static ssize_t recording_host_pread(struct host *host, int fd, void *buffer, size_t size, uint64_t offset)
{
	struct recording_host *self = (struct recording_host *)host;
	ssize_t got = INNER(host, pread, fd, buffer, size, offset);

	SCOPED_LOCK(&self->lock);

	const struct open_file *open = find_open(self, fd);

	if (open && got >= 0)
		keep(self, open->path, buffer, (size_t)got, offset);
	return got;
}

static int recording_host_list_devices(struct host *host, struct host_device *devices, int capacity)
{
	return INNER(host, list_devices, devices, capacity);
}

static ssize_t recording_host_pwrite(struct host *host, int fd, const void *buffer, size_t size, uint64_t offset)
{
	return INNER(host, pwrite, fd, buffer, size, offset);
}

static int recording_host_ioctl(struct host *host, int fd, unsigned long request, void *argument)
{
	return INNER(host, ioctl, fd, request, argument);
}

static int recording_host_list(struct host *host, const char *dir, host_visit *visit, void *context)
{
	return INNER(host, list, dir, visit, context);
}

static ssize_t recording_host_readlink(struct host *host, const char *path, char *target, size_t size)
{
	return INNER(host, readlink, path, target, size);
}

static int recording_host_stat(struct host *host, const char *path, struct host_stat *info)
{
	return INNER(host, stat, path, info);
}

static int recording_host_map_bar(struct host *host, const char *slot, int index, struct host_bar *bar)
{
	return INNER(host, map_bar, slot, index, bar);
}

static void recording_host_unmap_bar(struct host *host, struct host_bar *bar)
{
	INNER(host, unmap_bar, bar);
}

static int recording_host_lock(struct host *host, int fd, bool take)
{
	return INNER(host, lock, fd, take);
}

static bool recording_host_is_root(struct host *host)
{
	return INNER(host, is_root);
}

static void recording_host_free(struct host *host)
{
	struct recording_host *self = (struct recording_host *)host;

	for (size_t i = 0; i < self->file_count; i++) {
		free(self->files[i].path);
		free(self->files[i].data);
	}
	for (size_t i = 0; i < self->open_count; i++)
		free(self->open[i].path);
	pthread_mutex_destroy(&self->lock);
	free(self->files);
	free(self->open);
	free(self);
}

struct host *recording_host_new(struct host *inner)
{
	static const struct host_ops ops = {
		.list_devices = recording_host_list_devices,
		.open = recording_host_open,
		.close = recording_host_close,
		.pread = recording_host_pread,
		.pwrite = recording_host_pwrite,
		.ioctl = recording_host_ioctl,
		.list = recording_host_list,
		.readlink = recording_host_readlink,
		.stat = recording_host_stat,
		.map_bar = recording_host_map_bar,
		.unmap_bar = recording_host_unmap_bar,
		.lock = recording_host_lock,
		.is_root = recording_host_is_root,
		.free = recording_host_free,
	};
	struct recording_host *self = memory_new(1, sizeof(*self));

	self->host = *inner;
	self->host.ops = &ops;
	self->inner = inner;
	pthread_mutex_init(&self->lock, NULL);
	return &self->host;
}

const struct recorded_file *recording_host_files(const struct host *host, size_t *count)
{
	*count = ((const struct recording_host *)host)->file_count;
	return ((const struct recording_host *)host)->files;
}
