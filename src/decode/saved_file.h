/* A file or directory that `wavetop decode` was given. */
#pragma once
#include "asicdb/asicdb.h"

struct saved_file {
	const char *path;
	const char *data; /* The whole file, from charset_text(); empty if it is binary, NULL for a directory. */
	const void *raw; /* Its bytes, for a binary format. */
	size_t size, raw_size;
	const struct asic_chip *chip; /* From --gfx, or NULL. */
	bool json, markdown; /* How it is to be shown. */
};
