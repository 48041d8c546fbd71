#include "decode/shaders/launches.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define SH_FIRST 0x2c00
#define SH_COUNT 0x400
#define CONTEXT_FIRST 0xa000
#define STAGES_INDEX SH_COUNT /* VGT_SHADER_STAGES_EN is kept after the SH registers. */
#define TRACKED_COUNT (SH_COUNT + 1)
#define LOADED_RANGES_MAX 4096
#define USER_DATA_MAX 32
#define PROGRAM_ALIGNMENT 256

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
	uint32_t user_data, user_data_count; /* The first one's offset. */

	bool launched; /* Since its address last changed. */
	int64_t replaced_low; /* The address before that, if nothing was launched with it. */
};

struct tracker {
	struct shader_map *map;
	struct launch_survey survey;
	const char *source;
	const struct user_queue *queue; /* May be NULL. */
	const struct vm_reader *memory; /* May be NULL. */
	bool late, wide;
	struct ring_position position;

	struct stage stage[ARRAY_SIZE(stage_rules)];
	size_t stage_count;
	struct asic_register stages_enabled, threads[3];
	uint32_t threads_mask, by_threads_mask;

	/* What the job's packets have set so far. */
	int64_t value[TRACKED_COUNT], instances;

	bool has_loads, set_by_packets[TRACKED_COUNT + 1];
	size_t loads_left;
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
	for (size_t i = 0; i < TRACKED_COUNT; i++)
		tracker->value[i] = UNKNOWN;
	for (size_t i = 0; i < tracker->stage_count; i++)
		tracker->stage[i].replaced_low = UNKNOWN;
	tracker->instances = UNKNOWN;
}

/* gfx9's merged stages take their user data from the first one's registers, and later ones from the second's. */
static void find_user_data(const struct asic *asic, const struct stage_rule *rule, struct stage *stage)
{
	const char *owner = asic->chip->gfx_major == 9 ? rule->address : rule->resources;
	char name[ASIC_NAME_MAX];

	if (owner)
		text_format(name, sizeof(name), "SPI_SHADER_USER_DATA_%s_0", owner);
	stage->user_data = look_up(asic, owner ? name : "COMPUTE_USER_DATA_0").offset;
	if (stage->user_data - SH_FIRST <= SH_COUNT - USER_DATA_MAX)
		stage->user_data_count = owner && asic->chip->gfx_major >= 9 ? USER_DATA_MAX : USER_DATA_MAX / 2;
}

static struct tracker *tracker_new(struct shader_map *map, const struct asic *asic, const char *source,
				   const struct vm_reader *memory)
{
	static const char *const resources[] = { "RSRC1", "RSRC2", "RSRC3", "RSRC4" };
	static const char *const threads[] = { "COMPUTE_NUM_THREAD_X", "COMPUTE_NUM_THREAD_Y", "COMPUTE_NUM_THREAD_Z" };
	struct tracker *tracker = memory_new(1, sizeof(*tracker));
	struct asic_register initiator = look_up(asic, "COMPUTE_DISPATCH_INITIATOR"),
			     *enabled = &tracker->stages_enabled;

	tracker->map = map;
	tracker->source = source;
	tracker->memory = memory;
	tracker->wide = asic->chip && asic_has_wide_addresses(asic->chip->gc_version);
	tracker->loads_left = LOADED_RANGES_MAX;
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
		find_user_data(asic, rule, stage);
	}
	forget_state(tracker);
	return tracker;
}

static int64_t value_of(const struct tracker *tracker, const struct asic_register *reg)
{
	return reg->offset - SH_FIRST < SH_COUNT ? tracker->value[reg->offset - SH_FIRST] : UNKNOWN;
}

static void describe_dispatch(const struct tracker *tracker, const struct packet *packet, struct launch *launch)
{
	bool direct = text_after(packet->name, "DISPATCH_DIRECT") && packet->count >= 5;

	for (size_t i = 0; i < 3; i++) {
		int64_t threads = value_of(tracker, &tracker->threads[i]);

		if (threads != UNKNOWN && threads & tracker->threads_mask)
			launch->workgroup[i] = threads & tracker->threads_mask;
		if (!direct)
			continue;
		*(packet->words[4] & tracker->by_threads_mask ? &launch->grid[i] : &launch->groups[i]) =
			packet->words[1 + i];
		if (launch->groups[i] != UNKNOWN && launch->workgroup[i] != UNKNOWN)
			launch->grid[i] = launch->groups[i] * launch->workgroup[i];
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
		launch->fact[LAUNCH_ADDRESS] = (int64_t)vm_address_in(tracker->wide, packet->address);
	if (launch->job == JOB_RUNNING || launch->job == JOB_QUEUED)
		launch->fact[LAUNCH_FENCE] = tracker->position.fence;
	if (tracker->queue) {
		launch->fact[LAUNCH_PID] = tracker->queue->pid;
		launch->fact[LAUNCH_QUEUE] = tracker->queue->id;
	}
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

	int64_t enabled = tracker->value[STAGES_INDEX];

	return enabled == UNKNOWN || ((!stage->needs || enabled & stage->needs) && !(enabled & stage->unless));
}

static void add_target(struct tracker *tracker, const struct shader *entry, uint64_t start)
{
	struct shader target = *entry;

	target.start = start;
	target.entry = (int64_t)entry->start;
	if (start != entry->start)
		shader_map_add_target(tracker->map, &target);
}

/* Where the program may jump. A driver's code is within 4 GiB, so a word of user data can point at it. RADV also sets a
 * vertex shader's address and then replaces it with its prolog's. */
static void add_targets(struct tracker *tracker, const struct stage *stage, const struct shader *entry)
{
	int64_t replaced = stage->replaced_low == UNKNOWN ? UNKNOWN : (uint32_t)(stage->replaced_low << 8);

	for (uint32_t i = 0; i < stage->user_data_count; i++) {
		int64_t word = tracker->value[stage->user_data - SH_FIRST + i];

		if (word > 0 && word % PROGRAM_ALIGNMENT == 0 && word != replaced)
			add_target(tracker, entry, entry->start >> 32 << 32 | (uint64_t)word);
	}
	if (replaced != UNKNOWN)
		add_target(tracker, entry, entry->start >> 40 << 40 | (uint64_t)stage->replaced_low << 8);
}

static void add_launch(struct tracker *tracker, const struct packet *packet)
{
	tracker->survey.launches++;
	for (struct stage *stage = tracker->stage; stage < tracker->stage + tracker->stage_count; stage++) {
		int64_t low = value_of(tracker, &stage->low), high = value_of(tracker, &stage->high);

		if (low == UNKNOWN || !stage_is_used(tracker, stage, packet))
			continue;

		uint64_t start = vm_address_in(tracker->wide, (uint64_t)MAX(high, 0) << 40 | (uint64_t)low << 8);
		struct shader shader = shader_blank(packet->vmid, start, stage->stage);

		shader.low_bits_only = high == UNKNOWN;
		for (const struct asic_register *reg = stage->resource; reg < stage->resource + SHADER_REGISTERS_MAX;
		     reg++)
			if (value_of(tracker, reg) != UNKNOWN)
				shader_set_register(&shader, reg->name, (uint32_t)value_of(tracker, reg));
		describe(tracker, packet, &shader.launch);
		add_targets(tracker, stage, &shader);
		shader_map_add(tracker->map, &shader);
		stage->launched = true;
	}
}

static bool is_load(const struct packet *packet)
{
	return packet->count >= 5 &&
	       (!strcmp(packet->name, "LOAD_SH_REG") || !strcmp(packet->name, "LOAD_CONTEXT_REG"));
}

/* The index in `value`, or TRACKED_COUNT. */
static size_t index_of(const struct tracker *tracker, uint32_t offset)
{
	if (offset == tracker->stages_enabled.offset)
		return STAGES_INDEX;
	return offset - SH_FIRST < SH_COUNT ? offset - SH_FIRST : TRACKED_COUNT;
}

/* Under register shadowing a job begins by loading ranges from a copy of all registers. The GPU updates that copy as
 * it goes, so it has the first values only of those that no packet sets. */
static void load_registers(struct tracker *tracker, const struct packet *packet)
{
	uint32_t first = strcmp(packet->name, "LOAD_SH_REG") ? CONTEXT_FIRST : SH_FIRST;
	uint64_t copy = (uint64_t)packet->words[2] << 32 | (packet->words[1] & ~3u);
	struct error ignored;

	for (size_t range = 3; range + 1 < packet->count && tracker->loads_left; range += 2) {
		uint32_t from = packet->words[range] & 0xffff, count = MIN(packet->words[range + 1] & 0x3fff, SH_COUNT);
		uint32_t words[SH_COUNT];
		size_t got = tracker->memory ? vm_read(tracker->memory, packet->vmid,
						       vm_address_in(tracker->wide, copy + 4 * from), words, 4 * count,
						       &ignored) /
						       4
					     : 0;

		tracker->loads_left--;
		for (uint32_t i = 0; i < count; i++) {
			size_t index = index_of(tracker, first + from + i);

			if (index < TRACKED_COUNT)
				tracker->value[index] = i < got && !tracker->set_by_packets[index] ? words[i] : UNKNOWN;
		}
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
	else if (is_load(packet))
		load_registers(tracker, packet);
	else if (!strcmp(packet->name, "NUM_INSTANCES") && packet->count > 1)
		tracker->instances = packet->words[1];
	else if (packet->role == PACKET_FAULT && !*fault && packet->depth)
		text_format(fault, LAUNCH_FAULT_MAX, "at %u@0x%" PRIx64 ": %s", packet->vmid,
			    vm_address_in(tracker->wide, packet->address), packet->summary);
	else if (packet->role == PACKET_FAULT && !*fault)
		text_format(fault, LAUNCH_FAULT_MAX, "at word %" PRIu64 ": %s", packet->address, packet->summary);
	return WALK_ON;
}

static void see_write(void *context, const struct packet *packet, const struct register_write *write)
{
	struct tracker *tracker = context;
	size_t index = index_of(tracker, write->offset);

	(void)packet;
	if (index == TRACKED_COUNT)
		return;
	for (struct stage *stage = tracker->stage; stage < tracker->stage + tracker->stage_count; stage++) {
		if (write->offset == stage->low.offset && write->value != tracker->value[index]) {
			stage->replaced_low = stage->launched ? UNKNOWN : tracker->value[index];
			stage->launched = false;
		}
	}
	tracker->value[index] = write->value;
}

/* A first walk finds the registers that packets set. Loads come before any launch, so most jobs need little of it. */
static enum walk_step look_for_loads(void *context, const struct packet *packet)
{
	struct tracker *tracker = context;

	tracker->has_loads |= is_load(packet);
	return !tracker->has_loads && (packet->role == PACKET_DRAW || packet->role == PACKET_DISPATCH) ? WALK_STOP
												       : WALK_ON;
}

static void note_write(void *context, const struct packet *packet, const struct register_write *write)
{
	struct tracker *tracker = context;

	(void)packet;
	tracker->set_by_packets[index_of(tracker, write->offset)] = true;
}

static struct packet_visitor visitor_for(struct tracker *tracker, int pass)
{
	if (!pass)
		return (struct packet_visitor){ look_for_loads, note_write, tracker };
	if (!tracker->has_loads)
		tracker->memory = NULL;
	return (struct packet_visitor){ see_packet, see_write, tracker };
}

static struct launch_survey tracker_end(struct tracker *tracker)
{
	struct launch_survey survey = tracker->survey;

	free(tracker);
	return survey;
}

struct launch_survey launches_in_ring(struct shader_map *map, const struct asic *asic, const struct ring_capture *ring,
				      bool late, const struct vm_reader *memory)
{
	struct tracker *tracker = tracker_new(map, asic, ring->fences.name, memory);
	enum asic_packet_format format;

	tracker->late = late;
	for (int pass = 0; pass < 2 && ring_format(ring, &format) && format == ASIC_PM4; pass++) {
		struct packet_visitor visitor = visitor_for(tracker, pass);

		ring_walk(ring, asic, RING_PENDING, &visitor, &tracker->position);
	}
	return tracker_end(tracker);
}

struct launch_survey launches_in_buffer(struct shader_map *map, const struct asic *asic, struct vm_span buffer,
					const struct vm_reader *memory)
{
	char name[64] = "";
	struct tracker *tracker = tracker_new(map, asic, name, memory);

	text_format(name, sizeof(name), "%u@0x%" PRIx64 ".0x%" PRIx64, buffer.vmid,
		    vm_address_in(tracker->wide, buffer.address), buffer.bytes);
	for (int pass = 0; pass < 2; pass++) {
		struct packet_visitor visitor = visitor_for(tracker, pass);

		packets_walk_buffer(&(struct packet_decoder){ asic, ASIC_PM4 }, buffer.vmid, buffer.address,
				    (uint32_t)(buffer.bytes / 4), memory, &visitor);
	}
	return tracker_end(tracker);
}

struct launch_survey launches_in_queue(struct shader_map *map, const struct asic *asic, const struct user_queue *queue,
				       const struct vm_reader *memory)
{
	struct tracker *tracker = tracker_new(map, asic, queue->name, memory);

	tracker->queue = queue;
	for (int pass = 0; pass < 2; pass++) {
		struct packet_visitor visitor = visitor_for(tracker, pass);

		user_queue_walk_pending(queue, asic, memory, &visitor);
	}
	return tracker_end(tracker);
}
