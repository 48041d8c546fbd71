#include "base/dict.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static struct dict_entry *find(const struct dict *dict, const char *key)
{
	for (size_t i = 0; i < dict->count; i++)
		if (!strcmp(dict->entry[i].key, key))
			return &dict->entry[i];
	return NULL;
}

void dict_set(struct dict *dict, const char *key, const char *format, ...)
{
	struct dict_entry *entry = find(dict, key);
	char *value;
	va_list args;

	va_start(args, format);
	if (vasprintf(&value, format, args) < 0)
		abort();
	va_end(args);
	if (!entry) {
		entry = ARRAY_APPEND(dict->entry, dict->count, dict->capacity);
		entry->key = memory_strdup(key);
	}
	free(entry->value);
	entry->value = value;
}

const char *dict_get(const struct dict *dict, const char *key)
{
	const struct dict_entry *entry = find(dict, key);

	return entry ? entry->value : NULL;
}

void dict_remove(struct dict *dict, const char *key)
{
	struct dict_entry *entry = find(dict, key);

	if (!entry)
		return;
	free(entry->key);
	free(entry->value);
	dict->count--;
	memmove(entry, entry + 1, (size_t)(dict->entry + dict->count - entry) * sizeof(*entry));
}

void dict_update(struct dict *dict, const struct dict *from)
{
	for (size_t i = 0; i < from->count; i++)
		dict_set(dict, from->entry[i].key, "%s", from->entry[i].value);
}

void dict_clear(struct dict *dict)
{
	for (size_t i = 0; i < dict->count; i++) {
		free(dict->entry[i].key);
		free(dict->entry[i].value);
	}
	free(dict->entry);
	*dict = (struct dict){ 0 };
}
