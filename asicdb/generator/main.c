#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "generator.h"

void fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fputs("asicdb: ", stderr);
	vfprintf(stderr, format, arguments);
	fputs("; docs/chips.md describes the format\n", stderr);
	va_end(arguments);
	exit(1);
}

json_object *load(const char *path)
{
	json_object *object = json_object_from_file(path);

	if (!object)
		fail("%s is missing, or is not JSON", path);
	return object;
}

json_object *load_imported(const char *name)
{
	char path[256];

	snprintf(path, sizeof path, "imported/%s.json", name);
	return need(load(path), "entries");
}

json_object *need(json_object *object, const char *key)
{
	json_object *member = json_object_object_get(object, key);

	if (!member)
		fail("no \"%s\" in %.80s", key, json_object_to_json_string(object));
	return member;
}

const char *text_or(json_object *object, const char *key, const char *fallback)
{
	json_object *member = json_object_object_get(object, key);

	return member ? json_object_get_string(member) : fallback;
}

int int_at(json_object *array, size_t index)
{
	if (!json_object_is_type(array, json_type_array) || index >= json_object_array_length(array))
		fail("%.80s is not a list of at least %zu items", json_object_to_json_string(array), index + 1);
	return json_object_get_int(json_object_array_get_idx(array, index));
}

int main(void)
{
	json_object *sets = need(load("sets.json"), "sets");

	printf("/* Written by asicdb/generator from JSON that was imported %s. */\n",
	       text_or(load("imported/bases.json"), "generated", ""));
	puts("#include \"asicdb/tables.h\"");
	write_registers(sets);
	write_packets();
	write_chips(sets);
	return fflush(stdout) || ferror(stdout);
}
