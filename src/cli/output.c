#include "cli/output.h"

#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/overwrite.h"
#include "base/text.h"
#include "cli/options.h"
#include "log/read/reader.h"

/* As many as Linux follows. */
#define LINKS_MAX 40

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

static int check_output(const struct invocation *call, const char *path, bool force)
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

/* A file, or a name in a directory if there is no such file yet. */
struct place {
	struct stat info;
	char name[NAME_MAX + 1];
};

/* False if there is nothing to lose, as with /dev/null. A link may lead to the file that another output will create. */
static bool find_place(const char *path, struct place *place)
{
	char at[PATH_MAX], dir[PATH_MAX], target[PATH_MAX];
	ssize_t length;

	*place->name = '\0';
	if (!path || is_standard_output(path))
		return false;
	if (stat(path, &place->info) == 0)
		return !S_ISCHR(place->info.st_mode);
	text_copy(at, sizeof(at), path);
	for (int links = 0; links < LINKS_MAX && (length = readlink(at, target, sizeof(target))) > 0; links++) {
		const char *from = dirname(text_copy(dir, sizeof(dir), at));

		text_format(at, sizeof(at), "%s/%.*s", *target == '/' ? "" : from, (int)length, target);
	}
	text_copy(place->name, sizeof(place->name), basename(text_copy(dir, sizeof(dir), at)));
	return stat(dirname(at), &place->info) == 0;
}

static bool are_one_file(const char *one, const char *other)
{
	struct place a, b;

	return find_place(one, &a) && find_place(other, &b) && a.info.st_dev == b.info.st_dev &&
	       a.info.st_ino == b.info.st_ino && !strcmp(a.name, b.name);
}

int check_outputs_differ(const struct invocation *call, const char *const *paths, size_t count)
{
	for (size_t i = 0; i < count; i++)
		for (size_t earlier = 0; earlier < i; earlier++)
			if (are_one_file(paths[earlier], paths[i]))
				return cli_usage_error(
					call, "the outputs %s and %s are the same file: give each a name of its own",
					paths[earlier], paths[i]);
	return OPTIONS_PARSED;
}

int check_outputs(const struct invocation *call, const char *const *paths, size_t count, bool force)
{
	int status = check_outputs_differ(call, paths, count);

	for (size_t i = 0; status == OPTIONS_PARSED && i < count; i++)
		status = check_output(call, paths[i], force);
	return status;
}
