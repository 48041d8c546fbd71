/* wavetop ring: what the GPU has been given to do, and how far it has come. */

#include "base/number.h"
#include "cli/machine.h"
#include "core/rings/rings.h"
#include "output/ring/listing.h"

#define WATCH_NS (250 * MILLISECOND) /* Many frames, but barely noticeable. */

struct ring_options {
	struct machine_options machine;
	bool json, all, brief, wake;
};

#define FIELD(name) .offset = offsetof(struct ring_options, name)
static const struct cli_option option_table[] = {
	{ "all", 0, NULL, option_flag, FIELD(all), "also the finished jobs still in the ring" },
	{ "brief", 0, NULL, option_flag, FIELD(brief), "one line a packet" },
	{ "json", 0, NULL, option_flag, FIELD(json), "print JSON" },
	{ "wake", 0, NULL, option_flag, FIELD(wake), "wake the card if it is asleep" },
	{ 0 },
};

static void print_json(const struct gpu *gpu, const struct ring_list *list, enum ring_extent extent, bool asleep)
{
	struct json_object *document = json_new_document();

	json_set(document, "gpu", json_new_text(gpu->id));
	json_set(document, "gfx", json_new_text(gpu->asic.chip ? gpu->asic.chip->isa : NULL));
	json_set(document, "asleep", json_object_new_boolean(asleep));

	struct json_object *rings = json_set(document, "rings", json_object_new_array());

	for (size_t i = 0; i < list->count; i++)
		json_push(rings, ring_to_json(&list->ring[i], &gpu->asic, extent));
	json_print(stdout, document);
}

static void print_text(const struct gpu *gpu, const struct ring_list *list, const struct ring_options *options,
		       bool asleep)
{
	printf("%s  %s%s\n", gpu->id, gpu->name, gpu->host->simulated ? "  SIMULATED" : "");
	if (asleep) {
		puts("It is asleep, so no ring has a job. --wake wakes it and shows them.");
		return;
	}
	ring_print_table(stdout, list->ring, list->count);
	for (const struct ring_capture *ring = list->ring; ring < list->ring + list->count; ring++)
		if (ring->word_count && (options->all || ring_has_work(ring)))
			ring_print_packets(stdout, ring, &gpu->asic, options->all ? RING_WHOLE : RING_PENDING,
					   options->brief);
}

static int capture(const struct gpu *gpu, enum register_access access, const char *name, struct ring_list *list,
		   struct error *err)
{
	struct registers *registers;
	int ret = registers_open(gpu, access, false, &registers, err);

	if (ret < 0)
		return ret;
	ret = rings_capture(gpu, registers, &(struct ring_request){ name, WATCH_NS }, list, err);
	registers_close(registers);
	return ret;
}

static int run(struct invocation *call)
{
	struct ring_options options = { 0 };
	int status = options_parse(call, &options);
	struct ring_list list = { 0 };
	struct machine machine;
	struct error err;

	if (status != OPTIONS_PARSED)
		return status;
	if (machine_open_one(&machine, call, &options.machine, &err) < 0)
		return cli_fail(&err);

	const struct gpu *gpu = &machine.gpus.gpu[0];
	/* Each pending fence holds the card awake (amdgpu_fence_emit). */
	bool asleep = !options.wake && gpu_presence(gpu) == GPU_ASLEEP;

	status = EXIT_DONE;
	if (!asleep && capture(gpu, options.machine.access, call->operands[0], &list, &err) < 0)
		status = cli_fail(&err);
	else if (options.json)
		print_json(gpu, &list, options.all ? RING_WHOLE : RING_PENDING, asleep);
	else
		print_text(gpu, &list, &options, asleep);
	if (list.why_no_fences.code)
		message_say("without fences any job may be the running one, and --all shows them all: %s",
			    list.why_no_fences.text);
	ring_list_clear(&list);
	machine_close(&machine);
	return status;
}

const struct command ring_command = {
	.name = "ring",
	.rank = 125,
	.summary = "Show the rings, and decode the packets of their pending jobs",
	.usage = "[NAME] [OPTION]...",
	.groups = OPTION_GROUPS({ option_table, 0 }, { machine_option_table, offsetof(struct ring_options, machine) }),
	.operands = { .max = 1 },
	.run = run,
};
