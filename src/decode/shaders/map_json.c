#include "decode/shaders/map_json.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define ADDRESS_MAX ((int64_t)vm_address_in(true, UINT64_MAX))
#define STRAYS_MAX 16384 /* In all. */

static const struct {
	const char *key;
	bool hex;
} facts[LAUNCH_FACT_COUNT] = {
	[LAUNCH_ADDRESS] = { "address", true },
	[LAUNCH_COUNT] = { "count", false },
	[LAUNCH_FENCE] = { "fence", false },
	[LAUNCH_VERTICES] = { "vertices", false },
	[LAUNCH_INSTANCES] = { "instances", false },
	[LAUNCH_PID] = { "pid", false },
	[LAUNCH_QUEUE] = { "queue", false },
	[LAUNCH_INDEX] = { "index", false },
	[LAUNCH_DESCRIPTOR] = { "descriptor", true },
	[LAUNCH_ARGUMENTS] = { "arguments_address", true },
	[LAUNCH_ARGUMENT_BYTES] = { "argument_bytes", false },
	[LAUNCH_LDS_BYTES] = { "lds_bytes", false },
	[LAUNCH_SCRATCH_BYTES] = { "scratch_bytes", false },
};

struct json_object *extent_to_json(const int64_t extent[3])
{
	bool known = extent[0] != UNKNOWN || extent[1] != UNKNOWN || extent[2] != UNKNOWN;
	struct json_object *array = known ? json_object_new_array() : NULL;

	for (size_t i = 0; known && i < 3; i++)
		json_push(array, json_given_number(extent[i]));
	return array;
}

static struct json_object *new_launch(const struct launch *launch)
{
	if (!*launch->packet)
		return NULL;

	struct json_object *object = json_object_new_object();

	json_set(object, "packet", json_new_text(launch->packet));
	json_set(object, "source", json_given_text(launch->source));
	json_set(object, "job", json_new_text(launch->job == JOB_UNKNOWN ? NULL : job_state_name(launch->job)));
	json_set(object, "late", json_object_new_boolean(launch->late));
	json_set(object, "exact", json_object_new_boolean(launch->exact));
	for (size_t i = 0; i < LAUNCH_FACT_COUNT; i++)
		json_set(object, facts[i].key, (facts[i].hex ? json_given_hex : json_given_number)(launch->fact[i]));
	json_set(object, "grid", extent_to_json(launch->grid));
	json_set(object, "groups", extent_to_json(launch->groups));
	json_set(object, "workgroup", extent_to_json(launch->workgroup));

	struct json_object *arguments =
		json_set(object, "arguments", launch->argument ? json_object_new_array() : NULL);

	for (size_t i = 0; i < launch->argument_count; i++)
		json_push(arguments, json_new_hex(launch->argument[i]));
	return object;
}

void shader_to_json(struct json_object *object, const struct shader_map *map, const struct shader *shader)
{
	const struct code_symbol *symbol = shader_map_symbol(map, shader->vmid, shader->start);

	json_set(object, "vmid", json_given_number(shader->vmid));
	json_set(object, "start", json_new_hex(shader->start));
	json_set(object, "size", json_given_number(shader->size));
	json_set(object, "stage", json_new_text(shader_stage_names[shader->stage]));
	json_set(object, "symbol", json_new_text(symbol ? symbol->name : NULL));
	json_set(object, "entry", json_given_hex(shader->entry));
	json_set(object, "entry_guessed", json_object_new_boolean(shader->entry_guessed));

	struct json_object *registers = json_set(object, "registers", json_object_new_object());
	struct json_object *strays = json_set(object, "outside_pcs", json_object_new_array());

	for (size_t i = 0; i < shader->reg_count; i++)
		json_set(registers, shader->reg[i].name, json_new_hex(shader->reg[i].value));
	for (size_t i = 0; i < shader->stray_count; i++)
		json_push(strays, json_new_hex(shader->stray_pc[i]));
	json_set(object, "launch", new_launch(&shader->launch));
}

void shader_map_to_json(struct json_object *document, const struct shader_map *map)
{
	struct json_object *shaders = json_set(document, "shaders", json_object_new_array());
	struct json_object *symbols = json_set(document, "symbols", json_object_new_array());

	for (size_t i = 0; i < map->count; i++)
		shader_to_json(json_push(shaders, json_object_new_object()), map, map->shader[i]);
	for (size_t i = 0; i < map->symbol_count; i++) {
		struct json_object *item = json_push(symbols, json_object_new_object());

		json_set(item, "vmid", json_given_number(map->symbol[i].vmid));
		json_set(item, "start", json_new_hex(map->symbol[i].start));
		json_set(item, "size", json_given_number((int64_t)map->symbol[i].size));
		json_set(item, "name", json_new_text(map->symbol[i].name));
	}
}

void shader_place_to_json(struct json_object *object, struct shader_place place)
{
	static const char *const fits[] = { NULL, "inside", "nearest", "outside" };
	bool within = place.shader && place.fit != FIT_OUTSIDE;

	json_set(object, "shader", place.shader ? json_given_number((int64_t)place.index) : NULL);
	json_set(object, "offset", within ? json_new_hex(place.pc - place.shader->start) : NULL);
	json_set(object, "fit", json_new_text(fits[place.fit]));
	json_set(object, "symbol", json_new_text(place.symbol ? place.symbol->name : NULL));
	json_set(object, "symbol_offset", place.symbol ? json_new_hex(place.pc - place.symbol->start) : NULL);
}

static int64_t number_at(struct json_object *array, size_t index, int64_t limit)
{
	return json_whole_of(json_item(array, index), limit);
}

static void read_launch(struct json_object *object, struct launch *launch)
{
	struct json_object *arguments = json_get(object, "arguments");
	uint32_t words[ARGUMENT_WORDS_MAX];
	size_t count = 0;

	text_clean(launch->packet, sizeof(launch->packet), json_text_at(object, "packet"));
	text_clean(launch->source, sizeof(launch->source), json_text_at(object, "source"));
	for (enum job_state job = 0; job < JOB_UNKNOWN; job++)
		if (!strcmp(json_text_at(object, "job"), job_state_name(job)))
			launch->job = job;
	launch->late = json_flag_at(object, "late");
	launch->exact = json_flag_at(object, "exact");
	for (size_t i = 0; i < LAUNCH_FACT_COUNT; i++)
		launch->fact[i] = json_whole_at(object, facts[i].key, INT64_MAX);
	for (size_t i = 0; i < 3; i++) {
		launch->grid[i] = number_at(json_get(object, "grid"), i, INT64_MAX);
		launch->groups[i] = number_at(json_get(object, "groups"), i, INT64_MAX);
		launch->workgroup[i] = number_at(json_get(object, "workgroup"), i, INT64_MAX);
	}
	for (; count < ARGUMENT_WORDS_MAX && number_at(arguments, count, UINT32_MAX) != UNKNOWN; count++)
		words[count] = (uint32_t)number_at(arguments, count, UINT32_MAX);
	launch->argument = count ? memory_copy(words, 4 * count) : NULL;
	launch->argument_count = count;
}

static void read_registers(struct json_object *registers, struct shader *shader)
{
	if (!json_object_is_type(registers, json_type_object))
		return;

	struct json_object_iterator at = json_object_iter_begin(registers), end = json_object_iter_end(registers);

	for (; !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
		int64_t value = json_whole_of(json_object_iter_peek_value(&at), UINT32_MAX);

		if (value != UNKNOWN)
			shader_set_register(shader, json_object_iter_peek_name(&at), (uint32_t)value);
	}
}

static bool read_shader(struct json_object *object, struct shader_map *map, size_t *strays_left)
{
	int64_t vmid = json_whole_at(object, "vmid", VMID_COUNT - 1);
	int64_t start = json_whole_at(object, "start", ADDRESS_MAX);
	struct json_object *strays = json_get(object, "outside_pcs");

	if (vmid == UNKNOWN || start == UNKNOWN)
		return false;

	struct shader shader = shader_blank((unsigned)vmid, (uint64_t)start, STAGE_UNKNOWN);

	for (enum shader_stage stage = STAGE_UNKNOWN + 1; stage < STAGE_COUNT; stage++)
		if (!strcmp(json_text_at(object, "stage"), shader_stage_names[stage]))
			shader.stage = stage;
	shader.size = json_whole_at(object, "size", ADDRESS_MAX);
	shader.entry = json_whole_at(object, "entry", ADDRESS_MAX);
	shader.entry_guessed = json_flag_at(object, "entry_guessed");
	shader.measured = shader.used = true;
	read_registers(json_get(object, "registers"), &shader);
	read_launch(json_get(object, "launch"), &shader.launch);
	for (size_t i = 0; *strays_left && number_at(strays, i, INT64_MAX) != UNKNOWN; i++, --*strays_left)
		shader_add_stray(&shader, (uint64_t)number_at(strays, i, INT64_MAX));
	shader_map_add(map, &shader);
	return true;
}

static bool read_symbol(struct json_object *object, struct shader_map *map)
{
	int64_t vmid = json_whole_at(object, "vmid", VMID_COUNT - 1);
	int64_t start = json_whole_at(object, "start", ADDRESS_MAX);
	int64_t size = json_whole_at(object, "size", ADDRESS_MAX);
	const char *name = json_text_at(object, "name");

	if (vmid == UNKNOWN || start == UNKNOWN || size == UNKNOWN || !*name)
		return false;
	shader_map_add_symbol(map, (unsigned)vmid, (uint64_t)start, (uint64_t)size, name);
	return true;
}

size_t shader_map_from_json(struct json_object *document, struct shader_map *map)
{
	struct json_object *shaders = json_get(document, "shaders"), *symbols = json_get(document, "symbols");
	size_t damaged = 0, strays_left = STRAYS_MAX;

	for (size_t i = 0; i < json_length(shaders, SHADERS_MAX); i++)
		damaged += !read_shader(json_object_array_get_idx(shaders, i), map, &strays_left);
	for (size_t i = 0; i < json_length(symbols, SYMBOLS_MAX); i++)
		damaged += !read_symbol(json_object_array_get_idx(symbols, i), map);
	return damaged;
}
