#include "base/number.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "base/text.h"

/* Keeps sums of a few durations and a clock reading within 64 bits. */
#define DURATION_MAX_NS 1e18

static const char *parse_leading_number(const char *text, double *out)
{
	char *end;

	*out = strtod(text, &end);
	/* strtod() also takes spaces, hexadecimal, "inf" and "nan". */
	bool plain = end > text && strspn(text, "+-.0123456789eE") >= (size_t)(end - text);

	return plain && isfinite(*out) ? end : NULL;
}

bool number_parse(const char *text, double *out)
{
	double value;
	const char *end = parse_leading_number(text, &value);

	if (!end || *end)
		return false;
	*out = value;
	return true;
}

bool number_parse_unsigned(const char *text, uint64_t *out)
{
	bool hex = text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
	const char *digits = hex ? text + 2 : text;

	if (!*digits || digits[strspn(digits, hex ? "0123456789abcdefABCDEF" : "0123456789")])
		return false;
	errno = 0;
	uint64_t value = strtoull(digits, NULL, hex ? 16 : 10);

	if (errno)
		return false;
	*out = value;
	return true;
}

bool number_parse_duration(const char *text, int64_t *ns)
{
	static const struct {
		const char *suffix;
		double ns;
	} units[] = { { "", 1e9 },   { "us", 1e3 },   { "ms", 1e6 },   { "s", 1e9 },
		      { "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 }, { "d", 86400e9 } };
	double value;
	const char *suffix = parse_leading_number(text, &value);

	for (size_t i = 0; suffix && i < ARRAY_SIZE(units); i++) {
		if (!strcmp(suffix, units[i].suffix) && fabs(value * units[i].ns) <= DURATION_MAX_NS) {
			*ns = llround(value * units[i].ns);
			return true;
		}
	}
	return false;
}

/* By hand, because printf() would be most of the cost of a log row. */
size_t number_format(char out[NUMBER_TEXT_MAX], double value, int decimals)
{
	static const double scale[] = { 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9 };
	double scaled = fabs(value) * scale[decimals];
	char reversed[NUMBER_TEXT_MAX];
	size_t count = 0, length = 0;

	if (!isfinite(value)) {
		*out = '\0';
		return 0;
	}
	if (scaled >= 1e18)
		return strlen(text_format(out, NUMBER_TEXT_MAX, "%.17g", value));

	uint64_t digits = (uint64_t)llround(scaled);

	if (value < 0 && digits)
		out[length++] = '-';
	for (; decimals > 0 && digits % 10 == 0; decimals--)
		digits /= 10;
	do {
		reversed[count++] = (char)('0' + digits % 10);
		digits /= 10;
		if (--decimals == 0)
			reversed[count++] = '.';
	} while (digits || decimals >= 0);
	while (count)
		out[length++] = reversed[--count];
	out[length] = '\0';
	return length;
}

char *number_format_duration(char out[NUMBER_TEXT_MAX], int64_t ns)
{
	const char *sign = ns < 0 ? "-" : "";
	double seconds = fabs(seconds_of(ns));
	long long whole = llround(seconds), minutes = llround(seconds / 60);

	if (seconds > 0 && seconds < 0.9995)
		return text_format(out, NUMBER_TEXT_MAX, "%s%.3g ms", sign, seconds * 1000);
	if (whole < 60)
		return text_format(out, NUMBER_TEXT_MAX, "%s%.3g s", sign, seconds);
	if (whole < 3600)
		return text_format(out, NUMBER_TEXT_MAX, "%s%lld min %02lld s", sign, whole / 60, whole % 60);
	return text_format(out, NUMBER_TEXT_MAX, "%s%lld h %02lld min", sign, minutes / 60, minutes % 60);
}

char *number_format_time(char out[NUMBER_TEXT_MAX], int64_t unix_ns)
{
	time_t seconds = unix_ns / SECOND - (unix_ns % SECOND < 0);
	struct tm utc;

	strftime(out, NUMBER_TEXT_MAX, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &utc));
	return text_append(out, NUMBER_TEXT_MAX, ".%03dZ", (int)((unix_ns % SECOND + SECOND) % SECOND / MILLISECOND));
}

int number_order_int64(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

int number_order_double(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}
