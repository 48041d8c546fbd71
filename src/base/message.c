#include "base/message.h"

#include <stdarg.h>
#include <stdio.h>

#define MESSAGE_MAX 2048

static message_handler *handle;

void message_set_handler(message_handler *handler)
{
	handle = handler;
}

__attribute__((format(printf, 2, 0))) static void say(bool may_drop, const char *format, va_list args)
{
	char text[MESSAGE_MAX];

	vsnprintf(text, sizeof(text), format, args);
	if (handle)
		handle(text, may_drop);
}

void message_say(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(false, format, args);
	va_end(args);
}

void message_say_unless_blocked(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(true, format, args);
	va_end(args);
}
