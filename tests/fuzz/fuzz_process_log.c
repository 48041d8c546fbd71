/* Any line that parses is a span with a length, and with figures that are unknown or not negative. */
#include "fuzz.h"
#include "log/processes/process_log.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct usage_span span;

	if (usage_span_parse(fuzz_text(data, size), &span))
		return 0;
	FAIL_IF(span.interval_ns <= 0 || span.table.count > USAGE_PROCESSES_MAX);
	for (size_t i = 0; i < span.table.count; i++) {
		const struct process_usage *usage = &span.table.process[i];

		FAIL_IF(usage->pid <= 0 || usage->gpu_s < 0 || usage->energy_j < 0 || !(usage->untimed_s >= 0));
	}
	usage_table_clear(&span.table);
	return 0;
}
