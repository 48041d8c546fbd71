/* Numbers, durations and dates as text. wavetop never sets LC_NUMERIC, so the decimal mark is always a point. */
#pragma once
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define MIB (1024.0 * 1024.0)
#define NUMBER_TEXT_MAX 32

static inline double seconds_of(int64_t ns)
{
	return (double)ns / 1e9;
}

/* NAN only if both are. */
static inline double number_sum_known(double a, double b)
{
	return isnan(a) ? b : isnan(b) ? a : a + b;
}

/* For qsort(): smallest first. */
int number_order_int64(const void *a, const void *b);
int number_order_double(const void *a, const void *b);

/* Each of these takes the whole of `text` or fails, and leaves `out` alone when it fails. */
bool number_parse(const char *text, double *out); /* Finite and decimal. */
bool number_parse_unsigned(const char *text, uint64_t *out); /* Decimal, or hexadecimal after 0x. */
bool number_parse_duration(const char *text, int64_t *ns); /* 500ms, 10s, 5m, 8h, 2d or bare seconds; may be signed. */

/* Rounds to `decimals` (0 to 9) and drops trailing zeros. Writes nothing but the NUL for NAN. Returns the length. */
size_t number_format(char out[NUMBER_TEXT_MAX], double value, int decimals);
/* For people: "250 ms", "12.5 s", "3 min 20 s", "8 h 05 min". Returns `out`. */
char *number_format_duration(char out[NUMBER_TEXT_MAX], int64_t ns);
/* ISO 8601 in UTC with milliseconds. Returns `out`. */
char *number_format_time(char out[NUMBER_TEXT_MAX], int64_t unix_ns);
