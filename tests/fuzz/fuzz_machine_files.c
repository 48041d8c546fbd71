/* Any file of sysfs, debugfs, KFD or /proc, through the commands that read it. The first byte picks the card. */
#include "forgery.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size < 1)
		return 0;

	struct host *host = forged_machine_new(data[0], data + 1, size - 1);

	if (size & 1)
		FUZZ_RUN(host, "info", "--rate=4", size & 2 ? "--json" : NULL);
	else
		FUZZ_RUN(host, "log", "--rate=2", "--interval=1s", "--count=2", "--metrics=*",
			 size & 2 ? "--format=jsonl" : NULL);
	forged_machine_free(host);
	return 0;
}
