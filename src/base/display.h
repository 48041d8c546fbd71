/* Text as a terminal shows it. The canvas has its own wrapping, for the full screen. */
#pragma once
#include <stdbool.h>
#include <stdio.h>

/* Whether the user's locale is installed and is UTF-8. */
bool display_is_utf8(void);
/* The columns that `length` bytes of UTF-8 take, in any locale. */
int display_width(const char *text, size_t length);
/* Prints `lead`, then `text` cleaned and wrapped to `width` columns with a hanging indent. Words are never split. */
void display_wrap(FILE *stream, int width, const char *lead, const char *text);
