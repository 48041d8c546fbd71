#include "base/error.h"

#include "base/text.h"

const char *error_without_object(const char *text, const char *object)
{
	return text_after(text_after(text, object) ?: "", ": ") ?: text;
}

void error_format(struct error *err, int code, const char *format, ...)
{
	struct error fresh = { .code = code };

	if (!err)
		return;
	TEXT_FORMAT_ARGS(fresh.text, format);
	*err = fresh;
}
