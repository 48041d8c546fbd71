/* A file or folder that `wavetop decode` was given. */
#pragma once
#include "asicdb/asicdb.h"

struct saved_file {
	const char *path;
	const char *data; /* The whole file with a NUL after it; NULL for a folder. Text is UTF-8 with LF line ends. */
	size_t size;
	const struct asic_chip *chip; /* From --gfx, or NULL. */
	bool json; /* How it is to be shown. */
};
