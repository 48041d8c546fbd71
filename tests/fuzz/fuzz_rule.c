/* The text of a --fail-if rule. */
#include "analysis/compare/rule.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	struct error err;
	struct rule rule;

	if (rule_parse(text, &rule, &err) == 0 && (!*rule.key || !isfinite(rule.limit)))
		abort();
	free(text);
	return 0;
}
