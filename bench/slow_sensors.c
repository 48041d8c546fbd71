/* wavetop on a simulated card whose every firmware read takes a while.
 * usage: bench-slow_sensors MILLISECONDS [WAVETOP'S ARGUMENTS...] */
#include <stdio.h>

#include "base/number.h"
#include "cli/command.h"
#include "sim/sim.h"

int main(int argc, char **argv)
{
	uint64_t delay_ms;

	if (argc < 2 || !number_parse_unsigned(argv[1], &delay_ms)) {
		fputs("usage: bench-slow_sensors MILLISECONDS [ARGUMENT...]\n", stderr);
		return EXIT_USAGE;
	}

	struct sim *sim = sim_new(timebase_real());

	sim_add_card(sim, "navi31", "game");
	sim_set_sensor_delay(sim, (int64_t)delay_ms * MILLISECOND);

	int status = cli_run(argc - 1, argv + 1, sim_host(sim));

	HOST_CALL(sim_host(sim), free);
	return status;
}
