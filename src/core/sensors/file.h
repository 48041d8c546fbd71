/* A file of the driver that is read again and again. It stays open, and keeps what was last read. */
#pragma once
#include "base/host.h"

enum file_cost {
	COST_NONE,
	COST_WAKES, /* Wakes a sleeping card, or restarts its suspend timer. */
	COST_FIRMWARE, /* That, and it asks the firmware, which refuses during a reset. */
};

struct sensor_file {
	struct sensor_file *next;
	const char *folder; /* Borrowed. */
	char name[64];
	enum file_cost cost;
	int fd; /* Negative while it is closed. */
	uint64_t reading; /* The one in which it was last read; 0 if never. */
	int64_t read_ns;
	ssize_t size; /* Or the negative errno of the last read. */
	size_t capacity;
	char data[]; /* With a NUL after it. */
};

/* The list's file of that name, which is added unless it is there. NULL if the file does not exist. Reads nothing. */
struct sensor_file *sensor_file_find(struct sensor_file **list, struct host *host, const char *folder, const char *name,
				     enum file_cost cost, size_t capacity);
/* Returns file->size. */
ssize_t sensor_file_refresh(struct sensor_file *file, struct host *host);
/* The data as one whole number. NAN if it is anything else, or all ones. */
double sensor_file_number(const struct sensor_file *file);
/* Closes each file, and forgets what was read. */
void sensor_files_close(struct sensor_file *list, struct host *host);
void sensor_files_free(struct sensor_file *list, struct host *host);
