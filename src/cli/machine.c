#include "cli/machine.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "host/linux.h"
#include "sim/sim.h"

#define DEFAULT_RATE_HZ 1000
#define INTERVAL_MIN_NS MILLISECOND
#define INTERVAL_MAX_NS (24 * 3600 * SECOND)

/* Checked here, so that a wrong name is bad usage. */
static int parse_demo(const char *text, void *field, struct error *err)
{
	struct host *host;
	int ret = text ? sim_demo_new(text, &host, err) : 0;

	if (text && ret == 0)
		HOST_CALL(host, free);
	*(const char **)field = text ?: "";
	return ret;
}

static bool is_scenario(const char *word)
{
	for (size_t i = 0; sim_demo_name(i); i++)
		if (!strcmp(word, sim_demo_name(i)))
			return true;
	return false;
}

const struct cli_option machine_option_table[] = {
	{ "device", 'd', "GPU", option_cards, .offset = offsetof(struct machine_options, device),
	  "an index, a PCI slot, a device node, a list of them, or all" },
	{ "demo", 0, "[SCENARIO]", parse_demo, .offset = offsetof(struct machine_options, demo),
	  "use a simulated machine: game, compute, video, idle and more", .is_value = is_scenario },
	{ "access", 0, "METHOD", NULL, .offset = offsetof(struct machine_options, access),
	  "read registers only by ioctl, debugfs or mmio", CHOICES(register_access_names) },
	{ 0 },
};

static int parse_rate(const char *text, void *field, struct error *err)
{
	double rate;

	if (!number_parse(text, &rate) || rate < 1 || rate > RATE_MAX_HZ || rate != floor(rate))
		return error_set(err, -EINVAL, "give a whole number of samples a second, from 1 to %d", RATE_MAX_HZ);
	*(int *)field = (int)rate;
	return 0;
}

static int parse_interval(const char *text, void *field, struct error *err)
{
	const int64_t *ns = field;
	int ret = option_offset(text, field, err);

	if (ret == 0 && (*ns < INTERVAL_MIN_NS || *ns > INTERVAL_MAX_NS))
		return error_set(err, -EINVAL, "give an interval from 1ms to 24h");
	return ret;
}

const struct cli_option sampling_option_table[] = {
	{ "rate", 0, "HZ", parse_rate, .offset = offsetof(struct sampling_options, rate_hz),
	  "register samples a second, 1 to 20000 (default 1000)" },
	{ "interval", 'i', "T", parse_interval, .offset = offsetof(struct sampling_options, interval_ns),
	  "length of a row, 1ms to 24h" },
	{ "power", 0, "MODE", NULL, .offset = offsetof(struct sampling_options, power),
	  "auto lets an idle GPU sleep; always polls; passive reads no register",
	  CHOICES(power_mode_names, .first = 1) },
	{ 0 },
};

struct monitor_config machine_monitor_config(const struct machine_options *machine,
					     const struct sampling_options *sampling)
{
	return (struct monitor_config){
		.rate_hz = sampling->rate_hz ?: DEFAULT_RATE_HZ,
		.interval_ns = sampling->interval_ns ?: SECOND,
		.power = sampling->power ? (enum power_mode)(sampling->power - 1) : POWER_AUTO,
		.access = machine->access,
	};
}

bool machine_default_to_all(struct machine_options *options)
{
	return !*options->device && text_copy(options->device, sizeof(options->device), "all");
}

static int open_host(struct machine *machine, const struct machine_options *options, struct error *err)
{
	if (options->demo)
		return sim_demo_new(options->demo, &machine->host, err);
	machine->host = options->sysroot ? host_sysroot_new(options->sysroot) : host_linux_new();
	return 0;
}

/* If the only discrete card is awake, it is the obvious choice over an APU. */
static bool choice_is_ambiguous(const struct gpu_list *gpus)
{
	size_t discrete = 0;
	bool awake = false;

	for (const struct gpu *gpu = gpus->gpu; gpu < gpus->gpu + gpus->count; gpu++) {
		discrete += !gpu->apu;
		awake |= !gpu->apu && gpu_presence(gpu) == GPU_AWAKE;
	}
	return gpus->count > 1 && !(discrete == 1 && awake);
}

int machine_open(struct machine *machine, const struct invocation *call, const struct machine_options *options,
		 struct error *err)
{
	*machine = (struct machine){ .host = call->host, .owns_host = !call->host };

	int ret = call->host ? 0 : open_host(machine, options, err);

	if (ret == 0)
		ret = gpu_list_find(machine->host, &machine->gpus, err);
	if (ret < 0 && options->sysroot)
		error_format(
			err, ret, "%s: no AMD GPU in this tree: %s", options->sysroot,
			host_exists(machine->host, "", "/sys")
				? "it needs sys/class/drm/cardN/device/uevent, with the DRIVER, PCI_ID and PCI_SLOT_NAME of a card under amdgpu or radeon"
				: "give the directory that holds sys/");
	if (ret == 0 && !*options->device && choice_is_ambiguous(&machine->gpus))
		machine->chosen_among = machine->gpus.count;
	if (ret == 0)
		ret = gpu_list_choose(&machine->gpus, *options->device ? options->device : NULL, err);
	if (ret < 0)
		machine_close(machine);
	return ret;
}

int machine_open_one(struct machine *machine, const struct invocation *call, const struct machine_options *options,
		     struct error *err)
{
	int ret = machine_open(machine, call, options, err);

	if (ret < 0 || machine->gpus.count == 1)
		return ret;
	machine_close(machine);
	return error_set(err, -EINVAL,
			 "-d %s: `%s` works on one card at a time: name one, as `wavetop info` lists them",
			 options->device, call->command->name);
}
