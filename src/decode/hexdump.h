/* The bytes of a pasted hex dump: `hexdump -C`, plain `hexdump` or `xxd`. Lines around the dump are left out. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Returns 0, -ENODATA if the text has no dump, or -EBADMSG with the line and the cause. `size` is always how much of
 * `out` was filled. */
int hexdump_parse(const char *text, uint8_t *out, size_t capacity, size_t *size, struct error *err);
