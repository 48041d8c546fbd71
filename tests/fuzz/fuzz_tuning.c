/* Whatever the files hold, each setting is printable text. */
#include "decode/sensors/tuning.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct dict settings = { 0 };

	tuning_parse_overdrive((const char *)data, size, &settings);
	tuning_parse_profile(fuzz_text(data, size), &settings);
	for (size_t i = 0; i < settings.count; i++)
		for (const char *at = settings.entry[i].value; *at; at++)
			FAIL_IF(*at < ' ' || *at > '~');
	dict_clear(&settings);
	return 0;
}
