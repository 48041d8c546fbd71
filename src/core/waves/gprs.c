#include "core/waves/gprs.h"

#include <string.h>

#include "decode/waves/capture_json.h"

/* More than can be read in one halt, and small enough that the saved capture still loads. */
#define VECTOR_WORDS_MAX (1 << 21)

struct reader {
	struct wave_probe *probe;
	struct gpr_budget budget;
	unsigned regs;
	bool out_of_time;
	size_t vector_words;
	size_t moved;
	int error;
};

static bool within_budget(struct reader *reader)
{
	reader->out_of_time = reader->out_of_time || !reader->budget.has_time(reader->budget.context);
	return !reader->out_of_time;
}

static bool succeeded(struct reader *reader, int status)
{
	if (!reader->error)
		reader->error = status;
	return within_budget(reader) && !status;
}

/* Another tool may resume a wave, and then its GPRs are garbage, or another wave's. */
static void keep_if_unmoved(struct reader *reader, struct wave *wave)
{
	struct wave now;
	int content = wave_probe_read(reader->probe, wave->slot, &now);

	if (content == SLOT_WAVE && wave_is_halted(&reader->probe->model, &now) && now.pc == wave->pc &&
	    now.vmid == wave->vmid)
		return;
	wave_forget_gprs(wave);
	reader->moved++;
}

static bool read_scalars(struct reader *reader, struct wave *wave)
{
	const struct wave_model *model = &reader->probe->model;
	int64_t sgprs = wave_sgpr_count(model, wave);
	uint32_t words[SCALARS_MAX];

	if (!(reader->regs & (REGS_SCALAR | REGS_SYSTEM)) ||
	    !succeeded(reader, wave_probe_read_scalars(reader->probe, wave->slot, words, SCALARS_MAX)))
		return false;
	for (unsigned i = 0; i < SCALARS_MAX; i++)
		if (i < sgprs || i == VCC_INDEX || i == VCC_INDEX + 1 || i >= model->layout->first_ttmp)
			wave_set_scalar(wave, i, words[i]);
	return true;
}

static bool wants_vectors(const struct reader *reader, const struct wave *wave)
{
	const struct wave_model *model = &reader->probe->model;

	return reader->regs & REGS_VECTOR && model->layout->vgprs_readable && wave_vgpr_count(model, wave) > 0 &&
	       wave_lanes(model, wave) != UNKNOWN;
}

static bool read_vectors(struct reader *reader, struct wave *wave)
{
	if (!wants_vectors(reader, wave) || reader->vector_words >= VECTOR_WORDS_MAX)
		return false;

	unsigned count = (unsigned)wave_vgpr_count(&reader->probe->model, wave);
	unsigned lanes = (unsigned)wave_lanes(&reader->probe->model, wave), lane = 0;
	uint32_t words[VGPRS_MAX];

	for (; lane < lanes && succeeded(reader, wave_probe_read_lane(reader->probe, wave->slot, lane, words, count));
	     lane++) {
		wave_reserve_vectors(wave, count, lanes);
		for (unsigned i = 0; i < count; i++)
			wave->vector[i * lanes + lane] = words[i];
	}
	reader->vector_words += count * lane;
	return lane > 0;
}

enum pass { FIRST_WAVES, OTHERS_SCALARS, OTHERS_VECTORS, PASS_COUNT };

static void read_group(struct reader *reader, const struct wave_group *group, enum pass pass)
{
	bool leader = true;

	for (struct wave *wave = group->wave; wave < group->wave + group->count; wave++) {
		if (!wave_is_halted(&reader->probe->model, wave))
			continue;
		if (leader == (pass == FIRST_WAVES) && within_budget(reader)) {
			bool scalars = pass != OTHERS_VECTORS && read_scalars(reader, wave);
			bool vectors = pass != OTHERS_SCALARS && !reader->out_of_time && read_vectors(reader, wave);

			if (scalars || vectors)
				keep_if_unmoved(reader, wave);
		}
		leader = false;
	}
}

static bool is_incomplete(const struct reader *reader, const struct wave *wave)
{
	return (reader->regs & (REGS_SCALAR | REGS_SYSTEM) && !wave->scalar) ||
	       (wants_vectors(reader, wave) &&
		(!wave->vector || wave->vector[wave->vector_count * wave->vector_lanes - 1] == UNKNOWN));
}

void wave_read_gprs(struct wave_probe *probe, struct wave_capture *capture, unsigned regs, struct gpr_budget budget)
{
	struct reader reader = { .probe = probe, .budget = budget, .regs = regs };
	size_t incomplete = 0;

	for (enum pass pass = 0; pass < PASS_COUNT; pass++)
		for (size_t i = 0; i < capture->group_count; i++)
			read_group(&reader, &capture->group[i], pass);
	for (size_t i = 0; i < capture->wave_count; i++)
		incomplete +=
			wave_is_halted(&probe->model, &capture->wave[i]) && is_incomplete(&reader, &capture->wave[i]);
	if (incomplete)
		wave_capture_note(capture, "GPRs are missing for %zu of the halted waves: %s", incomplete,
				  reader.error	       ? strerror(-reader.error)
				  : reader.out_of_time ? "the halt timed out first"
				  : reader.moved       ? "they resumed while being read"
						       : "the capture's size limit was reached");
}
