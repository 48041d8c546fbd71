#include "decode/shaders/launches.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define SH_FIRST 0x2c00
#define SH_COUNT 0x400
#define BUFFER_BYTES_MAX (4 * 0xfffff) /* The largest INDIRECT_BUFFER. */

/* From gfx9 two stages run as one program, whose address is in the first's registers and the rest in the second's. */
static const struct stage_rule {
	enum shader_stage stage;
	int first_gfx, last_gfx;
	const char *address, *resources; /* The ends of the SPI_SHADER_PGM_* names; NULL for COMPUTE_PGM_*. */
	const char *needs[2], *unless; /* Fields of VGT_SHADER_STAGES_EN. Either of `needs` will do. */
} stage_rules[] = {
	{ STAGE_LOCAL, 6, 8, "LS", "LS", { "LS_EN" }, NULL },
	{ STAGE_HULL, 6, 8, "HS", "HS", { "HS_EN" }, NULL },
	{ STAGE_EXPORT, 6, 8, "ES", "ES", { "ES_EN" }, NULL },
	{ STAGE_GEOMETRY, 6, 8, "GS", "GS", { "GS_EN" }, NULL },
	{ STAGE_HULL, 9, 12, "LS", "HS", { "HS_EN" }, NULL },
	{ STAGE_GEOMETRY, 9, 10, "ES", "GS", { "GS_EN", "PRIMGEN_EN" }, NULL },
	{ STAGE_GEOMETRY, 11, 12, "ES", "GS", { NULL }, NULL },
	{ STAGE_VERTEX, 6, 10, "VS", "VS", { NULL }, "PRIMGEN_EN" },
	{ STAGE_PIXEL, 6, 12, "PS", "PS", { NULL }, NULL },
	{ STAGE_COMPUTE, 6, 12, NULL, NULL, { NULL }, NULL },
};

static const struct {
	const char *packet;
	size_t word;
} vertex_counts[] = { { "DRAW_INDEX_AUTO", 1 }, { "DRAW_INDEX_2", 4 }, { "DRAW_INDEX_OFFSET_2", 3 } };

struct stage {
	enum shader_stage stage;
	struct asic_register low, high, resource[SHADER_REGISTERS_MAX];
	uint32_t needs, unless;
};

struct tracker {
	struct shader_map *map;
	struct launch_survey survey;
	const char *source;
	bool late;
	struct ring_position position;

	struct stage stage[ARRAY_SIZE(stage_rules)];
	size_t stage_count;
	struct asic_register stages_enabled, threads[3];
	uint32_t threads_mask, by_threads_mask;

	/* What the job's packets have set so far. */
	int64_t sh[SH_COUNT], enabled, instances;
};

static struct asic_register look_up(const struct asic *asic, const char *name)
{
	struct asic_register reg;

	return asic_find_register(asic, name, &reg) ? reg : (struct asic_register){ .offset = ASIC_NO_OFFSET };
}

static struct asic_register program_register(const struct asic *asic, const char *part, const char *stage)
{
	char name[ASIC_NAME_MAX];

	return look_up(asic, stage ? text_format(name, sizeof(name), "SPI_SHADER_PGM_%s_%s", part, stage)
				   : text_format(name, sizeof(name), "COMPUTE_PGM_%s", part));
}

static uint32_t mask_of(const struct asic_register *reg, const char *name)
{
	struct asic_field field;

	return name && asic_find_field(reg, name, &field) ? field.mask : 0;
}

static void forget_state(struct tracker *tracker)
{
	for (size_t i = 0; i < SH_COUNT; i++)
		tracker->sh[i] = UNKNOWN;
	tracker->enabled = tracker->instances = UNKNOWN;
}

static struct tracker *tracker_new(struct shader_map *map, const struct asic *asic, const char *source)
{
	static const char *const resources[] = { "RSRC1", "RSRC2", "RSRC3", "RSRC4" };
	static const char *const threads[] = { "COMPUTE_NUM_THREAD_X", "COMPUTE_NUM_THREAD_Y", "COMPUTE_NUM_THREAD_Z" };
	struct tracker *tracker = memory_new(1, sizeof(*tracker));
	struct asic_register initiator = look_up(asic, "COMPUTE_DISPATCH_INITIATOR"),
			     *enabled = &tracker->stages_enabled;

	tracker->map = map;
	tracker->source = source;
	tracker->position.job = JOB_UNKNOWN;
	*enabled = look_up(asic, "VGT_SHADER_STAGES_EN");
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		tracker->threads[i] = look_up(asic, threads[i]);
	tracker->threads_mask = mask_of(tracker->threads, "NUM_THREAD_FULL");
	tracker->by_threads_mask = mask_of(&initiator, "USE_THREAD_DIMENSIONS");
	for (const struct stage_rule *rule = stage_rules; rule < stage_rules + ARRAY_SIZE(stage_rules); rule++) {
		if (!asic->chip || asic->chip->gfx_major < rule->first_gfx || asic->chip->gfx_major > rule->last_gfx)
			continue;

		struct stage *stage = &tracker->stage[tracker->stage_count++];

		stage->stage = rule->stage;
		stage->low = program_register(asic, "LO", rule->address);
		stage->high = program_register(asic, "HI", rule->address);
		for (size_t i = 0; i < ARRAY_SIZE(resources); i++)
			stage->resource[i] = program_register(asic, resources[i], rule->resources);
		stage->needs = mask_of(enabled, rule->needs[0]) | mask_of(enabled, rule->needs[1]);
		stage->unless = mask_of(enabled, rule->unless);
	}
	forget_state(tracker);
	return tracker;
}

static int64_t value_of(const struct tracker *tracker, const struct asic_register *reg)
{
	return reg->offset - SH_FIRST < SH_COUNT ? tracker->sh[reg->offset - SH_FIRST] : UNKNOWN;
}

static void describe_dispatch(const struct tracker *tracker, const struct packet *packet, struct launch *launch)
{
	bool direct = text_after(packet->name, "DISPATCH_DIRECT") && packet->count >= 5;

	for (size_t i = 0; i < 3; i++) {
		int64_t threads = value_of(tracker, &tracker->threads[i]);

		if (threads != UNKNOWN)
			launch->workgroup[i] = threads & tracker->threads_mask;
		if (direct && packet->words[4] & tracker->by_threads_mask)
			launch->grid[i] = packet->words[1 + i];
		else if (direct && threads != UNKNOWN)
			launch->grid[i] = packet->words[1 + i] * launch->workgroup[i];
	}
}

static void describe(const struct tracker *tracker, const struct packet *packet, struct launch *launch)
{
	text_copy(launch->packet, sizeof(launch->packet), packet->name);
	text_copy(launch->source, sizeof(launch->source), tracker->source);
	launch->job = tracker->position.job;
	launch->late = tracker->late;
	launch->fact[LAUNCH_COUNT] = 1;
	if (packet->depth)
		launch->fact[LAUNCH_ADDRESS] = (int64_t)vm_address(packet->address);
	if (launch->job == JOB_RUNNING || launch->job == JOB_QUEUED)
		launch->fact[LAUNCH_FENCE] = tracker->position.fence;
	if (packet->role == PACKET_DISPATCH)
		describe_dispatch(tracker, packet, launch);
	for (size_t i = 0; i < ARRAY_SIZE(vertex_counts); i++) {
		if (!strcmp(packet->name, vertex_counts[i].packet) && vertex_counts[i].word < packet->count) {
			launch->fact[LAUNCH_VERTICES] = packet->words[vertex_counts[i].word];
			launch->fact[LAUNCH_INSTANCES] = tracker->instances;
		}
	}
}

static bool stage_is_used(const struct tracker *tracker, const struct stage *stage, const struct packet *packet)
{
	if ((stage->stage == STAGE_COMPUTE) != (packet->role == PACKET_DISPATCH))
		return false;
	return tracker->enabled == UNKNOWN ||
	       ((!stage->needs || tracker->enabled & stage->needs) && !(tracker->enabled & stage->unless));
}

static void add_launch(struct tracker *tracker, const struct packet *packet)
{
	tracker->survey.launches++;
	for (const struct stage *stage = tracker->stage; stage < tracker->stage + tracker->stage_count; stage++) {
		int64_t low = value_of(tracker, &stage->low), high = value_of(tracker, &stage->high);

		if (low == UNKNOWN || !stage_is_used(tracker, stage, packet))
			continue;

		uint64_t start = (uint64_t)(MAX(high, 0) & 0xff) << 40 | (uint64_t)low << 8;
		struct shader shader = shader_blank(packet->vmid, start, stage->stage);

		shader.low_bits_only = high == UNKNOWN;
		for (const struct asic_register *reg = stage->resource; reg < stage->resource + SHADER_REGISTERS_MAX;
		     reg++)
			if (value_of(tracker, reg) != UNKNOWN)
				shader_set_register(&shader, reg->name, (uint32_t)value_of(tracker, reg));
		describe(tracker, packet, &shader.launch);
		shader_map_add(tracker->map, &shader);
	}
}

static enum walk_step see_packet(void *context, const struct packet *packet)
{
	struct tracker *tracker = context;
	char *fault = tracker->survey.fault;

	if (tracker->position.starts_job)
		forget_state(tracker);
	if (packet->role == PACKET_DRAW || packet->role == PACKET_DISPATCH)
		add_launch(tracker, packet);
	else if (!strcmp(packet->name, "NUM_INSTANCES") && packet->count > 1)
		tracker->instances = packet->words[1];
	else if (packet->role == PACKET_FAULT && !*fault && packet->depth)
		text_format(fault, LAUNCH_FAULT_MAX, "at %u@0x%" PRIx64 ": %s", packet->vmid,
			    vm_address(packet->address), packet->summary);
	else if (packet->role == PACKET_FAULT && !*fault)
		text_format(fault, LAUNCH_FAULT_MAX, "at word %" PRIu64 ": %s", packet->address, packet->summary);
	return WALK_ON;
}

static void see_write(void *context, const struct packet *packet, const struct register_write *write)
{
	struct tracker *tracker = context;

	(void)packet;
	if (write->offset - SH_FIRST < SH_COUNT)
		tracker->sh[write->offset - SH_FIRST] = write->value;
	else if (write->offset == tracker->stages_enabled.offset)
		tracker->enabled = write->value;
}

static struct launch_survey tracker_end(struct tracker *tracker)
{
	struct launch_survey survey = tracker->survey;

	free(tracker);
	return survey;
}

struct launch_survey launches_in_ring(struct shader_map *map, const struct asic *asic, const struct ring_capture *ring,
				      bool late)
{
	struct tracker *tracker = tracker_new(map, asic, ring->fences.name);
	enum asic_packet_format format;

	tracker->late = late;
	if (ring_format(ring, &format) && format == ASIC_PM4)
		ring_walk(ring, asic, RING_PENDING, &(struct packet_visitor){ see_packet, see_write, tracker },
			  &tracker->position);
	return tracker_end(tracker);
}

struct launch_survey launches_in_buffer(struct shader_map *map, const struct asic *asic, struct command_buffer buffer,
					const struct vm_reader *memory)
{
	char name[48];
	struct tracker *tracker = tracker_new(
		map, asic,
		text_format(name, sizeof(name), "%u@0x%" PRIx64 ".0x%x", buffer.vmid, buffer.address, buffer.bytes));

	packets_walk_buffer(&(struct packet_decoder){ asic, ASIC_PM4 }, buffer.vmid, buffer.address, buffer.bytes / 4,
			    memory, &(struct packet_visitor){ see_packet, see_write, tracker });
	return tracker_end(tracker);
}

/* Moves *text past the number and the character `end` that must follow it. */
static bool take_number(const char **text, int base, char end, uint64_t *value)
{
	char *after;

	errno = 0;
	*value = strtoull(*text, &after, base);
	if (!isxdigit((unsigned char)**text) || errno || after == *text || *after != end)
		return false;
	*text = after + 1;
	return true;
}

int command_buffer_parse(const char *text, struct command_buffer *out, struct error *err)
{
	const char *rest = text;
	uint64_t vmid, address, bytes;

	/* There are 16 VMIDs, so "12" can only be decimal. */
	if (!(take_number(&rest, 10, '@', &vmid) || take_number(&rest, 16, '@', &vmid)) ||
	    !take_number(&rest, 16, '.', &address) || !take_number(&rest, 16, '\0', &bytes))
		return error_set(
			err, -EINVAL,
			"%.64s: give a buffer as VMID@ADDR.SIZE, with the address and the size in bytes in hexadecimal, such as 3@0x800100002000.0x80",
			text);
	if (vmid >= VMID_COUNT)
		return error_set(err, -EINVAL, "%.64s: give a VMID from 0 to %d", text, VMID_COUNT - 1);
	if (address % 4 || bytes % 4 || !bytes || bytes > BUFFER_BYTES_MAX)
		return error_set(
			err, -EINVAL,
			"%.64s: the address and the size must be multiples of 4, and the size 0x4 to 0x%x bytes", text,
			BUFFER_BYTES_MAX);
	*out = (struct command_buffer){ (unsigned)vmid, vm_address(address), (uint32_t)bytes };
	return 0;
}
