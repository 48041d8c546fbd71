/* Turns the JSON in asicdb/ into the tables of src/asicdb/tables.h. It runs once, at build time, in asicdb/, and writes
 * C to standard output. Memory is left for the exit to free, and any fault in the data ends the build. */
#pragma once
#include <json.h>
#include <stdbool.h>
#include <stdio.h>

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
json_object *load(const char *path);
/* The entries of imported/NAME.json. */
json_object *load_imported(const char *name);
/* Fails if `object` lacks the key. */
json_object *need(json_object *object, const char *key);
const char *text_or(json_object *object, const char *key, const char *fallback);
int int_at(json_object *array, size_t index);

/* One C array, gathered in memory because they all grow at once. */
struct array {
	FILE *file;
	char *text;
	size_t size;
	unsigned count;
	json_object *known; /* What is in it already, and where. */
};

void array_open(struct array *array, const char *declaration);
void array_print(struct array *array);
/* Gives the place of `key`, and says whether it is new: then the caller appends it. */
bool array_place(struct array *array, const char *key, unsigned *place);
/* For a pool of strings: where `text` starts in it. */
unsigned array_add_text(struct array *pool, const char *text);

/* Also defines PACKETS_driver, each driver's run of rows. */
void write_packets(void);
void write_registers(json_object *sets);
void write_chips(json_object *sets);
