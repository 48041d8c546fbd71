#include "base/message.h"

#include "base/text.h"

#define MESSAGE_MAX 2048

static message_handler *handle;

void message_set_handler(message_handler *handler)
{
	handle = handler;
}

void message_say(const char *format, ...)
{
	char text[MESSAGE_MAX];

	TEXT_FORMAT_ARGS(text, format);
	if (handle)
		handle(text, false);
}

void message_say_unless_blocked(const char *format, ...)
{
	char text[MESSAGE_MAX];

	TEXT_FORMAT_ARGS(text, format);
	if (handle)
		handle(text, true);
}
