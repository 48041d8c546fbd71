#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *obtained(void *memory)
{
	if (!memory) {
		fputs("wavetop: out of memory\n", stderr);
		abort();
	}
	return memory;
}

void *memory_new(size_t count, size_t size)
{
	return obtained(calloc(count ?: 1, size ?: 1));
}

FILE *memory_stream(char **text, size_t *size)
{
	return obtained(open_memstream(text, size));
}

void *memory_resize(void *memory, size_t count, size_t size)
{
	return obtained(reallocarray(memory, count ?: 1, size ?: 1));
}

void *memory_copy(const void *memory, size_t size)
{
	void *copy = memory_resize(NULL, size, 1);

	return size ? memcpy(copy, memory, size) : copy;
}

char *memory_strdup(const char *text)
{
	return obtained(strdup(text));
}

char *memory_printf(const char *format, ...)
{
	char *text;
	va_list args;

	va_start(args, format);
	int length = vasprintf(&text, format, args);

	va_end(args);
	return obtained(length < 0 ? NULL : text);
}

void *memory_extend(void *array, size_t index, size_t *capacity, size_t size)
{
	if (!array || index >= *capacity) {
		*capacity = MAX(2 * index, 8);
		array = memory_resize(array, *capacity, size);
	}
	memset((char *)array + index * size, 0, size);
	return array;
}
