#include <errno.h>
#include <fcntl.h>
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
#include "log/processes/process_log.h"

/* A span is what kill -9 loses, and what --from must interpolate in. So it stays a small part of the log so far. */
#define SPAN_MIN_NS SECOND
#define SPAN_MAX_NS (10 * SECOND)
#define SPANS_IN_LOG_MIN 60
/* Most of a desktop's processes only hold memory, and would fill the file. */
#define IDLE_LISTED_EVERY_NS (60 * SECOND)

struct card_log {
	struct usage_span span;
	struct usage_meter meter;
	struct usage_table previous; /* Of the last span written. */
	int64_t logged_ns, listed_all_at_ns, retry_at_ns; /* On a clock that counts the rows' intervals. */
};

struct process_log {
	char *path;
	off_t found_bytes;
	struct card_log *card;
	size_t count, capacity;
	bool failing;
};

struct process_log *process_log_open(const char *log_path, bool append)
{
	struct process_log *log = memory_new(1, sizeof(*log));
	struct stat info;

	log->path = memory_printf("%s" PROCESS_LOG_SUFFIX, log_path);
	if (!append)
		file_remove(log->path);
	else if (stat(log->path, &info) == 0)
		log->found_bytes = info.st_size;
	return log;
}

static struct json_object *rounded(double value, double steps)
{
	return json_new_number(round(value * steps) / steps);
}

static struct json_object *usage_json(const struct process_usage *usage)
{
	struct json_object *object = json_object_new_object();

	json_set(object, "pid", json_object_new_int(usage->pid));
	if (usage->started)
		json_set(object, "start_ticks", json_object_new_uint64(usage->started));
	json_set(object, "name", json_new_text(usage->name));
	if (*usage->container)
		json_set(object, "container", json_new_text(usage->container));
	json_set(object, "gpu_s", rounded(usage->gpu_s, 1e6));
	json_set(object, "energy_j", rounded(usage->energy_j, 1e3));
	json_set(object, "peak_vram_mib", rounded(usage->peak_vram_mib, 10));
	if (usage->untimed_s > 0)
		json_set(object, "untimed_s", rounded(usage->untimed_s, 1e6));
	if (usage->estimated)
		json_set(object, "estimated", json_object_new_boolean(true));
	return object;
}

static bool is_news(const struct process_usage *usage, const struct usage_table *previous)
{
	if (usage->gpu_s > 0 || usage->untimed_s > 0)
		return true;
	for (const struct process_usage *old = previous->process; old < previous->process + previous->count; old++)
		if (usage_same_process(old, usage))
			return fmax(old->peak_vram_mib, -1) != fmax(usage->peak_vram_mib, -1) ||
			       isnan(old->gpu_s) != isnan(usage->gpu_s);
	return true;
}

/* With a newline at each end. Free it. */
static char *span_line(const struct card_log *card, bool list_all)
{
	const struct usage_span *span = &card->span;
	struct json_object *line = json_object_new_object();
	char time[NUMBER_TEXT_MAX];

	json_set(line, "version", json_object_new_int(PROCESS_LOG_VERSION));
	json_set(line, "time", json_new_text(number_format_time(time, span->time_ns)));
	json_set(line, "interval_s", rounded(seconds_of(span->interval_ns), 1e6));
	json_set(line, "gpu", json_new_text(span->gpu));
	if (span->unreadable)
		json_set(line, "unreadable", json_object_new_int(span->unreadable));

	struct json_object *processes = json_set(line, "processes", json_object_new_array());

	for (size_t i = 0; i < span->table.count; i++)
		if (list_all || is_news(&span->table.process[i], &card->previous))
			json_push(processes, usage_json(&span->table.process[i]));
	if (span->table.other_count)
		json_push(processes, usage_json(&span->table.others));

	char *text = memory_printf("\n%s\n", json_object_to_json_string_ext(line, JSON_C_TO_STRING_NOSLASHESCAPE));

	json_object_put(line);
	return text;
}

/* The line's first newline is written only to end a line that a power cut tore. */
static int append_to(int fd, const char *line)
{
	off_t size = lseek(fd, 0, SEEK_END);
	char last = '\n';

	if (size < 0 || (size && pread(fd, &last, 1, size - 1) < 0))
		return -errno;
	line += last == '\n';

	ssize_t put = write(fd, line, strlen(line));

	if (put == (ssize_t)strlen(line))
		return 0;
	return put < 0 || ftruncate(fd, size) ? -errno : -ENOSPC;
}

/* The file is opened for each line, so that it comes back after it was moved or deleted. */
static int append_line(const char *path, const char *line)
{
	user_files_begin();

	int fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);

	user_files_end();
	if (fd < 0)
		return -errno;

	int ret = append_to(fd, line);

	close(fd);
	return ret;
}

static int end_span(struct process_log *log, struct card_log *card, struct error *err)
{
	if (!card->span.interval_ns)
		return 0;
	usage_table_sort(&card->span.table);

	bool list_all = card->logged_ns - card->listed_all_at_ns >= IDLE_LISTED_EVERY_NS, was_failing = log->failing;
	char *line = span_line(card, list_all);
	int ret = append_line(log->path, line);

	free(line);
	log->failing = ret < 0;
	if (ret < 0) {
		card->retry_at_ns = card->logged_ns + SPAN_MAX_NS;
		return was_failing ? 0
				   : error_set(err, ret, "%s: cannot write: %s: %s", log->path, strerror(-ret),
					       user_write_cure(-ret));
	}
	if (list_all)
		card->listed_all_at_ns = card->logged_ns;
	usage_table_clear(&card->previous);
	card->previous = card->span.table;
	card->span.table = (struct usage_table){ 0 };
	card->span.interval_ns = card->span.unreadable = 0;
	return 0;
}

/* Also counts the rows that wait for their list. */
static int end_span_now(struct process_log *log, struct card_log *card, struct error *err)
{
	bool has_lists = card->meter.list;

	usage_meter_finish(&card->meter, &card->span.table);
	if (!has_lists && !card->span.table.count)
		card->span.interval_ns = 0;
	return end_span(log, card, err);
}

static struct card_log *card_of(struct process_log *log, const struct row *row)
{
	for (size_t i = 0; i < log->count; i++)
		if (!strcmp(log->card[i].span.gpu, row->gpu))
			return &log->card[i];

	struct card_log *card = ARRAY_APPEND(log->card, log->count, log->capacity);

	text_copy(card->span.gpu, sizeof(card->span.gpu), row->gpu);
	return card;
}

int process_log_add(struct process_log *log, const struct row *row, struct error *err)
{
	if (!log)
		return 0;

	struct card_log *card = card_of(log, row);
	struct usage_span *span = &card->span;
	/* As after a suspend, or when the clock was set. */
	bool jumped = span->interval_ns && llabs(row->time_ns - row->interval_ns - span->time_ns) > SPAN_MIN_NS;
	int ret = jumped ? end_span_now(log, card, err) : 0;

	usage_meter_add(&card->meter, row, &span->table);
	span->time_ns = row->time_ns;
	span->interval_ns += row->interval_ns;
	card->logged_ns += row->interval_ns;
	if (!row->processes)
		return ret;
	span->unreadable = MAX(span->unreadable, row->processes->unreadable);

	int64_t due_ns = CLAMP(card->logged_ns / SPANS_IN_LOG_MIN, SPAN_MIN_NS, SPAN_MAX_NS) - row->interval_ns / 2;

	return span->interval_ns >= due_ns && card->logged_ns >= card->retry_at_ns ? end_span(log, card, err) ?: ret
										   : ret;
}

static int end_all_spans(struct process_log *log, struct error *err)
{
	int ret = 0;

	for (size_t i = 0; i < log->count; i++) {
		ret = end_span_now(log, &log->card[i], err) ?: ret;
		usage_table_clear(&log->card[i].previous);
	}
	return ret;
}

int process_log_rotate(struct process_log *log, const char *part_path, struct error *err)
{
	if (!log)
		return 0;

	int ret = end_all_spans(log, err);
	char *path = memory_printf("%s" PROCESS_LOG_SUFFIX, part_path);

	user_files_begin();
	if (rename(log->path, path) && errno != ENOENT)
		ret = error_set(err, -errno, "%s: cannot rename to %s: %s: check the directory", log->path, path,
				strerror(errno));
	user_files_end();
	free(path);
	log->found_bytes = 0;
	return ret;
}

static void forget_cards(struct process_log *log)
{
	while (log->count) {
		struct card_log *card = &log->card[--log->count];

		usage_meter_finish(&card->meter, &card->span.table);
		usage_table_clear(&card->span.table);
		usage_table_clear(&card->previous);
	}
}

void process_log_take_back(struct process_log *log)
{
	if (!log)
		return;
	forget_cards(log);
	user_files_begin();
	/* If this fails, readers leave out the spans of cards that the log lacks. */
	log->failing = truncate(log->path, log->found_bytes) && errno != ENOENT;
	user_files_end();
}

int process_log_close(struct process_log *log, struct error *err)
{
	if (!log)
		return 0;

	int ret = end_all_spans(log, err);

	forget_cards(log);
	free(log->card);
	free(log->path);
	free(log);
	return ret;
}
