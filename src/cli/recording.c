#include "cli/recording.h"

#define FIELD(name) .offset = offsetof(struct addon_settings, name)
const struct cli_option frame_option_table[] = {
	{ "hud", 0, "[QUERIES]", option_text, FIELD(hud_queries),
	  "collect CMD's OpenGL frames, and these GALLIUM_HUD queries" },
	{ "mangohud", 0, NULL, option_flag, FIELD(mangohud), "collect CMD's Vulkan or OpenGL frames with MangoHud" },
	{ 0 },
};

int recording_open_machine(struct machine *machine, const struct invocation *call, struct recording_options *options,
			   struct error *err)
{
	struct recording_request *request = &options->request;

	request->config = machine_monitor_config(&options->machine, &options->sampling);
	request->config.metrics = options->metrics;
	request->interval_given = options->sampling.interval_ns;
	if (!request->interval_given && options->default_interval_ns)
		request->config.interval_ns = options->default_interval_ns;
	if (!options->sampling.power && request->command)
		request->config.power = POWER_ALWAYS;
	request->find_card = (request->command || options->follows_job) && machine_default_to_all(&options->machine);
	return machine_open(machine, call, &options->machine, err);
}

int cli_record(const struct invocation *call, const struct machine *machine, const struct recording_request *request,
	       struct recording_result *result)
{
	struct error err;

	if (recording_run(machine, request, result, &err) == 0)
		return EXIT_DONE;
	if (err.usage)
		return cli_usage_error(call, "%s", err.text);
	message_say_unless_blocked("%s", err.text);
	return EXIT_FAILED;
}
