/* The finished parts of a rotated log. Those of night.csv are night-part000001.csv and so on, which sort before it.
 * A part stays one when the user compresses or unpacks it. A user's file with such a name is none. */
#pragma once
#include <stdint.h>

#define LOG_PART_MARK "-part"
#define LOG_PART_DIGITS 6

struct log_parts {
	uint64_t count, newest; /* Its number; 0 if there are none. */
};

struct log_parts log_parts_find(const char *log_path);
/* Removes the oldest parts with their companions, until `keep` are left. */
void log_parts_prune(const char *log_path, uint64_t keep);

/* Free the result of these. The last two give a name that no file has; a spare one is night_2.csv. */
char *log_part_path(const char *log_path, uint64_t number);
char *log_next_part_path(const char *log_path);
char *log_spare_path(const char *log_path);
