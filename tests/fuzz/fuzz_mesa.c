/* A process's memory map, and the driver's file in which the version is sought. */
#include "forgery.h"
#include "record/mesa.h"

#include <fcntl.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct sim *sim = sim_new(timebase_virtual_new());
	struct host *host = sim_host(sim);
	char version[64] = "";

	sim_set_file(sim, "/proc/7/maps", data, size);

	int fd = mesa_open_loaded(host, 7);

	if (fd >= 0)
		HOST_CALL(host, close, fd);
	mesa_read_version(host, HOST_CALL(host, open, "/proc/7/maps", O_RDONLY), version, sizeof(version));
	forged_machine_free(host);
	return 0;
}
