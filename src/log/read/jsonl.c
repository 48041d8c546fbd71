/* wavetop's JSON Lines. json-c reads the first line, and every line that is not plain. A line with the first one's keys
 * in the same order is read in place, which is ten times as fast. */
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "log/read/cell.h"
#include "log/read/part.h"

struct key {
	char *name;
	size_t length;
	int field;
};

struct jsonl {
	struct key *key;
	size_t count, capacity;
	struct date_reader dates;
	bool warned_of_keys;
};

/* NULL unless the whole text is one object. */
static struct json_object *parse_object(const struct line *line)
{
	if (line->text[strspn(line->text, " \t")] != '{')
		return NULL;

	struct json_tokener *tokener = json_tokener_new();
	struct json_object *object = json_tokener_parse_ex(tokener, line->text, (int)line->length);
	const char *rest = line->text + json_tokener_get_parse_end(tokener);

	json_tokener_free(tokener);
	if (!rest[strspn(rest, " \t,")])
		return object;
	json_object_put(object);
	return NULL;
}

static bool is_number(struct json_object *value)
{
	return json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int);
}

static const struct key *find_key(const struct jsonl *jsonl, const char *name, size_t likely)
{
	for (size_t i = 0; i < jsonl->count; i++) {
		const struct key *key = &jsonl->key[(likely + i) % jsonl->count];

		if (!strcmp(key->name, name))
			return key;
	}
	return NULL;
}

static int learn_keys(struct part *part, struct json_object *object, struct columns *columns, struct error *err)
{
	struct jsonl *jsonl = part->state;
	size_t index = 0;

	json_object_object_foreach(object, name, value)
	{
		int field = field_by_name(name);

		if (find_key(jsonl, name, index++))
			continue;
		if (jsonl->count == LOG_COLUMNS_MAX)
			return part_fail(part, err, "more than the limit of %d keys: remove some", LOG_COLUMNS_MAX);
		if (field == FIELD_IGNORED && (is_number(value) || strchr(name, '.')) &&
		    (field = part_add_column(part, columns, name, err)) < 0)
			return field;
		*ARRAY_APPEND(jsonl->key, jsonl->count, jsonl->capacity) =
			(struct key){ memory_strdup(name), strlen(name), field };
	}
	return 0;
}

static int jsonl_open(struct part *part, const struct line *first, struct columns *columns, struct error *err)
{
	struct json_object *object = parse_object(first);
	struct line line;

	if (!json_object_object_get(object, "mono_s") && !json_object_object_get(object, "time")) {
		json_object_put(object);
		return 0;
	}
	part->state = memory_new(1, sizeof(struct jsonl));

	/* A tool may have dropped the keys that were null. */
	for (int rows = 0;; rows++) {
		int ret = object ? learn_keys(part, object, columns, err) : 0;

		json_object_put(object);
		if (ret < 0 || rows == PROBE_ROWS || (ret = input_line(&part->input, &line, err)) <= 0)
			return ret < 0 ? ret : 1;
		object = parse_object(&line);
	}
}

static bool set_text(struct jsonl *jsonl, struct row *row, int field, const char *text)
{
	if (field == FIELD_TIME)
		return cell_time(&jsonl->dates, text, &row->time_ns) == CELL_VALUE;
	return field_set_text(row, field, text);
}

/* What follows the array or object at `at`; NULL if it does not end. */
static char *skip_nested(char *at)
{
	for (int depth = 0; (at = strpbrk(at, "\"[]{}")); at++) {
		if (*at == '"') {
			while ((at = strpbrk(at + 1, "\"\\")) && *at == '\\' && at[1])
				at++;
			if (!at || *at != '"')
				return NULL;
		} else if (!(depth += *at == '[' || *at == '{' ? 1 : -1)) {
			return at + 1;
		}
	}
	return NULL;
}

static void copy_text_at(struct json_object *object, const char *key, char *out, size_t size)
{
	text_clean(out, size, json_object_get_string(json_object_object_get(object, key)) ?: "");
}

static struct process_list *read_processes(struct json_object *array)
{
	struct process_list *list = memory_new(1, sizeof(*list));
	char key[32];

	for (size_t i = 0; i < json_object_array_length(array); i++) {
		struct json_object *object = json_object_array_get_idx(array, i);
		struct process *process = ARRAY_APPEND(list->process, list->count, list->capacity);

		process->pid = json_object_get_int(json_object_object_get(object, "pid"));
		process->started = (uint64_t)MAX(json_whole_at(object, "start_ticks", INT64_MAX), 0);
		copy_text_at(object, "name", process->name, sizeof(process->name));
		for (size_t engine = 0; engine < ENGINE_COUNT; engine++)
			process->engine_pct[engine] =
				json_number_at(object, text_format(key, sizeof(key), "%s_pct", engine_names[engine]));
		process->vram_mib = json_number_at(object, "vram_mib");
		process->gtt_mib = json_number_at(object, "gtt_mib");
		process->cpu_pct = json_number_at(object, "cpu_pct");
		process->top_thread_pct = json_number_at(object, "top_thread_pct");
		process->rss_mib = json_number_at(object, "rss_mib");
		copy_text_at(object, "top_thread", process->top_thread, sizeof(process->top_thread));
		copy_text_at(object, "container", process->container, sizeof(process->container));
		process->evicted_mib = process->compute_units = NAN; /* A log does not hold them. */
		process->rocm = json_object_get_boolean(json_object_object_get(object, "rocm"));
		process->user_queue = json_object_get_boolean(json_object_object_get(object, "user_queue"));
		process->has_host_pid = json_object_get_boolean(json_object_object_get(object, "pid_is_hosts"));
	}
	return list;
}

/* Gives json-c only the array, not the hundreds of numbers around it. */
static char *read_process_array(char *at, struct row *row)
{
	char *rest = skip_nested(at);
	struct json_tokener *tokener = json_tokener_new();
	struct json_object *array =
		rest && !row->processes ? json_tokener_parse_ex(tokener, at, (int)(rest - at)) : NULL;

	if (array)
		row->processes = read_processes(array);
	json_object_put(array);
	json_tokener_free(tokener);
	return array ? rest : NULL;
}

/* Returns what follows the value; NULL if it is not plain. */
static char *read_plain_value(struct part *part, char *at, const struct key *key, struct row *row)
{
	int field = key->field;
	double value;
	char *rest = cell_plain_number(at, '.', &value);

	if (rest)
		return field_set_number(row, field, value) ? rest : NULL;
	if (!strncmp(at, "null", 4))
		return at + 4;
	if (*at == '[' && part->wants_processes && !strcmp(key->name, "processes"))
		return read_process_array(at, row);
	if (*at == '[' || *at == '{')
		return field == FIELD_IGNORED ? skip_nested(at) : NULL;
	if (*at != '"' || !(rest = strpbrk(at + 1, "\"\\")) || *rest != '"')
		return NULL;
	*rest = '\0';

	bool understood = set_text(part->state, row, field, at + 1);

	*rest = '"';
	return understood ? rest + 1 : NULL;
}

static bool read_plain_line(struct part *part, const struct line *line, struct row *row)
{
	const struct jsonl *jsonl = part->state;
	char *at = line->text, *end = at + line->length;

	for (const struct key *key = jsonl->key; key < jsonl->key + jsonl->count && *at != '}'; key++) {
		if (*at++ != (key == jsonl->key ? '{' : ','))
			return false;
		at += *at == ' ';
		if ((size_t)(end - at) < key->length + 4 || *at != '"' || memcmp(at + 1, key->name, key->length) ||
		    at[key->length + 1] != '"' || at[key->length + 2] != ':')
			return false;
		at += key->length + 3;
		if (!(at = read_plain_value(part, at + (*at == ' '), key, row)))
			return false;
	}
	return at > line->text && !strcmp(at, "}");
}

static bool read_value(struct jsonl *jsonl, struct json_object *value, int field, struct row *row)
{
	const char *text = json_object_get_string(value);
	double number;

	if (!value || field == FIELD_IGNORED)
		return true;
	if (field >= 0 || field == FIELD_MONO || field == FIELD_INTERVAL || field == FIELD_SAMPLES) {
		enum cell_result result = cell_number(text, MARK_POINT, "", &number);

		return result == CELL_EMPTY || (result == CELL_VALUE && field_set_number(row, field, number));
	}
	return set_text(jsonl, row, field, text);
}

static void read_object(struct part *part, struct json_object *object, struct row *row)
{
	struct jsonl *jsonl = part->state;
	struct json_object *processes = json_object_object_get(object, "processes");
	size_t index = 0;

	json_object_object_foreach(object, name, value)
	{
		const struct key *key = find_key(jsonl, name, index++);

		if (key && !read_value(jsonl, value, key->field, row))
			part_warn(part, "\"%.40s\" is not a valid %s: it is left out", json_object_get_string(value),
				  name);
		if (!key && is_number(value) && !jsonl->warned_of_keys) {
			part_warn(part, "%.60s is not in the first %d lines, and is left out", name, PROBE_ROWS);
			jsonl->warned_of_keys = true;
		}
	}
	if (part->wants_processes && json_object_is_type(processes, json_type_array))
		row->processes = read_processes(processes);
}

static int jsonl_read(struct part *part, struct line *line, struct row *row, struct error *err)
{
	(void)err;
	if (!read_plain_line(part, line, row)) {
		struct json_object *object = parse_object(line);

		if (!object)
			return part_skip(part, line, "it is not a JSON object");
		part_clear_row(row);
		read_object(part, object, row);
		json_object_put(object);
	}
	return row->mono_ns != TIME_MISSING || row->time_ns ? LINE_ROW : part_skip(part, line, "it has no time");
}

static void jsonl_free(void *state)
{
	struct jsonl *jsonl = state;

	for (size_t i = 0; i < jsonl->count; i++)
		free(jsonl->key[i].name);
	free(jsonl->key);
	free(jsonl);
}

const struct log_format jsonl_format = { "JSON Lines", jsonl_open, jsonl_read, jsonl_free, true };
