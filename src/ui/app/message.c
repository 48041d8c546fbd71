/* The message above the key bar. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "ui/app/tui.h"

#define MESSAGE_NS (4 * SECOND)
#define READING_NS_PER_BYTE (40 * MILLISECOND)

void tui_say(struct tui *tui, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(tui->message, sizeof(tui->message), format, args);
	va_end(args);
	tui->message_until_ns =
		timebase_now(tui->time) + MESSAGE_NS + (int64_t)strlen(tui->message) * READING_NS_PER_BYTE;
	tui->dirty = true;
}
