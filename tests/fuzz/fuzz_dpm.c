#include "decode/sensors/dpm.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	struct dpm_table table;
	char words[64];

	dpm_parse(text, &table);
	dpm_describe(words, sizeof(words), &table);
	if (dpm_present(&table) && dpm_present(&table)->speed > dpm_highest(&table))
		abort();
	free(text);
	return 0;
}
