#include "base/charset.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t length;
	char *text = charset_text(data, size, &length);

	if (text && (strlen(text) != length || strchr(text, '\r')))
		abort();
	free(text);
	return 0;
}
