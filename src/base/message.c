#include "base/message.h"

#include <string.h>

#include "base/text.h"

#define MESSAGE_MAX 2048

static message_handler *handle;

void message_set_handler(message_handler *handler)
{
	handle = handler;
}

/* Only an indented line continues a message, so that a newline in a file's name cannot begin another. */
static void deliver(char *text, bool may_drop)
{
	for (char *at = text; (at = strchr(at, '\n')); at++)
		if (!text_after(at, "\n  "))
			*at = '?';
	if (handle)
		handle(text, may_drop);
}

void message_say(const char *format, ...)
{
	char text[MESSAGE_MAX];

	TEXT_FORMAT_ARGS(text, format);
	deliver(text, false);
}

void message_say_unless_blocked(const char *format, ...)
{
	char text[MESSAGE_MAX];

	TEXT_FORMAT_ARGS(text, format);
	deliver(text, true);
}
