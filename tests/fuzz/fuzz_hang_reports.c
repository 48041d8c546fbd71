/* The same text as a devcoredump, a kernel log and a hang folder's record. */
#include "decode/hang/record.h"
#include "fuzz.h"
#include "output/hang/explain.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	const struct saved_file input = {
		.path = "input", .data = text, .size = size, .json = size % 3 == 1, .markdown = size % 3 == 2
	};
	static struct hang_record record;
	struct kernel_log log;
	struct error err;

	explain_coredump(stdout, &input);
	kernel_log_parse(text, &log);
	if (log.count)
		explain_kernel_log(stdout, &input, &log);
	kernel_log_clear(&log);
	if (hang_record_from_json(text, size, &record, &err) == 0)
		json_object_put(hang_record_to_json(&record));
	return 0;
}
