#include "cli/command.h"

#include <stdarg.h>
#include <stdio.h>

#define MESSAGE_MAX 2048

int cli_fail(const struct error *err)
{
	message_say("%s", err->text);
	return EXIT_FAILED;
}

int cli_usage_error(const struct invocation *call, const char *format, ...)
{
	char message[MESSAGE_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	message_say("%s (see `wavetop %s --help`)", message, call->command->name);
	return EXIT_USAGE;
}
