#include "base/charset.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t length;
	char *text = charset_text(data, size, &length);

	FAIL_IF(text && (strlen(text) != length || strchr(text, '\r')));
	free(text);
	return 0;
}
