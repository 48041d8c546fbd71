#include "decode/saved_text.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define BYTE_ORDER_MARK 0xfeff
#define NO_BREAK_SPACE 0xa0
#define REPLACEMENT 0xfffd
/* How much of the start tells text from binary. Further on, a log can hold anything. */
#define HEAD_BYTES 64

enum encoding { ENCODING_BINARY, ENCODING_UTF8, ENCODING_UTF16LE, ENCODING_UTF16BE };

static bool is_text_byte(uint8_t byte)
{
	return byte >= ' ' || (byte >= '\a' && byte <= '\r') || byte == '\033';
}

/* Without a mark, UTF-16 shows as ASCII with a zero beside each byte. */
static bool is_wide_ascii(const uint8_t *bytes, size_t size, size_t low)
{
	for (size_t i = 0; i + 1 < size; i += 2)
		if (!is_text_byte(bytes[i + low]) || bytes[i + 1 - low])
			return false;
	return size >= 8;
}

static enum encoding guess_encoding(const uint8_t *bytes, size_t size)
{
	size = MIN(size, HEAD_BYTES);
	if ((size >= 2 && bytes[0] == 0xff && bytes[1] == 0xfe) || is_wide_ascii(bytes, size, 0))
		return ENCODING_UTF16LE;
	if ((size >= 2 && bytes[0] == 0xfe && bytes[1] == 0xff) || is_wide_ascii(bytes, size, 1))
		return ENCODING_UTF16BE;
	for (size_t i = 0; i < size; i++)
		if (!is_text_byte(bytes[i]))
			return ENCODING_BINARY;
	return ENCODING_UTF8;
}

struct reader {
	const uint8_t *at, *end;
	enum encoding encoding;
};

static uint32_t next_unit(struct reader *reader)
{
	const uint8_t *pair = reader->at;

	if (reader->end - pair < 2) {
		reader->at = reader->end;
		return 0;
	}
	reader->at += 2;
	return (uint32_t)(reader->encoding == ENCODING_UTF16LE ? pair[1] << 8 | pair[0] : pair[0] << 8 | pair[1]);
}

static uint32_t next_utf16(struct reader *reader)
{
	uint32_t high = next_unit(reader);
	struct reader ahead = *reader;

	if (high < 0xd800 || high > 0xdfff)
		return high;

	uint32_t low = next_unit(&ahead);

	if (high > 0xdbff || low < 0xdc00 || low > 0xdfff)
		return REPLACEMENT;
	*reader = ahead;
	return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

/* A byte that is not UTF-8 is taken as Latin-1. */
static uint32_t next_utf8(struct reader *reader)
{
	char bytes[5] = "";
	const char *after = bytes;

	if (*reader->at < 0x80)
		return *reader->at++;
	memcpy(bytes, reader->at, MIN((size_t)(reader->end - reader->at), sizeof(bytes) - 1));

	uint32_t character = text_next_char(&after);

	if (character == TEXT_INVALID)
		return *reader->at++;
	reader->at += after - bytes;
	return character;
}

static char *put_utf8(char *out, uint32_t character)
{
	static const uint8_t lead[] = { 0x00, 0xc0, 0xe0, 0xf0 };
	int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

	*out++ = (char)(lead[more] | character >> 6 * more);
	while (more--)
		*out++ = (char)(0x80 | (character >> 6 * more & 0x3f));
	return out;
}

char *saved_text_normalise(const void *data, size_t size, size_t *length)
{
	struct reader reader = { data, (const uint8_t *)data + size, guess_encoding(data, size) };
	size_t returns = 0;

	if (reader.encoding == ENCODING_BINARY)
		return NULL;

	/* No byte becomes more than two. */
	char *text = memory_resize(NULL, size + 1, 2), *out = text;

	while (reader.at < reader.end) {
		uint32_t character = reader.encoding == ENCODING_UTF8 ? next_utf8(&reader) : next_utf16(&reader);

		if (character == 0 || character == BYTE_ORDER_MARK)
			continue;
		if (character == '\r') {
			returns++;
			continue;
		}
		/* Before a line feed, returns are part of it; on their own, each ends a line. */
		for (; returns; returns--)
			if (character != '\n')
				*out++ = '\n';
		out = put_utf8(out, character == NO_BREAK_SPACE ? ' ' : character);
	}
	if (returns)
		*out++ = '\n';
	*out = '\0';
	*length = (size_t)(out - text);
	return memory_resize(text, *length + 1, 1);
}
