/* One wave. Every value is an int64_t that is UNKNOWN if it could not be read. */
#pragma once
#include "decode/waves/model.h"

#define UNKNOWN INT64_C(-1)
#define SLOT_NAME_MAX 48

struct wave_slot {
	uint8_t xcc, se, sh, unit, simd, wave; /* A unit is a CU, or from gfx10 a WGP. */
};

/* A ROCm wave's place in its dispatch. */
struct wave_origin {
	int64_t packet; /* The AQL packet's index in its queue. */
	int64_t workgroup[3], wave_in_group;
};

#define WAVE_ORIGIN_UNKNOWN ((struct wave_origin){ UNKNOWN, { UNKNOWN, UNKNOWN, UNKNOWN }, UNKNOWN })

struct wave {
	struct wave_slot slot;
	int64_t reg[WAVE_REGISTER_COUNT];
	int64_t vmid, pc;
	struct wave_origin origin;
	bool ended; /* While it was being read, so its later registers are unknown. */

	int64_t *scalar; /* NULL, or SCALARS_MAX values. */
	int64_t *vector; /* [register * vector_lanes + lane] */
	unsigned vector_count, vector_lanes;
};

/* With all its values unknown. */
struct wave wave_blank(struct wave_slot slot);
void wave_clear(struct wave *wave);

enum slot_content { SLOT_EMPTY, SLOT_WAVE, SLOT_ALL_ONES, SLOT_FOREIGN };

/* Fills a blank wave from the driver's reply, which an old kernel truncates. SLOT_FOREIGN is an unknown layout. */
enum slot_content wave_decode(const struct wave_model *model, const uint32_t *words, size_t count, struct wave *wave);
/* For a wave whose reg[] was filled by other means: discards impossible values, and derives the other fields. */
enum slot_content wave_settle(const struct wave_model *model, struct wave *wave);

/* UNKNOWN also if the chip lacks the field. */
int64_t wave_field(const struct wave_model *model, const struct wave *wave, enum wave_field field);
bool wave_is_halted(const struct wave_model *model, const struct wave *wave);
/* False if it is unknown. For 32 lanes, the upper half is 0. */
bool wave_exec(const struct wave_model *model, const struct wave *wave, uint64_t *exec);

/* The wave's allocation of each. */
int64_t wave_lanes(const struct wave_model *model, const struct wave *wave);
int64_t wave_sgpr_count(const struct wave_model *model, const struct wave *wave);
int64_t wave_vgpr_count(const struct wave_model *model, const struct wave *wave);

static inline int64_t wave_scalar(const struct wave *wave, size_t index)
{
	return wave->scalar ? wave->scalar[index] : UNKNOWN;
}

/* What a halted ROCm wave's trap temporaries say, if the firmware has set them up. `packet` is only the slot in the
 * queue. */
struct wave_origin wave_read_origin(const struct wave_model *model, const struct wave *wave);

void wave_set_scalar(struct wave *wave, size_t index, int64_t value);
/* Makes room for at least `count` VGPRs, of unknown value. The first call fixes the number of lanes. */
void wave_reserve_vectors(struct wave *wave, unsigned count, unsigned lanes);
void wave_forget_gprs(struct wave *wave);

/* se0.sh0.cu2.simd0.wave0; from gfx10 with sa and wgp; with `xcc`, that comes first. Returns `out`. */
char *wave_slot_name(char out[SLOT_NAME_MAX], const struct wave_model *model, struct wave_slot slot, bool xcc);
/* Either spelling, at the start of `text`. Returns what follows it, or NULL. */
const char *wave_slot_parse(const char *text, struct wave_slot *slot);
int wave_slot_compare(struct wave_slot a, struct wave_slot b);
