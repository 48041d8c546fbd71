/* Text as editors, shells and browsers save it. */
#pragma once
#include <stddef.h>

/* The same text in UTF-8 with LF line ends, and without byte order marks, NULs or no-break spaces. It may be UTF-8,
 * UTF-16 or Latin-1. Free the result, which ends with a NUL. NULL if the data is not text. */
char *saved_text_normalise(const void *data, size_t size, size_t *length);
