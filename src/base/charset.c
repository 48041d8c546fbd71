#include "base/charset.h"

#include <stdlib.h>
#include <string.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include "base/memory.h"
#include "base/text.h"

/* ICU gives a confidence of up to 15 to an encoding that is merely possible. */
#define CONFIDENCE_MIN 25
/* As much as ICU reads to tell UTF-16. */
#define HEAD_BYTES 30
#define CONTROL_CODES "\1\2\3\4\5\6\16\17\20\21\22\23\24\25\26\27\30\31\34\35\36\37"

struct charset {
	UConverter *from, *to;
	UChar pivot[1024], *pivot_read, *pivot_write;
};

/* ICU's best match, of those whose names start with `family`; NULL for none. */
static const char *detect(const char *bytes, size_t size, const char *family)
{
	UErrorCode status = U_ZERO_ERROR;
	UCharsetDetector *detector = ucsdet_open(&status);
	const char *name = NULL;
	int32_t count = 0;

	ucsdet_setText(detector, bytes, (int32_t)size, &status);

	const UCharsetMatch **match = ucsdet_detectAll(detector, &count, &status);

	for (int32_t i = 0; !name && i < count && ucsdet_getConfidence(match[i], &status) >= CONFIDENCE_MIN; i++)
		if (text_after(ucsdet_getName(match[i], &status), family))
			name = ucsdet_getName(match[i], &status);
	ucsdet_close(detector);
	return name;
}

static struct charset *charset_new(const char *name)
{
	struct charset *charset = memory_new(1, sizeof(*charset));
	UErrorCode status = U_ZERO_ERROR;

	charset->from = ucnv_open(name, &status);
	charset->to = ucnv_open("UTF-8", &status);
	charset->pivot_read = charset->pivot_write = charset->pivot;
	return charset;
}

struct charset *charset_new_wide(const void *head, size_t size)
{
	UErrorCode status = U_ZERO_ERROR;

	size = MIN(size, HEAD_BYTES);

	const char *name =
		ucnv_detectUnicodeSignature(head, (int32_t)size, NULL, &status) ?: detect(head, size, "UTF-16");

	return name && strcmp(name, "UTF-8") ? charset_new(name) : NULL;
}

void charset_convert(struct charset *charset, const void *data, size_t size, FILE *out)
{
	const char *from = data, *end = from + size;
	UErrorCode status;

	do {
		char chunk[4096], *to = chunk;

		status = U_ZERO_ERROR;
		ucnv_convertEx(charset->to, charset->from, &to, chunk + sizeof(chunk), &from, end, charset->pivot,
			       &charset->pivot_read, &charset->pivot_write, charset->pivot + ARRAY_SIZE(charset->pivot),
			       false, false, &status);
		fwrite(chunk, 1, (size_t)(to - chunk), out);
	} while (status == U_BUFFER_OVERFLOW_ERROR);
}

void charset_free(struct charset *charset)
{
	ucnv_close(charset->from);
	ucnv_close(charset->to);
	free(charset);
}

/* Frees the converter. */
static char *convert_all(struct charset *charset, const void *data, size_t *size)
{
	char *text;
	size_t length = *size;
	FILE *out = memory_stream(&text, size);

	charset_convert(charset, data, length, out);
	charset_free(charset);
	fclose(out);
	return text;
}

char *charset_line(const char *line)
{
	/* With the NUL, a last byte such as 0xe9 is not mistaken for the start of a UTF-8 character. */
	size_t size = strlen(line) + 1, ascii = 0;

	while ((signed char)line[ascii] > 0)
		ascii++;
	if (!line[ascii])
		return memory_strdup(line);
	return convert_all(charset_new(detect(line, size, "UTF-8") ?: "windows-1252"), line, &size);
}

static void put_line(FILE *out, const char *line)
{
	char *text = charset_line(line);

	for (const char *at = text, *start = at; *at; start = at) {
		uint32_t character = text_next_char(&at);

		if (character == u'\u00a0')
			fputc_unlocked(' ', out);
		else if (character != u'\ufeff')
			while (start < at)
				fputc_unlocked(*start++, out);
	}
	free(text);
}

char *charset_text(const void *data, size_t size, size_t *length)
{
	struct charset *wide = charset_new_wide(data, size);
	char *bytes = wide ? convert_all(wide, data, &size) : memcpy(memory_new(size + 1, 1), data, size), *text;

	/* ICU would take most of a second for each megabyte of a binary file. */
	if (strcspn(bytes, CONTROL_CODES) < strnlen(bytes, 64)) {
		free(bytes);
		return NULL;
	}

	FILE *out = memory_stream(&text, length);

	for (char *line = bytes; line < bytes + size;) {
		char *end = line + strcspn(line, "\r\n");
		size_t returns = strspn(end, "\r");
		bool has_feed = end[returns] == '\n';

		*end = '\0';
		put_line(out, line);
		/* Before a line feed, returns are part of it; on their own, each ends a line. */
		for (size_t i = 0; i < (has_feed ? 1 : returns); i++)
			fputc_unlocked('\n', out);
		line = end + MAX(returns + has_feed, 1);
	}
	fclose(out);
	free(bytes);
	return text;
}
