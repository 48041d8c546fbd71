/* log --prometheus FILE: the latest readings, for node_exporter's textfile collector. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/lock.h"
#include "base/number.h"
#include "base/text.h"
#include "log/write/prometheus.h"
#include "record/addons.h"

#define WRITE_PERIOD_NS (500 * MILLISECOND)

struct textfile {
	const char *path;
	const struct machine *machine;
	bool with_processes;
	struct task *task; /* Writes the file, so that a slow disk does not delay rows. */
	int64_t next_write_ns;

	pthread_mutex_t lock; /* Protects the fields below. */
	struct prometheus *exporter;
	bool changed;
	struct error last_error; /* Of the last write. */
	int reported_code;
};

static bool wanted(const struct addon_settings *settings)
{
	return settings->prometheus_path;
}

/* A restarted service must be able to overwrite its own file. */
static bool is_ours(const char *path)
{
	char start[sizeof(PROMETHEUS_FILE_START)] = "";
	FILE *file = fopen(path, "re");
	bool ours = file && (!fread(start, 1, sizeof(start) - 1, file) || !strcmp(start, PROMETHEUS_FILE_START));

	if (file)
		fclose(file);
	return ours;
}

static int prepare(void *state, struct recording_plan *plan, struct error *err)
{
	struct textfile *textfile = state;
	const char *path = textfile->path = plan->settings->prometheus_path;
	struct new_file trial;
	struct stat info;

	if (!strcmp(path, "-") || (stat(path, &info) == 0 && !S_ISREG(info.st_mode)))
		return error_usage(err, "--prometheus '%s': give a file of its own, such as wavetop.prom", path);

	int ret = file_create(&trial, path, plan->replace || is_ours(path), err);

	if (ret < 0)
		return ret;
	file_discard(&trial);
	if (!text_ends_with(path, ".prom"))
		message_say("%s: node_exporter reads only files whose names end in .prom", path);
	textfile->machine = plan->machine;
	textfile->with_processes = plan->settings->prometheus_processes;
	plan->config->process_usage |= textfile->with_processes;
	pthread_mutex_init(&textfile->lock, NULL);
	return 0;
}

/* NULL if no row has come since the last time. */
static char *take_snapshot(struct textfile *textfile)
{
	char *text = NULL;
	size_t size;

	SCOPED_LOCK(&textfile->lock);

	FILE *memory = textfile->changed ? open_memstream(&text, &size) : NULL;

	if (memory) {
		prometheus_print(textfile->exporter, memory);
		fclose(memory);
	}
	textfile->changed = false;
	return text;
}

static bool write_if_changed(struct textfile *textfile)
{
	char *text = take_snapshot(textfile);
	struct error err = { 0 };
	struct new_file file;

	if (!text)
		return false;
	if (file_create(&file, textfile->path, true, &err) == 0) {
		fputs(text, file.stream);
		file_commit(&file, &err);
	}
	free(text);
	SCOPED_LOCK(&textfile->lock);
	textfile->last_error = err;
	return true;
}

static int64_t write_step(void *context)
{
	struct textfile *textfile = context;
	int64_t now_ns = host_now(textfile->machine->host);

	if (now_ns < textfile->next_write_ns)
		return textfile->next_write_ns;
	if (write_if_changed(textfile))
		textfile->next_write_ns = now_ns + WRITE_PERIOD_NS;
	return NEVER;
}

static int start(void *state, struct monitor *monitor, struct error *err)
{
	struct textfile *textfile = state;
	struct timebase *time = textfile->machine->host->time;

	textfile->exporter = prometheus_new(monitor_columns(monitor));
	if (textfile->with_processes)
		prometheus_export_processes(textfile->exporter);
	for (size_t i = 0; i < textfile->machine->gpus.count; i++)
		prometheus_add_card(textfile->exporter, monitor_card(monitor, i));
	textfile->task = time->task_start(time, "wavetop-prom", write_step, textfile);
	return textfile->task ? 0 : error_set(err, -EAGAIN, "--prometheus: cannot start a thread: raise `ulimit -u`");
}

static void report_new_error(struct textfile *textfile)
{
	if (textfile->last_error.code && textfile->last_error.code != textfile->reported_code)
		message_say("%s", textfile->last_error.text);
	textfile->reported_code = textfile->last_error.code;
}

static void see_row(void *state, struct row *row)
{
	struct textfile *textfile = state;
	const struct gpu_list *gpus = &textfile->machine->gpus;

	SCOPED_LOCK(&textfile->lock);
	prometheus_add_row(textfile->exporter, row);
	if (!textfile->changed && !strcmp(row->gpu, gpus->gpu[gpus->count - 1].id)) {
		textfile->changed = true;
		textfile->machine->host->time->task_wake(textfile->task);
	}
	report_new_error(textfile);
}

static void finish(void *state, struct json_object *meta)
{
	struct textfile *textfile = state;

	(void)meta;
	if (textfile->task)
		textfile->machine->host->time->task_stop(textfile->task);
	write_if_changed(textfile);
	report_new_error(textfile);
	prometheus_free(textfile->exporter);
	pthread_mutex_destroy(&textfile->lock);
}

const struct addon prometheus_addon = {
	.state_size = sizeof(struct textfile),
	.wanted = wanted,
	.prepare = prepare,
	.start = start,
	.see_row = see_row,
	.finish = finish,
};
