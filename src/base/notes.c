#include "base/notes.h"

#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/text.h"

void notes_add_up_to(struct notes *notes, size_t limit, const char *format, ...)
{
	char text[1200];

	if (notes->count >= limit)
		return;
	TEXT_FORMAT_ARGS(text, format);
	text_clean(text, sizeof(text), text);
	for (size_t i = 0; i < notes->count; i++)
		if (!strcmp(notes->text[i], text))
			return;
	*ARRAY_APPEND(notes->text, notes->count, notes->capacity) = memory_strdup(text);
}

void notes_clear(struct notes *notes)
{
	for (size_t i = 0; i < notes->count; i++)
		free(notes->text[i]);
	free(notes->text);
	*notes = (struct notes){ 0 };
}

void notes_say(const struct notes *notes, const char *prefix)
{
	for (size_t i = 0; i < notes->count; i++)
		message_say("%s%s", prefix, notes->text[i]);
}

struct json_object *json_new_notes(const struct notes *notes)
{
	struct json_object *array = json_object_new_array();

	for (size_t i = 0; i < notes->count; i++)
		json_push(array, json_new_text(notes->text[i]));
	return array;
}
