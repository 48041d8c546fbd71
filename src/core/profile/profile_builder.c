#include "core/profile/profile_builder.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "core/queues/user_queues.h"
#include "core/shaders/ring_shaders.h"
#include "core/shaders/vmid_owner.h"
#include "core/waves/inspect.h"
#include "decode/code/opcode.h"
#include "decode/profile/attribute.h"

#define BUCKETS (2 * (size_t)PROFILE_SPOTS_MAX)
#define NO_SPACE SIZE_MAX
#define UNREAD_ROOT (UINT64_MAX << 16)
#define RETRIES 3 /* Packet reads after new code is seen: jobs stay on a ring only briefly. */

/* VMIDs are reassigned, so a process is identified by its page table root. Each has its own reader, which caches that
 * root. */
struct owner {
	uint64_t root;
	struct gpu_memory *memory;
	struct vmid_owner identity;
	bool has_waves;
};

/* The code needed to classify a wave's wait at one spot. */
struct spot_code {
	int64_t word_before;
	bool before_is_instruction;
};

struct profile_builder {
	struct wave_probe *probe;
	struct profile *profile;
	struct disassembler *disassembler[2]; /* For 32 lanes and for 64. */
	struct owner owner[PROFILE_SPACES_MAX];
	struct spot_code code[PROFILE_SPOTS_MAX];
	uint32_t bucket[BUCKETS]; /* The spot's index + 1. */
	struct vm_hub hub[VMID_COUNT]; /* Where each VMID's waves were last seen. */
	struct user_queues queues; /* As last located. */
	size_t ended, unlisted;
	int packet_reads_due;
};

struct profile_builder *profile_builder_new(struct wave_probe *probe, struct profile *profile)
{
	struct profile_builder *builder = memory_new(1, sizeof(*builder));
	struct error err;

	builder->probe = probe;
	builder->profile = profile;
	for (size_t wide = 0; wide < ARRAY_SIZE(builder->disassembler); wide++)
		if (disassembler_open(probe->model.asic.chip->isa, wide, &builder->disassembler[wide], &err))
			wave_capture_note(&profile->about, "code is shown as hex words: %s", err.text);
	return builder;
}

static size_t space_of(struct profile_builder *builder, struct vm_hub hub, unsigned vmid)
{
	struct profile *profile = builder->profile;
	const struct wave_probe *probe = builder->probe;
	struct gpu_memory *memory = gpu_memory_new(probe->gpu, probe->registers);
	struct error err;

	gpu_memory_choose_hub(memory, hub);

	uint64_t root = UNREAD_ROOT | hub.copy << 4 | vmid;
	size_t space = 0;

	if (gpu_memory_owner(memory, vmid, &root, &err))
		wave_capture_note(&profile->about, "code cannot be read: %s", err.text);
	while (space < profile->space_count && builder->owner[space].root != root)
		space++;
	if (space < profile->space_count || space == PROFILE_SPACES_MAX) {
		gpu_memory_free(memory);
		return space == PROFILE_SPACES_MAX ? NO_SPACE : space;
	}
	builder->owner[space] = (struct owner){
		.root = root, .memory = memory, .identity = vmid_owner_read(probe->gpu, probe->registers, memory, vmid)
	};
	profile->space[profile->space_count++].vmid = vmid;
	return space;
}

static struct code_source source_of(const struct profile_builder *builder, size_t space, bool wide)
{
	return (struct code_source){ gpu_memory_reader(builder->owner[space].memory), builder->disassembler[wide],
				     builder->probe->model.asic.chip->gfx_major };
}

static bool may_stall(const struct code_source *source, uint32_t word)
{
	enum opcode_kind kind = opcode_decode(source->gfx_major, word).kind;

	return kind == OPCODE_WAIT || kind == OPCODE_BARRIER || kind == OPCODE_SLEEP || kind == OPCODE_TRAP;
}

/* Checking that the word before the PC is an instruction is slow, so do it only if it looks like a wait. */
static struct spot_code read_code(const struct code_source *source, unsigned vmid, struct profile_spot *spot)
{
	uint32_t words[INSTRUCTION_WORDS_MAX], before;
	struct spot_code code = { UNKNOWN, false };
	char text[INSTRUCTION_TEXT_MAX];
	struct code_listing listing;
	struct error err;
	size_t count = spot->pc % 4 ? 0 : vm_read(&source->memory, vmid, spot->pc, words, sizeof(words), &err) / 4;

	spot->word = count ? words[0] : UNKNOWN;
	if (count && source->disassembler && disassembler_decode(source->disassembler, words, count, text))
		spot->instruction = memory_strdup(text);
	if (!count || vm_read(&source->memory, vmid, spot->pc - 4, &before, 4, &err) < 4 || !may_stall(source, before))
		return code;
	code_list_around(source, vmid, spot->pc, false, &listing);

	const struct code_line *line = code_listing_find(&listing, spot->pc - 4);

	if (line)
		code = (struct spot_code){ before, line->text != NULL };
	code_listing_clear(&listing);
	return code;
}

/* NULL if the table is full. */
static struct profile_spot *spot_of(struct profile_builder *builder, size_t space, const struct wave *wave)
{
	struct profile *profile = builder->profile;
	uint64_t pc = (uint64_t)wave->pc, state = pc ^ (uint64_t)space << 48;
	size_t at = random_next(&state) % BUCKETS;

	for (; builder->bucket[at]; at = (at + 1) % BUCKETS) {
		struct profile_spot *spot = &profile->spot[builder->bucket[at] - 1];

		if (spot->pc == pc && spot->space == space)
			return spot;
	}
	if (profile->spot_count == PROFILE_SPOTS_MAX)
		return NULL;

	struct profile_spot *spot = ARRAY_APPEND(profile->spot, profile->spot_count, profile->spot_capacity);
	struct code_source source = source_of(builder, space, wave_lanes(&builder->probe->model, wave) == 64);

	builder->owner[space].has_waves = true;
	spot->space = space;
	spot->pc = pc;
	builder->bucket[at] = (uint32_t)profile->spot_count;
	/* Drivers put new shaders in pages that hold old ones. */
	gpu_memory_recheck(builder->owner[space].memory, profile->space[space].vmid, pc);
	builder->code[profile->spot_count - 1] = read_code(&source, profile->space[space].vmid, spot);
	builder->packet_reads_due = RETRIES;
	return spot;
}

static unsigned waits_at(const struct profile_builder *builder, const struct profile_spot *spot,
			 const struct wave *wave)
{
	if (!spot || spot->word == UNKNOWN)
		return wave_waits_for(&builder->probe->model, wave, NULL);

	const struct spot_code *code = &builder->code[spot - builder->profile->spot];
	char some_text[] = "";
	struct code_line lines[] = {
		{ spot->pc - 4, { (uint32_t)code->word_before }, 1, code->before_is_instruction ? some_text : NULL },
		{ spot->pc, { (uint32_t)spot->word }, 1, spot->instruction },
	};
	size_t first = code->word_before == UNKNOWN;

	return wave_waits_for(&builder->probe->model, wave,
			      &(struct code_listing){ .line = lines + first, .count = ARRAY_SIZE(lines) - first });
}

void profile_builder_add(struct profile_builder *builder, const struct wave_sample *samples, size_t count,
			 unsigned group)
{
	struct profile *profile = builder->profile;
	size_t spaces[SHAPE_XCCS_MAX][VMID_COUNT];
	uint32_t known[SHAPE_XCCS_MAX] = { 0 };

	for (const struct wave_sample *sample = samples; sample < samples + count; sample++) {
		const struct wave *wave = &sample->wave;

		profile->read_weight += sample->weight;
		if (wave->vmid == UNKNOWN || wave->pc == UNKNOWN) {
			builder->ended++;
			continue;
		}

		size_t *space = &spaces[wave->slot.xcc][wave->vmid];

		builder->hub[wave->vmid] = wave_hub(wave);
		if (!(known[wave->slot.xcc] >> wave->vmid & 1))
			*space = space_of(builder, wave_hub(wave), (unsigned)wave->vmid);
		known[wave->slot.xcc] |= 1u << wave->vmid;

		struct profile_spot *spot = *space == NO_SPACE ? NULL : spot_of(builder, *space, wave);
		unsigned waits = waits_at(builder, spot, wave);

		hits_add(&profile->all, group, sample->weight);
		hits_add(&profile->wait[waits], group, sample->weight);
		builder->unlisted += !spot;
		if (spot) {
			hits_add(&spot->count.hits, group, sample->weight);
			spot->count.wait_weight[waits] += sample->weight;
		}
	}
}

static void read_queues(struct profile_builder *builder, struct shader_map *map)
{
	const struct wave_probe *probe = builder->probe;
	struct user_queues queues;
	int64_t head;

	if (user_queues_find(probe->gpu, &(struct queue_choice){ 0 }, &queues, NULL))
		return;
	user_queues_locate(probe->gpu, probe->registers, 0, &queues, NULL);
	for (size_t i = 0; i < queues.count; i++)
		if (queues.queue[i].vmid != UNKNOWN)
			user_queue_read(probe->gpu, probe->registers, &queues.queue[i], map, &head, NULL);
	user_queues_clear(&builder->queues);
	builder->queues = queues;
}

/* Moves what was found to the map of each VMID's present owner. */
static void file_by_space(struct profile_builder *builder, const struct shader_map *found, bool targets)
{
	size_t space = NO_SPACE;

	for (size_t i = 0; found && i < found->count; i++) {
		struct shader shader = *found->shader[i];

		if (!i || shader.vmid != found->shader[i - 1]->vmid)
			space = space_of(builder, builder->hub[shader.vmid], shader.vmid);
		if (space == NO_SPACE)
			continue;
		found->shader[i]->launch.argument = NULL;
		shader.vmid = builder->profile->space[space].vmid;
		shader.launch.fact[LAUNCH_COUNT] = UNKNOWN; /* Only a sample of the launches. */
		if (targets)
			shader_map_add_target(&builder->profile->space[space].shaders, &shader);
		else
			shader_map_add(&builder->profile->space[space].shaders, &shader);
	}
}

void profile_builder_read_packets(struct profile_builder *builder)
{
	struct shader_map found = { 0 };

	if (!builder->packet_reads_due)
		return;
	builder->packet_reads_due--;
	shader_jobs_read(builder->probe->gpu, builder->probe->registers, NULL, NULL, &found);
	read_queues(builder, &found);
	file_by_space(builder, &found, false);
	file_by_space(builder, found.targets, true);
	shader_map_clear(&found);
}

void profile_builder_close(struct profile_builder *builder, const struct code_objects *objects)
{
	struct profile *profile = builder->profile;
	struct code_source sources[PROFILE_SPACES_MAX];

	for (size_t i = 0; i < profile->space_count; i++)
		sources[i] = source_of(builder, i, true);
	for (size_t i = 0; i < profile->space_count; i++)
		if (builder->owner[i].has_waves)
			profile->space[i].process =
				vmid_owner_name(builder->probe->gpu, builder->owner[i].identity, &builder->queues);
	user_queues_clear(&builder->queues);
	profile_attribute(profile, sources, objects);
	if (builder->ended)
		wave_capture_note(&profile->about, "%zu waves ended while they were read, and are left out",
				  builder->ended);
	if (builder->unlisted)
		wave_capture_note(
			&profile->about,
			"%zu samples are past the limit of %d instructions in %d processes, and count only in the total: profile for less time",
			builder->unlisted, PROFILE_SPOTS_MAX, PROFILE_SPACES_MAX);
	for (size_t i = 0; i < profile->space_count; i++)
		gpu_memory_free(builder->owner[i].memory);
	disassembler_close(builder->disassembler[0]);
	disassembler_close(builder->disassembler[1]);
	free(builder);
}
