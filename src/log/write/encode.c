#include "log/write/encode.h"

#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define MICROSECOND_DECIMALS 6

const char *const log_encoding_names[LOG_ENCODING_COUNT] = { "csv", "jsonl" };

enum { KEY_TIME, KEY_MONO, KEY_INTERVAL, KEY_GPU, KEY_SAMPLES, KEY_STATE, LEADING_KEYS };
static const char *const leading_keys[LEADING_KEYS] = { "time", "mono_s", "interval_s", "gpu", "samples", "state" };

const char *log_key(const struct columns *columns, size_t index)
{
	if (index < LEADING_KEYS)
		return leading_keys[index];
	index -= LEADING_KEYS;
	return index < columns->count ? columns->metric[index]->key : index == columns->count ? "event" : NULL;
}

static bool starts_formula(const char *text)
{
	text += strspn(text, " \"");
	return *text && strchr("=+-@", *text);
}

void log_encode_cell(FILE *stream, const char *text)
{
	char *clean = memory_strdup(text);
	bool quoted = strpbrk(text_clean(clean, strlen(clean) + 1, clean), ",\";");

	if (quoted)
		fputc('"', stream);
	for (const char *at = clean; *at; at++) {
		/* Where the list separator is a semicolon, a spreadsheet starts a cell after each. */
		if ((at == clean || at[-1] == ';') && starts_formula(at))
			fputc('\'', stream);
		if (*at == '"')
			fputc('"', stream);
		fputc(*at, stream);
	}
	if (quoted)
		fputc('"', stream);
	free(clean);
}

void log_encode_header(FILE *stream, enum log_encoding encoding, const struct columns *columns)
{
	for (size_t i = 0; encoding == LOG_CSV && log_key(columns, i); i++) {
		log_encode_cell(stream, log_key(columns, i));
		fputc(log_key(columns, i + 1) ? ',' : '\n', stream);
	}
}

static int decimals_of(const struct row *row, size_t column)
{
	return units[row->columns->metric[column]->unit].decimals;
}

static double samples_of(const struct row *row)
{
	return row->samples < 0 ? NAN : (double)row->samples;
}

static void csv_number(FILE *stream, double value, int decimals)
{
	char text[NUMBER_TEXT_MAX];
	size_t length = number_format(text, value, decimals);

	for (size_t i = 0; i < length; i++)
		putc_unlocked(text[i], stream);
	putc_unlocked(',', stream);
}

static void csv_row(FILE *stream, const struct row *row)
{
	char time[NUMBER_TEXT_MAX], *events = events_format(&row->events);

	fprintf(stream, "%s,", row->time_ns ? number_format_time(time, row->time_ns) : "");
	csv_number(stream, seconds_of(row->mono_ns), MICROSECOND_DECIMALS);
	csv_number(stream, seconds_of(row->interval_ns), MICROSECOND_DECIMALS);
	log_encode_cell(stream, row->gpu);
	fputc(',', stream);
	csv_number(stream, samples_of(row), 0);
	fprintf(stream, "%s,", row_state_names[row->state]);
	for (size_t i = 0; i < row->columns->count; i++)
		csv_number(stream, row->value[i], decimals_of(row, i));
	if (events)
		log_encode_cell(stream, events);
	free(events);
	fputc('\n', stream);
}

/* Frees `value`. */
static void print_json(FILE *stream, struct json_object *value)
{
	fputs(json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE), stream);
	json_object_put(value);
}

/* json-c escapes all text, but a tree of a row's hundreds of numbers would cost a fifth of a core at 1 ms a row. */
static void json_key(FILE *stream, char before, const char *key)
{
	putc_unlocked(before, stream);
	if (key[strspn(key, "abcdefghijklmnopqrstuvwxyz0123456789_.")]) {
		print_json(stream, json_new_text(key));
	} else {
		putc_unlocked('"', stream);
		fputs_unlocked(key, stream);
		putc_unlocked('"', stream);
	}
	putc_unlocked(':', stream);
}

static void json_number(FILE *stream, const char *key, double value, int decimals)
{
	char text[NUMBER_TEXT_MAX];

	json_key(stream, ',', key);
	fputs_unlocked(number_format(text, value, decimals) ? text : "null", stream);
}

static void json_member(FILE *stream, char before, const char *key, struct json_object *value)
{
	json_key(stream, before, key);
	print_json(stream, value);
}

static void json_row(FILE *stream, const struct row *row)
{
	char time[NUMBER_TEXT_MAX];

	json_member(stream, '{', leading_keys[KEY_TIME],
		    json_new_text(row->time_ns ? number_format_time(time, row->time_ns) : NULL));
	json_number(stream, leading_keys[KEY_MONO], seconds_of(row->mono_ns), MICROSECOND_DECIMALS);
	json_number(stream, leading_keys[KEY_INTERVAL], seconds_of(row->interval_ns), MICROSECOND_DECIMALS);
	json_member(stream, ',', leading_keys[KEY_GPU], json_new_text(row->gpu));
	json_number(stream, leading_keys[KEY_SAMPLES], samples_of(row), 0);
	json_member(stream, ',', leading_keys[KEY_STATE], json_new_text(row_state_names[row->state]));
	for (size_t i = 0; i < row->columns->count; i++)
		json_number(stream, row->columns->metric[i]->key, row->value[i], decimals_of(row, i));
	json_member(stream, ',', "processes", row->processes ? process_list_json(row->processes) : NULL);

	char *events = events_format(&row->events);

	json_member(stream, ',', "event", json_new_text(events));
	free(events);
	fputs("}\n", stream);
}

void log_encode_row(FILE *stream, enum log_encoding encoding, const struct row *row)
{
	flockfile(stream);
	if (encoding == LOG_CSV)
		csv_row(stream, row);
	else
		json_row(stream, row);
	funlockfile(stream);
}
