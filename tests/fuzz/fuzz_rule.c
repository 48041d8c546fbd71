/* The text of a --fail-if rule. */
#include <stdlib.h>
#include <string.h>

#include "analysis/compare/rule.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct error err;
	struct rule rule;

	if (text && rule_parse(text, &rule, &err) == 0 && (!*rule.key || !isfinite(rule.limit)))
		abort();
	free(text);
	return 0;
}
