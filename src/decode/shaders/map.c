#include "decode/shaders/map.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define LOW_BITS ((UINT64_C(1) << 40) - 1) /* What a PGM_LO register gives. */

const char *const shader_stage_names[STAGE_COUNT] = { NULL,	  "local",  "hull",  "export",
						      "geometry", "vertex", "pixel", "compute" };

struct shader shader_blank(unsigned vmid, uint64_t start, enum shader_stage stage)
{
	struct shader shader = { .vmid = vmid, .start = start, .size = UNKNOWN, .stage = stage };

	shader.launch.job = JOB_UNKNOWN;
	for (size_t i = 0; i < LAUNCH_FACT_COUNT; i++)
		shader.launch.fact[i] = UNKNOWN;
	for (size_t i = 0; i < 3; i++)
		shader.launch.grid[i] = shader.launch.workgroup[i] = UNKNOWN;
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

	if (launch->job != JOB_RUNNING && new->launch.job == JOB_RUNNING) {
		struct launch dropped = *launch;

		*launch = new->launch;
		new->launch = dropped;
		old->stage = new->stage;
		old->reg_count = new->reg_count;
		memcpy(old->reg, new->reg, sizeof(old->reg));
	} else if (same_job(launch, &new->launch) && launch->fact[LAUNCH_COUNT] > 0 &&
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
	shader.size = UNKNOWN;
	shader.low_bits_only = shader.measured = shader.used = false;
	shader.stray_pc = NULL;
	shader.launch.argument = NULL;
	shader.stray_count = shader.stray_capacity = shader.launch.argument_count = 0;
	if (!whole || whole->start < shader.start)
		shader_map_add(map, &shader);
}

struct shader_place shader_map_claim(struct shader_map *map, const struct code_source *code, unsigned vmid, uint64_t pc)
{
	complete_start(map, vmid, pc);

	struct shader *shader = last_up_to(map, vmid, pc);

	if (shader && pc - shader->start < CODE_WHOLE_BYTES)
		shader_measure(map, shader, code);

	struct shader_place place = shader_map_find(map, vmid, (int64_t)pc);

	if (place.shader)
		place.shader->used = true;
	return place;
}
