#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "decode/fdinfo.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct fdinfo info;

	if (fdinfo_parse(text, &info) && (info.vram_mib < 0 || !info.engine_capacity[ENGINE_GFX]))
		abort();
	free(text);
	return 0;
}
