/* Whatever values a log holds, the statistics, findings and pages made from them come to an end. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *path = fuzz_file(data, size);

	if (FUZZ_RUN(NULL, "report", path, "--all", size & 1 ? "--json" : NULL) != EXIT_DONE)
		return 0;
	if (size & 2)
		FUZZ_RUN(NULL, "report", path, size & 4 ? "--html=-" : "--trace=-");
	else
		FUZZ_RUN(NULL, "compare", path, path, "--all", size & 4 ? "--html=-" : NULL);
	return 0;
}
