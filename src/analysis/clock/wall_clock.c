#include "analysis/clock/wall_clock.h"

#include <math.h>
#include <time.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define MINUTE (60 * SECOND)
#define DAY_S 86400.0

static struct tm local_time(int64_t unix_ns)
{
	struct tm local = { 0 };

	localtime_r(&(time_t){ unix_ns / SECOND }, &local);
	return local;
}

/* In floating point, since a file can claim any times. */
static bool has_drifted(const struct wall_clock *clock, const struct wall_anchor *from, const struct wall_anchor *to)
{
	double drift_ns = (double)to->unix_ns - (double)from->unix_ns - ((double)to->at_ns - (double)from->at_ns);

	return to->zone_s != from->zone_s || fabs(drift_ns) > (double)clock->tolerance_ns;
}

/* Dates that a spreadsheet cut to minutes drift all the time. */
static void drop_small_steps(struct wall_clock *clock)
{
	size_t count = 1;

	clock->tolerance_ns = MIN(clock->tolerance_ns, INT64_MAX / 2) * 2;
	for (size_t i = 1; i < clock->count; i++)
		if (has_drifted(clock, &clock->anchor[count - 1], &clock->anchor[i]))
			clock->anchor[count++] = clock->anchor[i];
	clock->count = MIN(count, WALL_ANCHORS_MAX - 1);
}

void wall_clock_add(struct wall_clock *clock, int64_t at_ns, int64_t unix_ns)
{
	const struct wall_anchor *last = clock->count ? &clock->anchor[clock->count - 1] : NULL;

	if (!unix_ns || (last && at_ns < clock->end_ns))
		return;

	/* A zone changes on a whole minute. */
	bool same_minute = last && unix_ns / MINUTE == clock->last_unix_ns / MINUTE;
	struct wall_anchor anchor = { at_ns, unix_ns, same_minute ? last->zone_s : local_time(unix_ns).tm_gmtoff };

	clock->last_unix_ns = unix_ns;
	clock->end_ns = at_ns;
	clock->tolerance_ns = MAX(clock->tolerance_ns, SECOND);
	if (last && !has_drifted(clock, last, &anchor))
		return;
	if (clock->count == WALL_ANCHORS_MAX)
		drop_small_steps(clock);
	clock->anchor[clock->count++] = anchor;
}

int64_t wall_clock_unix_ns(const struct wall_clock *clock, int64_t at_ns)
{
	const struct wall_anchor *anchor = clock->anchor;
	int64_t since_ns, unix_ns;

	if (!clock->count)
		return 0;
	while (anchor + 1 < clock->anchor + clock->count && anchor[1].at_ns <= at_ns)
		anchor++;
	if (__builtin_sub_overflow(at_ns, anchor->at_ns, &since_ns) ||
	    __builtin_add_overflow(anchor->unix_ns, since_ns, &unix_ns))
		return 0;
	return unix_ns;
}

char *wall_clock_text(char out[FIGURE_MAX], const struct wall_clock *clock, int64_t at_ns)
{
	int64_t unix_ns = wall_clock_unix_ns(clock, at_ns);
	unsigned parts = LOCAL_TIME;

	if (!unix_ns && at_ns < MINUTE)
		return figure_text(out, seconds_of(MAX(at_ns, 0)), at_ns >= SECOND / 20, false, "s");
	if (!unix_ns)
		return figure_clock(out, at_ns);
	for (size_t i = 1; i < clock->count; i++)
		parts |= clock->anchor[i].zone_s != clock->anchor->zone_s ? LOCAL_ZONE : 0;
	if (fabs(seconds_of(clock->last_unix_ns) - seconds_of(clock->anchor->unix_ns)) >= DAY_S)
		parts |= LOCAL_DATE;
	return local_time_text(out, parts, unix_ns);
}

char *local_time_text(char out[FIGURE_MAX], unsigned parts, int64_t unix_ns)
{
	struct tm local = local_time(unix_ns);
	char text[FIGURE_MAX] = "";

	if (parts & LOCAL_DATE)
		text_append(text, sizeof(text), " %d-%02d-%02d", local.tm_year + 1900, local.tm_mon + 1, local.tm_mday);
	if (parts & LOCAL_TIME)
		text_append(text, sizeof(text), " %02d:%02d:%02d", local.tm_hour, local.tm_min, local.tm_sec);
	if (parts & LOCAL_ZONE)
		text_append(text, sizeof(text), " %s", local.tm_zone);
	return text_copy(out, FIGURE_MAX, text_trim(text));
}

char *local_time_range(char *out, size_t size, int64_t from_unix_ns, int64_t to_unix_ns)
{
	struct tm from = local_time(from_unix_ns), to = local_time(to_unix_ns);
	bool same_day = from.tm_year == to.tm_year && from.tm_yday == to.tm_yday;
	char first[FIGURE_MAX], last[FIGURE_MAX];

	local_time_text(first, LOCAL_DATE | LOCAL_TIME | (from.tm_gmtoff == to.tm_gmtoff ? 0 : LOCAL_ZONE),
			from_unix_ns);
	local_time_text(last, (same_day ? 0 : LOCAL_DATE) | LOCAL_TIME | LOCAL_ZONE, to_unix_ns);
	return text_format(out, size, "%s to %s", first, last);
}
