#include "base/message.h"

#include <string.h>

#include "base/text.h"

#define MESSAGE_MAX 2048

static message_handler *handle;

void message_set_handler(message_handler *handler)
{
	handle = handler;
}

void message_say_lines(const char *text, bool may_drop)
{
	if (handle)
		handle(text, may_drop);
}

/* A newline in a file's name must not begin what looks like another message. */
static void say_one_line(char *text, bool may_drop)
{
	for (char *at = text; (at = strchr(at, '\n'));)
		*at = '?';
	message_say_lines(text, may_drop);
}

void message_say(const char *format, ...)
{
	char text[MESSAGE_MAX];

	TEXT_FORMAT_ARGS(text, format);
	say_one_line(text, false);
}

void message_say_unless_blocked(const char *format, ...)
{
	char text[MESSAGE_MAX];

	TEXT_FORMAT_ARGS(text, format);
	say_one_line(text, true);
}
