/* Sentences for the user. A zeroed list is empty. */
#pragma once
#include <stddef.h>
#include <stdint.h>

struct json_object;

struct notes {
	char **text;
	size_t count, capacity;
};

/* Does nothing if the list has that sentence already, or has `limit` of them. */
void notes_add_up_to(struct notes *notes, size_t limit, const char *format, ...) __attribute__((format(printf, 3, 4)));
#define notes_add(notes, ...) notes_add_up_to(notes, SIZE_MAX, __VA_ARGS__)
void notes_clear(struct notes *notes);
/* Each as a message, after `prefix`. */
void notes_say(const struct notes *notes, const char *prefix);
struct json_object *json_new_notes(const struct notes *notes);
