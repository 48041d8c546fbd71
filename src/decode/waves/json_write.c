/* A capture as JSON. The waves come last, so that a truncated file loses only some of them. */
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "decode/shaders/map_json.h"
#include "decode/waves/capture_json.h"
#include "decode/waves/descriptor.h"

/* A pre-serialized array. There are millions of GPRs, and an object for each takes ten times the memory. */
static struct json_object *new_words(const int64_t *values, size_t count)
{
	struct json_object *array = json_object_new_array_ext(1);
	char *text = memory_new(count + 1, sizeof(",\"0x00000000\"")), *end = stpcpy(text, "[");

	for (size_t i = 0; i < count; i++) {
		end = stpcpy(end, i ? "," : "");
		end += values[i] == UNKNOWN ? sprintf(end, "null") : sprintf(end, "\"0x%x\"", (unsigned)values[i]);
	}
	stpcpy(end, "]");
	json_object_set_serializer(array, json_object_userdata_to_json_string, text, json_object_free_userdata);
	return array;
}

struct json_object *wave_wait_to_json(unsigned waits)
{
	char text[WAIT_TEXT_MAX];

	return json_new_text(wave_wait_text(text, waits));
}

void wave_process_to_json(struct json_object *object, const struct wave_process *process)
{
	json_set(object, "pid", json_given_number(process ? process->pid : UNKNOWN));
	json_set(object, "process", json_given_text(process ? process->name : ""));
}

static struct json_object *new_origin(const struct wave_origin *origin)
{
	if (origin->packet == UNKNOWN)
		return NULL;

	struct json_object *object = json_object_new_object();

	json_set(object, "index", json_given_number(origin->packet));
	json_set(object, "workgroup", extent_to_json(origin->workgroup));
	json_set(object, "wave", json_given_number(origin->wave_in_group));
	return object;
}

static struct json_object *new_exceptions(const struct wave_model *model, const struct wave *wave)
{
	const char *words[EXCEPTIONS_MAX];
	int64_t count = wave_exceptions(model, wave, words);
	struct json_object *array = count == UNKNOWN ? NULL : json_object_new_array();

	for (int64_t i = 0; i < count; i++)
		json_push(array, json_new_text(words[i]));
	return array;
}

static struct json_object *new_descriptors(const struct wave_model *model, const struct wave *wave,
					   const struct code_listing *code)
{
	struct descriptor found[WAVE_DESCRIPTORS_MAX];
	struct json_object *array = wave->scalar ? json_object_new_array() : NULL;

	for (size_t i = 0, count = wave_descriptors(model, wave, code, found); i < count; i++)
		json_push(array, descriptor_to_json(&found[i]));
	return array;
}

static struct json_object *new_vcc(const struct wave_model *model, const struct wave *wave)
{
	int64_t low = wave_scalar(wave, VCC_INDEX);
	int64_t high = wave_lanes(model, wave) == 32 ? 0 : wave_scalar(wave, VCC_INDEX + 1);

	return low == UNKNOWN || high == UNKNOWN ? NULL : json_new_hex((uint64_t)high << 32 | (uint64_t)low);
}

static void set_gprs(struct json_object *object, const struct wave_model *model, const struct wave *wave, unsigned regs)
{
	bool scalar = wave->scalar && regs & REGS_SCALAR, system = wave->scalar && regs & REGS_SYSTEM;
	int64_t sgprs = wave_sgpr_count(model, wave);
	unsigned first_ttmp = model->layout->first_ttmp;
	struct json_object *vgprs = wave->vector && regs & REGS_VECTOR ? json_object_new_array() : NULL;

	json_set(object, "sgprs",
		 scalar ? new_words(wave->scalar, sgprs == UNKNOWN ? SGPRS_MAX : (size_t)sgprs) : NULL);
	json_set(object, "vcc", scalar ? new_vcc(model, wave) : NULL);
	json_set(object, "ttmps", system ? new_words(wave->scalar + first_ttmp, SCALARS_MAX - first_ttmp) : NULL);
	json_set(object, "vgprs", vgprs);
	for (size_t i = 0; vgprs && i < wave->vector_count; i++)
		json_push(vgprs, new_words(wave->vector + i * wave->vector_lanes, wave->vector_lanes));
}

static struct json_object *new_wave(const struct wave_capture *capture, const struct wave_group *group,
				    const struct wave *wave, unsigned regs)
{
	const struct wave_model *model = &capture->model;
	struct json_object *object = json_object_new_object();
	char slot[SLOT_NAME_MAX];
	uint64_t exec;

	json_set(object, "slot", json_new_text(wave_capture_slot_name(slot, capture, wave)));
	json_set(object, "vmid", json_given_number(wave->vmid));
	wave_process_to_json(object, wave_capture_process(capture, wave));
	json_set(object, "pc", json_given_hex(wave->pc));
	json_set(object, "instruction", json_new_text(wave_group_instruction(group)));
	json_set(object, "waiting_for", wave_wait_to_json(wave_waits_for(model, wave, group->code)));
	shader_place_to_json(object, shader_map_find(&capture->shaders, wave->vmid, wave->pc));
	json_set(object, "dispatch", new_origin(&wave->origin));
	json_set(object, "exec", wave_exec(model, wave, &exec) ? json_new_hex(exec) : NULL);
	json_set(object, "lanes", json_given_number(wave_lanes(model, wave)));
	json_set(object, "halted", json_object_new_boolean(wave_is_halted(model, wave)));
	json_set(object, "ended", json_object_new_boolean(wave->ended));
	json_set(object, "exceptions", new_exceptions(model, wave));
	json_set(object, "may_hide_exceptions", json_object_new_boolean(wave_may_hide_exceptions(model, wave)));

	struct json_object *registers = json_set(object, "registers", json_object_new_object());

	for (enum wave_register reg = 0; reg < WAVE_REGISTER_COUNT; reg++)
		if (wave_model_has(model, reg) || wave->reg[reg] != UNKNOWN)
			json_set(registers, wave_register_names[reg], json_given_hex(wave->reg[reg]));
	json_set(object, "descriptors", regs & REGS_SCALAR ? new_descriptors(model, wave, group->code) : NULL);
	set_gprs(object, model, wave, regs);
	return object;
}

static struct json_object *new_group(const struct wave_capture *capture, const struct wave_group *group)
{
	struct json_object *object = json_object_new_object();

	json_set(object, "vmid", json_given_number(group->vmid));
	wave_process_to_json(object, wave_capture_process(capture, group->wave));
	json_set(object, "pc", json_given_hex(group->pc));
	json_set(object, "count", json_given_number((int64_t)group->count));
	json_set(object, "instruction", json_new_text(wave_group_instruction(group)));
	json_set(object, "waiting_for", wave_wait_to_json(group->waits));
	shader_place_to_json(object, shader_map_find(&capture->shaders, group->vmid, group->pc));
	json_set(object, "code", json_given_number(group->code ? group->code - capture->listing : UNKNOWN));
	return object;
}

static struct json_object *new_listing(const struct code_listing *listing)
{
	struct json_object *object = json_object_new_object();

	json_set(object, "vmid", json_given_number(listing->vmid));
	json_set(object, "pc", json_new_hex(listing->pc));
	json_set(object, "problem", json_new_text(listing->problem));
	json_set(object, "has_start", json_object_new_boolean(listing->has_start));
	json_set(object, "has_end", json_object_new_boolean(listing->has_end));

	struct json_object *lines = json_set(object, "lines", json_object_new_array());

	for (size_t i = 0; i < listing->count; i++) {
		const struct code_line *line = &listing->line[i];
		struct json_object *item = json_push(lines, json_object_new_object());

		json_set(item, "address", json_new_hex(line->address));
		json_set(item, "instruction", json_new_text(line->text));

		struct json_object *words = json_set(item, "words", json_object_new_array_ext((int)line->word_count));

		for (size_t word = 0; word < line->word_count; word++)
			json_push(words, json_new_hex(line->word[word]));
	}
	return object;
}

static struct json_object *new_shape(const struct wave_shape *shape)
{
	if (!shape->units)
		return NULL;

	struct json_object *object = json_object_new_object();

	json_set(object, "xccs", json_given_number(shape->xccs));
	json_set(object, "engines", json_given_number(shape->engines));
	json_set(object, "arrays", json_given_number(shape->arrays));
	json_set(object, "units", json_given_number(shape->units));

	struct json_object *fused = json_set(object, "fused", json_object_new_array());

	for (unsigned i = 0; i < shape->engines * shape->arrays; i++)
		json_push(fused, json_new_hex(shape->fused[i / shape->arrays][i % shape->arrays]));
	return object;
}

struct json_object *wave_capture_to_json(const struct wave_capture *capture, unsigned regs)
{
	struct json_object *document = json_new_document();

	json_set(document, "kind", json_new_text(CAPTURE_KIND));
	json_set(document, "gpu", json_given_text(capture->gpu));
	json_set(document, "name", json_given_text(capture->name));
	json_set(document, "gfx", json_new_text(capture->model.asic.chip->isa));
	json_set(document, "gfx_assumed", json_object_new_boolean(capture->chip_assumed));
	json_set(document, "simulated", json_object_new_boolean(capture->simulated));
	json_set(document, "time", json_given_text(capture->time));
	json_set(document, "halt_s", capture->halt_ns ? json_new_number(seconds_of(capture->halt_ns)) : NULL);
	json_set(document, "resumed", capture->resumed ? json_object_new_boolean(true) : NULL);
	json_set(document, "unread_slots", json_given_number((int64_t)capture->unread_slots));
	json_set(document, "shape", new_shape(&capture->shape));
	json_set(document, "wave_count", json_given_number((int64_t)capture->wave_count));
	shader_map_to_json(document, &capture->shaders);

	json_set(document, "notes", json_new_notes(&capture->notes));
	struct json_object *queues = json_set(document, "queues", json_object_new_array());
	struct json_object *groups = json_set(document, "groups", json_object_new_array());
	struct json_object *code = json_set(document, "code", json_object_new_array());
	struct json_object *waves = json_set(document, "waves", json_object_new_array());

	for (size_t i = 0; i < capture->queues.count; i++)
		json_push(queues, user_queue_to_json(&capture->queues.queue[i]));
	for (size_t i = 0; i < capture->listing_count; i++)
		json_push(code, new_listing(&capture->listing[i]));
	for (size_t i = 0; i < capture->group_count; i++) {
		const struct wave_group *group = &capture->group[i];

		json_push(groups, new_group(capture, group));
		for (size_t wave = 0; wave < group->count; wave++)
			json_push(waves, new_wave(capture, group, &group->wave[wave], regs));
	}
	return document;
}
