#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

const char *error_without_object(const char *text, const char *object)
{
	return text_after(text_after(text, object) ?: "", ": ") ?: text;
}

void error_format(struct error *err, int code, const char *format, ...)
{
	struct error fresh = { .code = code };
	va_list args;

	if (!err)
		return;
	va_start(args, format);
	vsnprintf(fresh.text, sizeof(fresh.text), format, args);
	va_end(args);
	*err = fresh;
}
