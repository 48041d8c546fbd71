#include <stdlib.h>

#include "decode/hexdump.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	uint8_t bytes[200];
	struct error err;
	size_t filled;

	hexdump_parse(text, bytes, sizeof(bytes), &filled, &err);
	if (filled > sizeof(bytes))
		abort();
	free(text);
	return 0;
}
