/* Parses kernel log text pasted from terminals, mail and bug trackers. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#define HANG_LINE_MAX 512
#define NOT_GIVEN INT64_C(-1)

/* Copies the line at `text` without colour codes and quoting marks, with each run of white space as one space, and cut
 * to fit. Returns the next line, or NULL after the last. */
const char *line_take(const char *text, char out[HANG_LINE_MAX]);
/* The same for the text up to `end`. */
void line_take_span(const char *text, const char *end, char out[HANG_LINE_MAX]);

/* The number at `text`, after a space and, in base 16, a "0x", if they are there. Returns how many digits it has; 0 if
 * there is none, or it is too large. `text` and `end` may be NULL. */
size_t line_number(const char *text, int base, uint64_t *value, const char **end);
/* The 32-bit number that follows `label` anywhere in the line, or NOT_GIVEN. */
int64_t line_number_after(const char *line, const char *label, int base);
/* What follows `label` anywhere in the line, or NULL. */
const char *line_after(const char *line, const char *label);
/* Copies from `from` up to `to`, cleaned and trimmed. */
void line_copy(char *out, size_t size, const char *from, const char *to);
