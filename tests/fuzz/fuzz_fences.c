#include "decode/fences.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	struct fence_ring rings[3];

	if (fences_parse(text, rings, 3) > 3)
		abort();
	free(text);
	return 0;
}
