/* `info --check` on the virtual clock, while something happens to the card. */
#include <stdio.h>

#include "base/memory.h"
#include "base/number.h"
#include "cli/command.h"
#include "sim/sim.h"
#include "test.h"

#define TROUBLE_NS (VIRTUAL_START_NS + 2 * SECOND)

static struct timebase *virtual;
static struct sim *sim;

static int64_t make_trouble(void *unplug)
{
	if (timebase_now(virtual) < TROUBLE_NS)
		return TROUBLE_NS;
	if (*(bool *)unplug)
		sim_set_plugged(sim, 0, false);
	else
		sim_reset(sim, 0, SECOND / 2);
	return NEVER;
}

static void check_fails(bool unplug, const char *words)
{
	char *argv[] = { "wavetop", "info", "--check" };
	FILE *terminal = stdout;

	virtual = timebase_virtual_new();
	sim = sim_new(virtual);
	CHECK(sim_add_card(sim, "navi21", "steady") == 0);

	struct task *task = virtual->task_start(virtual, "trouble", make_trouble, &unplug);

	stdout = fopen(test_path("out"), "w");

	int status = cli_run(ARRAY_SIZE(argv), argv, sim_host(sim));

	fclose(stdout);
	stdout = terminal;
	virtual->task_stop(task);
	CHECK_CONTAINS(test_read(test_path("out"), NULL), words);
	CHECK_INT(status, 1);
}

TEST(a_card_that_goes_away_fails_the_check)
{
	check_fails(true, "it went away during the check");
}

TEST(a_reset_fails_the_check)
{
	check_fails(false, "it was reset during the check");
}
