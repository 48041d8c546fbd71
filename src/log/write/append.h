/* Prepares an existing log for appending. */
#pragma once
#include "base/error.h"
#include "log/write/encode.h"

/* Checks that the file has exactly these columns, then ends it with a whole line or empties it. `fd` is open to read
 * and append. -EBADMSG, with the file untouched, if it is another kind of log. Returns the bytes that were cut off. */
int64_t log_prepare_append(int fd, const char *path, enum log_encoding encoding, const struct columns *columns,
			   struct error *err);
/* The metrics that the file's first line names; NULL if it cannot be read. log_prepare_append() checks the rest. */
struct columns *log_columns_of_file(int fd, enum log_encoding encoding);
/* The rows of a plain log that came after the last row of a copy of it; NULL if it is no recent copy. Free them. */
char *log_rows_after_copy(int fd, int copy_fd, size_t *size);
