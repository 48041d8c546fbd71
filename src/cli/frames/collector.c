/* Every GL context opens the same file names, and would truncate or garble the files of the one before. So files are
 * moved to a numbered folder as soon as they appear: the context keeps writing to them, and the next gets new ones. */
#include "cli/frames/collector.h"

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

/* Between two anchors, so that the cost does not grow with the frame rate. */
#define REST_NS (50 * MILLISECOND)
#define LOOK_EVERY_NS (100 * MILLISECOND)
#define FLUSH_EVERY_NS (500 * MILLISECOND)

struct followed_file {
	char *name; /* Within the folder. */
	bool has_frames; /* The other series of its context come next in the list. */
	off_t size;
	size_t lines;
};

struct collector {
	char *folder;
	struct timebase *time;
	struct task *task;
	struct mangohud_link *link;
	FILE *anchors;
	DIR *inbox;
	int folder_fd;
	int creations_fd, writes_fd; /* inotify. They only wake the task early, so it can do without. */
	unsigned parts;
	struct followed_file *file;
	size_t file_count, file_capacity;
	int64_t rested_ns, flush_due_ns;
};

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
	(void)info, (void)kind, (void)walk;
	return remove(path);
}

void collector_remove_folder(const char *folder)
{
	user_files_begin();
	nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	user_files_end();
}

int collector_check_folder(const char *folder, bool replace, struct error *err)
{
	char anchors[PATH_MAX];
	struct stat info;

	if (lstat(folder, &info))
		return 0;
	if (!S_ISDIR(info.st_mode) || lstat(text_format(anchors, sizeof(anchors), "%s/" ANCHORS_NAME, folder), &info))
		return error_set(err, -EEXIST, "%s: already exists, and wavetop did not make it: choose another log name",
				 folder);
	if (!replace)
		return error_set(err, -EEXIST, "%s: has the frames of another run: choose another log name, or add --force",
				 folder);
	return 0;
}

static void watch(const struct collector *collector, int inotify_fd, const char *name, uint32_t events)
{
	char path[PATH_MAX];

	inotify_add_watch(inotify_fd, text_format(path, sizeof(path), "%s/%s", collector->folder, name), events);
}

static void drain(int inotify_fd)
{
	char events[4096];

	while (read(inotify_fd, events, sizeof(events)) == sizeof(events))
		continue;
}

/* Moves a file from the inbox to the newest numbered folder. Returns its new name, to be freed; NULL on failure. */
static char *claim(struct collector *collector, const char *name, bool new_part)
{
	char part[NUMBER_TEXT_MAX];

	text_format(part, sizeof(part), "%u", collector->parts + new_part);
	if (new_part && mkdirat(collector->folder_fd, part, 0777) && errno != EEXIST)
		return NULL;

	char *moved = memory_printf("%s/%s", part, name);

	if (renameat(dirfd(collector->inbox), name, collector->folder_fd, moved)) {
		free(moved);
		return NULL;
	}
	collector->parts += new_part;
	return moved;
}

static void follow(struct collector *collector, char *name, bool has_frames)
{
	if (!name)
		return;
	*ARRAY_APPEND(collector->file, collector->file_count, collector->file_capacity) =
		(struct followed_file){ .name = name, .has_frames = has_frames };
	if (has_frames)
		watch(collector, collector->writes_fd, name, IN_MODIFY);
}

static const char *next_in_inbox(struct collector *collector)
{
	for (const struct dirent *entry; (entry = readdir(collector->inbox));)
		if (entry->d_name[0] != '.' && !strchr(entry->d_name, '\n'))
			return entry->d_name;
	return NULL;
}

/* wavetop's query is the last, so a context's other files are there before it. */
static void claim_hud_files(struct collector *collector)
{
	if (faccessat(dirfd(collector->inbox), HUD_PRIVATE_NAME, F_OK, AT_EACCESS))
		return;

	char *frames = claim(collector, HUD_PRIVATE_NAME, true);

	if (!frames)
		return;
	follow(collector, frames, true);
	rewinddir(collector->inbox);
	for (const char *name; (name = next_in_inbox(collector));)
		if (strcmp(name, HUD_PRIVATE_NAME))
			follow(collector, claim(collector, name, false), false);
}

static void claim_mangohud_files(struct collector *collector)
{
	rewinddir(collector->inbox);
	for (const char *name; (name = next_in_inbox(collector));) {
		if (text_ends_with(name, "_summary.csv")) {
			unlinkat(dirfd(collector->inbox), name, 0);
			continue;
		}

		char *moved = claim(collector, name, true);

		if (!moved || !mangohud_link_writes_in_parts(collector->link)) {
			follow(collector, moved, true);
			continue;
		}

		struct time_bracket began = mangohud_link_take_part(collector->link);

		if (began.latest_ns)
			anchors_write_began(collector->anchors, moved, began.earliest_ns, began.latest_ns);
		free(moved);
	}
}

/* Returns whether there are new lines. */
static bool count_lines(struct collector *collector, struct followed_file *file)
{
	char data[16384];
	struct stat info;
	size_t before = file->lines;

	if (fstatat(collector->folder_fd, file->name, &info, AT_SYMLINK_NOFOLLOW) || !S_ISREG(info.st_mode) ||
	    info.st_size <= file->size)
		return false;

	int fd = openat(collector->folder_fd, file->name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);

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

static void take_anchors(struct collector *collector)
{
	bool drawing = false;

	for (struct followed_file *file = collector->file; file < collector->file + collector->file_count; file++) {
		bool grew = (file->has_frames || drawing) && count_lines(collector, file);

		if (file->has_frames)
			drawing = grew;
		if (!grew)
			continue;

		/* The clock is read after the count: an anchor may be late, but never early. */
		struct anchor anchor = { timebase_now(collector->time), file->lines };

		anchors_write_seen(collector->anchors, file->name, anchor);
		collector->rested_ns = anchor.mono_ns + REST_NS;
	}
}

static void look(struct collector *collector, bool take_anchor)
{
	user_files_begin();
	if (take_anchor && collector->file_count)
		take_anchors(collector);
	if (collector->link)
		claim_mangohud_files(collector);
	else
		claim_hud_files(collector);
	user_files_end();
}

static int64_t step(void *context)
{
	struct collector *collector = context;
	struct timebase *time = collector->time;
	int64_t now_ns = timebase_now(time);
	bool resting = now_ns < collector->rested_ns;
	int64_t deadline_ns = resting ? collector->rested_ns : now_ns + LOOK_EVERY_NS;
	struct pollfd fds[] = { { collector->creations_fd, POLLIN, 0 }, { collector->writes_fd, POLLIN, 0 } };

	if (collector->link) {
		int64_t link_due_ns = mangohud_link_step(collector->link);

		deadline_ns = MIN(deadline_ns, link_due_ns);
	}
	if (now_ns >= collector->flush_due_ns) {
		fflush(collector->anchors);
		collector->flush_due_ns = now_ns + FLUSH_EVERY_NS;
	}
	/* Only a write that comes from now on is seen as it happens. */
	if (!resting)
		drain(collector->writes_fd);
	time->poll(time, fds, resting ? 1 : 2, deadline_ns);
	if (fds[0].revents)
		drain(collector->creations_fd);
	look(collector, !resting);
	return 0;
}

static void collector_free(struct collector *collector)
{
	const int fds[] = { collector->folder_fd, collector->creations_fd, collector->writes_fd };

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
	if (collector->anchors)
		fclose(collector->anchors);
	if (collector->inbox)
		closedir(collector->inbox);
	for (size_t i = 0; i < collector->file_count; i++)
		free(collector->file[i].name);
	mangohud_link_free(collector->link);
	free(collector->file);
	free(collector->folder);
	free(collector);
}

static int open_folder(struct collector *collector, struct error *err)
{
	const char *folder = collector->folder;
	char path[PATH_MAX];
	int ret = file_make_folder(text_format(path, sizeof(path), "%s/" COLLECTOR_INBOX, folder), err);

	if (ret)
		return ret;
	user_files_begin();
	if ((collector->inbox = opendir(path)) &&
	    (collector->folder_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) >= 0)
		collector->anchors = fopen(text_format(path, sizeof(path), "%s/" ANCHORS_NAME, folder), "wxe");
	user_files_end();
	if (!collector->anchors)
		return error_set(err, -EIO, "%s: cannot write: %s: choose another place", path, strerror(errno));
	return 0;
}

int collector_start(const char *folder, struct mangohud_link *link, struct timebase *time, struct collector **out,
		    struct error *err)
{
	struct collector *collector = memory_new(1, sizeof(*collector));

	*collector = (struct collector){
		.folder = memory_strdup(folder),
		.time = time,
		.link = link,
		.folder_fd = -1,
		.creations_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
		.writes_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
	};
	collector_remove_folder(folder);

	int ret = open_folder(collector, err);

	if (ret == 0) {
		anchors_write_start(collector->anchors, link ? TOOL_MANGOHUD : TOOL_GALLIUM_HUD, timebase_now(time),
				    time->now(time, CLOCK_REALTIME));
		fflush(collector->anchors);
		watch(collector, collector->creations_fd, COLLECTOR_INBOX, IN_CREATE);
		if (!(collector->task = time->task_start(time, "wavetop-frames", step, collector)))
			ret = error_set(err, -EAGAIN, "cannot start a thread to collect frames: raise `ulimit -u`");
	}
	if (ret)
		collector_free(collector);
	else
		*out = collector;
	return ret;
}

int collector_stop(struct collector *collector, struct error *err)
{
	int ret = 0;

	collector->time->task_stop(collector->task);
	look(collector, false);
	look(collector, true);
	user_files_begin();
	unlinkat(collector->folder_fd, COLLECTOR_INBOX, AT_REMOVEDIR);
	user_files_end();
	if (fflush(collector->anchors) || ferror(collector->anchors))
		ret = error_set(err, -EIO, "%s/" ANCHORS_NAME ": could not all be written: is the disk full?",
				collector->folder);
	collector_free(collector);
	return ret;
}
