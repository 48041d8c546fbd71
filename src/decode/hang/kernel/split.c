#include "decode/hang/kernel/split.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define TAG " kernel: "
#define SLOT_SHAPE "xxxx:xx:xx.x:"
#define CLOCK_SHAPE "dd:dd:dd"
#define PREFIX_MAX 160 /* Of the time, the host and the tag together. */

/* In `shape`, 'd' is a digit and 'x' a hexadecimal one. */
static bool has_shape(const char *text, const char *shape)
{
	for (; *shape; shape++, text++)
		if (*shape == 'd'   ? !isdigit((unsigned char)*text)
		    : *shape == 'x' ? !isxdigit((unsigned char)*text)
				    : *shape != *text)
			return false;
	return true;
}

static const char *find_shape(const char *from, const char *to, const char *shape)
{
	size_t colon = strcspn(shape, ":");

	for (const char *at = from; at < to && (at = memchr(at, ':', (size_t)(to - at))); at++)
		if ((size_t)(at - from) >= colon && has_shape(at - colon, shape))
			return at - colon;
	return NULL;
}

/* What follows dmesg's "[ 4778.915423]" or "[Tue Dec 9 17:04:31 2025]", if that is at `text`. */
static const char *after_stamp(const char *text)
{
	const char *close = *text == '[' ? memchr(text, ']', strnlen(text, LOG_TIME_MAX)) : NULL;

	if (!close || !isdigit((unsigned char)close[-1]))
		return NULL;

	bool is_number =
		text + 1 + strspn(text + 1, " 0123456789.") == close && memchr(text, '.', (size_t)(close - text));

	return is_number || find_shape(text, close, CLOCK_SHAPE) ? close + 1 : NULL;
}

static const char *word_before(const char *start, const char *at)
{
	while (at > start && at[-1] == ' ')
		at--;
	while (at > start && at[-1] != ' ')
		at--;
	return at;
}

/* Where the journal's date and time start, before its tag: "Aug 08 03:49:55 host", "2026-10-08T15:33:41-04:00 host" or
 * "Thu 2026-10-08 15:33:41 EDT host". The host may be left out. Sets *end to the end of the time. */
static const char *journal_time(const char *start, const char *tag, const char **end)
{
	const char *clock = tag;

	for (int words = 0; words < 3 && clock > start; words++) {
		clock = word_before(start, clock);
		*end = strchr(clock, ' ');

		const char *day = word_before(start, clock);

		if (has_shape(clock, "dddd-dd-ddT") || has_shape(clock, "dddddddddd.d"))
			return clock;
		if (!has_shape(clock, CLOCK_SHAPE))
			continue;
		if (has_shape(day, "dddd-dd-dd "))
			return words == 2 ? word_before(start, day) : day;
		return has_shape(day, "d ") || has_shape(day, "dd ") ? word_before(start, day) : clock;
	}
	return NULL;
}

static bool is_device(const char *text)
{
	return has_shape(text_after(text, "amdgpu ") ?: "", SLOT_SHAPE);
}

/* A prefix has the journal's tag, dmesg's time and the device in this order, so one out of order starts a message. */
static const char *message_end(const char *start)
{
	enum { NOTHING, TAGGED, STAMPED, IN_BODY } seen = NOTHING;
	const char *at = start, *stamp_end = NULL, *after;

	for (; *at && *at != '\n'; at++) {
		if (*at == ' ' && at[1] == 'k' && text_after(at, TAG)) {
			const char *prefix = journal_time(at - MIN(at - start, PREFIX_MAX), at, &after);

			if (prefix > start)
				return prefix;
			seen = MAX(seen, TAGGED);
			/* `journalctl -o short-monotonic` has dmesg's time first, and the message may repeat it. */
			if (seen == STAMPED &&
			    (stamp_end == at || memchr(stamp_end + 1, ' ', (size_t)(at - stamp_end)) == at))
				seen = TAGGED;
		} else if (*at == '[' && (after = after_stamp(at))) {
			if (seen >= STAMPED || (seen == TAGGED && at - start > 8 && !text_after(at - 8, "kernel: ")))
				return at;
			seen = STAMPED;
			stamp_end = after;
			at = after - 1;
		} else if ((*at == 'a' && is_device(at)) || (*at == '[' && text_after(at, "[drm:"))) {
			if (seen == IN_BODY && at[-2] != ':')
				return at;
			seen = IN_BODY;
			at++;
		}
	}
	return at;
}

bool log_span_next(struct log_span *span)
{
	bool new_line = span->start && *span->end == '\n';

	span->line += new_line;
	span->start = span->end + new_line;
	span->end = message_end(span->start);
	return *span->start;
}

static double digits_at(const char *text, const char **end)
{
	uint64_t value = 0;

	*end = text;
	line_number(text, 10, &value, end);
	return (double)value;
}

/* Months are left out, as their names are in any language: the caller sees a new month by the day. */
static double seconds_of(const char *time, int *day)
{
	const char *end = strchr(time, '\0'), *clock = find_shape(time, end, CLOCK_SHAPE), *at;
	double seconds = 0;

	if (!clock) {
		seconds = digits_at(time, &at);
		if (*at != '.')
			return NAN;

		double fraction = digits_at(at + 1, &end);

		return seconds + fraction / pow(10, (double)(end - at - 1));
	}
	*day = clock - time >= 3 ? (int)fmin(digits_at(clock - 3, &at), 99) : 0;
	seconds = 60 * (24 * *day + digits_at(clock, &at));
	seconds = 60 * (seconds + digits_at(clock + 3, &at));
	return seconds + digits_at(clock + 6, &at);
}

/* Returns what follows the time and the journal's tag. */
static const char *read_time(struct kernel_line *line)
{
	const char *text = line->text, *end = text + MIN(line->own, PREFIX_MAX);
	const char *tag = memmem(text, (size_t)(end - text), TAG, strlen(TAG) - 1);
	const char *body = tag ? tag + strlen(TAG) - 1 : text, *after = NULL, *time_end = NULL;
	const char *prefix = tag ? journal_time(text, tag, &time_end) : NULL,
		   *open = memchr(text, '[', (size_t)(end - text));

	if (open && (after = after_stamp(open)) && after <= end) {
		line_copy(line->time, sizeof(line->time), open + 1, after - 1);
		body = MAX(body, after);
	} else if (!tag && has_shape(text, "dddd-dd-ddT" CLOCK_SHAPE)) {
		body = MIN(strchrnul(text, ' '), end);
		line_copy(line->time, sizeof(line->time), text, body);
	}
	line->seconds = *line->time ? seconds_of(line->time, &line->day) : NAN;
	if (prefix)
		line_copy(line->time, sizeof(line->time), prefix, time_end);
	if (prefix && isnan(line->seconds))
		line->seconds = seconds_of(line->time, &line->day);
	return body;
}

/* "amdgpu 0000:03:00.0:". Returns what follows it. */
static const char *read_device(struct kernel_line *line, const char *body)
{
	const char *slot = find_shape(body, line->text + line->own, SLOT_SHAPE);

	if (!slot)
		return body;

	const char *end = slot + strlen(SLOT_SHAPE);

	while (slot > body && isxdigit((unsigned char)slot[-1]))
		slot--;

	const char *driver = word_before(body, slot);
	bool is_ours = memmem(driver, (size_t)(slot - driver), "amdgpu ", 7) || text_after(driver, "radeon ");

	line->from_other = !is_ours && slot - driver > 2 && slot[-1] == ' ' && isalnum((unsigned char)slot[-2]);
	if (!is_ours)
		return body;
	line_copy(line->gpu, sizeof(line->gpu), slot, end - 1);
	return end;
}

/* Skips "amdgpu: [drm:function [amdgpu]] *ERROR* ". */
static const char *skip_labels(const char *at)
{
	for (const char *next = at; next; next = text_after(at, "amdgpu:") ?: text_after(at, "[drm]") ?: text_after(at, "*ERROR*")) {
		at = next + (*next == ' ');
		if (text_after(at, "[drm:") && strstr(at, "*ERROR*"))
			at = strstr(at, "*ERROR*");
	}
	return at;
}

static bool names_driver(const char *text)
{
	static const char *const names[] = { "amdgpu", "[drm", "kfd",	      "radeon",
					     "[TTM]",  "radv", "by GPU node", "HSA_STATUS" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (strstr(text, names[i]))
			return true;
	return false;
}

/* Whether the journal or syslog has it from user space: "sudo[812]: ", or "sudo: " after a time and a host. */
static bool has_program_tag(const char *text)
{
	const char *colon = memmem(text, strnlen(text, PREFIX_MAX), ": ", 2), *time_end;

	if (!colon)
		return false;

	const char *tag = word_before(text, colon), *pid = memchr(tag, '[', (size_t)(colon - tag));
	const char *host = word_before(text, tag);

	/* What relays a whole log, as for netconsole, keeps dmesg's time. */
	if (text_after(tag, "kernel") || after_stamp(colon + 2) || memmem(text, (size_t)(colon - text), "[drm", 4))
		return false;
	if (pid)
		return pid > tag && isdigit((unsigned char)pid[1]) && colon[-1] == ']';
	return isalpha((unsigned char)*tag) && !has_shape(tag, SLOT_SHAPE) && !text_after(tag, "amdgpu:") &&
	       tag > text && journal_time(text, tag - 1, &time_end) && time_end + 1 == host;
}

/* Mesa and ROCm report faults and lost contexts on the program's standard error. */
static bool names_user_driver(const char *text)
{
	static const char *const marks[] = { "radv: ",		 "radv/amdgpu: ", "The CS has been",
					     "Failing VM page:", "by GPU node",	  "HSA_STATUS" };

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (strstr(text, marks[i]))
			return true;
	return false;
}

void kernel_line_take(struct kernel_line *line, const struct log_span *span)
{
	line_take_span(span->start, span->end, line->text);
	line->own = strlen(line->text);
	line->from_driver = names_driver(line->text);
	line->from_other = false;
	line->day = 0;
	*line->gpu = *line->time = '\0';

	const char *body = skip_labels(read_device(line, read_time(line)));

	line->from_other |= has_program_tag(line->text) && !names_user_driver(line->text);
	line->body = MIN((size_t)(body - line->text), line->own);
	if (line->own && *span->end == '\n') {
		const char *next = span->end + 1;

		line->text[line->own] = ' ';
		line_take_span(next, strchrnul(next, '\n'), line->text + line->own + 1);
	}
}
