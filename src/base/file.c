#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/charset.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/overwrite.h"
#include "base/user.h"

static int read_all(gzFile file, size_t limit, char **data, size_t *size)
{
	size_t used = 0, capacity = 8192;
	char *buffer = memory_resize(NULL, capacity, 1);
	int got, status;

	while ((got = gzread(file, buffer + used, (unsigned)(capacity - used - 1))) > 0 &&
	       (used += (size_t)got) <= limit)
		if (used + 1 == capacity)
			buffer = memory_resize(buffer, capacity *= 2, 1);
	gzerror(file, &status);

	int ret = used > limit ? -EFBIG : status == Z_ERRNO ? -errno : status ? -EBADMSG : 0;

	if (ret) {
		free(buffer);
		return ret;
	}
	buffer[used] = '\0';
	*data = buffer;
	*size = used;
	return 0;
}

int file_read(const char *path, size_t limit, char **data, size_t *size, struct error *err)
{
	if (overwrite_check_input(path, err))
		return -EEXIST;

	gzFile file = gzopen(path, "rbe");
	int ret = file ? read_all(file, limit, data, size) : -errno;

	gzclose(file);
	if (ret == -EBADMSG)
		return error_set(err, ret, "%s: the gzip data is damaged or cut short: `zcat` may save its start",
				 path);
	if (ret == -EFBIG)
		return error_set(err, ret, "%s: larger than the limit of %.4g MiB: is it the right file?", path,
				 (double)limit / MIB);
	if (ret)
		return error_set(err, ret, "%s: cannot read: %s: check the path and its permissions", path,
				 strerror(-ret));
	return 0;
}

int file_read_text(const char *path, size_t limit, char **text, size_t *length, struct error *err)
{
	char *data = NULL;
	int ret = file_read(path, limit, &data, length, err);

	if (ret == 0 && !(*text = charset_text(data, *length, length)))
		ret = error_set(err, -EBADMSG, "%s is not text: is it the right file?", path);
	free(data);
	return ret;
}

int file_make_folder(const char *path, struct error *err)
{
	char *partial = memory_printf("%s/", path);
	struct stat info;
	int cause = ENOTDIR;

	user_files_begin();
	for (char *slash = partial; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(partial, 0777) && errno != EEXIST && cause == ENOTDIR)
			cause = errno;
		*slash = '/';
	}
	user_files_end();
	free(partial);
	if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
		return 0;
	return error_set(err, -cause, "%s: cannot create the directory: %s: %s", path, strerror(cause),
			 user_write_cure(cause));
}

void file_sync_folder(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
}

void file_sync_name(const char *path)
{
	char *dir = memory_printf("%.*s.", (int)(basename(path) - path), path);

	file_sync_folder(dir);
	free(dir);
}

void file_remove(const char *path)
{
	user_files_begin();
	unlink(path);
	user_files_end();
}

static int cannot_write(const char *path, int cause, struct error *err)
{
	if (cause == EEXIST)
		return error_set(err, -cause, "%s: already exists: choose another name, or add --force", path);
	return error_set(err, -cause, "%s: cannot write: %s: %s", path, strerror(cause), user_write_cure(cause));
}

int file_create(struct new_file *file, const char *path, bool replace, struct error *err)
{
	struct stat info;

	*file = (struct new_file){ .stream = stdout, .replace = replace };
	if (!strcmp(path, "-"))
		return 0;

	bool exists = stat(path, &info) == 0;
	int refusal = exists && S_ISREG(info.st_mode) ? overwrite_check_output(path, err) : 0;

	if (refusal)
		return refusal;
	if (exists && S_ISREG(info.st_mode) && !replace)
		return cannot_write(path, EEXIST, err);
	/* Renaming would replace a link, a device or a pipe instead of writing to it. */
	file->path = (exists && S_ISREG(info.st_mode) ? realpath(path, NULL) : NULL) ?: memory_strdup(path);
	if (!exists || S_ISREG(info.st_mode))
		file->temporary = memory_printf("%s.%d.part", file->path, (int)getpid());
	user_files_begin();
	file->stream = file->temporary ? fopen(file->temporary, "wxe") : fopen(path, "we");
	user_files_end();
	if (file->stream)
		return 0;

	int ret = cannot_write(path, errno, err);

	free(file->path);
	free(file->temporary);
	*file = (struct new_file){ 0 };
	return ret;
}

static int move_into_place(const struct new_file *file)
{
	if (!file->replace) {
		int ret = renameat2(AT_FDCWD, file->temporary, AT_FDCWD, file->path, RENAME_NOREPLACE);

		/* Some file systems lack the flag; file_create() has already checked. */
		if (ret == 0 || (errno != EINVAL && errno != ENOSYS))
			return ret;
	}
	return rename(file->temporary, file->path);
}

int file_commit(struct new_file *file, struct error *err)
{
	int refusal = file->temporary ? overwrite_check_output(file->path, err) : 0;

	if (refusal) {
		file_discard(file);
		return refusal;
	}

	bool failed = fflush(file->stream) || ferror(file->stream);

	if (!failed && file->temporary) {
		user_files_begin();
		failed = fsync(fileno(file->stream)) || move_into_place(file);
		user_files_end();
	}
	if (!failed && file->temporary)
		overwrite_done(file->path);

	int ret = failed ? cannot_write(file->path ?: "standard output", errno ?: EIO, err) : 0;

	file_discard(file);
	return ret;
}

void file_discard(struct new_file *file)
{
	if (file->stream && file->stream != stdout)
		fclose(file->stream);
	if (file->temporary)
		file_remove(file->temporary);
	free(file->path);
	free(file->temporary);
	*file = (struct new_file){ 0 };
}
