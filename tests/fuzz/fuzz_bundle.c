/* Any file of a saved bundle, through `info --sysroot`. */
#include "forgery.h"
#include "host/linux.h"

static const char *bundle(void)
{
	static char *path;

	if (!path) {
		struct host *host = forged_machine_new('a', (const uint8_t *)"none\n", 5);

		path = memory_printf("%s/bundle", fuzz_folder());
		FAIL_IF(FUZZ_RUN(host, "info", "--bundle", path));
		forged_machine_free(host);
	}
	return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct host *host = host_sysroot_new(bundle());
	struct timebase *time = timebase_virtual_new();

	host->time = time;
	forge_files(host, data, size);
	FUZZ_RUN(host, "info", size & 1 ? "--json" : NULL);
	HOST_CALL(host, free);
	timebase_virtual_free(time);
	return 0;
}
