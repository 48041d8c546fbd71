/* Numbers and durations: what parses is finite, and what is printed reads back. */
#include <math.h>

#include "base/number.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size), printed[NUMBER_TEXT_MAX];
	double value, again;
	uint64_t whole;
	int64_t ns;

	if (number_parse(text, &value)) {
		number_format(printed, value, 9);
		FAIL_IF(!isfinite(value) || !number_parse(printed, &again) ||
			fabs(again - value) > 1e-9 + 1e-5 * fabs(value));
	}
	FAIL_IF(number_parse_unsigned(text, &whole) && strchr(text, '-'));
	if (number_parse_duration(text, &ns)) {
		number_format_duration(printed, ns);
		number_format_time(printed, ns);
	}
	return 0;
}
