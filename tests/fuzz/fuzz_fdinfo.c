#include "decode/fdinfo.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	struct fdinfo info;

	if (fdinfo_parse(text, &info) && (info.vram_mib < 0 || !info.engine_capacity[ENGINE_GFX]))
		abort();
	free(text);
	return 0;
}
