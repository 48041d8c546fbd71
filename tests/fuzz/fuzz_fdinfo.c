#include "decode/fdinfo.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fdinfo info;

	FAIL_IF(fdinfo_parse(fuzz_text(data, size), &info) && (info.vram_mib < 0 || !info.engine_capacity[ENGINE_GFX]));
	return 0;
}
