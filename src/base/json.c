#include "base/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define JSON_VERSION 1

struct json_object *json_new_document(void)
{
	struct json_object *document = json_object_new_object();

	json_set(document, "version", json_object_new_int(JSON_VERSION));
	return document;
}

struct json_object *json_new_number(double value)
{
	char text[NUMBER_TEXT_MAX];

	if (!isfinite(value))
		return NULL;
	if (value != 0 && fabs(value) < 1e-3)
		text_format(text, sizeof(text), "%.6g", value);
	else
		number_format(text, value, 6);
	return json_object_new_double_s(value, text);
}

struct json_object *json_new_text(const char *text)
{
	if (!text)
		return NULL;

	char *clean = text_clean_copy(text);
	struct json_object *string = json_object_new_string(clean);

	free(clean);
	return string;
}

struct json_object *json_new_hex(uint64_t value)
{
	char text[NUMBER_TEXT_MAX];

	return json_object_new_string(text_format(text, sizeof(text), "0x%" PRIx64, value));
}

struct json_object *json_new_dict(const struct dict *dict)
{
	struct json_object *object = json_object_new_object();

	for (size_t i = 0; i < dict->count; i++)
		json_set(object, dict->entry[i].key, json_new_text(dict->entry[i].value));
	return object;
}

struct json_object *json_given_number(int64_t value)
{
	return value < 0 ? NULL : json_object_new_int64(value);
}

struct json_object *json_given_hex(int64_t value)
{
	return value < 0 ? NULL : json_new_hex((uint64_t)value);
}

struct json_object *json_given_text(const char *text)
{
	return text && *text ? json_new_text(text) : NULL;
}

struct json_object *json_set(struct json_object *object, const char *key, struct json_object *value)
{
	char *clean = text_clean_copy(key);

	json_object_object_add(object, clean, value);
	free(clean);
	return value;
}

struct json_object *json_push(struct json_object *array, struct json_object *value)
{
	json_object_array_add(array, value);
	return value;
}

void json_print(FILE *stream, struct json_object *document)
{
	fputs(json_object_to_json_string_ext(document, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE),
	      stream);
	fputc('\n', stream);
	json_object_put(document);
}

struct json_object *json_get(struct json_object *object, const char *key)
{
	return json_object_is_type(object, json_type_object) ? json_object_object_get(object, key) : NULL;
}

struct json_object *json_item(struct json_object *array, size_t index)
{
	return index < json_length(array, SIZE_MAX) ? json_object_array_get_idx(array, index) : NULL;
}

size_t json_length(struct json_object *array, size_t limit)
{
	return json_object_is_type(array, json_type_array) ? MIN(json_object_array_length(array), limit) : 0;
}

const char *json_text_of(struct json_object *value)
{
	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

int64_t json_whole_of(struct json_object *value, int64_t limit)
{
	double real = json_object_is_type(value, json_type_double) ? json_object_get_double(value) : -1;
	uint64_t number = UINT64_MAX;

	if (json_object_is_type(value, json_type_int))
		number = (uint64_t)json_object_get_int64(value);
	else if (real >= 0 && real < 0x1p53 && real == floor(real)) /* A tool may have rewritten 4 as 4.0. */
		number = (uint64_t)real;
	else
		number_parse_unsigned(json_text_of(value) ?: "", &number);
	return number <= (uint64_t)limit ? (int64_t)number : -1;
}

const char *json_text_at(struct json_object *object, const char *key)
{
	return json_text_of(json_get(object, key)) ?: "";
}

int64_t json_whole_at(struct json_object *object, const char *key, int64_t limit)
{
	return json_whole_of(json_get(object, key), limit);
}

double json_number_at(struct json_object *object, const char *key)
{
	struct json_object *value = json_get(object, key);
	bool is_number = json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int);

	return is_number ? json_object_get_double(value) : NAN;
}

bool json_flag_at(struct json_object *object, const char *key)
{
	struct json_object *value = json_get(object, key);

	return json_object_is_type(value, json_type_boolean) && json_object_get_boolean(value);
}
