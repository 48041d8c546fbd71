/* The text of a limit, and of a time for --from. */
#include "analysis/clock/given_time.h"
#include "analysis/report/limit.h"
#include "base/number.h"
#include "fuzz.h"

#define START_NS (1767225600 * SECOND)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = fuzz_text(data, size);
	struct occurrences found;
	struct given_time time;
	struct limit limit;
	struct error err;

	FAIL_IF(limit_parse(text, &limit, &err) == 0 && (!*limit.key || !isfinite(limit.value)));
	if (!given_time_parse(text, &time, &err) &&
	    !given_time_find(&time, START_NS, START_NS + 3600 * SECOND, &found, &err))
		FAIL_IF(!found.before_ns && !found.first_ns && !found.after_ns);
	return 0;
}
