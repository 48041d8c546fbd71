#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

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
