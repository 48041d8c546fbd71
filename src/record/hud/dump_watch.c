/* Every GL context opens the same file names, and would truncate or garble the files of the one before. So files are
 * moved to a numbered directory as soon as they appear: the context keeps writing to them, and the next gets new ones.
 */
#include "record/hud/dump_watch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "base/user.h"

/* The minimum time between anchors, so that the cost does not grow with the frame rate. */
#define ANCHOR_PERIOD_NS (50 * MILLISECOND)
#define SCAN_PERIOD_NS (100 * MILLISECOND)
#define ANCHOR_TRIES 3
#define FLUSH_EVERY_NS (500 * MILLISECOND)

struct followed_file {
	char *name; /* Within the directory. */
	bool has_frames; /* The other series of its context come next in the list. */
	off_t size;
	size_t lines;
};

struct dump_watch {
	char *dir;
	struct timebase *time;
	struct task *task;
	struct mangohud_link *link;
	FILE *anchors;
	DIR *inbox;
	int dir_fd;
	int creations_fd, writes_fd; /* inotify, optional: they only wake the thread early. */
	unsigned parts;
	struct followed_file *file;
	size_t file_count, file_capacity;
	int64_t next_anchor_ns, flush_due_ns;
};

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
	(void)info, (void)kind, (void)walk;
	return remove(path);
}

void dump_watch_remove_dir(const char *dir)
{
	user_files_begin();
	nftw(dir, remove_entry, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	user_files_end();
}

int dump_watch_check_dir(const char *dir, bool replace, struct error *err)
{
	char anchors[PATH_MAX];
	struct stat info;

	if (lstat(dir, &info))
		return 0;
	if (!S_ISDIR(info.st_mode) || lstat(text_format(anchors, sizeof(anchors), "%s/" ANCHORS_NAME, dir), &info))
		return error_set(err, -EEXIST,
				 "%s: already exists, and wavetop did not make it: choose another log name", dir);
	if (!replace)
		return error_set(err, -EEXIST,
				 "%s: has the frames of another run: choose another log name, or add --force", dir);
	return 0;
}

static void subscribe(const struct dump_watch *watch, int inotify_fd, const char *name, uint32_t events)
{
	char path[PATH_MAX];

	inotify_add_watch(inotify_fd, text_format(path, sizeof(path), "%s/%s", watch->dir, name), events);
}

static void drain(int inotify_fd)
{
	char events[4096];

	while (read(inotify_fd, events, sizeof(events)) == sizeof(events))
		continue;
}

/* Moves a file from the inbox to the newest numbered directory. Returns its new name, to be freed; NULL on failure. */
static char *claim(struct dump_watch *watch, const char *name, bool new_part)
{
	char part[NUMBER_TEXT_MAX];

	text_format(part, sizeof(part), "%u", watch->parts + new_part);
	if (new_part && mkdirat(watch->dir_fd, part, 0777) && errno != EEXIST)
		return NULL;

	char *moved = memory_printf("%s/%s", part, name);

	if (renameat(dirfd(watch->inbox), name, watch->dir_fd, moved)) {
		free(moved);
		return NULL;
	}
	watch->parts += new_part;
	return moved;
}

static void follow(struct dump_watch *watch, char *name, bool has_frames)
{
	if (!name)
		return;
	*ARRAY_APPEND(watch->file, watch->file_count, watch->file_capacity) =
		(struct followed_file){ .name = name, .has_frames = has_frames };
	if (has_frames)
		subscribe(watch, watch->writes_fd, name, IN_MODIFY);
}

static const char *next_in_inbox(struct dump_watch *watch)
{
	for (const struct dirent *entry; (entry = readdir(watch->inbox));)
		if (entry->d_name[0] != '.' && !strchr(entry->d_name, '\n'))
			return entry->d_name;
	return NULL;
}

/* wavetop's query is the last, so a context's other files are there before it. */
static void claim_hud_files(struct dump_watch *watch)
{
	if (faccessat(dirfd(watch->inbox), HUD_PRIVATE_NAME, F_OK, AT_EACCESS))
		return;

	char *frames = claim(watch, HUD_PRIVATE_NAME, true);

	if (!frames)
		return;
	follow(watch, frames, true);
	rewinddir(watch->inbox);
	for (const char *name; (name = next_in_inbox(watch));)
		if (strcmp(name, HUD_PRIVATE_NAME))
			follow(watch, claim(watch, name, false), false);
}

static void claim_mangohud_files(struct dump_watch *watch)
{
	rewinddir(watch->inbox);
	for (const char *name; (name = next_in_inbox(watch));) {
		if (text_ends_with(name, "_summary.csv")) {
			unlinkat(dirfd(watch->inbox), name, 0);
			continue;
		}

		char *moved = claim(watch, name, true);

		if (!moved || !mangohud_link_writes_in_parts(watch->link)) {
			follow(watch, moved, true);
			continue;
		}

		struct time_bracket began = mangohud_link_take_part(watch->link);

		if (began.latest_ns)
			anchors_write_began(watch->anchors, moved, began.earliest_ns, began.latest_ns);
		free(moved);
	}
}

/* Returns whether there are new lines. */
static bool count_lines(struct dump_watch *watch, struct followed_file *file)
{
	char data[16384];
	struct stat info;
	size_t before = file->lines;

	if (fstatat(watch->dir_fd, file->name, &info, AT_SYMLINK_NOFOLLOW) || !S_ISREG(info.st_mode) ||
	    info.st_size <= file->size)
		return false;

	int fd = openat(watch->dir_fd, file->name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);

	if (fd < 0)
		return false;
	for (ssize_t got = sizeof(data); got == sizeof(data); file->size += MAX(got, 0)) {
		got = pread(fd, data, sizeof(data), file->size);
		for (ssize_t i = 0; i < got; i++)
			file->lines += data[i] == '\n';
	}
	close(fd);
	return file->lines > before;
}

static void take_anchors(struct dump_watch *watch)
{
	bool drawing = false;

	for (struct followed_file *file = watch->file; file < watch->file + watch->file_count; file++) {
		bool grew = (file->has_frames || drawing) && count_lines(watch, file);

		if (file->has_frames)
			drawing = grew;
		if (!grew)
			continue;

		/* The clock is read after the count: an anchor may be late, but never early. */
		struct anchor anchor = { timebase_now(watch->time), file->lines };

		/* If this thread was preempted between the two, the frames would seem not to match the clock. */
		for (int tries = 1; file->has_frames && tries < ANCHOR_TRIES && count_lines(watch, file); tries++)
			anchor = (struct anchor){ timebase_now(watch->time), file->lines };
		anchors_write_seen(watch->anchors, file->name, anchor);
		watch->next_anchor_ns = anchor.mono_ns + ANCHOR_PERIOD_NS;
	}
}

static void scan(struct dump_watch *watch, bool take_anchor)
{
	user_files_begin();
	if (take_anchor && watch->file_count)
		take_anchors(watch);
	if (watch->link)
		claim_mangohud_files(watch);
	else
		claim_hud_files(watch);
	user_files_end();
}

static int64_t step(void *context)
{
	struct dump_watch *watch = context;
	struct timebase *time = watch->time;
	int64_t now_ns = timebase_now(time);
	bool too_soon = now_ns < watch->next_anchor_ns;
	int64_t deadline_ns = too_soon ? watch->next_anchor_ns : now_ns + SCAN_PERIOD_NS;
	struct pollfd fds[] = { { watch->creations_fd, POLLIN, 0 }, { watch->writes_fd, POLLIN, 0 } };

	if (watch->link) {
		int64_t link_due_ns = mangohud_link_step(watch->link);

		deadline_ns = MIN(deadline_ns, link_due_ns);
	}
	if (now_ns >= watch->flush_due_ns) {
		fflush(watch->anchors);
		watch->flush_due_ns = now_ns + FLUSH_EVERY_NS;
	}
	/* Drop old events: only a new write gives an accurate timestamp. */
	if (!too_soon)
		drain(watch->writes_fd);
	time->poll(time, fds, too_soon ? 1 : 2, deadline_ns);
	if (fds[0].revents)
		drain(watch->creations_fd);
	scan(watch, !too_soon);
	return 0;
}

static void dump_watch_free(struct dump_watch *watch)
{
	const int fds[] = { watch->dir_fd, watch->creations_fd, watch->writes_fd };

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
	if (watch->anchors)
		fclose(watch->anchors);
	if (watch->inbox)
		closedir(watch->inbox);
	for (size_t i = 0; i < watch->file_count; i++)
		free(watch->file[i].name);
	mangohud_link_free(watch->link);
	free(watch->file);
	free(watch->dir);
	free(watch);
}

static int open_dir(struct dump_watch *watch, struct error *err)
{
	const char *dir = watch->dir;
	char path[PATH_MAX];
	int ret = file_make_folder(text_format(path, sizeof(path), "%s/" DUMP_WATCH_INBOX, dir), err);

	if (ret)
		return ret;
	user_files_begin();
	if ((watch->inbox = opendir(path)) && (watch->dir_fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) >= 0)
		watch->anchors = fopen(text_format(path, sizeof(path), "%s/" ANCHORS_NAME, dir), "wxe");
	user_files_end();
	if (!watch->anchors)
		return error_set(err, -EIO, "%s: cannot write: %s: choose another path", path, strerror(errno));
	return 0;
}

int dump_watch_start(const char *dir, struct mangohud_link *link, struct timebase *time, struct dump_watch **out,
		     struct error *err)
{
	struct dump_watch *watch = memory_new(1, sizeof(*watch));

	*watch = (struct dump_watch){
		.dir = memory_strdup(dir),
		.time = time,
		.link = link,
		.dir_fd = -1,
		.creations_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
		.writes_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
	};
	dump_watch_remove_dir(dir);

	int ret = open_dir(watch, err);

	if (ret == 0) {
		anchors_write_start(watch->anchors, link ? TOOL_MANGOHUD : TOOL_GALLIUM_HUD, timebase_now(time),
				    time->now(time, CLOCK_REALTIME));
		fflush(watch->anchors);
		subscribe(watch, watch->creations_fd, DUMP_WATCH_INBOX, IN_CREATE);
		if (!(watch->task = time->task_start(time, "wavetop-frames", step, watch)))
			ret = error_set(err, -EAGAIN, "cannot start a thread to collect frames: raise `ulimit -u`");
	}
	if (ret)
		dump_watch_free(watch);
	else
		*out = watch;
	return ret;
}

int dump_watch_stop(struct dump_watch *watch, struct error *err)
{
	int ret = 0;

	watch->time->task_stop(watch->task);
	scan(watch, false);
	scan(watch, true);
	user_files_begin();
	unlinkat(watch->dir_fd, DUMP_WATCH_INBOX, AT_REMOVEDIR);
	user_files_end();
	if (fflush(watch->anchors) || ferror(watch->anchors))
		ret = error_set(err, -EIO, "%s/" ANCHORS_NAME ": incomplete write: is the disk full?", watch->dir);
	dump_watch_free(watch);
	return ret;
}
