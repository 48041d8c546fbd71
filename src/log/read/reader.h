/* Opens logs: wavetop's CSV and JSON Lines, MangoHud's CSV, umr.log and radeontop's dump, plain or in gzip. */
#pragma once
#include "log/read/source.h"

#define LOG_LINE_MAX (1 << 20)
#define LOG_COLUMNS_MAX 4096

struct reader_options {
	char gpu[CARD_LIST_MAX]; /* Only these cards' rows: each an index, or a PCI slot or its end. Empty for all. */
	bool processes; /* Whether rows of JSON Lines should carry their process lists, which is slow. */
};

/* Reads the files, given in any order, as the parts of one run. A directory stands for the logs in it, and "-" for
 * standard input. A run has at least one row. `options` may be NULL. */
int reader_open(const char *const *paths, size_t count, const struct reader_options *options, struct row_source **out,
		struct error *err);

struct path_list {
	char **path;
	struct file_identity *identity; /* Of each path. */
	size_t count, capacity;
	bool keep_links; /* Set it before adding, to keep every name of a file. */
};

/* Adds files, and the logs in directories by name: at least one. Leaves out what lies beside logs, such as
 * FILE.meta.json, and a file that the list has already, under any name. */
int path_list_add_logs(struct path_list *list, const char *const *paths, size_t count, struct error *err);
void path_list_clear(struct path_list *list);
bool path_is_dir(const char *path);
/* Leaves what the parts of a run share: night-part000002.csv.gz gives night. Returns the part's number, or 0. */
uint64_t path_cut_to_run(char *path);
