/* The text of a --fail-if rule. */
#include "analysis/compare/rule.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct error err;
	struct rule rule;

	FAIL_IF(rule_parse(fuzz_text(data, size), &rule, &err) == 0 && (!*rule.key || !isfinite(rule.limit)));
	return 0;
}
