/* Allocation that never returns NULL: it aborts instead. So a reader must bound every size that a file gives it. */
#pragma once
#include <stddef.h>
#include <stdio.h>
#include <sys/param.h> /* MIN and MAX */

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)

void *memory_new(size_t count, size_t size) __attribute__((returns_nonnull)); /* Zeroed. */
void *memory_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_copy(const void *memory, size_t size) __attribute__((returns_nonnull));
char *memory_strdup(const char *text) __attribute__((returns_nonnull));
char *memory_printf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
/* open_memstream() */
FILE *memory_stream(char **text, size_t *size) __attribute__((returns_nonnull));

/* Makes room for item number `index` of a growing array, and zeroes it. */
void *memory_extend(void *array, size_t index, size_t *capacity, size_t size) __attribute__((returns_nonnull));

/* Appends a zeroed item and yields its address. `count` and `capacity` are size_t variables. */
#define ARRAY_APPEND(array, count, capacity) \
	((array) = memory_extend(array, count, &(capacity), sizeof(*(array))), &(array)[(count)++])
