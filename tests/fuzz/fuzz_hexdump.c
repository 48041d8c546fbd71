#include "decode/hexdump.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t bytes[200];
	struct error err;
	size_t filled;

	hexdump_parse(fuzz_text(data, size), bytes, sizeof(bytes), &filled, &err);
	FAIL_IF(filled > sizeof(bytes));
	return 0;
}
