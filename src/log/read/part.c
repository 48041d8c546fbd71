#include "log/read/part.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/charset.h"
#include "base/memory.h"
#include "base/text.h"

#define WARNINGS_MAX 10
#define CLOCK_MAX_S 4e9
#define INTERVAL_MAX_S 1e7

static const char *const fixed_names[] = { "time", "mono_s", "interval_s", "gpu", "samples", "state", "event" };

void part_warn(struct part *part, const char *format, ...)
{
	char text[512];

	if (part->warnings->count > WARNINGS_MAX)
		return;
	if (part->warnings->count == WARNINGS_MAX) {
		notes_add(part->warnings, "%s: further problems are not listed", part->input.path);
		return;
	}
	TEXT_FORMAT_ARGS(text, format);
	notes_add(part->warnings, "%s: line %" PRId64 ": %s", part->input.path, part->input.line, text);
}

int part_fail(const struct part *part, struct error *err, const char *format, ...)
{
	char text[512];

	TEXT_FORMAT_ARGS(text, format);
	return error_set(err, -EBADMSG, "%s: line %" PRId64 ": %s", part->input.path, part->input.line, text);
}

int part_skip(struct part *part, const struct line *line, const char *reason)
{
	part_warn(part, "%s: the line is left out", line->ending == ENDS_WITH_NEWLINE ? reason : "it is cut short");
	return LINE_SKIPPED;
}

int part_add_column(const struct part *part, struct columns *columns, const char *key, struct error *err)
{
	if (strlen(key) >= METRIC_KEY_MAX)
		return part_fail(part, err, "the name \"%.40s...\" is longer than the limit of %d bytes: shorten it",
				 key, METRIC_KEY_MAX - 1);
	if (columns->count == LOG_COLUMNS_MAX && columns_find(columns, key) < 0)
		return part_fail(part, err, "more than the limit of %d columns: remove some", LOG_COLUMNS_MAX);

	char *clean = charset_line(key), bounded[METRIC_KEY_MAX];
	int column = columns_add(columns, text_clean(bounded, sizeof(bounded), clean));

	free(clean);
	return column;
}

int field_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(fixed_names); i++)
		if (!strcasecmp(name, fixed_names[i]))
			return FIELD_TIME + (int)i;
	return FIELD_IGNORED;
}

const char *field_name(int field, const struct columns *columns)
{
	return field >= 0 ? columns->metric[field]->key : field == FIELD_IGNORED ? "" : fixed_names[field - FIELD_TIME];
}

bool field_set_number(struct row *row, int field, double value)
{
	if (field >= 0)
		row->value[field] = value;
	else if (field == FIELD_MONO && value >= 0 && value < CLOCK_MAX_S)
		row->mono_ns = (int64_t)(value * 1e9 + 0.5);
	else if (field == FIELD_INTERVAL && value >= 0 && value < INTERVAL_MAX_S)
		row->interval_ns = MAX((int64_t)(value * 1e9 + 0.5), 1);
	else if (field == FIELD_SAMPLES && value >= 0 && value < 1e15)
		row->samples = (int64_t)value;
	else
		return field == FIELD_IGNORED;
	return true;
}

static bool set_state(struct row *row, const char *text)
{
	for (enum row_state state = 0; state < STATE_COUNT; state++) {
		if (!strcasecmp(text, row_state_names[state])) {
			row->state = state;
			return true;
		}
	}
	return false;
}

/* The writer puts an apostrophe before an event that a spreadsheet would take for a formula. */
static void drop_formula_guards(char *events)
{
	for (char *event = events; *event; event += *event == ';') {
		if (*event == '\'' && strspn(event + 1 + strspn(event + 1, " \""), "=+-@"))
			memmove(event, event + 1, strlen(event));
		event = strchrnul(event, ';');
	}
}

bool field_set_text(struct row *row, int field, const char *text)
{
	if (!*text)
		return true;
	if (field == FIELD_STATE)
		return set_state(row, text);
	if (field == FIELD_GPU) {
		size_t length = strnlen(text, sizeof(row->gpu) - 1);

		memcpy(row->gpu, text, length);
		row->gpu[length] = '\0';
		return true;
	}
	if (field != FIELD_EVENT)
		return field == FIELD_IGNORED;

	char *events = charset_line(text);

	drop_formula_guards(text_clean(events, strlen(events) + 1, events));
	events_parse(&row->events, events);
	free(events);
	return true;
}

bool line_is_blank(const struct line *line)
{
	return !line->text[strspn(line->text, " \t,;\"")];
}

void part_clear_row(struct row *row)
{
	row_clear(row);
	row->mono_ns = TIME_MISSING;
	row->samples = -1;
}

int part_read(struct part *part, struct row *row, struct error *err)
{
	struct line line;
	int ret;

	part->resumed = false;
	while ((ret = input_line(&part->input, &line, err)) > 0) {
		if (line.ending == ENDS_WITH_NULS)
			part_warn(part, "NUL bytes, as left by a power cut, are skipped");
		if (line_is_blank(&line))
			continue;
		part_clear_row(row);
		if ((ret = part->format->read(part, &line, row, err)) != LINE_SKIPPED)
			return ret;
	}
	if (!ret && part->input.cut_short)
		part_warn(part, "the gzip data is cut short here, so later rows are missing");
	return ret;
}

void part_clear(struct part *part)
{
	if (part->state)
		part->format->free(part->state);
	input_clear(&part->input);
}
