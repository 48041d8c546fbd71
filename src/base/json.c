#include "base/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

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

static char *cleaned(const char *text)
{
	char *copy = memory_strdup(text);

	return text_clean(copy, strlen(copy) + 1, copy);
}

struct json_object *json_new_text(const char *text)
{
	if (!text)
		return NULL;

	char *clean = cleaned(text);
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

struct json_object *json_set(struct json_object *object, const char *key, struct json_object *value)
{
	char *clean = cleaned(key);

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
