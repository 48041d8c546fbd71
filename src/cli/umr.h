/* umr's command lines, for fingers and bug reports that know them. */
#pragma once
#include <stddef.h>

#include "base/error.h"

struct umr_line {
	char **word;
	size_t count, capacity;
};

/* Whether the words, which follow "wavetop", have one of umr's flags and name no command of ours. */
bool umr_is_spoken(char *const *words, int count);
/* Our words for the same, which it also tells the user. It fails with the command to use instead. Clear `line` either
 * way. */
int umr_translate(char *const *words, int count, struct umr_line *line, struct error *err);
void umr_line_clear(struct umr_line *line);
