/* The finished parts of a rotated log. Those of night.csv are night-part000001.csv and so on, which sort before it. */
#pragma once
#include <stdint.h>

#define LOG_PART_MARK "-part"
#define LOG_PART_DIGITS 6

struct log_parts {
	uint64_t count, oldest, newest; /* Their numbers; 0 if there are none. */
};

struct log_parts log_parts_find(const char *log_path);
/* Free the result. */
char *log_part_path(const char *log_path, uint64_t number);
/* Removes the oldest parts with their metadata, until `keep` are left. */
void log_parts_prune(const char *log_path, uint64_t keep);
