#include "decode/hang/kernel/messages.h"

#include <string.h>

#include "base/text.h"

#define TASK_NAME_MAX 16 /* TASK_COMM_LEN */

static bool fits(const char *pattern, const char *text, struct message_match *match);

static bool take_field(char field, const char *from, const char *to, struct message_match *match)
{
	struct culprit *culprit = &match->culprit;
	const char *end;
	uint64_t id;

	if (field == 'r')
		line_copy(match->ring, sizeof(match->ring), from, to);
	else if (field == 'n')
		line_copy(culprit->name, sizeof(culprit->name), from, to);
	else if (field == 't')
		line_copy(culprit->thread, sizeof(culprit->thread), from, to);
	if (field != 'p' && field != 'i')
		return true;
	/* Linux 6.12 has a PASID, in hexadecimal, where 7.3 has a pid. */
	if (!line_number(from, 10, &id, &end) || *end == 'x' || id > INT32_MAX)
		return false;
	*(field == 'p' ? &culprit->pid : &culprit->tid) = id ? (int64_t)id : NOT_GIVEN;
	return true;
}

/* `pattern` is past the '%'. A name may have spaces, and may have grown to three times its size as UTF-8. */
static bool field_fits(const char *pattern, const char *text, struct message_match *match)
{
	bool is_name = *pattern == 'n' || *pattern == 't';
	size_t length = is_name ? strnlen(text, 3 * (size_t)TASK_NAME_MAX) : strcspn(text, " ");

	for (const char *end = text + 1; end <= text + length; end++)
		if (fits(pattern + 1, end, match))
			return take_field(*pattern, text, end, match);
	return false;
}

static bool fits(const char *pattern, const char *text, struct message_match *match)
{
	for (; *pattern && *pattern != '%'; pattern++, text++)
		if (*pattern != *text)
			return false;
	return !*pattern || field_fits(pattern + 1, text, match);
}

static bool line_fits(const struct kernel_line *line, const char *pattern, struct message_match *match)
{
	const char *at = line->text + line->body, *end = line->text + line->own;

	if (!line->from_driver)
		return *at == *pattern && fits(pattern, at, match);
	for (; at < end && (at = memchr(at, *pattern, (size_t)(end - at))); at++)
		if (fits(pattern, at, match))
			return true;
	return false;
}

bool message_match(const struct kernel_line *line, struct message_match *match)
{
	struct message_match scratch;

	for (const struct topic *topic = kernel_topics; topic < kernel_topics + kernel_topic_count; topic++) {
		for (const char *const *pattern = topic->patterns; *pattern; pattern++) {
			if (!line_fits(line, *pattern, &scratch))
				continue;
			/* Again, as a pattern that fails may have left fields behind. */
			*match = (struct message_match){ topic, .culprit = CULPRIT_UNKNOWN };
			return line_fits(line, *pattern, match);
		}
	}
	return false;
}
