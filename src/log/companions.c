#include "log/companions.h"

#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/overwrite.h"
#include "base/text.h"
#include "base/user.h"
#include "log/frames/anchors.h"
#include "log/meta.h"
#include "log/processes/process_log.h"

#define NAME_SIZE (PATH_MAX + NAME_MAX)

static const char *const file_suffixes[] = { LOG_META_SUFFIX, LOG_META_SUFFIX GZIP_SUFFIX, PROCESS_LOG_SUFFIX,
					     PROCESS_LOG_SUFFIX GZIP_SUFFIX };

static const char *beside(char name[NAME_SIZE], const char *log_path, const char *suffix)
{
	return text_format(name, NAME_SIZE, "%s%s", log_path, suffix);
}

bool log_is_compressed(const char *log_path)
{
	return text_ends_with(log_path, GZIP_SUFFIX);
}

char *log_twin_path(const char *log_path)
{
	if (log_is_compressed(log_path))
		return memory_printf("%.*s", (int)(strlen(log_path) - strlen(GZIP_SUFFIX)), log_path);
	return memory_printf("%s" GZIP_SUFFIX, log_path);
}

bool log_is_companion(const char *path)
{
	struct stat info;

	for (size_t i = 0; i < ARRAY_SIZE(file_suffixes); i++)
		if (text_ends_with(path, file_suffixes[i]))
			return true;
	/* Metadata has a longer name while it is written. */
	return strstr(basename(path), LOG_META_SUFFIX) ||
	       (strstr(basename(path), COLLECTION_SUFFIX) && stat(path, &info) == 0 && S_ISDIR(info.st_mode));
}

bool log_has_metadata(const char *log_path)
{
	char name[NAME_SIZE];

	return !access(beside(name, log_path, LOG_META_SUFFIX), F_OK) ||
	       !access(beside(name, log_path, LOG_META_SUFFIX GZIP_SUFFIX), F_OK);
}

char *log_find_companion(const char *log_path, const char *suffix)
{
	char *twin = log_twin_path(log_path), *found = NULL;

	for (int i = 0; i < (log_has_metadata(log_path) ? 2 : 4) && !found; i++) {
		char *path = memory_printf("%s%s%s", i < 2 ? log_path : twin, suffix, i % 2 ? GZIP_SUFFIX : "");

		if (access(path, F_OK))
			free(path);
		else
			found = path;
	}
	free(twin);
	return found;
}

static int check_companions(const char *log_path, struct error *err)
{
	char name[NAME_SIZE];
	int ret = overwrite_check_input(beside(name, log_path, COLLECTION_SUFFIX), err);

	for (size_t i = 0; !ret && i < ARRAY_SIZE(file_suffixes); i++)
		ret = overwrite_check_input(beside(name, log_path, file_suffixes[i]), err);
	return ret;
}

int log_check_not_overwritten(const char *log_path, struct error *err)
{
	char *twin = log_twin_path(log_path);
	int ret = overwrite_check_input(log_path, err) ?: check_companions(log_path, err) ?: check_companions(twin, err);

	free(twin);
	return ret;
}

void log_move_companions(const char *log_path, const char *part_path)
{
	char from[NAME_SIZE], to[NAME_SIZE];

	user_files_begin();
	for (size_t i = 0; i < ARRAY_SIZE(file_suffixes); i++)
		(void)rename(beside(from, log_path, file_suffixes[i]), beside(to, part_path, file_suffixes[i]));
	user_files_end();
}

static void follow_rename(const char *from, const char *to)
{
	if (access(from, F_OK) && !access(to, F_OK) && log_has_metadata(from) && !log_has_metadata(to))
		log_move_companions(from, to);
}

void log_reunite_companions(const char *log_path)
{
	char *twin = log_twin_path(log_path);

	follow_rename(log_path, twin);
	follow_rename(twin, log_path);
	free(twin);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
	(void)info, (void)kind, (void)walk;
	return remove(path);
}

void log_remove_companions(const char *log_path)
{
	char name[NAME_SIZE];

	user_files_begin();
	for (size_t i = 0; i < ARRAY_SIZE(file_suffixes); i++)
		unlink(beside(name, log_path, file_suffixes[i]));
	/* A directory without anchors is not wavetop's. */
	if (!access(beside(name, log_path, COLLECTION_SUFFIX "/" ANCHORS_NAME), F_OK))
		nftw(beside(name, log_path, COLLECTION_SUFFIX), remove_entry, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	user_files_end();
}

int log_remove(const char *log_path, struct error *err)
{
	int ret = overwrite_check_output(log_path, err);

	if (ret)
		return ret;
	log_reunite_companions(log_path);
	user_files_begin();
	ret = unlink(log_path) && errno != ENOENT ? -errno : 0;
	user_files_end();
	if (ret)
		return error_set(err, ret, "%s: cannot remove: %s: %s", log_path, strerror(-ret),
				 user_write_cure(-ret));
	log_remove_companions(log_path);
	return 0;
}
