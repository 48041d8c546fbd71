#include "base/text.h"

#include <stdarg.h>
#include <string.h>

#include "base/memory.h"

#define DISTANCE_MAX 127

char *text_copy(char *out, size_t size, const char *text)
{
	size_t length = strnlen(text, size - 1);

	memmove(out, text, length);
	out[length] = '\0';
	return out;
}

char *text_format(char *out, size_t size, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(out, size, format, args);
	va_end(args);
	return out;
}

char *text_append(char *out, size_t size, const char *format, ...)
{
	size_t length = strlen(out);
	va_list args;

	va_start(args, format);
	vsnprintf(out + length, size - length, format, args);
	va_end(args);
	return out;
}

const char *text_after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) ? NULL : text + length;
}

bool text_equal_without(const char *ignored, const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, ignored);
		b += strspn(b, ignored);
		if (!*a || *a != *b)
			return *a == *b;
	}
}

bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && !strcmp(text + length - tail, suffix);
}

char *text_trim(char *text)
{
	static const char space[] = " \t\r\n\v\f";

	text += strspn(text, space);
	for (size_t length = strlen(text); length && strchr(space, text[length - 1]);)
		text[--length] = '\0';
	return text;
}

static char lower(char letter)
{
	return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

char *text_next_item(char *out, size_t size, const char **list)
{
	const char *item = *list;
	size_t length = strcspn(item, ",");

	*list = item[length] ? item + length + 1 : NULL;
	return text_trim(text_format(out, size, "%.*s", (int)length, item));
}

char *text_lower(char *text)
{
	for (char *at = text; *at; at++)
		*at = lower(*at);
	return text;
}

uint32_t text_next_char(const char **text)
{
	static const uint32_t least[] = { 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)*text;

	*text += bytes[0] != 0;
	if (bytes[0] < 0x80)
		return bytes[0];
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return TEXT_INVALID;

	int following = bytes[0] < 0xe0 ? 1 : bytes[0] < 0xf0 ? 2 : 3;
	uint32_t character = bytes[0] & 0x3fu >> following;

	for (int i = 1; i <= following; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return TEXT_INVALID;
		character = character << 6 | (bytes[i] & 0x3f);
	}
	if (character < least[following] || character > 0x10ffff || (character >= 0xd800 && character <= 0xdfff))
		return TEXT_INVALID;
	*text += following;
	return character;
}

bool text_is_printable(uint32_t character)
{
	bool control = character < 0x20 || (character >= 0x7f && character < 0xa0);
	bool reorders = (character >= 0x2028 && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);

	return !control && !reorders && character != TEXT_INVALID;
}

char *text_clean(char *out, size_t size, const char *text)
{
	size_t used = 0;

	while (*text) {
		const char *start = text;
		bool printable = text_is_printable(text_next_char(&text));
		size_t length = printable ? (size_t)(text - start) : 1;

		if (used + length >= size)
			break;
		memmove(out + used, printable ? start : "?", length);
		used += length;
	}
	out[used] = '\0';
	return out;
}

char *text_clean_copy(const char *text)
{
	return text_clean(memory_new(strlen(text) + 1, 1), strlen(text) + 1, text);
}

void text_print(FILE *stream, const char *text)
{
	while (*text) {
		const char *start = text;
		uint32_t character = text_next_char(&text);

		if (character == '\n' || text_is_printable(character))
			fwrite(start, 1, (size_t)(text - start), stream);
		else
			fputc('?', stream);
	}
}

size_t text_distance(const char *a, const char *b)
{
	size_t a_length = strnlen(a, DISTANCE_MAX), b_length = strnlen(b, DISTANCE_MAX);
	size_t cost[DISTANCE_MAX + 1];

	for (size_t j = 0; j <= b_length; j++)
		cost[j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		size_t diagonal = cost[0]++;

		for (size_t j = 1; j <= b_length; j++) {
			size_t replaced = diagonal + (lower(a[i - 1]) != lower(b[j - 1]));

			diagonal = cost[j];
			cost[j] = MIN(replaced, MIN(cost[j], cost[j - 1]) + 1);
		}
	}
	return cost[b_length];
}
