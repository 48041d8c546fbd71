#include "cli/output.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/overwrite.h"
#include "base/text.h"
#include "cli/options.h"
#include "log/read/reader.h"

bool is_standard_output(const char *path)
{
	return path && !strcmp(path, "-");
}

/* --force would not help if the file is an input too. None has been read yet, so go by the command's other words. */
static void blame_input_if_any(const struct invocation *call, const char *path, struct error *err)
{
	struct path_list logs = { 0 };
	struct error refusal;

	overwrite_plan(path);
	for (int i = 1; i < call->argc; i++) {
		const char *word = call->argv[i], *equals = text_after(word, "--") ? strchr(word, '=') : NULL;
		const char *value = equals ? equals + 1 : word;

		if (value != path && path_list_add_logs(&logs, &value, 1, &refusal) == -EEXIST)
			*err = refusal;
		path_list_clear(&logs);
	}
}

int check_output(const struct invocation *call, const char *path, bool force)
{
	struct new_file file;
	struct error err;
	struct stat info;

	/* Opening and closing a named pipe would end its reader. */
	if (!path || is_standard_output(path) || (stat(path, &info) == 0 && S_ISFIFO(info.st_mode)))
		return OPTIONS_PARSED;
	if (file_create(&file, path, force, &err)) {
		if (err.code == -EEXIST)
			blame_input_if_any(call, path, &err);
		return cli_fail(&err);
	}
	file_discard(&file);
	overwrite_plan(path);
	return OPTIONS_PARSED;
}
