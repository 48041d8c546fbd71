#include "record/hud/own_dump.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "base/user.h"
#include "log/frames/anchors.h"

#define SERIES_SIZE_MAX (1 << 30)

/* 0 if no context drew. */
static unsigned largest_part(const char *collection)
{
	char path[PATH_MAX];
	struct stat info;
	unsigned largest = 0;
	off_t size = 0;

	for (unsigned part = 1;
	     !stat(text_format(path, sizeof(path), "%s/%u/" HUD_PRIVATE_NAME, collection, part), &info); part++) {
		if (info.st_size > size) {
			size = info.st_size;
			largest = part;
		}
	}
	return largest;
}

static int copy_series(const char *from, const char *to, const char *name, bool replace, struct error *err)
{
	char path[PATH_MAX], *data;
	struct new_file copy;
	size_t size;

	user_files_begin();

	int ret = file_read(text_format(path, sizeof(path), "%s/%s", from, name), SERIES_SIZE_MAX, &data, &size, err);

	user_files_end();
	if (ret)
		return ret;
	ret = file_create(&copy, text_format(path, sizeof(path), "%s/%s", to, name), replace, err);
	if (ret == 0) {
		fwrite(data, 1, size, copy.stream);
		ret = file_commit(&copy, err);
	}
	free(data);
	return ret;
}

static int is_users_series(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && strcmp(entry->d_name, HUD_PRIVATE_NAME);
}

int own_dump_fill(const char *collection, const char *dir, bool replace, struct error *err)
{
	char part[PATH_MAX];
	struct dirent **entries = NULL;
	int ret = 0;

	text_format(part, sizeof(part), "%s/%u", collection, largest_part(collection));

	int count = scandir(part, &entries, is_users_series, alphasort);

	for (int i = 0; i < count; i++) {
		if (!ret)
			ret = copy_series(part, dir, entries[i]->d_name, replace, err);
		free(entries[i]);
	}
	free(entries);
	return ret;
}
