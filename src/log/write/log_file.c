#include "log/write/log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "base/user.h"
#include "config.h"
#include "log/companions.h"
#include "log/write/append.h"
#include "log/write/parts.h"

#define EARLIER_RUNS_MAX 16
#define APPENDED_WORDS "logging began again"
#define KEPT_COLUMNS_KEY "kept_columns"
#define PATH_CHECK_NS SECOND
/* For an editor to finish saving, or `rm -r` to remove the directory too. */
#define SETTLE_NS (100 * MILLISECOND)

static bool is_link(const char *path)
{
	struct stat info;

	return lstat(path, &info) == 0 && S_ISLNK(info.st_mode);
}

/* The user named the log, not its metadata, so a link of that name is replaced and never written through. */
static void write_meta_of(struct log_file *file, const char *log_path)
{
	struct error err;

	if (!file->meta || !file->is_named_file)
		return;

	char *path = memory_printf("%s" LOG_META_SUFFIX, log_path);

	if (is_link(path))
		file_remove(path);
	if (!is_link(path) && log_meta_write(file->meta, log_path, &err) < 0 && !file->notice.code)
		file->notice = err;
	free(path);
}

void log_file_write_meta(struct log_file *file)
{
	write_meta_of(file, file->path);
}

/* Makes the open file the current part, whether it is empty or has rows already. */
static void begin_part(struct log_file *file)
{
	sink_measure(&file->sink);
	file->has_rows = file->is_named_file && file->sink.size > 0;
	file->needs_header = !file->has_rows;
	file->start_ns = 0;
	file->found_bytes = -1;
	file->was_elsewhere = false;
}

/* Returns the name that the file now has, to be freed; NULL if it could not be moved. */
static char *rename_to_part(const char *path, struct error *err)
{
	char *part = log_next_part_path(path);

	user_files_begin();

	int failed = rename(path, part);

	user_files_end();
	if (!failed)
		return part;
	error_format(err, -errno, "%s: cannot rename to %s: %s: check the directory", path, part, strerror(errno));
	free(part);
	return NULL;
}

static bool is_still_at_path(const struct log_file *file)
{
	struct stat open_file, named;

	return fstat(file->sink.fd, &open_file) == 0 && stat(file->path, &named) == 0 &&
	       open_file.st_dev == named.st_dev && open_file.st_ino == named.st_ino;
}

static int prepare_append(struct log_file *file, int fd, struct error *err)
{
	return (int)MIN(log_prepare_append(fd, file->path, file->config.encoding, file->columns, err), 0);
}

/* An editor saves the rows that it loaded, so those written since then are only in the old file. */
static int switch_to_path(struct log_file *file, struct error *err)
{
	int fd = sink_open_path(file->path, true, err), ret = fd < 0 ? fd : prepare_append(file, fd, err), cause;
	size_t size = 0;

	if (ret < 0) {
		if (fd >= 0)
			close(fd);
		return ret;
	}

	char *later_rows = file->sink.gzip ? NULL : log_rows_after_copy(file->sink.fd, fd, &size);

	sink_switch(&file->sink, fd);
	begin_part(file);
	if (later_rows)
		sink_write(&file->sink, later_rows, size, &cause);
	free(later_rows);
	return 0;
}

static int continue_at_path(struct log_file *file, struct error *err)
{
	if (!is_still_at_path(file))
		return switch_to_path(file, err);

	int ret = prepare_append(file, file->sink.fd, err);

	if (ret == 0)
		begin_part(file);
	return ret;
}

void log_file_reopen(struct log_file *file)
{
	if (!file->is_named_file)
		return;
	if (!is_still_at_path(file))
		switch_to_path(file, &file->notice);
	log_file_write_meta(file);
}

static void open_process_log(struct log_file *file, bool append)
{
	if (file->is_named_file && file->config.encoding == LOG_CSV)
		file->processes = process_log_open(file->path, append);
}

static void close_process_log(struct log_file *file)
{
	process_log_close(file->processes, NULL);
	file->processes = NULL;
}

/* What has taken the log's name is someone's file, and is left alone. */
static int continue_under_spare_name(struct log_file *file)
{
	char *taken = file->path;

	file->path = log_spare_path(taken);

	int ret = switch_to_path(file, NULL);

	if (ret < 0) {
		free(file->path);
		file->path = taken;
		return ret;
	}
	error_format(&file->notice, -EEXIST, "%s: another file took its place: the log goes on in %s", taken,
		     file->path);
	free(taken);
	close_process_log(file);
	open_process_log(file, false);
	return 0;
}

static const char *what_happened(const struct log_file *file, enum sink_state state)
{
	if (is_still_at_path(file))
		return "the file was truncated or edited";
	if (access(file->path, F_OK) == 0)
		return "the file was replaced";
	return state == SINK_DELETED ? "the file was deleted" : "the file was moved away";
}

static int recover(struct log_file *file, enum sink_state state)
{
	const char *event = what_happened(file, state);
	char *dir = memory_printf("%.*s.", (int)(basename(file->path) - file->path), file->path);
	struct stat info;
	int ret = file_make_folder(dir, NULL);

	free(dir);
	log_reunite_companions(file->path);
	if (ret == 0)
		ret = stat(file->path, &info) == 0 && !S_ISREG(info.st_mode) ? -EBUSY : continue_at_path(file, NULL);
	if (ret == 0)
		error_format(&file->notice, -ENOENT, "%s: %s: the log goes on under the same name", file->path, event);
	else if (ret == -EBADMSG || ret == -EBUSY || !access(file->path, F_OK))
		ret = continue_under_spare_name(file);
	if (ret < 0)
		return state == SINK_INTACT ? 0 : ret;
	file->gap = event;
	log_file_write_meta(file);
	return 0;
}

/* A file that was only moved still takes rows, so wait for a second look: logrotate may be about to send SIGHUP. It
 * cannot be followed for ever, since a trash can or an NFS client deletes a file by moving it. */
static bool has_moved(struct log_file *file, int64_t now_ns)
{
	bool was_elsewhere = file->was_elsewhere;

	if (now_ns - file->checked_ns < PATH_CHECK_NS)
		return false;
	file->checked_ns = now_ns;
	file->was_elsewhere = !is_still_at_path(file);
	return was_elsewhere && file->was_elsewhere;
}

/* Standard output has no name to open again. Once it is emptied, a write at the old offset would leave a hole. */
static int check_stream(struct log_file *file, enum sink_state state)
{
	struct stat info;

	if (state == SINK_CHANGED && fstat(file->sink.fd, &info) == 0 && !info.st_size) {
		lseek(file->sink.fd, 0, SEEK_SET);
		begin_part(file);
		file->gap = "the file was truncated";
		error_format(&file->notice, -ENOENT, "standard output: %s: the log begins again", file->gap);
	}
	return state == SINK_DELETED ? -ENOENT : 0;
}

int log_file_check(struct log_file *file, int64_t now_ns)
{
	enum sink_state state = sink_check(&file->sink);

	if (!file->is_named_file)
		return check_stream(file, state);
	if (state != SINK_INTACT && !file->is_unwritable)
		timebase_sleep_until(file->sink.time, timebase_now(file->sink.time) + SETTLE_NS);

	int ret = state != SINK_INTACT || has_moved(file, now_ns) ? recover(file, state) : 0;

	file->is_unwritable = ret < 0;
	return ret;
}

bool log_file_rotate(struct log_file *file)
{
	if (is_still_at_path(file)) {
		char *part = rename_to_part(file->path, &file->notice);

		if (!part)
			return false;
		process_log_rotate(file->processes, part, &file->notice);
		/* Moving needs no free space, and a part is known by its metadata. */
		log_move_companions(file->path, part);
		write_meta_of(file, part);
		free(part);
	}
	if (file->config.keep)
		log_parts_prune(file->path, (uint64_t)file->config.keep);
	if (switch_to_path(file, &file->notice) < 0)
		return false;
	log_file_write_meta(file);
	return true;
}

bool log_file_take_back(struct log_file *file)
{
	off_t kept = file->found_bytes;

	if (kept < 0 || sink_check(&file->sink) != SINK_INTACT || ftruncate(file->sink.fd, kept))
		return false;
	begin_part(file);
	process_log_take_back(file->processes);
	file->found_bytes = kept;
	file->gap = kept ? APPENDED_WORDS : NULL;
	return true;
}

/* The metadata of the runs that wrote the rows before these is kept under "earlier", oldest first. */
static void keep_earlier_meta(struct log_meta *meta, const char *path)
{
	struct log_meta *old;

	if (!meta || log_meta_read(path, &old, NULL) < 0)
		return;

	struct json_object *runs = json_object_object_get(old->extra, "earlier");

	runs = json_object_is_type(runs, json_type_array) ? json_object_get(runs) : json_object_new_array();
	json_object_object_del(old->extra, "earlier");
	json_push(json_set(meta->extra, "earlier", runs), log_meta_json(old));
	if (json_object_array_length(runs) > EARLIER_RUNS_MAX)
		json_object_array_del_idx(runs, 0, json_object_array_length(runs) - EARLIER_RUNS_MAX);
	log_meta_free(old);
}

static int replace_other_log(struct log_file *file, struct error *err)
{
	char *part = rename_to_part(file->path, err);

	if (!part)
		return -EIO;
	log_move_companions(file->path, part);
	error_format(&file->notice, -EBADMSG, "%s could not be continued, and is now %s", file->path, part);
	free(part);
	return sink_open_path(file->path, false, err);
}

/* Columns differ between releases, so a mismatch with an earlier release's log is not a user error. Without metadata,
 * assume an earlier release if most columns match. */
static bool has_columns_of_another_release(const char *path, size_t shared, size_t ours)
{
	struct log_meta *old;

	if (log_meta_read(path, &old, NULL) < 0)
		return 2 * shared > ours;

	bool other = strcmp(old->wavetop, WAVETOP_VERSION) || json_object_object_get(old->extra, KEPT_COLUMNS_KEY);

	log_meta_free(old);
	return other && shared;
}

static void keep_columns_of_earlier_release(struct log_file *file, int fd)
{
	const struct columns *ours = file->columns;
	struct columns *kept = log_columns_of_file(fd, file->config.encoding);
	size_t shared = 0;

	for (size_t i = 0; kept && i < kept->count; i++)
		shared += columns_find(ours, kept->metric[i]->key) >= 0;
	if (!kept || !has_columns_of_another_release(file->path, shared, ours->count)) {
		columns_free(kept);
		return;
	}
	file->columns = file->kept_columns = kept;
	if (shared == ours->count && shared == kept->count)
		return;
	if (file->meta)
		json_set(file->meta->extra, KEPT_COLUMNS_KEY, json_object_new_boolean(true));
	if (shared < ours->count)
		error_format(
			&file->notice, -EBADMSG,
			"%s keeps its columns, so %zu of this run's are not logged: add --force to continue in a new file",
			file->path, ours->count - shared);
}

/* Takes ownership of `fd`, and returns the fd to write to. */
static int continue_file(struct log_file *file, int fd, struct error *err)
{
	if (!file->config.replace)
		keep_columns_of_earlier_release(file, fd);

	int64_t cut = log_prepare_append(fd, file->path, file->config.encoding, file->columns, err);

	if (cut < 0) {
		close(fd);
		return cut == -EBADMSG && file->config.replace ? replace_other_log(file, err) : (int)cut;
	}
	if (cut)
		error_format(&file->notice, -EBADMSG, "%s: cut off a torn last line of %" PRId64 " bytes", file->path,
			     cut);
	if (lseek(fd, 0, SEEK_END) > 0) {
		file->gap = APPENDED_WORDS;
		keep_earlier_meta(file->meta, file->path);
	}
	return fd;
}

/* Both kinds of companion are JSON that begins with its version. */
static bool is_users_file(const char *path)
{
	if (is_link(path))
		return true;

	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	char start[32] = "";
	bool has_text = fd >= 0 && read(fd, start, sizeof(start) - 1) > 0 && *start;

	if (fd >= 0)
		close(fd);
	return has_text && !text_after(start + strspn(start, "{ \n"), "\"version\":");
}

/* Companions that outlived their log are replaced unasked, but not a user's own files of those names. */
static int check_nothing_is_in_the_way(const struct log_file *file, bool rotates, struct error *err)
{
	static const char *const suffixes[] = { LOG_META_SUFFIX, PROCESS_LOG_SUFFIX };
	int ret = 0;

	if (rotates && log_parts_find(file->path).count)
		return error_set(err, -EEXIST,
				 "%s: parts of an earlier log exist: choose another name, or add --append or --force",
				 file->path);
	for (size_t i = 0; i < ARRAY_SIZE(suffixes) && !ret && access(file->path, F_OK); i++) {
		char *path = memory_printf("%s%s", file->path, suffixes[i]);

		if (is_users_file(path))
			ret = error_set(err, -EEXIST,
					"%s: already exists: choose another name for the log, or add --force", path);
		free(path);
	}
	return ret;
}

static int open_path(struct log_file *file, struct error *err)
{
	const struct log_writer_config *config = &file->config;
	bool rotates = config->rotate_bytes || config->rotate_ns, may_exist = config->append || config->replace;
	struct stat info;

	if (stat(file->path, &info) == 0 && !S_ISREG(info.st_mode)) {
		if (rotates || log_is_compressed(file->path))
			return error_set(err, -EINVAL, "%s: only a regular file can be %s", file->path,
					 rotates ? "rotated" : "compressed");
		return sink_open_path(file->path, true, err);
	}
	log_reunite_companions(file->path);
	if (!may_exist && check_nothing_is_in_the_way(file, rotates, err))
		return -EEXIST;

	int fd = sink_open_path(file->path, may_exist, err);

	if (fd < 0 || !may_exist)
		return fd;
	if (config->append)
		return continue_file(file, fd, err);
	if (ftruncate(fd, 0)) {
		int ret = error_set(err, -errno, "%s: cannot empty: %s: choose another name", file->path,
				    strerror(errno));

		close(fd);
		return ret;
	}
	log_parts_prune(file->path, 0);
	log_remove_companions(file->path);
	return fd;
}

int log_file_open(struct log_file *file, struct timebase *time, struct error *err)
{
	file->path = file->config.path ? memory_strdup(file->config.path) : NULL;

	int fd = file->path ? open_path(file, err) : sink_open_stdout(err);

	if (fd < 0)
		return fd;
	sink_start(&file->sink, fd, file->path && log_is_compressed(file->path), time);
	file->is_named_file = file->path && file->sink.regular;
	begin_part(file);
	if (file->is_named_file)
		file->found_bytes = file->sink.size;
	open_process_log(file, file->config.append);
	return 0;
}

int log_file_close(struct log_file *file)
{
	close_process_log(file);
	return sink_close(&file->sink);
}

void log_file_clear(struct log_file *file)
{
	columns_free(file->kept_columns);
	free(file->path);
}
