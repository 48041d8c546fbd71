/* `wavetop decode`: telling the formats apart, and printing each. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	FAIL_IF(FUZZ_RUN(NULL, "decode", fuzz_file(data, size), "--gfx=gfx900", size & 1 ? "--json" : NULL) >
		EXIT_USAGE);
	return 0;
}
