#include <dirent.h>
#include <string.h>

#include "cli/hang/explain.h"
#include "decode/hang/record.h"

/* What a night without a hang leaves. */
static bool is_empty(const char *path)
{
	DIR *folder = opendir(path);
	int entries = 0;

	if (!folder)
		return false;
	while (entries <= 2 && readdir(folder))
		entries++;
	closedir(folder);
	return entries <= 2;
}

static bool recognises(const struct format_input *input)
{
	if (input->data)
		return !strcmp(basename(input->path), HANG_RECORD_FILE) && strstr(input->data, "\"outcome\"");
	return is_hang_folder(input->path) || has_hang_folders(input->path) || is_empty(input->path);
}

const struct format hang_folder_format = { "a folder from `wavetop log --on-hang`", recognises, explain_folder };
