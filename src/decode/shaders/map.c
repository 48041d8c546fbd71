#include "decode/shaders/map.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "decode/code/opcode.h"

#define JUMPERS_MEASURED_MAX 256
#define LOW_BITS ((UINT64_C(1) << 40) - 1) /* What a PGM_LO register gives. */

const char *const shader_stage_names[STAGE_COUNT] = { NULL,	  "local",  "hull",  "export",
						      "geometry", "vertex", "pixel", "compute" };

struct shader shader_blank(unsigned vmid, uint64_t start, enum shader_stage stage)
{
	struct shader shader = { .vmid = vmid, .start = start, .size = UNKNOWN, .stage = stage, .entry = UNKNOWN };

	shader.launch.job = JOB_UNKNOWN;
	for (size_t i = 0; i < LAUNCH_FACT_COUNT; i++)
		shader.launch.fact[i] = UNKNOWN;
	for (size_t i = 0; i < 3; i++)
		shader.launch.grid[i] = shader.launch.workgroup[i] = shader.launch.groups[i] = UNKNOWN;
	return shader;
}

void shader_set_register(struct shader *shader, const char *name, uint32_t value)
{
	if (shader->reg_count == SHADER_REGISTERS_MAX)
		return;

	struct shader_register *reg = &shader->reg[shader->reg_count++];

	text_clean(reg->name, sizeof(reg->name), name);
	reg->value = value;
}

void shader_add_stray(struct shader *shader, uint64_t pc)
{
	*ARRAY_APPEND(shader->stray_pc, shader->stray_count, shader->stray_capacity) = pc;
	shader->used = true;
}

static void shader_clear(struct shader *shader)
{
	free(shader->launch.argument);
	free(shader->stray_pc);
}

/* How many shaders start at or before this address. */
static size_t count_up_to(const struct shader_map *map, unsigned vmid, uint64_t address)
{
	size_t low = 0, high = map->count;

	while (low < high) {
		size_t middle = (low + high) / 2;
		const struct shader *shader = map->shader[middle];

		if (shader->vmid < vmid || (shader->vmid == vmid && shader->start <= address))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct shader *last_up_to(const struct shader_map *map, unsigned vmid, uint64_t address)
{
	size_t count = count_up_to(map, vmid, address);

	return count && map->shader[count - 1]->vmid == vmid ? map->shader[count - 1] : NULL;
}

static bool same_job(const struct launch *a, const struct launch *b)
{
	return !strcmp(a->source, b->source) && a->fact[LAUNCH_FENCE] == b->fact[LAUNCH_FENCE] &&
	       a->fact[LAUNCH_PID] == b->fact[LAUNCH_PID] && a->fact[LAUNCH_QUEUE] == b->fact[LAUNCH_QUEUE];
}

static void merge(struct shader *old, struct shader *new)
{
	struct launch *launch = &old->launch;

	if (!launch->exact && (new->launch.exact || (launch->job != JOB_RUNNING && new->launch.job == JOB_RUNNING))) {
		struct launch dropped = *launch;

		*launch = new->launch;
		new->launch = dropped;
		old->stage = new->stage;
		old->entry = new->entry;
		old->reg_count = new->reg_count;
		memcpy(old->reg, new->reg, sizeof(old->reg));
	} else if (!launch->exact && same_job(launch, &new->launch) && launch->fact[LAUNCH_COUNT] > 0 &&
		   new->launch.fact[LAUNCH_COUNT] == 1) {
		launch->fact[LAUNCH_COUNT] += launch->fact[LAUNCH_COUNT] < INT64_MAX;
	}
	shader_clear(new);
}

struct shader *shader_map_add(struct shader_map *map, struct shader *shader)
{
	struct shader *before = last_up_to(map, shader->vmid, shader->start);
	size_t at = count_up_to(map, shader->vmid, shader->start);

	if (before && before->start == shader->start) {
		merge(before, shader);
		return before;
	}
	if (map->count == SHADERS_MAX) {
		map->overflowed = true;
		shader_clear(shader);
		return NULL;
	}
	map->shader = memory_extend(map->shader, map->count++, &map->capacity, sizeof(struct shader *));
	memmove(map->shader + at + 1, map->shader + at, (map->count - 1 - at) * sizeof(struct shader *));
	return map->shader[at] = memory_copy(shader, sizeof(*shader));
}

void shader_map_add_target(struct shader_map *map, struct shader *shader)
{
	map->targets = map->targets ?: memory_new(1, sizeof(*map->targets));
	shader_map_add(map->targets, shader);
}

void shader_map_add_symbol(struct shader_map *map, unsigned vmid, uint64_t start, uint64_t size, const char *name)
{
	char clean[SYMBOL_NAME_MAX];

	if (map->symbol_count < SYMBOLS_MAX)
		*ARRAY_APPEND(map->symbol, map->symbol_count, map->symbol_capacity) =
			(struct code_symbol){ vmid, start, size,
					      memory_strdup(text_clean(clean, sizeof(clean), name)) };
}

void shader_map_prune(struct shader_map *map)
{
	size_t kept = 0;

	for (size_t i = 0; i < map->count; i++) {
		if (map->shader[i]->used) {
			map->shader[kept++] = map->shader[i];
			continue;
		}
		shader_clear(map->shader[i]);
		free(map->shader[i]);
	}
	map->count = kept;
}

void shader_map_clear(struct shader_map *map)
{
	for (size_t i = 0; i < map->count; i++)
		map->shader[i]->used = false;
	shader_map_prune(map);
	for (size_t i = 0; i < map->symbol_count; i++)
		free(map->symbol[i].name);
	if (map->targets)
		shader_map_clear(map->targets);
	free(map->targets);
	free(map->shader);
	free(map->symbol);
	*map = (struct shader_map){ 0 };
}

const struct code_symbol *shader_map_symbol(const struct shader_map *map, unsigned vmid, uint64_t address)
{
	for (size_t i = 0; i < map->symbol_count; i++)
		if (map->symbol[i].vmid == vmid && address - map->symbol[i].start < map->symbol[i].size)
			return &map->symbol[i];
	return NULL;
}

void shader_measure(const struct shader_map *map, struct shader *shader, const struct code_source *code)
{
	struct code_listing listing;

	if (shader->measured)
		return;
	shader->measured = true;

	const struct code_symbol *symbol = shader_map_symbol(map, shader->vmid, shader->start);

	if (symbol && symbol->start == shader->start) {
		shader->size = (int64_t)symbol->size;
		return;
	}
	code_list_from(code, shader->vmid, shader->start, 0, &listing);
	for (size_t i = 0; i < listing.count; i++)
		shader->jumps |= opcode_jumps_indirectly(code->gfx_major, listing.line[i].word[0]);
	if (listing.has_end && listing.count) {
		const struct code_line *last = &listing.line[listing.count - 1];

		shader->size = (int64_t)(last->address + 4 * last->word_count - shader->start);
	}
	code_listing_clear(&listing);
}

static enum shader_fit fit_of(const struct shader *shader, uint64_t pc)
{
	if (!shader)
		return FIT_NONE;
	if (shader->size == UNKNOWN)
		return pc - shader->start < CODE_WHOLE_BYTES ? FIT_NEAREST : FIT_NONE;
	return pc - shader->start < (uint64_t)shader->size ? FIT_INSIDE : FIT_NONE;
}

struct shader_place shader_map_find(const struct shader_map *map, int64_t vmid, int64_t pc)
{
	struct shader_place place = { .pc = (uint64_t)pc };

	if (vmid == UNKNOWN || pc == UNKNOWN)
		return place;
	place.symbol = shader_map_symbol(map, (unsigned)vmid, place.pc);
	place.fit = fit_of(last_up_to(map, (unsigned)vmid, place.pc), place.pc);
	place.index = count_up_to(map, (unsigned)vmid, place.pc) - 1;
	for (size_t i = 0; !place.fit && i < map->count; i++)
		for (size_t n = 0; map->shader[i]->vmid == vmid && n < map->shader[i]->stray_count; n++)
			if (map->shader[i]->stray_pc[n] == place.pc) {
				place.fit = FIT_OUTSIDE;
				place.index = i;
			}
	place.shader = place.fit ? map->shader[place.index] : NULL;
	return place;
}

/* Drivers set PGM_HI once, often in a buffer that is not run again. The PC then has the missing bits. */
static void complete_start(struct shader_map *map, unsigned vmid, uint64_t pc)
{
	const struct shader *part = last_up_to(map, vmid, pc & LOW_BITS), *whole = last_up_to(map, vmid, pc);

	if (pc <= LOW_BITS || !part || !part->low_bits_only || (pc & LOW_BITS) - part->start >= CODE_WHOLE_BYTES)
		return;

	struct shader shader = *part;

	shader.start |= pc & ~LOW_BITS;
	if (shader.entry != UNKNOWN)
		shader.entry |= (int64_t)(pc & ~LOW_BITS);
	shader.size = UNKNOWN;
	shader.low_bits_only = shader.measured = shader.used = false;
	shader.stray_pc = NULL;
	shader.launch.argument = NULL;
	shader.stray_count = shader.stray_capacity = shader.launch.argument_count = 0;
	if (!whole || whole->start < shader.start)
		shader_map_add(map, &shader);
}

static struct shader *measured_at(struct shader_map *map, const struct code_source *code, unsigned vmid, uint64_t pc)
{
	complete_start(map, vmid, pc);

	struct shader *shader = last_up_to(map, vmid, pc);

	if (!shader || pc - shader->start >= CODE_WHOLE_BYTES)
		return NULL;
	shader_measure(map, shader, code);
	return shader;
}

/* RADV starts a linked pipeline at a prolog, which jumps to the address in its user data. An epilog is reached so too.
 */
static bool follow_target(struct shader_map *map, const struct code_source *code, unsigned vmid, uint64_t pc)
{
	const struct shader *target = map->targets ? measured_at(map->targets, code, vmid, pc) : NULL;

	if (fit_of(target, pc) != FIT_INSIDE)
		return false;

	const struct shader *entry = measured_at(map, code, vmid, (uint64_t)target->entry);
	struct shader copy = *target;

	if (!entry || entry->start != (uint64_t)target->entry || !entry->jumps)
		return false;
	shader_map_add(map, &copy);
	return true;
}

static bool is_pm4_dispatch(const struct shader *shader, unsigned vmid)
{
	return shader->vmid == vmid && shader->stage == STAGE_COMPUTE && shader->entry == UNKNOWN &&
	       *shader->launch.packet && shader->launch.fact[LAUNCH_DESCRIPTOR] == UNKNOWN;
}

/* Lower is likelier. A pipeline's programs are allocated together. */
static uint64_t rank_of(const struct shader *jumper, uint64_t pc)
{
	return (uint64_t)(jumper->launch.job == JOB_QUEUED) << 63 | (MAX(jumper->start, pc) - MIN(jumper->start, pc));
}

/* Sets *count to how many there are. */
static struct shader *likeliest_jumper(struct shader_map *map, const struct code_source *code, unsigned vmid,
				       uint64_t pc, size_t *count)
{
	struct shader *best = NULL;

	/* Completed starts sort after all partial ones, so the indices hold. */
	for (size_t i = 0; i < map->count; i++)
		if (is_pm4_dispatch(map->shader[i], vmid) && map->shader[i]->low_bits_only)
			complete_start(map, vmid, map->shader[i]->start | (pc & ~LOW_BITS));
	for (size_t i = 0, measured = 0; i < map->count && measured < JUMPERS_MEASURED_MAX; i++) {
		struct shader *shader = map->shader[i];

		if (!is_pm4_dispatch(shader, vmid))
			continue;
		shader_measure(map, shader, code);
		measured++;
		*count += shader->jumps;
		if (shader->jumps && (!best || rank_of(shader, pc) < rank_of(best, pc)))
			best = shader;
	}
	return best;
}

/* Without a disassembler, a line may be another instruction's operand. */
static bool is_graphics_code(const struct code_listing *listing, int gfx_major)
{
	for (size_t i = 0; i < listing->count; i++)
		if (listing->line[i].text && opcode_exports(gfx_major, listing->line[i].word[0]))
			return true;
	return false;
}

/* Ray tracing takes its shaders' addresses from tables in memory, so no packet has them. */
static void follow_jumper(struct shader_map *map, const struct code_source *code, unsigned vmid, uint64_t pc)
{
	size_t jumpers = 0;
	struct shader *jumper = likeliest_jumper(map, code, vmid, pc, &jumpers);
	struct code_listing listing;

	if (!jumper)
		return;
	code_list_around(code, vmid, pc, true, &listing);
	if (is_graphics_code(&listing, code->gfx_major))
		code_listing_clear(&listing);
	if (listing.count && listing.has_start && listing.has_end) {
		const struct code_line *last = &listing.line[listing.count - 1];
		struct shader called = shader_blank(vmid, listing.line->address, STAGE_COMPUTE);

		called.size = (int64_t)(last->address + 4 * last->word_count - called.start);
		called.launch = jumper->launch;
		called.reg_count = jumper->reg_count;
		memcpy(called.reg, jumper->reg, sizeof(called.reg));
		called.entry = (int64_t)jumper->start;
		called.entry_guessed = jumpers > 1;
		called.measured = true;
		if (!last_up_to(map, vmid, pc) || last_up_to(map, vmid, pc)->start < called.start)
			shader_map_add(map, &called);
	}
	if (listing.count && !shader_map_find(map, vmid, (int64_t)pc).fit)
		shader_add_stray(jumper, pc);
	code_listing_clear(&listing);
}

struct shader_place shader_map_claim(struct shader_map *map, const struct code_source *code, unsigned vmid, uint64_t pc)
{
	measured_at(map, code, vmid, pc);
	if (!shader_map_find(map, vmid, (int64_t)pc).fit && !follow_target(map, code, vmid, pc))
		follow_jumper(map, code, vmid, pc);

	struct shader_place place = shader_map_find(map, vmid, (int64_t)pc);

	if (place.shader)
		place.shader->used = true;
	return place;
}
