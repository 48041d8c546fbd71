/* The files that `ab` runs both commands on. */
#pragma once
#include <stddef.h>

#include "base/error.h"

#define TRACE_MARK "{}"
#define TRACES_MAX 4096

struct trace_file {
	char *path; /* It never starts with a dash. */
	char *name; /* Printable, unique in the list, and usable as a directory's name. */
};

/* A zeroed list is empty. */
struct trace_list {
	struct trace_file *trace;
	size_t count, capacity;
};

/* A file, or the files in a directory. One that is in the list already is left out. */
int trace_list_add(struct trace_list *list, const char *path, struct error *err);
/* The same for each line of a text file. A relative path is looked for here, and then beside that file. */
int trace_list_add_listed(struct trace_list *list, const char *list_path, struct error *err);
void trace_list_clear(struct trace_list *list);

/* The shell command with "$1" for each TRACE_MARK, so that the shell never parses a file's name. Free it. */
char *trace_command(const char *command);
