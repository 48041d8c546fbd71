/* Building output with json-c, by the project's rules: unknown is null, text is valid UTF-8, addresses are "0x1f". */
#pragma once
#include <json-c/json.h>
#include <stdint.h>
#include <stdio.h>

#include "base/dict.h"

/* A command's top object, with its "version". */
struct json_object *json_new_document(void);

/* NULL, which json-c prints as null, for NAN and for NULL text. */
struct json_object *json_new_number(double value);
struct json_object *json_new_text(const char *text);
struct json_object *json_new_hex(uint64_t value);
struct json_object *json_new_dict(const struct dict *dict);

/* These take `value` over and return it, so that a new array or object can be filled next. */
struct json_object *json_set(struct json_object *object, const char *key, struct json_object *value);
struct json_object *json_push(struct json_object *array, struct json_object *value);

/* Prints `document` on one line, and frees it. */
void json_print(FILE *stream, struct json_object *document);
