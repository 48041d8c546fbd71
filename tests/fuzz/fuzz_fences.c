#include "decode/fences.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fence_ring rings[3];

	FAIL_IF(fences_parse(fuzz_text(data, size), rings, 3) > 3);
	return 0;
}
