/* A small map from text to text that keeps its order and owns its strings. A zeroed one is empty. */
#pragma once
#include <stddef.h>

struct dict {
	struct dict_entry {
		char *key, *value;
	} * entry;
	size_t count, capacity;
};

void dict_set(struct dict *dict, const char *key, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* NULL if the key is not there. */
const char *dict_get(const struct dict *dict, const char *key);
void dict_remove(struct dict *dict, const char *key);
/* Sets every entry of `from` in `dict`. */
void dict_update(struct dict *dict, const struct dict *from);
void dict_clear(struct dict *dict);
