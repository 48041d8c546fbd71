#include "core/sensors/file.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

struct sensor_file *sensor_file_find(struct sensor_file **list, struct host *host, const char *dir, const char *name,
				     enum file_cost cost, size_t capacity)
{
	struct sensor_file *file;

	for (file = *list; file; file = file->next)
		if (file->dir == dir && !strcmp(file->name, name))
			return file;
	if (!dir[0] || !host_exists(host, dir, name))
		return NULL;
	file = memory_new(1, sizeof(*file) + capacity + 1);
	*file = (struct sensor_file){ .next = *list, .dir = dir, .cost = cost, .fd = -1, .capacity = capacity };
	text_copy(file->name, sizeof(file->name), name);
	return *list = file;
}

/* sysfs and debugfs regenerate the text for each read at offset 0, and return all of it. */
ssize_t sensor_file_refresh(struct sensor_file *file, struct host *host)
{
	char path[2 * HOST_PATH_MAX];

	if (file->fd < 0)
		file->fd = HOST_CALL(host, open, text_format(path, sizeof(path), "%s/%s", file->dir, file->name),
				     O_RDONLY);
	file->size = file->fd < 0 ? file->fd : HOST_CALL(host, pread, file->fd, file->data, file->capacity, 0);
	file->data[MAX(file->size, 0)] = '\0';
	file->read_ns = host_now(host);
	return file->size;
}

double sensor_file_number(const struct sensor_file *file)
{
	char *end;
	long long number = strtoll(file->data, &end, 10);

	if (end == file->data || end[strspn(end, " \t\r\n")])
		return NAN;
	/* All ones: 64 bits saturate strtoll(), and fewer than 32 are out of any sensor's range. */
	if (number == -1 || number == UINT32_MAX || number == INT64_MAX)
		return NAN;
	return (double)number;
}

void sensor_files_close(struct sensor_file *list, struct host *host)
{
	for (struct sensor_file *file = list; file; file = file->next) {
		if (file->fd >= 0)
			HOST_CALL(host, close, file->fd);
		file->fd = -1;
		file->reading = 0;
	}
}

void sensor_files_free(struct sensor_file *list, struct host *host)
{
	sensor_files_close(list, host);
	while (list) {
		struct sensor_file *next = list->next;

		free(list);
		list = next;
	}
}
