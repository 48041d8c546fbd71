/* JSON through json-c, by the project's rules: unknown is null, text is valid UTF-8, addresses are "0x1f". */
#pragma once
#include <json-c/json.h>
#include <stdbool.h>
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
/* NULL also for a negative number and for empty text, which is how structs hold what is unknown. */
struct json_object *json_given_number(int64_t value);
struct json_object *json_given_hex(int64_t value);
struct json_object *json_given_text(const char *text);

/* These take ownership of `value` and return it, so that a new array or object can be filled next. */
struct json_object *json_set(struct json_object *object, const char *key, struct json_object *value);
struct json_object *json_push(struct json_object *array, struct json_object *value);

/* Prints `document` on one line, and frees it. */
void json_print(FILE *stream, struct json_object *document);

/* Reading a file that may be damaged. Each of these takes NULL, or a value of the wrong type, as one that is absent. */
struct json_object *json_get(struct json_object *object, const char *key);
struct json_object *json_item(struct json_object *array, size_t index);
size_t json_length(struct json_object *array, size_t limit);
/* NULL if it is absent. */
const char *json_text_of(struct json_object *value);
/* A whole number from 0 to `limit`, written as 31, 31.0 or "0x1f"; else -1. */
int64_t json_whole_of(struct json_object *value, int64_t limit);

/* The same for a member. Absent text is empty, and an absent flag is false. */
const char *json_text_at(struct json_object *object, const char *key);
int64_t json_whole_at(struct json_object *object, const char *key, int64_t limit);
/* Any number; else NAN. */
double json_number_at(struct json_object *object, const char *key);
bool json_flag_at(struct json_object *object, const char *key);
