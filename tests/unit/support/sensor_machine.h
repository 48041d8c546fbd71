/* A simulated machine with one card, on the virtual clock. */
#pragma once
#include "base/number.h"
#include "base/text.h"
#include "core/device/gpu.h"
#include "sim/sim.h"
#include "test.h"

static struct timebase *clock_of_machine;
static struct sim *sim;
static struct gpu_list gpus;

static inline void machine_start(const char *chip, const char *load)
{
	clock_of_machine = timebase_virtual_new();
	sim = sim_new(clock_of_machine);
	CHECK_INT(sim_add_card(sim, chip, load), 0);
	CHECK_INT(gpu_list_find(sim_host(sim), &gpus, NULL), 0);
}

static inline void machine_stop(void)
{
	CHECK_INT(sim_open_count(sim), 0);
	gpu_list_clear(&gpus);
	HOST_CALL(sim_host(sim), free);
	timebase_virtual_free(clock_of_machine);
}

static inline void machine_wait(int64_t ns)
{
	timebase_sleep_until(clock_of_machine, timebase_now(clock_of_machine) + ns);
}

static inline void machine_set_text(const char *path, const char *text)
{
	sim_set_file(sim, path, text, strlen(text));
}
