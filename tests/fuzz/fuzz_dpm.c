#include "decode/sensors/dpm.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct dpm_table table;
	char words[64];

	dpm_parse(fuzz_text(data, size), &table);
	dpm_describe(words, sizeof(words), &table);
	FAIL_IF(dpm_present(&table) && dpm_present(&table)->speed > dpm_highest(&table));
	return 0;
}
