#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "log/companions.h"
#include "log/processes/process_log.h"
#include "log/read/cell.h"
#include "log/read/input.h"

#define AMOUNT_MAX 1e15
#define INTERVAL_MAX_S 1e9

/* NAN unless it is a number from 0 to `limit`. */
static double amount_at(struct json_object *object, const char *key, double limit)
{
	double amount = json_number_at(object, key);

	return amount >= 0 && amount <= limit ? amount : NAN;
}

static void add_process(struct usage_table *table, struct json_object *object)
{
	struct process_usage usage = { .pid = (int)json_whole_at(object, "pid", INT_MAX),
				       .started = (uint64_t)MAX(json_whole_at(object, "start_ticks", INT64_MAX), 0),
				       .gpu_s = amount_at(object, "gpu_s", AMOUNT_MAX),
				       .energy_j = amount_at(object, "energy_j", AMOUNT_MAX),
				       .peak_vram_mib = amount_at(object, "peak_vram_mib", AMOUNT_MAX),
				       .untimed_s = fmax(amount_at(object, "untimed_s", AMOUNT_MAX), 0),
				       .estimated = json_flag_at(object, "estimated") };

	text_clean(usage.name, sizeof(usage.name), json_text_at(object, "name"));
	text_clean(usage.container, sizeof(usage.container), json_text_at(object, "container"));
	if (usage.pid >= 0)
		usage_table_add(table, &usage);
}

static int span_from(struct json_object *line, struct usage_span *span)
{
	struct json_object *processes = json_get(line, "processes");
	int64_t version = json_whole_at(line, "version", INT_MAX);
	double interval_s = amount_at(line, "interval_s", INTERVAL_MAX_S);

	*span = (struct usage_span){ .unreadable = (int)MAX(json_whole_at(line, "unreadable", INT_MAX), 0) };
	if (version > PROCESS_LOG_VERSION)
		return -ENOTSUP;
	if (version < 1 || !(interval_s >= 1e-6) || !json_object_is_type(processes, json_type_array) ||
	    cell_time(&(struct date_reader){ 0 }, json_text_at(line, "time"), &span->time_ns) != CELL_VALUE)
		return -EBADMSG;
	span->interval_ns = llround(interval_s * 1e9);
	text_clean(span->gpu, sizeof(span->gpu), json_text_at(line, "gpu"));
	for (size_t i = 0; i < json_length(processes, USAGE_PROCESSES_MAX + 1); i++)
		add_process(&span->table, json_item(processes, i));
	return 0;
}

int usage_span_parse(const char *line, struct usage_span *span)
{
	struct json_object *object = json_tokener_parse(line);
	int ret = span_from(object, span);

	json_object_put(object);
	return ret;
}

bool process_log_read(const char *log_path, void (*see)(void *context, const struct usage_span *span), void *context,
		      struct notes *warnings)
{
	char *path = log_find_companion(log_path, PROCESS_LOG_SUFFIX);
	struct stat info;

	if (!path || stat(path, &info) || !S_ISREG(info.st_mode) || !info.st_size) {
		free(path);
		return false;
	}

	struct input input = { .path = path };
	struct usage_span span;
	struct error err;
	struct line line;
	int ret = input_seek(&input, (struct input_place){ 0 }, &err);

	while (ret >= 0 && (ret = input_line(&input, &line, &err)) > 0) {
		int parsed = usage_span_parse(line.text, &span);

		if (parsed == 0)
			see(context, &span);
		else if (parsed == -ENOTSUP)
			notes_add(warnings, "%s: its format is newer than this wavetop: update it", path);
		else if (line.ending == ENDS_WITH_NEWLINE && *text_trim(line.text))
			notes_add(warnings, "%s: damaged lines are left out", path);
		usage_table_clear(&span.table);
	}
	if (ret < 0)
		notes_add(warnings, "%s", err.text);
	input_clear(&input);
	free(path);
	return true;
}
