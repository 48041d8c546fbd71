/* A kind of file that `wavetop decode` reads is formats/NAME.c, which defines `const struct format NAME_format`. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "asicdb/asicdb.h"

struct format_input {
	const char *path;
	const char *data; /* The whole file with a NUL after it; NULL for a folder. Text is UTF-8 with LF line ends. */
	size_t size;
	const struct asic_chip *chip; /* From --gfx, or NULL. */
	bool json;
};

struct format {
	const char *description; /* For "it is none of: ...". */
	bool (*recognises)(const struct format_input *input);
	int (*print)(const struct format_input *input); /* Returns the exit status. */
};
