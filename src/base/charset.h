/* The one place where bytes become UTF-8. ICU finds the encoding and converts; docs/input-files.md lists the encodings.
 */
#pragma once
#include <stddef.h>
#include <stdio.h>

struct charset;

/* A converter for a file that starts with `head`, if that is UTF-16 or UTF-32. NULL for an 8-bit file, which can be
 * split into lines as it is, and goes through charset_line(). */
struct charset *charset_new_wide(const void *head, size_t size);
/* Writes the next piece of the file as UTF-8. A piece may end inside a character. */
void charset_convert(struct charset *charset, const void *data, size_t size, FILE *out);
void charset_free(struct charset *charset);

/* A line or cell of an 8-bit file, in UTF-8. Detected separately, so a bad byte affects no other. Free it. */
char *charset_line(const char *line);
/* A whole file in UTF-8 with LF line ends, and without byte order marks, NULs or no-break spaces. Free it.
 * NULL if it starts with control codes, and so is not text. */
char *charset_text(const void *data, size_t size, size_t *length);
