/* Finding the logs among what a directory or a shell pattern holds. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "log/companions.h"
#include "log/read/reader.h"
#include "log/write/parts.h"

/* Zero for what is no file, such as "-". */
struct file_identity {
	dev_t device;
	ino_t inode;
};

/* MangoHud writes X_summary.csv beside X.csv. */
static bool is_mangohud_summary(const char *path)
{
	static const char suffix[] = "_summary.csv";

	if (!text_ends_with(path, suffix))
		return false;

	char *log = memory_printf("%.*s.csv", (int)(strlen(path) - strlen(suffix)), path);
	bool found = access(log, F_OK) == 0;

	free(log);
	return found;
}

static bool is_sidecar(const char *path)
{
	return log_is_companion(path) || is_mangohud_summary(path) || text_ends_with(path, ".lock");
}

static int is_named_like_a_log(const struct dirent *entry)
{
	static const char *const patterns[] = { "*.csv*", "*.tsv*", "*.jsonl*", "*umr*.log*", "*radeontop*" };

	if (entry->d_name[0] == '.' || text_ends_with(entry->d_name, "~"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], entry->d_name, FNM_CASEFOLD))
			return true;
	return false;
}

bool path_is_dir(const char *path)
{
	struct stat info;

	return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

uint64_t path_cut_to_run(char *path)
{
	char *name = basename(path), *end, *dot;
	uint64_t number = 0;

	if (text_ends_with(name, ".gz"))
		*strrchr(name, '.') = '\0';
	end = strrchr(name, '.') ?: name + strlen(name);

	char *digits = end;

	while (digits > name && isdigit((unsigned char)digits[-1]))
		digits--;
	if (end - digits >= LOG_PART_DIGITS && (size_t)(digits - name) > strlen(LOG_PART_MARK) &&
	    text_after(digits - strlen(LOG_PART_MARK), LOG_PART_MARK)) {
		number = strtoull(digits, NULL, 10);
		memmove(digits - strlen(LOG_PART_MARK), end, strlen(end) + 1);
	}
	/* The 2 of mesa-24.2 is no extension. */
	if ((dot = strrchr(name, '.')) && dot > name && !strpbrk(dot, "0123456789"))
		*dot = '\0';
	return number;
}

/* Takes `path` over. Patterns that overlap name a file twice, which would pass for two runs that agree perfectly. */
static void add_file(struct path_list *list, char *path)
{
	struct stat info;
	struct file_identity file = { 0 };

	if (!list->keep_links && stat(path, &info) == 0)
		file = (struct file_identity){ info.st_dev, info.st_ino };
	for (size_t i = 0; i < list->count; i++) {
		if (file.inode ? file.inode == list->identity[i].inode && file.device == list->identity[i].device
			       : !strcmp(list->path[i], path)) {
			free(path);
			return;
		}
	}
	*ARRAY_APPEND(list->path, list->count, list->capacity) = path;
	list->identity = memory_resize(list->identity, list->capacity, sizeof(file));
	list->identity[list->count - 1] = file;
}

static int add_dir(struct path_list *list, const char *dir, struct error *err)
{
	struct dirent **entries;
	size_t logs = 0;
	int count = scandir(dir, &entries, is_named_like_a_log, versionsort);

	if (count < 0)
		return error_set(err, -EIO, "%s: cannot list the directory: %s", dir, strerror(errno));
	for (int i = 0; i < count; i++) {
		char *path = memory_printf("%s%s%s", dir, text_ends_with(dir, "/") ? "" : "/", entries[i]->d_name);

		if (path_is_dir(path) || is_sidecar(path)) {
			free(path);
		} else {
			add_file(list, path);
			logs++;
		}
		free(entries[i]);
	}
	free(entries);
	if (!logs)
		return error_set(err, -ENOENT, "%s: the directory holds no *.csv or *.jsonl: name the logs themselves",
				 dir);
	return 0;
}

int path_list_add_logs(struct path_list *list, const char *const *paths, size_t count, struct error *err)
{
	size_t before = list->count;

	for (size_t i = 0; i < count; i++) {
		int ret = 0;

		/* `night.csv*` also matches night.csv.meta.json. */
		if (is_sidecar(paths[i]))
			continue;
		if (path_is_dir(paths[i]))
			ret = add_dir(list, paths[i], err);
		else
			add_file(list, memory_strdup(paths[i]));
		if (ret)
			return ret;
	}
	if (list->count == before)
		return error_set(err, -ENOENT, "%s: this belongs to a log, but is not one: name the log beside it",
				 count ? paths[0] : "no file");
	for (size_t i = before; i < list->count; i++)
		if (log_check_not_overwritten(list->path[i], err))
			return -EEXIST;
	return 0;
}

void path_list_clear(struct path_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->path[i]);
	free(list->path);
	free(list->identity);
	*list = (struct path_list){ 0 };
}
