/* One chip's wave registers: their order in the driver's reply, and the positions of their fields. */
#pragma once
#include "asicdb/asicdb.h"
#include "base/error.h"

/* clang-format off */
#define EACH_WAVE_REGISTER(X) \
	X(STATUS) X(PC_LO) X(PC_HI) X(EXEC_LO) X(EXEC_HI) X(HW_ID) X(HW_ID1) X(HW_ID2) X(INST_DW0) X(INST_DW1) \
	X(GPR_ALLOC) X(LDS_ALLOC) X(TRAPSTS) X(IB_STS) X(IB_STS2) X(TBA_LO) X(TBA_HI) X(TMA_LO) X(TMA_HI) X(IB_DBG0) \
	X(IB_DBG1) X(M0) X(MODE) X(STATE_PRIV) X(EXCP_FLAG_PRIV) X(EXCP_FLAG_USER) X(TRAP_CTRL) X(ACTIVE) \
	X(VALID_AND_IDLE) X(DVGPR_ALLOC_LO) X(DVGPR_ALLOC_HI) X(SCHED_MODE)
/* clang-format on */

/* Each generation's driver returns a subset of these, in this order. */
#define WAVE_REGISTER_ID(name) WAVE_##name,
enum wave_register { EACH_WAVE_REGISTER(WAVE_REGISTER_ID) WAVE_REGISTER_COUNT };
/* The kernel's: "SQ_WAVE_STATUS". */
extern const char *const wave_register_names[WAVE_REGISTER_COUNT];

/* The fields that wavetop acts on, wherever a generation keeps them. */
enum wave_field {
	FIELD_VALID,
	FIELD_HALT,
	FIELD_FATAL_HALT,
	FIELD_TRAP,
	FIELD_IN_BARRIER,
	FIELD_NO_VGPRS,
	FIELD_WAVE64,
	FIELD_ME,
	FIELD_PIPE,
	FIELD_QUEUE,
	FIELD_VMID,
	FIELD_VGPR_SIZE,
	FIELD_ACCV_OFFSET,
	FIELD_SGPR_SIZE,
	FIELD_DX10_CLAMP,
	FIELD_LOAD_COUNT,
	FIELD_LOAD_COUNT_HIGH,
	FIELD_STORE_COUNT,
	FIELD_SAMPLE_COUNT,
	FIELD_BVH_COUNT,
	FIELD_EXPORT_COUNT,
	FIELD_LDS_COUNT,
	FIELD_LDS_COUNT_BIT4,
	FIELD_LDS_COUNT_BIT5,
	FIELD_SCALAR_COUNT,
	WAVE_FIELD_COUNT
};

#define SIMDS_PER_UNIT 4
#define SGPRS_MAX 106
#define VCC_INDEX 106
#define SCALARS_MAX 124 /* SGPRs, VCC and trap temporaries share one space of indices. */
#define VGPRS_MAX 1024
#define LANES_MAX 64

struct wave_layout {
	uint32_t from_version; /* Of the graphics IP. */
	uint32_t type; /* The first word of the driver's reply. */
	uint64_t registers; /* A bit for each enum wave_register. */
	unsigned slots_per_simd;
	unsigned sgpr_shift; /* Of SGPR_SIZE + 1; 0 if every wave has SGPRS_MAX. */
	unsigned vgpr_shift;
	unsigned first_ttmp;
	bool vgprs_readable;
	bool wgps; /* Slots are in work-group processors and shader arrays, and waves may have 32 lanes. */
	bool pc_after_wait; /* A waiting wave's PC is usually past the instruction that it waits in. */
};

/* Plain data, which may be copied. */
struct wave_model {
	struct asic asic;
	const struct wave_layout *layout;
	struct wave_field_place {
		enum wave_register reg;
		struct asic_field bits; /* The mask is 0 if the chip lacks the field. */
	} field[WAVE_FIELD_COUNT];
};

/* Fails for NULL, and for a chip whose waves are unknown. */
int wave_model_init(struct wave_model *model, const struct asic_chip *chip, struct error *err);

static inline bool wave_model_has(const struct wave_model *model, enum wave_register reg)
{
	return model->layout->registers >> reg & 1;
}
