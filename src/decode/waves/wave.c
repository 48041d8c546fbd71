#include "decode/waves/wave.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "decode/vm/reader.h"

/* What the hardware returns for a wave that does not exist. */
#define ABSENT INT64_C(0xbebebeef)
#define ALL_ONES INT64_C(0xffffffff)

/* Registers in which neither ABSENT nor all ones is a valid value. */
static const bool shows_wave_end[WAVE_REGISTER_COUNT] = {
	[WAVE_PC_LO] = true,	      [WAVE_PC_HI] = true,	    [WAVE_HW_ID] = true,     [WAVE_HW_ID1] = true,
	[WAVE_HW_ID2] = true,	      [WAVE_GPR_ALLOC] = true,	    [WAVE_LDS_ALLOC] = true, [WAVE_TRAPSTS] = true,
	[WAVE_IB_STS] = true,	      [WAVE_IB_STS2] = true,	    [WAVE_MODE] = true,	     [WAVE_STATE_PRIV] = true,
	[WAVE_EXCP_FLAG_PRIV] = true, [WAVE_EXCP_FLAG_USER] = true, [WAVE_TRAP_CTRL] = true,
};

struct wave wave_blank(struct wave_slot slot)
{
	struct wave wave = { .slot = slot, .vmid = UNKNOWN, .pc = UNKNOWN, .origin = WAVE_ORIGIN_UNKNOWN };

	for (size_t i = 0; i < WAVE_REGISTER_COUNT; i++)
		wave.reg[i] = UNKNOWN;
	return wave;
}

void wave_forget_gprs(struct wave *wave)
{
	free(wave->scalar);
	free(wave->vector);
	wave->scalar = wave->vector = NULL;
	wave->vector_count = wave->vector_lanes = 0;
}

void wave_clear(struct wave *wave)
{
	wave_forget_gprs(wave);
	*wave = wave_blank(wave->slot);
}

static void forget_from(struct wave *wave, size_t first)
{
	int64_t rubbish = wave->reg[first];

	while (first > WAVE_PC_LO && (wave->reg[first - 1] == rubbish || wave->reg[first - 1] == UNKNOWN))
		first--;
	for (size_t i = first; i < WAVE_REGISTER_COUNT; i++)
		wave->reg[i] = UNKNOWN;
	/* These two show the pattern with some bits masked, so the wave may already have ended when they were read. */
	wave->reg[WAVE_TRAPSTS] = wave->reg[WAVE_IB_STS] = UNKNOWN;
	wave->ended = true;
}

enum slot_content wave_settle(const struct wave_model *model, struct wave *wave)
{
	int64_t *reg = wave->reg;

	if (reg[WAVE_STATUS] == ALL_ONES)
		return SLOT_ALL_ONES;
	if (wave_field(model, wave, FIELD_VALID) == 0)
		return SLOT_EMPTY;
	for (size_t i = 0; i < WAVE_REGISTER_COUNT; i++)
		if (shows_wave_end[i] && (reg[i] == ABSENT || reg[i] == ALL_ONES))
			forget_from(wave, i);
	for (size_t i = WAVE_DVGPR_ALLOC_LO; i <= WAVE_DVGPR_ALLOC_HI; i++)
		if (reg[i] == ABSENT)
			reg[i] = UNKNOWN;
	wave->vmid = wave_field(model, wave, FIELD_VMID);
	wave->pc = reg[WAVE_PC_LO] < 0 || reg[WAVE_PC_HI] < 0
			   ? UNKNOWN
			   : (int64_t)vm_address_in(asic_has_wide_addresses(model->asic.chip->gc_version),
						    (uint64_t)reg[WAVE_PC_HI] << 32 | (uint64_t)reg[WAVE_PC_LO]);
	return SLOT_WAVE;
}

enum slot_content wave_decode(const struct wave_model *model, const uint32_t *words, size_t count, struct wave *wave)
{
	size_t used = 1;

	if (count < 2 || words[0] != model->layout->type)
		return count && words[0] == ALL_ONES ? SLOT_ALL_ONES : SLOT_FOREIGN;
	for (enum wave_register reg = 0; reg < WAVE_REGISTER_COUNT && used < count; reg++)
		if (wave_model_has(model, reg))
			wave->reg[reg] = words[used++];
	return wave_settle(model, wave);
}

int64_t wave_field(const struct wave_model *model, const struct wave *wave, enum wave_field field)
{
	const struct wave_field_place *place = &model->field[field];
	int64_t value = wave->reg[place->reg];

	return place->bits.mask && value != UNKNOWN ? asic_field_value(place->bits, (uint32_t)value) : UNKNOWN;
}

bool wave_is_halted(const struct wave_model *model, const struct wave *wave)
{
	return !wave->ended &&
	       (wave_field(model, wave, FIELD_HALT) == 1 || wave_field(model, wave, FIELD_FATAL_HALT) == 1);
}

bool wave_exec(const struct wave_model *model, const struct wave *wave, uint64_t *exec)
{
	int64_t low = wave->reg[WAVE_EXEC_LO], high = wave_lanes(model, wave) == 32 ? 0 : wave->reg[WAVE_EXEC_HI];

	*exec = (uint64_t)high << 32 | (uint32_t)low;
	return low != UNKNOWN && high != UNKNOWN;
}

int64_t wave_lanes(const struct wave_model *model, const struct wave *wave)
{
	int64_t wide = model->layout->wgps ? wave_field(model, wave, FIELD_WAVE64) : 1;

	return wide == UNKNOWN ? UNKNOWN : 32 << wide;
}

int64_t wave_sgpr_count(const struct wave_model *model, const struct wave *wave)
{
	int64_t size = wave_field(model, wave, FIELD_SGPR_SIZE);

	if (!model->layout->sgpr_shift)
		return SGPRS_MAX;
	return size == UNKNOWN ? UNKNOWN : MIN((size + 1) << model->layout->sgpr_shift, SGPRS_MAX);
}

int64_t wave_vgpr_count(const struct wave_model *model, const struct wave *wave)
{
	int64_t size = wave_field(model, wave, FIELD_VGPR_SIZE);

	if (wave_field(model, wave, FIELD_NO_VGPRS) == 1)
		return 0;
	return size == UNKNOWN ? UNKNOWN : MIN((size + 1) << model->layout->vgpr_shift, VGPRS_MAX);
}

static int64_t ttmp_bits(const struct wave_model *model, const struct wave *wave, unsigned ttmp, unsigned shift,
			 unsigned bits)
{
	int64_t value = wave_scalar(wave, model->layout->first_ttmp + ttmp);

	return value == UNKNOWN ? UNKNOWN : value >> shift & ((INT64_C(1) << bits) - 1);
}

/* The fields are those of ROCdbgapi 6.4's architecture.cpp, which ends at gfx12.0. Inside a trap handler the registers
 * may hold other things. */
struct wave_origin wave_read_origin(const struct wave_model *model, const struct wave *wave)
{
	const struct asic_chip *chip = model->asic.chip;
	struct wave_origin origin = WAVE_ORIGIN_UNKNOWN;

	if (chip->gfx_major < 9 || wave_field(model, wave, FIELD_TRAP) == 1)
		return origin;
	if (chip->gfx_major < 12) {
		origin.packet =
			asic_has_xccs(chip) ? ttmp_bits(model, wave, 11, 6, 25) : ttmp_bits(model, wave, 6, 0, 25);
		for (unsigned i = 0; i < 3; i++)
			origin.workgroup[i] = ttmp_bits(model, wave, 8 + i, 0, 32);
		origin.wave_in_group = ttmp_bits(model, wave, 11, 0, 6);
		return origin;
	}
	origin.packet = ttmp_bits(model, wave, 8, 0, 25);
	origin.wave_in_group = ttmp_bits(model, wave, 8, 25, 5);
	/* On GC 12.1 the others count clusters of work-groups. */
	if (origin.packet == UNKNOWN || asic_has_wide_addresses(chip->gc_version))
		return origin;
	origin.workgroup[0] = ttmp_bits(model, wave, 9, 0, 32);
	for (unsigned i = 0; i < 2; i++)
		origin.workgroup[1 + i] = ttmp_bits(model, wave, 8, 30, 1) ? ttmp_bits(model, wave, 7, 16 * i, 16) : 0;
	return origin;
}

static int64_t *grow_unknown(int64_t *values, size_t from, size_t to)
{
	values = memory_resize(values, to, sizeof(*values));
	for (size_t i = from; i < to; i++)
		values[i] = UNKNOWN;
	return values;
}

void wave_set_scalar(struct wave *wave, size_t index, int64_t value)
{
	if (index >= SCALARS_MAX || value == UNKNOWN)
		return;
	if (!wave->scalar)
		wave->scalar = grow_unknown(NULL, 0, SCALARS_MAX);
	wave->scalar[index] = value;
}

void wave_reserve_vectors(struct wave *wave, unsigned count, unsigned lanes)
{
	if (count <= wave->vector_count)
		return;
	wave->vector_lanes = wave->vector_lanes ?: lanes;
	wave->vector = grow_unknown(wave->vector, wave->vector_count * wave->vector_lanes, count * wave->vector_lanes);
	wave->vector_count = count;
}

char *wave_slot_name(char out[SLOT_NAME_MAX], const struct wave_model *model, struct wave_slot slot, bool xcc)
{
	bool wgps = model->layout->wgps;

	*out = '\0';
	if (xcc)
		text_append(out, SLOT_NAME_MAX, "xcc%u.", slot.xcc);
	return text_append(out, SLOT_NAME_MAX, "se%u.%s%u.%s%u.simd%u.wave%u", slot.se, wgps ? "sa" : "sh", slot.sh,
			   wgps ? "wgp" : "cu", slot.unit, slot.simd, slot.wave);
}

static const char *parse_part(const char *text, const char *name, const char *other_name, uint8_t *number)
{
	const char *digits = text ? text_after(text, name) ?: text_after(text, other_name) : NULL;
	char *end;

	if (!digits || !isdigit((unsigned char)*digits))
		return NULL;

	unsigned long value = strtoul(digits, &end, 10);

	*number = (uint8_t)value;
	return value <= UINT8_MAX ? end : NULL;
}

const char *wave_slot_parse(const char *text, struct wave_slot *slot)
{
	*slot = (struct wave_slot){ 0 };

	const char *after_xcc = parse_part(text, "xcc", "xcc", &slot->xcc);

	text = parse_part(after_xcc ?: text, "se", ".se", &slot->se);
	text = parse_part(text, ".sh", ".sa", &slot->sh);
	text = parse_part(text, ".cu", ".wgp", &slot->unit);
	text = parse_part(text, ".simd", ".simd", &slot->simd);
	return parse_part(text, ".wave", ".wave", &slot->wave);
}

int wave_slot_compare(struct wave_slot a, struct wave_slot b)
{
	return memcmp(&a, &b, sizeof(a));
}
