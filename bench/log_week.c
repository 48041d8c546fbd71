/* Runs `wavetop log ARG...` on a simulated card and the virtual clock, and prints its resident KiB once a day. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/number.h"
#include "cli/command.h"
#include "sim/sim.h"

#define DAY (86400 * SECOND)

static int64_t print_resident(void *context)
{
	FILE *statm = fopen("/proc/self/statm", "re");
	char line[128], *resident;

	if (!statm || !fgets(line, sizeof(line), statm))
		abort();
	fclose(statm);
	(void)strtol(line, &resident, 10);
	printf("%ld\n", strtol(resident, NULL, 10) * sysconf(_SC_PAGESIZE) / 1024);
	return timebase_now(context) + DAY;
}

int main(int argc, char **argv)
{
	struct timebase *time = timebase_virtual_new();
	struct sim *sim = sim_new(time);

	sim_add_card(sim, "navi21", "game");
	time->task_start(time, "resident", print_resident, time);
	return cli_run(argc, argv, sim_host(sim));
}
