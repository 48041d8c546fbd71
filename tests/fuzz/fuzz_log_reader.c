/* Any file, through the reader of every log format, and on into a report and a comparison. */
#include "analysis/compare/comparison.h"
#include "analysis/report/report.h"
#include "fuzz.h"
#include "log/read/reader.h"

static void analyse(struct row_source *source)
{
	struct report *report;
	struct digest *digest;

	if (report_read(source, true, &report, NULL))
		return;
	report_free(report);
	/* What was read once must read again. */
	FAIL_IF(source_seek(source, NULL, NULL) || digest_read(source, &digest, NULL));
	comparison_free(comparison_new((struct run_set[]){ { &digest, 1 }, { &digest, 1 } }, true));
	digest_free(digest);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct reader_options options = { .processes = size % 2 };
	struct row_source *source;
	const char *path = fuzz_file(data, size);

	if (reader_open(&path, 1, &options, &source, NULL) == 0) {
		analyse(source);
		source_free(source);
	}
	return 0;
}
