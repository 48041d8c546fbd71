/* A file as lines of 8-bit text, whatever its compression, encoding and line ends. See charset_line(). */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

enum line_ending { ENDS_WITH_NEWLINE, ENDS_WITH_FILE, ENDS_WITH_NULS };

struct line {
	char *text; /* Ends with a NUL. The reader may change it. Valid until the next line is read. */
	size_t length;
	enum line_ending ending;
};

struct input_place {
	int64_t offset, line;
};

/* Zero it and set `path`. */
struct input {
	const char *path; /* Borrowed. */
	int64_t line; /* The number of the last line read. */
	bool cut_short; /* The compressed data stops before its end. */

	FILE *copy; /* A seekable copy of a pipe or of UTF-16 input. */
	struct gzip_reader *file; /* With its fd; NULL while it is closed. */
	char *buffer, newline;
	size_t at, end;
	int64_t buffer_offset;
	bool at_end, after_nuls;
};

/* Opens the file if it is not open. A zeroed place is the start. */
int input_seek(struct input *input, struct input_place place, struct error *err);
struct input_place input_tell(const struct input *input);
/* Returns 1, 0 at the end, or a negative errno. */
int input_line(struct input *input, struct line *line, struct error *err);
/* Closes the fd and frees the buffer until the next input_seek(). */
void input_suspend(struct input *input);
void input_clear(struct input *input);
