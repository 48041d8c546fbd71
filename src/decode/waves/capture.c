#include "decode/waves/capture.h"

#include <stdlib.h>

#include "base/memory.h"

void wave_capture_clear(struct wave_capture *capture)
{
	for (size_t i = 0; i < capture->wave_count; i++)
		wave_clear(&capture->wave[i]);
	for (size_t i = 0; i < capture->listing_count; i++)
		code_listing_clear(&capture->listing[i]);
	notes_clear(&capture->notes);
	shader_map_clear(&capture->shaders);
	user_queues_clear(&capture->queues);
	free(capture->wave);
	free(capture->listing);
	free(capture->group);
	*capture = (struct wave_capture){ 0 };
}

void wave_capture_add(struct wave_capture *capture, struct wave *wave)
{
	if (capture->wave_count < CAPTURE_WAVES_MAX) {
		*ARRAY_APPEND(capture->wave, capture->wave_count, capture->wave_capacity) = *wave;
		return;
	}
	wave_clear(wave);
	wave_capture_note(capture, "there are more than %d waves: the rest are left out", CAPTURE_WAVES_MAX);
}

void wave_capture_add_listing(struct wave_capture *capture, const struct code_listing *listing)
{
	*ARRAY_APPEND(capture->listing, capture->listing_count, capture->listing_capacity) = *listing;
}

const struct code_listing *wave_capture_find_code(const struct wave_capture *capture, int64_t vmid, int64_t pc)
{
	const struct code_listing *found = NULL;

	for (size_t i = 0; pc != UNKNOWN && i < capture->listing_count; i++) {
		const struct code_listing *listing = &capture->listing[i];

		if (listing->vmid != vmid)
			continue;
		if (listing->pc == (uint64_t)pc)
			return listing;
		if (!found && code_listing_find(listing, (uint64_t)pc))
			found = listing;
	}
	return found;
}

/* As unsigned numbers, so that UNKNOWN comes last. */
static int compare(int64_t a, int64_t b)
{
	return ((uint64_t)a > (uint64_t)b) - ((uint64_t)a < (uint64_t)b);
}

static int by_place(const void *left, const void *right)
{
	const struct wave *a = left, *b = right;

	return compare(a->vmid, b->vmid) ?: compare(a->pc, b->pc) ?: wave_slot_compare(a->slot, b->slot);
}

static int by_size(const void *left, const void *right)
{
	const struct wave_group *a = left, *b = right;

	return compare((int64_t)b->count, (int64_t)a->count) ?: by_place(a->wave, b->wave);
}

static void describe(const struct wave_capture *capture, struct wave_group *group)
{
	size_t votes[WAIT_SETS] = { 0 };

	group->code = wave_capture_find_code(capture, group->vmid, group->pc);
	group->line = group->code ? code_listing_find(group->code, (uint64_t)group->pc) : NULL;
	for (size_t i = 0; i < group->count; i++) {
		unsigned waits = wave_waits_for(&capture->model, &group->wave[i], group->code);

		if (++votes[waits] > votes[group->waits])
			group->waits = waits;
	}
}

void wave_capture_group(struct wave_capture *capture)
{
	struct wave_group *group = NULL;

	capture->group = memory_resize(capture->group, capture->wave_count, sizeof(*capture->group));
	capture->group_count = 0;
	if (!capture->wave_count)
		return;
	qsort(capture->wave, capture->wave_count, sizeof(*capture->wave), by_place);
	for (struct wave *wave = capture->wave; wave < capture->wave + capture->wave_count; wave++) {
		if (!group || group->vmid != wave->vmid || group->pc != wave->pc) {
			group = &capture->group[capture->group_count++];
			*group = (struct wave_group){ .vmid = wave->vmid, .pc = wave->pc, .wave = wave };
		}
		group->count++;
	}
	qsort(capture->group, capture->group_count, sizeof(*capture->group), by_size);
	for (size_t i = 0; i < capture->group_count; i++)
		describe(capture, &capture->group[i]);
}

char *wave_capture_slot_name(char out[SLOT_NAME_MAX], const struct wave_capture *capture, const struct wave *wave)
{
	return wave_slot_name(out, &capture->model, wave->slot, capture->shape.xccs > 1 || wave->slot.xcc);
}

const struct wave_process *wave_capture_process(const struct wave_capture *capture, const struct wave *wave)
{
	if (wave->vmid == UNKNOWN || wave->slot.xcc >= SHAPE_XCCS_MAX)
		return NULL;

	const struct wave_process *process = &capture->process[wave->slot.xcc][wave->vmid];

	return process->pid ? process : NULL;
}

const char *wave_group_instruction(const struct wave_group *group)
{
	return group->line ? group->line->text : NULL;
}

size_t wave_shape_slots(const struct wave_shape *shape, const struct wave_model *model)
{
	return (size_t)shape->xccs * shape->engines * shape->arrays * shape->units * SIMDS_PER_UNIT *
	       model->layout->slots_per_simd;
}
