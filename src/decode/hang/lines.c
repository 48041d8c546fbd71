#include "decode/hang/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

void line_take_span(const char *text, const char *end, char out[HANG_LINE_MAX])
{
	size_t length = 0;

	for (const char *at = text; at < end && length < HANG_LINE_MAX - 1; at++) {
		bool blank = *at == ' ' || *at == '\t' || *at == '\r';

		if (at[0] == '\033' && at[1] == '[')
			at += 2 + strspn(at + 2, "0123456789;");
		else if (at[0] == '\\' && at + 1 < end && strchr("_[]*", at[1]))
			continue; /* Markdown's escape. */
		else if (blank && length && out[length - 1] != ' ')
			out[length++] = ' ';
		else if (!blank && (length || (*at != '>' && *at != '`')))
			out[length++] = *at;
	}
	while (length && (out[length - 1] == ' ' || out[length - 1] == '`'))
		length--;
	out[length] = '\0';
}

const char *line_take(const char *text, char out[HANG_LINE_MAX])
{
	const char *end = strchrnul(text, '\n');

	line_take_span(text, end, out);
	return *end && end[1] ? end + 1 : NULL;
}

size_t line_number(const char *text, int base, uint64_t *value, const char **end)
{
	char digits[24];

	if (!text)
		return 0;
	text += *text == ' ';
	if (base == 16 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X'))
		text += 2;

	size_t count = strspn(text, base == 16 ? "0123456789abcdefABCDEF" : "0123456789");

	if (!count || count >= sizeof(digits))
		return 0;
	memcpy(digits, text, count);
	digits[count] = '\0';
	errno = 0;
	*value = strtoull(digits, NULL, base);
	if (end)
		*end = text + count;
	return errno ? 0 : count;
}

const char *line_after(const char *line, const char *label)
{
	const char *found = strstr(line, label);

	return found ? found + strlen(label) : NULL;
}

int64_t line_number_after(const char *line, const char *label, int base)
{
	uint64_t value;

	return line_number(line_after(line, label), base, &value, NULL) && value <= UINT32_MAX ? (int64_t)value
											       : NOT_GIVEN;
}

void line_copy(char *out, size_t size, const char *from, const char *to)
{
	char part[HANG_LINE_MAX];

	text_format(part, sizeof(part), "%.*s", (int)(to - from), from);
	text_clean(out, size, text_trim(part));
}
