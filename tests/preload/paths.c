/* The calls that take a path or a folder. The C library makes its own inner calls directly, so each needs a stand-in.
 */
#include "preload.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "sim/machine.h"

#define STREAM_MAX 65536

EXPORT int stat(const char *path, struct stat *info)
{
	struct host_stat found;

	if (!is_simulated(path))
		return REAL(stat)(path, info);
	if (to_errno(HOST_CALL(machine, stat, path, &found)))
		return -1;
	*info = (struct stat){ .st_mode = found.mode,
			       .st_uid = found.uid,
			       .st_rdev = found.rdev,
			       .st_ino = found.inode,
			       .st_size = found.size };
	return 0;
}
ALIAS(stat, stat64);

EXPORT int access(const char *path, int mode)
{
	return is_simulated(path) ? stat(path, &(struct stat){ 0 }) : REAL(access)(path, mode);
}

EXPORT ssize_t readlink(const char *path, char *target, size_t size)
{
	char text[HOST_PATH_MAX];

	if (!is_simulated(path))
		return REAL(readlink)(path, target, size);

	ssize_t length = to_errno(HOST_CALL(machine, readlink, path, text, sizeof(text)));

	return length < 0 ? -1 : sim_copy_out(text, (size_t)length, target, size, 0);
}
ALIAS(readlink, __readlink_chk);

EXPORT char *realpath(const char *path, char *resolved)
{
	if (!is_simulated(path))
		return REAL(realpath)(path, resolved);

	SIM_LOCK;
	struct sim_node *node;

	if (to_errno(sim_tree_find(sim_of(machine), path, LOOKUP_FOLLOW, &node)))
		return NULL;
	return sim_node_path(node, resolved ?: memory_new(PATH_MAX, 1));
}
ALIAS(realpath, __realpath_chk);

EXPORT FILE *fopen(const char *path, const char *mode)
{
	if (!is_simulated(path))
		return REAL(fopen)(path, mode);

	char *text = memory_new(STREAM_MAX, 1);
	ssize_t size = to_errno(mode[0] == 'r' ? host_read_file(machine, path, text, STREAM_MAX - 1) : -EROFS);
	FILE *stream = size < 0 ? NULL : fmemopen(NULL, (size_t)size + 1, "w+");

	if (stream) {
		fwrite(text, 1, (size_t)size, stream);
		rewind(stream);
	}
	free(text);
	return stream;
}
ALIAS(fopen, fopen64);

struct listing {
	const struct listing *self; /* Tells it from the C library's DIR. */
	struct dirent *entry;
	size_t count, capacity, next;
};

static struct listing *listing_of(DIR *folder)
{
	struct listing *listing = (struct listing *)folder;

	return listing->self == listing ? listing : NULL;
}

static bool add_entry(void *context, const char *name)
{
	struct listing *listing = context;
	struct dirent *entry = ARRAY_APPEND(listing->entry, listing->count, listing->capacity);

	entry->d_ino = listing->count;
	entry->d_reclen = sizeof(*entry);
	text_copy(entry->d_name, sizeof(entry->d_name), name);
	return true;
}

EXPORT DIR *opendir(const char *path)
{
	if (!is_simulated(path))
		return REAL(opendir)(path);

	struct listing listing = { 0 };

	if (to_errno(HOST_CALL(machine, list, path, add_entry, &listing)))
		return NULL;

	struct listing *copy = memory_copy(&listing, sizeof(listing));

	copy->self = copy;
	return (DIR *)copy;
}

EXPORT struct dirent *readdir(DIR *folder)
{
	struct listing *listing = listing_of(folder);

	if (!listing)
		return REAL(readdir)(folder);
	return listing->next < listing->count ? &listing->entry[listing->next++] : NULL;
}
ALIAS(readdir, readdir64);

EXPORT int closedir(DIR *folder)
{
	struct listing *listing = listing_of(folder);

	if (!listing)
		return REAL(closedir)(folder);
	free(listing->entry);
	free(listing);
	return 0;
}

/* For libpciaccess. The bus is listed in order already. */
EXPORT int scandir(const char *path, struct dirent ***out, int (*wanted)(const struct dirent *),
		   int (*compare)(const struct dirent **, const struct dirent **))
{
	if (!is_simulated(path))
		return REAL(scandir)(path, out, wanted, compare);

	DIR *folder = opendir(path);
	size_t count = 0, capacity = 0;

	if (!folder)
		return -1;
	*out = NULL;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (!wanted || wanted(entry))
			*ARRAY_APPEND(*out, count, capacity) = memory_copy(entry, sizeof(*entry));
	closedir(folder);
	return (int)count;
}
ALIAS(scandir, scandir64);
