/* Inspects a simulated card, and prints as JSON what that asked of the driver.
 * usage: bench-wave_reads CHIP LOAD [halt] */
#include <inttypes.h>
#include <stdio.h>

#include "core/waves/inspect.h"
#include "sim/sim.h"

#define PAGES_MAX 4096

static struct sim *sim;
static const struct host_ops *plain_ops;
static uint64_t pages[PAGES_MAX];
static size_t fetches, distinct, fetches_while_halted;

/* Only a page of memory is read in this size. */
static ssize_t counting_pread(struct host *host, int fd, void *buffer, size_t size, uint64_t offset)
{
	if (size == VM_PAGE_BYTES && distinct < PAGES_MAX) {
		size_t i = 0;

		while (i < distinct && pages[i] != offset)
			i++;
		pages[i] = offset;
		distinct += i == distinct;
		fetches++;
		fetches_while_halted += sim_audit(sim, 0).halted_waves > 0;
	}
	return plain_ops->pread(host, fd, buffer, size, offset);
}

int main(int argc, char **argv)
{
	struct wave_request request = { .halt = argc > 3, .regs = REGS_ALL, .whole_shaders = true };
	struct wave_capture capture;
	struct gpu_list gpus;
	struct error err;

	sim = sim_new(timebase_virtual_new());

	struct host *host = sim_host(sim);
	struct host_ops ops = *(plain_ops = host->ops);

	if (argc < 3 || sim_add_card(sim, argv[1], argv[2]) < 0 || gpu_list_find(host, &gpus, &err))
		return 2;
	ops.pread = counting_pread;
	host->ops = &ops;
	if (wave_inspect(gpus.gpu, &request, &capture, &err)) {
		fprintf(stderr, "%s\n", err.text);
		return 1;
	}

	size_t gpr_batches = 0;

	for (size_t i = 0; i < capture.wave_count; i++)
		gpr_batches += (size_t)(capture.wave[i].scalar != NULL) + (capture.wave[i].vector != NULL);
	printf("{\"slots\": %zu, \"waves\": %zu, \"wave_reads\": %" PRIu64 ", \"gpr_batches\": %zu, \"fetches\": %zu, "
	       "\"pages\": %zu, \"fetches_while_halted\": %zu}\n",
	       sim_wave_slots(sim, 0), capture.wave_count, sim_audit(sim, 0).counts.wave_reads, gpr_batches, fetches,
	       distinct, fetches_while_halted);
	return 0;
}
