/* wavetop ring: what the GPU has been given to do, and how far it has come. */

#include <string.h>

#include "cli/machine.h"
#include "core/queues/user_queues.h"
#include "core/rings/rings.h"
#include "output/ring/listing.h"
#include "output/waves/print.h"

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

struct survey {
	const struct gpu *gpu;
	const struct ring_options *options;
	struct registers *registers; /* NULL if the card is left asleep. */
	struct ring_list rings;
	struct user_queues queues;
};

static bool has_packets(const struct user_queue *queue)
{
	return !queue->aql && user_queue_has_work(queue);
}

static void print_json(const struct survey *survey)
{
	const struct gpu *gpu = survey->gpu;
	struct json_object *document = json_new_document();

	json_set(document, "gpu", json_new_text(gpu->id));
	json_set(document, "gfx", json_new_text(gpu->asic.chip ? gpu->asic.chip->isa : NULL));
	json_set(document, "asleep", json_object_new_boolean(!survey->registers));

	struct json_object *rings = json_set(document, "rings", json_object_new_array());
	struct json_object *queues = json_set(document, "queues", json_object_new_array());

	for (size_t i = 0; i < survey->rings.count; i++)
		json_push(rings, ring_to_json(&survey->rings.ring[i], &gpu->asic,
					      survey->options->all ? RING_WHOLE : RING_PENDING));
	for (size_t i = 0; i < survey->queues.count; i++) {
		const struct live_queue live = { gpu, survey->registers, &survey->queues.queue[i] };
		const struct packet_source source = { &gpu->asic, live_queue_walk, &live };

		json_set(json_push(queues, user_queue_to_json(live.queue)), "packets",
			 has_packets(live.queue) ? packet_source_to_json(&source) : NULL);
	}
	json_print(stdout, document);
}

static void print_text(const struct survey *survey)
{
	const struct ring_options *options = survey->options;
	const struct ring_list *list = &survey->rings;
	const struct gpu *gpu = survey->gpu;
	char name[QUEUE_NAME_MAX];

	printf("%s  %s%s\n", gpu->id, gpu->name, gpu->host->simulated ? "  SIMULATED" : "");
	if (!survey->registers) {
		puts("It is asleep, so no ring has a job. --wake wakes it and shows them.");
		return;
	}
	if (list->count)
		ring_print_table(stdout, list->ring, list->count);
	else if (!survey->queues.count)
		puts("It has no user queues.");
	waves_print_queues(stdout, &survey->queues);
	for (const struct ring_capture *ring = list->ring; ring < list->ring + list->count; ring++)
		if (ring->word_count && (options->all || ring_has_work(ring)))
			ring_print_packets(stdout, ring, &gpu->asic, options->all ? RING_WHOLE : RING_PENDING,
					   options->brief);
	for (size_t i = 0; i < survey->queues.count; i++) {
		const struct live_queue live = { gpu, survey->registers, &survey->queues.queue[i] };

		if (!has_packets(live.queue))
			continue;
		printf("\nUnfinished in %s\n", user_queue_name(name, live.queue));
		packet_source_print(stdout, &(struct packet_source){ &gpu->asic, live_queue_walk, &live },
				    options->brief);
	}
}

/* `name` may be NULL, a ring's, or "uq". */
static int take_survey(struct survey *survey, const char *name, struct error *err)
{
	const struct gpu *gpu = survey->gpu;
	bool only_queues = name && !strcmp(name, "uq");
	int ret = registers_open(gpu, survey->options->machine.access, false, &survey->registers, err);

	if (ret < 0)
		return ret;
	if (only_queues)
		return user_queues_list(gpu, survey->registers, &survey->queues, err);
	ret = rings_capture(gpu, survey->registers, &(struct ring_request){ name, RING_WATCH_NS }, &survey->rings, err);
	if (!ret && !name && user_queues_list(gpu, survey->registers, &survey->queues, err))
		message_say("user queues are not shown: %s", err->text);
	return ret;
}

static int run(struct invocation *call)
{
	struct ring_options options = { 0 };
	int status = options_parse(call, &options);
	struct machine machine;
	struct error err;

	if (status != OPTIONS_PARSED)
		return status;
	if (machine_open_one(&machine, call, &options.machine, &err) < 0)
		return cli_fail(&err);

	struct survey survey = { &machine.gpus.gpu[0], .options = &options };
	/* Each pending fence holds the card awake (amdgpu_fence_emit), as does a user queue. */
	bool asleep = !options.wake && gpu_presence(survey.gpu) == GPU_ASLEEP;

	status = EXIT_DONE;
	if (!asleep && take_survey(&survey, call->operands[0], &err) < 0)
		status = cli_fail(&err);
	else
		(options.json ? print_json : print_text)(&survey);
	if (survey.rings.why_no_fences.code)
		message_say("without fences any job may be the running one, and --all shows them all: %s",
			    survey.rings.why_no_fences.text);
	ring_list_clear(&survey.rings);
	user_queues_clear(&survey.queues);
	registers_close(survey.registers);
	machine_close(&machine);
	return status;
}

const struct command ring_command = {
	.name = "ring",
	.rank = 125,
	.summary = "Show the rings and user queues, and decode their pending jobs",
	.usage = "[NAME|uq] [OPTION]...",
	.groups = OPTION_GROUPS({ option_table, 0 }, { machine_option_table, offsetof(struct ring_options, machine) }),
	.operands = { .max = 1, .form = "RING|uq" },
	.run = run,
};
