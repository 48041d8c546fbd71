#include "decode/waves/model.h"

#include <errno.h>

#include "base/memory.h"

#define NEWEST_GFX 12

#define NAME(name) "SQ_WAVE_" #name,
const char *const wave_register_names[WAVE_REGISTER_COUNT] = { EACH_WAVE_REGISTER(NAME) };

/* From each gfx_v*_read_wave_data(). */
#define R(name) (UINT64_C(1) << WAVE_##name)
#define COMMON \
	(R(STATUS) | R(PC_LO) | R(PC_HI) | R(EXEC_LO) | R(EXEC_HI) | R(GPR_ALLOC) | R(LDS_ALLOC) | R(IB_STS) | R(M0) | \
	 R(MODE))
#define GFX9 (COMMON | R(HW_ID) | R(INST_DW0) | R(INST_DW1) | R(TRAPSTS) | R(IB_DBG0))
#define GFX6 (GFX9 | R(TBA_LO) | R(TBA_HI) | R(TMA_LO) | R(TMA_HI))
#define GFX11 (COMMON | R(HW_ID1) | R(HW_ID2) | R(TRAPSTS) | R(IB_STS2) | R(IB_DBG1))
#define GFX10 (GFX11 | R(INST_DW0))
#define GFX12 \
	((GFX11 & ~R(TRAPSTS)) | R(STATE_PRIV) | R(EXCP_FLAG_PRIV) | R(EXCP_FLAG_USER) | R(TRAP_CTRL) | R(ACTIVE) | \
	 R(VALID_AND_IDLE) | R(DVGPR_ALLOC_LO) | R(DVGPR_ALLOC_HI) | R(SCHED_MODE))

/* The register counts are those of amdkfd/cwsr_trap_handler_*.asm. Newest first. */
static const struct wave_layout layouts[] = {
	/* version, type, registers, slots, SGPR shift, VGPR shift, first ttmp, VGPRs readable, WGPs, PC after wait */
	{ ASIC_VERSION(12, 0, 0), 4, GFX12, 16, 0, 2, 108, true, true, true },
	{ ASIC_VERSION(11, 0, 0), 3, GFX11, 16, 0, 2, 108, true, true, false },
	{ ASIC_VERSION(10, 3, 0), 2, GFX10, 16, 0, 2, 108, true, true, false },
	{ ASIC_VERSION(10, 0, 0), 2, GFX10, 20, 0, 2, 108, true, true, false },
	{ ASIC_VERSION(9, 4, 2), 1, GFX9, 10, 4, 3, 108, true, false, false },
	{ ASIC_VERSION(9, 0, 0), 1, GFX9, 10, 4, 2, 108, true, false, false },
	{ ASIC_VERSION(8, 0, 0), 0, GFX6, 10, 4, 2, 112, false, false, false },
	{ 0, 0, GFX6, 10, 3, 2, 112, false, false, false },
};

/* A field that moved between generations has a row for each location; a chip has at most one of them. */
static const struct {
	enum wave_field field;
	enum wave_register reg;
	const char *name;
} homes[] = {
	{ FIELD_VALID, WAVE_STATUS, "VALID" },
	{ FIELD_HALT, WAVE_STATUS, "HALT" },
	{ FIELD_HALT, WAVE_STATE_PRIV, "HALT" },
	{ FIELD_FATAL_HALT, WAVE_STATUS, "FATAL_HALT" },
	{ FIELD_TRAP, WAVE_STATUS, "TRAP" },
	{ FIELD_IN_BARRIER, WAVE_STATUS, "IN_BARRIER" },
	{ FIELD_NO_VGPRS, WAVE_STATUS, "NO_VGPRS" },
	{ FIELD_WAVE64, WAVE_STATUS, "WAVE64" },
	{ FIELD_WAVE64, WAVE_IB_STS2, "WAVE64" },
	{ FIELD_ME, WAVE_HW_ID, "ME_ID" },
	{ FIELD_ME, WAVE_HW_ID2, "ME_ID" },
	{ FIELD_PIPE, WAVE_HW_ID, "PIPE_ID" },
	{ FIELD_PIPE, WAVE_HW_ID2, "PIPE_ID" },
	{ FIELD_QUEUE, WAVE_HW_ID, "QUEUE_ID" },
	{ FIELD_QUEUE, WAVE_HW_ID2, "QUEUE_ID" },
	{ FIELD_VMID, WAVE_HW_ID, "VM_ID" },
	{ FIELD_VMID, WAVE_HW_ID2, "VM_ID" },
	{ FIELD_VGPR_SIZE, WAVE_GPR_ALLOC, "VGPR_SIZE" },
	{ FIELD_ACCV_OFFSET, WAVE_GPR_ALLOC, "ACCV_OFFSET" },
	{ FIELD_SGPR_SIZE, WAVE_GPR_ALLOC, "SGPR_SIZE" },
	{ FIELD_DX10_CLAMP, WAVE_MODE, "DX10_CLAMP" },
	{ FIELD_LOAD_COUNT, WAVE_IB_STS, "VM_CNT" },
	{ FIELD_LOAD_COUNT, WAVE_IB_STS, "LOAD_CNT" },
	{ FIELD_LOAD_COUNT_HIGH, WAVE_IB_STS, "VM_CNT_HI" },
	{ FIELD_STORE_COUNT, WAVE_IB_STS, "VS_CNT" },
	{ FIELD_STORE_COUNT, WAVE_IB_STS, "STORE_CNT" },
	{ FIELD_SAMPLE_COUNT, WAVE_IB_STS, "SAMPLE_CNT" },
	{ FIELD_BVH_COUNT, WAVE_IB_STS, "BVH_CNT" },
	{ FIELD_EXPORT_COUNT, WAVE_IB_STS, "EXP_CNT" },
	{ FIELD_LDS_COUNT, WAVE_IB_STS, "LGKM_CNT" },
	{ FIELD_LDS_COUNT, WAVE_IB_STS, "DS_CNT" },
	{ FIELD_LDS_COUNT_BIT4, WAVE_IB_STS, "LGKM_CNT_BIT4" },
	{ FIELD_LDS_COUNT_BIT5, WAVE_IB_STS, "LGKM_CNT_BIT5" },
	{ FIELD_SCALAR_COUNT, WAVE_IB_STS2, "KM_CNT" },
};

int wave_model_init(struct wave_model *model, const struct asic_chip *chip, struct error *err)
{
	if (!chip || chip->gfx_major > NEWEST_GFX)
		return error_set(err, -ENOTSUP,
				 "this chip's waves are unknown to wavetop: a newer release may know them");

	uint32_t version = MAX(chip->gc_version, ASIC_VERSION(chip->gfx_major, 0, 0));

	*model = (struct wave_model){ .layout = layouts };
	while (model->layout->from_version > version)
		model->layout++;
	asic_init(&model->asic, chip);
	for (size_t i = 0; i < ARRAY_SIZE(homes); i++) {
		struct asic_register reg;
		struct asic_field bits;

		if (wave_model_has(model, homes[i].reg) &&
		    asic_find_register(&model->asic, wave_register_names[homes[i].reg], &reg) &&
		    asic_find_field(&reg, homes[i].name, &bits))
			model->field[homes[i].field] = (struct wave_field_place){ homes[i].reg, bits };
	}
	if (!model->field[FIELD_VALID].bits.mask)
		return error_set(err, -ENOTSUP, "%s: SQ_WAVE_STATUS is not in the register database", chip->name);
	return 0;
}
