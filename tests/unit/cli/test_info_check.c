/* `info --check` on the virtual clock, while something happens to the card. */
#include "support/sim_machine.h"

#define FIRMWARE_BUSY "/sys/bus/pci/devices/0000:03:00.0/gpu_busy_percent"
#define TROUBLE_NS (VIRTUAL_START_NS + 2 * SECOND)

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
	machine_boot("navi21", "steady");

	struct task *task = virtual->task_start(virtual, "trouble", make_trouble, &unplug);

	CHECK_RUN(1, "info --check");
	virtual->task_stop(task);
	CHECK_CONTAINS(output, words);
}

TEST(a_card_that_goes_away_fails_the_check)
{
	check_fails(true, "it disappeared during the check");
}

TEST(a_reset_fails_the_check)
{
	check_fails(false, "it was reset during the check");
}

static struct {
	struct task *(*start)(struct timebase *time, const char *name, task_step *step, void *context);
	task_step *step;
	int64_t from_ns;
} starved;

static int64_t starved_step(void *context)
{
	return timebase_now(virtual) < starved.from_ns ? starved.step(context) : NEVER;
}

static struct task *start_starved(struct timebase *time, const char *name, task_step *step, void *context)
{
	if (strcmp(name, "sampler"))
		return starved.start(time, name, step, context);
	starved.step = step;
	return starved.start(time, name, starved_step, context);
}

static void starve_sampler_after(int64_t ns)
{
	starved.start = virtual->task_start;
	starved.from_ns = VIRTUAL_START_NS + ns;
	virtual->task_start = start_starved;
}

TEST(a_starved_sampler_is_not_the_cards_fault)
{
	machine_boot("navi21", "steady");
	starve_sampler_after(0);
	CHECK_RUN(1, "info --check");
	CHECK_CONTAINS(output, "sampler missed every slot");
	CHECK_RUN(0, "info --json");
	CHECK_CONTAINS(output, "\"gpu.busy_pct\":\"wavetop's sampler missed every slot");
	CHECK_CONTAINS(output, "\"grbm_status.*\":\"wavetop's sampler missed every slot");
}

TEST(the_firmware_is_doubted_only_if_missed_samples_cannot_explain_the_difference)
{
	machine_boot("navi21", "steady");
	machine_set_text(FIRMWARE_BUSY, "10\n");
	CHECK_RUN(0, "info --check");
	CHECK_CONTAINS(output, "report it with --bundle");
	machine_boot("navi21", "steady");
	machine_set_text(FIRMWARE_BUSY, "10\n");
	starve_sampler_after(SECOND / 2);
	CHECK_RUN(0, "info --check");
	CHECK_CONTAINS(output, "the samples that wavetop missed");
	CHECK(!strstr(output, "--bundle"));
}
