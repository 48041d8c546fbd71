/* A driver file that is polled. It stays open, and caches the last read. */
#pragma once
#include "base/host.h"

enum file_cost {
	COST_NONE,
	COST_WAKES, /* Wakes a sleeping card, or restarts its suspend timer. */
	COST_FIRMWARE, /* Also queries the firmware, which fails during a reset. */
};

struct sensor_file {
	struct sensor_file *next;
	const char *dir; /* Borrowed. */
	char name[64];
	enum file_cost cost;
	int fd; /* Negative while it is closed. */
	uint64_t reading; /* The reading that last read it; 0 if none. */
	int64_t read_ns;
	ssize_t size; /* Or the negative errno of the last read. */
	size_t capacity;
	char data[]; /* NUL-terminated. */
};

/* Finds the named file in the list, or adds it. NULL if the file does not exist. Reads nothing. */
struct sensor_file *sensor_file_find(struct sensor_file **list, struct host *host, const char *dir, const char *name,
				     enum file_cost cost, size_t capacity);
/* Returns file->size. */
ssize_t sensor_file_refresh(struct sensor_file *file, struct host *host);
/* The data as an integer. NAN if it is anything else, or all ones. */
double sensor_file_number(const struct sensor_file *file);
/* Closes each file and invalidates its cached data. */
void sensor_files_close(struct sensor_file *list, struct host *host);
void sensor_files_free(struct sensor_file *list, struct host *host);
