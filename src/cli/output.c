#include "cli/output.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/overwrite.h"
#include "cli/options.h"

bool is_standard_output(const char *path)
{
	return path && !strcmp(path, "-");
}

int check_output(const char *path, bool force)
{
	struct new_file file;
	struct error err;
	struct stat info;

	/* Opening and closing a named pipe would end its reader. */
	if (!path || is_standard_output(path) || (stat(path, &info) == 0 && S_ISFIFO(info.st_mode)))
		return OPTIONS_PARSED;
	if (file_create(&file, path, force, &err))
		return cli_fail(&err);
	file_discard(&file);
	overwrite_plan(path);
	return OPTIONS_PARSED;
}
