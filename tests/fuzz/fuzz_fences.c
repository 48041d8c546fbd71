#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "decode/fences.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct fence_ring rings[3];

	if (fences_parse(text, rings, 3) > 3)
		abort();
	free(text);
	return 0;
}
