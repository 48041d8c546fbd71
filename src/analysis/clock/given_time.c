#include "analysis/clock/given_time.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define DAY_S INT64_C(86400)
/* Nanoseconds since 1970 end in 2262. */
#define LAST_DAY (290 * INT64_C(365))

/* These three return what follows their part, or NULL if it is malformed. */
static const char *parse_date(const char *text, struct given_time *time)
{
	struct tm date = { 0 };
	const char *rest = strptime(text, "%Y-%m-%d", &date);
	int day_of_month = date.tm_mday;

	if (!rest)
		return text;
	time->has_date = true;
	time->day = timegm(&date) / DAY_S;
	if (date.tm_mday != day_of_month || time->day < 1 || time->day > LAST_DAY)
		return NULL;
	return rest + (*rest == 'T' && isdigit((unsigned char)rest[1]));
}

static const char *parse_time_of_day(const char *text, struct given_time *time)
{
	struct tm clock = { 0 };
	const char *rest = strptime(text, "%H:%M:%S", &clock);

	if (rest && *rest == '.' && isdigit((unsigned char)rest[1]))
		for (int64_t place_ns = SECOND / 10; isdigit((unsigned char)*++rest); place_ns /= 10)
			time->into_day_ns += (*rest - '0') * place_ns;
	if (!rest && !(rest = strptime(text, "%H:%M", &clock)))
		return time->has_date ? text : NULL;
	time->into_day_ns += (3600 * clock.tm_hour + 60 * clock.tm_min + clock.tm_sec) * SECOND;
	return rest;
}

static const char *parse_zone(const char *text, struct given_time *time)
{
	struct tm zone = { 0 };
	size_t letters = strspn(text += strspn(text, " "), "ABCDEFGHIJKLMNOPQRSTUVWXYZ");

	if (*text == '+' || *text == '-') {
		text = strptime(text, "%z", &zone);
		time->has_offset = true;
		time->offset_s = zone.tm_gmtoff;
		return text;
	}
	if (letters >= sizeof(time->zone))
		return NULL;
	memcpy(time->zone, text, letters);
	time->has_offset = !strcmp(time->zone, "Z") || !strcmp(time->zone, "UTC");
	return text + letters;
}

int given_time_parse(const char *text, struct given_time *out, struct error *err)
{
	struct given_time time = { 0 };
	const char *rest = strlen(text) < sizeof(time.text) ? parse_date(text, &time) : NULL;

	if (!rest || !(rest = parse_time_of_day(rest, &time)) || !(rest = parse_zone(rest, &time)) || *rest)
		return error_set(err, -EINVAL,
				 "give a duration such as 90s or 8h, or a time such as 05:52:30 or '2026-12-31 05:52'");
	text_copy(time.text, sizeof(time.text), text);
	*out = time;
	return 0;
}

static struct tm local_at(int64_t unix_s)
{
	struct tm local = { 0 };

	localtime_r(&(time_t){ unix_s }, &local);
	return local;
}

/* The moments at which the clock shows the time on that day, in order: two if it goes back, none if it skips it. */
static size_t find_on_day(const struct given_time *time, int64_t day, int64_t found_ns[2])
{
	int64_t shown_ns = day * DAY_S * SECOND + time->into_day_ns, shown_s = shown_ns / SECOND;
	const int64_t offsets_s[] = { local_at(shown_s - DAY_S).tm_gmtoff, local_at(shown_s + DAY_S).tm_gmtoff };
	size_t count = 0;

	if (time->has_offset) {
		*found_ns = shown_ns - time->offset_s * SECOND;
		return 1;
	}
	for (size_t i = 0; i < (offsets_s[0] == offsets_s[1] ? 1 : 2); i++) {
		struct tm local = local_at(shown_s - offsets_s[i]);

		if (local.tm_gmtoff == offsets_s[i] && (!*time->zone || !strcmp(time->zone, local.tm_zone)))
			found_ns[count++] = shown_ns - offsets_s[i] * SECOND;
	}
	return count;
}

static void place(struct occurrences *found, int64_t at_ns, int64_t from_ns, int64_t to_ns)
{
	if (at_ns < from_ns)
		found->before_ns = at_ns;
	else if (at_ns > to_ns)
		found->after_ns = found->after_ns ?: at_ns;
	else if (!found->first_ns)
		found->first_ns = at_ns;
	else
		found->second_ns = found->second_ns ?: at_ns;
}

int given_time_find(const struct given_time *time, int64_t from_ns, int64_t to_ns, struct occurrences *out,
		    struct error *err)
{
	int64_t day = time->has_date ? time->day : CLAMP(from_ns / SECOND / DAY_S, 3, LAST_DAY) - 2;
	int64_t last_day = time->has_date ? day : day + 5;
	bool is_missing = false;

	*out = (struct occurrences){ 0 };
	for (; day <= last_day; day++) {
		int64_t found_ns[2], shown_s = day * DAY_S + time->into_day_ns / SECOND;
		int64_t near_ns = (shown_s - local_at(shown_s - DAY_S).tm_gmtoff) * SECOND;
		size_t count = find_on_day(time, day, found_ns);

		is_missing |= !count && near_ns >= from_ns && near_ns <= to_ns;
		for (size_t i = 0; i < count; i++)
			place(out, found_ns[i], from_ns, to_ns);
	}
	if (out->first_ns || (!is_missing && (out->before_ns || out->after_ns)))
		return 0;
	if (*time->zone)
		return error_set(err, -ERANGE,
				 "%s is not the local zone at that time: set TZ, or give an offset such as +01:00",
				 time->zone);
	return error_set(err, -ERANGE, "the clocks skipped %s for daylight saving: give a time before or after",
			 time->text);
}
