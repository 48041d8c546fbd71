#include "log/read/cell.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define CELL_MAX 64
#define DAY_S 86400
/* 1970-01-01 in a spreadsheet's count of days. */
#define SPREADSHEET_EPOCH_DAYS 25569
/* The year 2096. Later times leave no room for arithmetic on nanoseconds. */
#define UNIX_S_MAX 4e9

static bool says_unknown(const char *text)
{
	static const char *const words[] = {
		"", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcasecmp(text, words[i]))
			return true;
	return false;
}

/* Whether `separator` splits the number's whole part into thousands. */
static bool groups_thousands(const char *text, char separator)
{
	text += *text == '-' || *text == '+';

	size_t digits = strspn(text, DIGITS);

	if (digits < 1 || digits > 3 || *text == '0' || text[digits] != separator)
		return false;
	for (text += digits; *text == separator; text += 4)
		if (strspn(text + 1, DIGITS) != 3)
			return false;
	return true;
}

unsigned cell_decimal_mark(const char *text)
{
	const char *point = strrchr(text, '.'), *comma = strrchr(text, ',');

	if ((!point && !comma) || text[strspn(text, DIGITS "+-.,eE% ")] || !strpbrk(text, DIGITS))
		return 0;
	if (point && comma)
		return point > comma ? MARK_POINT : MARK_COMMA;
	if (groups_thousands(text, point ? '.' : ','))
		return 0;
	return point ? MARK_POINT : MARK_COMMA;
}

/* Copies `text` without its unit, with a plain minus, and with a space for each unmistakable separator. */
static bool simplify(char out[CELL_MAX], const char *text, const char *symbol)
{
	size_t length = 0;

	if (strlen(text) >= CELL_MAX)
		return false;
	text_copy(out, CELL_MAX, text + (*text == '\''));
	if (*symbol && text_ends_with(out, symbol))
		out[strlen(out) - strlen(symbol)] = '\0';
	for (const char *at = out; *at;) {
		uint32_t character = text_next_char(&at);

		if (character == 0x2212)
			character = '-';
		else if (character == '\'' || character == 0x2019 || character == 0xa0 || character == 0x202f ||
			 character == 0x2009 || (character == TEXT_INVALID && at[-1] == '\xa0'))
			character = ' ';
		if (character > 0x7f)
			return false;
		out[length++] = (char)character;
	}
	out[length] = '\0';
	return true;
}

static void remove_separator(char *text, char separator)
{
	char *to = text;

	if (!groups_thousands(text, separator))
		return;
	for (; *text; text++)
		if (*text != separator)
			*to++ = *text;
	*to = '\0';
}

enum cell_result cell_number(const char *text, unsigned marks, const char *symbol, double *value)
{
	char buffer[CELL_MAX];

	if (says_unknown(text))
		return CELL_EMPTY;
	if (!simplify(buffer, text, symbol))
		return CELL_BAD;

	char *number = text_trim(buffer);

	remove_separator(number, ' ');

	unsigned mark = cell_decimal_mark(number) ?: marks;
	bool doubtful = mark != MARK_POINT && mark != MARK_COMMA;

	if (doubtful && groups_thousands(number, ','))
		return CELL_AMBIGUOUS;
	remove_separator(number, mark == MARK_COMMA ? '.' : ',');
	if (mark == MARK_COMMA && strchr(number, ','))
		*strchr(number, ',') = '.';
	/* Nothing that a GPU reports is this large, and sums of such values would overflow. */
	return number_parse(number, value) && fabs(*value) < 1e30 ? CELL_VALUE : CELL_BAD;
}

static bool parse_date(const char *text, const char *format, int64_t *midnight_s)
{
	struct tm date = { 0 };
	const char *rest = strptime(text, format, &date);

	if (!rest || rest[strspn(rest, " ,Tt_")] || date.tm_year < 70)
		return false;

	int day = date.tm_mday;

	*midnight_s = timegm(&date);
	return date.tm_mday == day && (double)*midnight_s < UNIX_S_MAX;
}

static enum cell_result read_date(struct date_reader *reader, const char *text, int64_t *midnight_s)
{
	static const char *const certain[] = { "%Y-%m-%d",  "%Y/%m/%d", "%Y.%m.%d",    "%d.%m.%Y",
					       "%d.%m.%y",  "%d-%b-%Y", "%d-%b-%y",    "%d %b %Y",
					       "%b %d, %Y", "%b %d %Y", "%a, %d %b %Y" };
	static const char *const either[][2] = { { "%d/%m/%Y", "%m/%d/%Y" },
						 { "%d/%m/%y", "%m/%d/%y" },
						 { "%d-%m-%Y", "%m-%d-%Y" } };

	for (size_t i = 0; i < ARRAY_SIZE(certain); i++)
		if (parse_date(text, certain[i], midnight_s))
			return CELL_VALUE;
	for (size_t i = 0; i < ARRAY_SIZE(either); i++) {
		int64_t by_day = 0, by_month = 0;
		unsigned fits = (parse_date(text, either[i][0], &by_day) ? DAY_FIRST : 0u) |
				(parse_date(text, either[i][1], &by_month) ? MONTH_FIRST : 0u);

		if (!fits)
			continue;
		if (fits != (DAY_FIRST | MONTH_FIRST))
			reader->orders |= fits;
		else if (reader->orders == DAY_FIRST || reader->orders == MONTH_FIRST)
			fits = reader->orders;
		else if (by_day != by_month)
			return CELL_AMBIGUOUS;
		*midnight_s = fits == DAY_FIRST ? by_day : by_month;
		return CELL_VALUE;
	}
	return CELL_BAD;
}

static bool is_digit(char character)
{
	return (unsigned char)(character - '0') < 10;
}

/* One or two digits; -1 if there are none. */
static int take_pair(const char **text)
{
	int value = -1;

	for (int i = 0; i < 2 && is_digit(**text); i++)
		value = MAX(value, 0) * 10 + *(*text)++ - '0';
	return value;
}

/* What follows the seconds: AM or PM, and a zone. Corrects the hour and the minute by them. */
static bool read_suffix(const char *text, int *hour, int *minute)
{
	text += strspn(text, " ");
	if (!strncasecmp(text, "am", 2) || !strncasecmp(text, "pm", 2)) {
		*hour = *hour % 12 + (tolower((unsigned char)*text) == 'p' ? 12 : 0);
		text += 2 + strspn(text + 2, " ");
	}
	text = text_after(text, "UTC") ?: text_after(text, "GMT") ?: text + (*text == 'Z' || *text == 'z');
	if (*text == '+' || *text == '-') {
		int sign = *text++ == '-' ? -1 : 1, hours = take_pair(&text);

		text += *text == ':';

		int minutes = take_pair(&text);

		if (hours < 0)
			return false;
		*hour -= sign * hours;
		*minute -= sign * MAX(minutes, 0);
	}
	return !*text;
}

static bool read_clock(const char *text, int64_t *ns)
{
	int hour = take_pair(&text), second = 0;
	int64_t fraction_ns = 0;

	text++;

	int minute = take_pair(&text);

	if (*text == ':') {
		text++;
		second = take_pair(&text);
		if (*text == '.' || *text == ',')
			for (int64_t digit_ns = SECOND / 10; is_digit(*++text); digit_ns /= 10)
				fraction_ns += (*text - '0') * digit_ns;
	}
	if (hour < 0 || hour > 24 || minute < 0 || minute > 59 || second < 0 || second > 60)
		return false;
	if (strcmp(text, "Z") && !read_suffix(text, &hour, &minute))
		return false;
	*ns = (hour * 3600 + minute * 60 + second) * SECOND + fraction_ns;
	return true;
}

static enum cell_result read_serial(const char *text, int64_t *unix_ns)
{
	double value;
	enum cell_result result = cell_number(text, 0, "", &value);

	if (result != CELL_VALUE)
		return result;
	if (value > SPREADSHEET_EPOCH_DAYS && value < SPREADSHEET_EPOCH_DAYS + UNIX_S_MAX / DAY_S)
		value = (value - SPREADSHEET_EPOCH_DAYS) * DAY_S;
	else if (value < 1e8 || value > UNIX_S_MAX)
		return CELL_BAD;
	*unix_ns = llround(value * 1e3) * MILLISECOND;
	return CELL_VALUE;
}

enum cell_result cell_time(struct date_reader *reader, const char *text, int64_t *unix_ns)
{
	const char *clock = strchr(text, ':');
	int64_t clock_ns;

	if (!clock)
		return read_serial(text, unix_ns);
	for (int i = 0; i < 2 && clock > text && is_digit(clock[-1]); i++)
		clock--;

	size_t length = (size_t)(clock - text);

	if (!length || length >= sizeof(reader->date) || !read_clock(clock, &clock_ns))
		return CELL_BAD;
	if (length != reader->date_length || memcmp(text, reader->date, length)) {
		text_copy(reader->date, length + 1, text);

		enum cell_result result = read_date(reader, reader->date, &reader->midnight_s);

		reader->date_length = result == CELL_VALUE ? length : 0;
		if (result != CELL_VALUE)
			return result;
	}
	*unix_ns = reader->midnight_s * SECOND + clock_ns;
	return CELL_VALUE;
}

static char *unquote(char *text, char **rest)
{
	char *to = text, *from = text + 1;

	for (; *from && (*from != '"' || *++from == '"'); from++)
		*to++ = *from;
	*to = '\0';
	*rest = from;
	return text;
}

char *cell_take(char **cursor, char delimiter)
{
	char *cell = *cursor;

	while (*cell == ' ')
		cell++;
	cell += cell[0] == '=' && cell[1] == '"';

	char *rest = cell;
	bool quoted = *cell == '"';

	if (quoted)
		unquote(cell, &rest);
	rest = strchrnul(rest, delimiter);
	*cursor = *rest ? rest + 1 : NULL;
	*rest = '\0';
	return quoted || (rest > cell && (rest[-1] <= ' ' || *cell <= ' ')) ? text_trim(cell) : cell;
}
