/* Numbers and dates as wavetop writes them, and as spreadsheets write them back. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* Digits with a sign and a decimal mark, and nothing else. Returns what follows them, or NULL. Most of the time of
 * reading a log goes here, and strtod() takes five times as long. The result is the same, since both parts of the
 * quotient are exact. */
static inline char *cell_plain_number(char *text, char mark, double *value)
{
	static const double scale[] = { 1,   1e1, 1e2,	1e3,  1e4,  1e5,  1e6,	1e7,
					1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15 };
	char *first = text + (*text == '-'), *at = first;
	uint64_t digits = 0;
	ptrdiff_t decimals = 0;

	for (; (unsigned char)(*at - '0') < 10; at++)
		digits = digits * 10 + (uint64_t)(*at - '0');

	ptrdiff_t whole = at - first;

	if (*at == mark)
		for (at++; (unsigned char)(*at - '0') < 10; at++, decimals++)
			digits = digits * 10 + (uint64_t)(*at - '0');
	if (whole + decimals == 0 || whole + decimals > 15)
		return NULL;
	*value = (double)(first == text ? (int64_t)digits : -(int64_t)digits) / scale[decimals];
	return at;
}

enum cell_result { CELL_VALUE, CELL_EMPTY, CELL_BAD, CELL_AMBIGUOUS };

/* The decimal marks seen unambiguously in a file. */
enum { MARK_POINT = 1, MARK_COMMA = 2 };

/* The mark that this number uses; 0 if it has none, or if it may separate thousands. */
unsigned cell_decimal_mark(const char *text);
/* Also takes exponents, separators of thousands, and the unit's `symbol`. */
enum cell_result cell_number(const char *text, unsigned marks, const char *symbol, double *value);

enum { DAY_FIRST = 1, MONTH_FIRST = 2 };

/* Zeroed at first. */
struct date_reader {
	unsigned orders; /* The orders seen unambiguously in the file. */
	char date[40]; /* The last one, since most rows repeat it. */
	size_t date_length;
	int64_t midnight_s;
};

/* A date with a time of day, in UTC unless it has an offset; or Unix seconds; or a spreadsheet's count of days. */
enum cell_result cell_time(struct date_reader *reader, const char *text, int64_t *unix_ns);

/* Splits a CSV line in place: returns the cell at *cursor, which moves to the next, or to NULL after the last. */
char *cell_take(char **cursor, char delimiter);
