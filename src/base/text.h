/* Strings, and making outside text safe to show. Nothing here depends on the locale. */
#pragma once
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* These three truncate to `size`, always NUL-terminate, and return `out`. */
char *text_copy(char *out, size_t size, const char *text);
char *text_format(char *out, size_t size, const char *format, ...) __attribute__((format(printf, 3, 4)));
char *text_append(char *out, size_t size, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* In a printf-like function whose last named parameter is `format`: formats its arguments into the array `out`. */
#define TEXT_FORMAT_ARGS(out, format) \
	do { \
		va_list args_; \
		va_start(args_, format); \
		vsnprintf(out, sizeof(out), format, args_); \
		va_end(args_); \
	} while (0)

/* What follows `prefix` in `text`, or NULL if it does not start so. */
const char *text_after(const char *text, const char *prefix);
/* Whether the two are the same once the characters in `ignored` are left out. */
bool text_equal_without(const char *ignored, const char *a, const char *b);
bool text_ends_with(const char *text, const char *suffix);
/* Copies the next item of a comma-separated list, without the space around it, and moves past it. *list is NULL after
 * the last item. */
char *text_next_item(char *out, size_t size, const char **list);
/* Cuts white space from both ends, in place. */
char *text_trim(char *text);
/* ASCII letters only, in place. */
char *text_lower(char *text);

#define TEXT_INVALID UINT32_MAX
/* The UTF-8 character at *text, which it moves past: 0 at the end, TEXT_INVALID for one byte that is not UTF-8. */
uint32_t text_next_char(const char **text);
/* False for control codes, text-direction overrides and TEXT_INVALID. */
bool text_is_printable(uint32_t character);
/* Copies `text` with '?' for each character that is not printable, and never cuts one in half. `out` may be `text`. */
char *text_clean(char *out, size_t size, const char *text);
/* The same in new memory. Free it. */
char *text_clean_copy(const char *text);
/* Prints `text` as text_clean() would leave it, but keeps its newlines. */
void text_print(FILE *stream, const char *text);

/* Edits that turn one word into the other, ignoring case; for "did you mean". Only the first 127 bytes count. */
size_t text_distance(const char *a, const char *b);
