#include <string.h>

#include "generator.h"

void array_open(struct array *array, const char *declaration)
{
	array->file = open_memstream(&array->text, &array->size);
	array->known = json_object_new_object();
	if (!array->file || !array->known)
		fail("out of memory");
	fprintf(array->file, "const %s[] = {\n", declaration);
}

void array_print(struct array *array)
{
	if (fclose(array->file))
		fail("out of memory");
	printf("%s};\n", array->text);
}

bool array_place(struct array *array, const char *key, unsigned *place)
{
	json_object *known = json_object_object_get(array->known, key);

	*place = known ? (unsigned)json_object_get_int(known) : array->count;
	if (!known)
		json_object_object_add(array->known, key, json_object_new_int((int)*place));
	return !known;
}

unsigned array_add_text(struct array *pool, const char *text)
{
	unsigned place;

	if (array_place(pool, text, &place)) {
		fprintf(pool->file, "\"%s\\0\"\n", text);
		pool->count += (unsigned)strlen(text) + 1;
	}
	return place;
}
