#include "decode/hexdump.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define LINE_BYTES 16
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define BLANKS " \t"
/* What an issue tracker or a mail program puts before a line. */
#define MARGIN BLANKS ">`"
#define PASTE_AGAIN "paste the whole output of `hexdump -C FILE`"

struct line {
	size_t offset, count; /* The last line has an offset alone. */
	uint8_t byte[LINE_BYTES];
};

struct dump {
	uint8_t *out;
	size_t capacity, size;
	size_t last_count; /* Of the line before. */
	bool repeats; /* A "*" repeats that line. */
	bool ended;
};

/* The length of the hexadecimal word at `text`; 0 if it is another word. */
static size_t hex_word(const char *text)
{
	size_t digits = strspn(text, HEX_DIGITS);

	return strchr(BLANKS "`:", text[digits]) ? digits : 0;
}

static bool parse_line(const char *text, struct line *line)
{
	size_t digits = hex_word(text);

	if (digits < 7 || digits > 8)
		return false;
	*line = (struct line){ .offset = strtoul(text, NULL, 16) };

	/* xxd has a colon, keeps the bytes in order, and puts the characters after two blanks. */
	bool xxd = text[digits] == ':';

	for (text += digits + xxd; line->count < LINE_BYTES; text += digits) {
		size_t blanks = strspn(text, BLANKS);

		digits = hex_word(text += blanks);
		if ((digits != 2 && digits != 4) || line->count + digits / 2 > LINE_BYTES ||
		    (xxd && line->count && blanks > 1))
			break;

		unsigned long word = strtoul(text, NULL, 16);

		for (size_t i = 0; i < digits / 2; i++)
			line->byte[line->count++] = (uint8_t)(word >> 8 * (xxd ? digits / 2 - 1 - i : i));
	}
	return line->count || !text[strspn(text, MARGIN)];
}

/* Returns what is wrong with the line, or NULL. */
static const char *take_line(struct dump *dump, const struct line *line)
{
	if (dump->size && line->offset == 0)
		return "a second dump begins here: give one at a time";
	if (line->offset > dump->capacity || line->count > dump->capacity - line->offset)
		return "the dump is too long for a sensor table: is it the right file?";
	/* Plain hexdump prints whole words, and then the true length. */
	if (!line->count && line->offset + 1 == dump->size)
		dump->size--;
	if (dump->repeats && dump->last_count == LINE_BYTES && line->offset % LINE_BYTES == 0)
		for (; dump->size < line->offset; dump->size++)
			dump->out[dump->size] = dump->out[dump->size - LINE_BYTES];
	if (line->offset != dump->size)
		return "its offset does not follow from the line before, so something is missing or damaged: " PASTE_AGAIN;
	memcpy(dump->out + dump->size, line->byte, line->count);
	dump->size += line->count;
	dump->last_count = line->count;
	dump->repeats = false;
	dump->ended = !line->count;
	return NULL;
}

int hexdump_parse(const char *text, uint8_t *out, size_t capacity, size_t *size, struct error *err)
{
	struct dump dump = { .out = out, .capacity = capacity };
	const char *problem = NULL;
	size_t number = 0;
	char copy[160];
	struct line line;

	while (*text && !problem) {
		size_t length = strcspn(text, "\n");

		text_format(copy, sizeof(copy), "%.*s", (int)MIN(length, sizeof(copy)), text);
		text += length + (text[length] == '\n');
		number++;

		const char *start = text_trim(copy + strspn(copy, MARGIN));
		bool within = dump.size && !dump.ended;

		if (within && !strcmp(start, "*"))
			dump.repeats = true;
		else if (parse_line(start, &line) && (within || (line.offset == 0 && line.count)))
			problem = take_line(&dump, &line);
		else if (*start)
			dump.last_count = 0; /* It may be a damaged line, which a "*" must not hide. */
	}
	*size = dump.size;
	if (problem)
		return error_set(err, -EBADMSG, "line %zu: %s", number, problem);
	if (dump.repeats)
		return error_set(err, -EBADMSG, "the dump ends at a \"*\", so its length is not known: " PASTE_AGAIN);
	return dump.size ? 0 : error_set(err, -ENODATA, "it has no hex dump: " PASTE_AGAIN);
}
