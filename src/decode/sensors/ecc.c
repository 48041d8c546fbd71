#include "decode/sensors/ecc.h"

#include <string.h>

#include "base/number.h"
#include "base/text.h"

/* Sums of smaller counts are exact as doubles. This also rejects all ones. */
#define COUNT_MAX (UINT64_C(1) << 44)

bool ecc_parse(const char *text, struct ecc_counts *out)
{
	static const char *const names[ECC_KINDS] = { "ce:", "ue:", "de:" };
	struct ecc_counts counts = { 0 };
	char line[64];

	for (size_t length; *text; text += length + (text[length] == '\n')) {
		length = strcspn(text, "\n");
		text_format(line, sizeof(line), "%.*s", (int)length, text);
		for (enum ecc_kind kind = 0; kind < ECC_KINDS; kind++) {
			uint64_t count;

			if (!text_after(line, names[kind]) ||
			    !number_parse_unsigned(text_trim(line + strlen(names[kind])), &count) || count > COUNT_MAX)
				continue;
			counts.known[kind] = true;
			counts.count[kind] = count;
		}
	}
	if (!counts.known[ECC_CORRECTED] || !counts.known[ECC_UNCORRECTED])
		return false;
	*out = counts;
	return true;
}
