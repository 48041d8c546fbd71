/* Sentences for the user. A zeroed list is empty. */
#pragma once
#include <stddef.h>

struct json_object;

struct notes {
	char **text;
	size_t count, capacity;
};

/* Does nothing if the list has that sentence already. */
void notes_add(struct notes *notes, const char *format, ...) __attribute__((format(printf, 2, 3)));
void notes_clear(struct notes *notes);
/* Each as a message, after `prefix`. */
void notes_say(const struct notes *notes, const char *prefix);
struct json_object *json_new_notes(const struct notes *notes);
