/* Offsets and fields are those of the kernel's include/asic_reg. */
#include "sim/card/registers.h"

#include "base/memory.h"
#include "sim/machine.h"
#include "sim/shader/memory.h"
#include "sim/shader/queue.h"

#define BIT(number) (UINT32_C(1) << (number))
#define ANY (BLOCK(GUI) | BLOCK(DMA))
#define MEMORY (BLOCK(TA) | BLOCK(DB) | BLOCK(CB) | BLOCK(DMA) | BLOCK(VIDEO))
#define PIXELS (BLOCK(DB) | BLOCK(CB))
#define GB_ADDR_CONFIG 0x263e
#define TA_STATUS 0x2548
#define SRIOV_SLICE_NS (6 * MILLISECOND)

/* While any of `blocks` is busy, `bits` are inverted from their idle value. A list ends with no blocks. */
struct flip {
	unsigned blocks;
	uint32_t bits;
	unsigned first_gfx, last_gfx;
};

/* clang-format off */
static const struct flip grbm[] = {
	{ BLOCK(GUI), BIT(31) | BIT(29), 6, 12 }, /* GUI_ACTIVE, CP */
	{ ANY, BIT(27), 11, 12 }, /* ANY_ACTIVE */
	{ BLOCK(BARRIER), BIT(28), 6, 12 },
	{ BLOCK(GE), BIT(17) | BIT(18) | BIT(19), 6, 9 }, /* VGT, IA */
	{ BLOCK(GE), BIT(16) | BIT(21), 7, 12 }, /* WD, then GE */
	{ BLOCK(PA), BIT(25), 6, 12 },
	{ BLOCK(SC), BIT(24) | BIT(23), 6, 12 }, /* With BCI. */
	{ BLOCK(SC), BIT(11), 12, 12 }, /* SC_CLEAN */
	{ BLOCK(SPI), BIT(22), 6, 12 },
	{ BLOCK(TA), BIT(14), 6, 12 },
	{ BLOCK(SX), BIT(20), 6, 12 },
	{ BLOCK(DB), BIT(26) | BIT(12), 6, 12 }, /* With DB_CLEAN. */
	{ BLOCK(CB), BIT(30) | BIT(13), 6, 12 },
	{ 0 },
};
static const struct flip grbm2[] = {
	{ BLOCK(TA), BIT(9), 6, 6 }, { BLOCK(TA), BIT(25), 7, 9 }, { BLOCK(TA), BIT(27), 10, 12 }, /* TC, then TCP */
	{ BLOCK(TA) | PIXELS, BIT(15) | BIT(16), 9, 12 }, /* UTCL2, EA */
	{ PIXELS, BIT(17), 9, 11 }, /* RMI */
	{ BLOCK(DMA), BIT(21), 10, 12 },
	{ BLOCK(GUI), BIT(28), 7, 12 }, { BLOCK(COMPUTE_QUEUE), BIT(29), 7, 12 }, { BLOCK(GFX_QUEUE), BIT(30), 7, 12 },
	{ 0 },
};
static const struct flip shader_engine[] = {
	{ BLOCK(GE), BIT(23), 6, 9 }, /* VGT */
	{ BLOCK(PA), BIT(24), 6, 12 },
	{ BLOCK(SC), BIT(29) | BIT(22), 6, 12 },
	{ BLOCK(SC), BIT(0), 12, 12 },
	{ BLOCK(SPI), BIT(27), 6, 12 },
	{ BLOCK(TA), BIT(25), 6, 12 },
	{ BLOCK(TA), BIT(3) | BIT(4) | BIT(5), 10, 12 }, /* UTCL1, TCP, GL1CC */
	{ BLOCK(SX), BIT(26), 6, 12 },
	{ BLOCK(DB), BIT(30) | BIT(1), 6, 12 },
	{ BLOCK(CB), BIT(31) | BIT(2), 6, 12 },
	{ PIXELS, BIT(21), 9, 11 },
	{ 0 },
};
static const struct flip srbm[] = {
	{ MEMORY, BIT(8) | BIT(9) | BIT(10) | BIT(11) | BIT(12), 6, 8 }, /* VMC, MCB, MCC, MCD */
	{ BLOCK(VIDEO), BIT(19), 6, 8 },
	{ 0 },
};
static const struct flip srbm2[] = { { BLOCK(DMA), BIT(5), 6, 8 }, { 0 } };
static const struct flip cp[] = {
	{ BLOCK(GFX_QUEUE), BIT(31) | BIT(17) | BIT(16) | BIT(15) | BIT(10), 6, 12 }, /* CP, ME, MEQ, PFP, ROQ */
	{ BLOCK(BARRIER), BIT(21), 6, 12 }, /* SURFACE_SYNC */
	{ 0 },
};
static const struct flip cp_stalled2[] = { { BLOCK(BARRIER), BIT(15), 6, 12 }, { 0 } }; /* On a partial flush. */
static const struct flip cpc[] = { { BLOCK(COMPUTE_QUEUE), BIT(31) | BIT(6) | BIT(2) | BIT(0), 7, 12 }, { 0 } };
static const struct flip cpf[] = {
	{ BLOCK(GUI), BIT(31) | BIT(1), 7, 12 },
	{ BLOCK(GFX_QUEUE), BIT(26) | BIT(6), 8, 12 }, { BLOCK(COMPUTE_QUEUE), BIT(27) | BIT(15), 8, 12 },
	{ 0 },
};
static const struct flip texture[] = { { BLOCK(TA), 0xff000000, 6, 12 }, { 0 } };
static const struct flip geometry[] = { { BLOCK(GE), 0x6f, 6, 9 }, { 0 } }; /* No tessellation, no geometry shader. */
/* GFX_CLOCK_STATUS and GFX_LS_STATUS; the power bits stay set. */
static const struct flip gating[] = { { BLOCK(GUI), BIT(2) | BIT(3), 7, 12 }, { 0 } };
/* IDLE, RB_EMPTY, IB_CMD_IDLE, INSIDE_IB, EX_IDLE, MC_WR_IDLE, MC_RD_IDLE */
static const struct flip dma[] = { { BLOCK(DMA), 0x82645, 6, 12 }, { 0 } };
static const struct flip nothing[] = { { 0 } };

#define DMA_AT_REST 0x46dee557
enum { AMDGPU = 1, RADEON = 2, BOTH = 3 };

static const struct status {
	uint32_t offset;
	unsigned first_gfx, last_gfx;
	unsigned allowed; /* *_allowed_read_registers, and radeon's *_get_allowed_info_register() */
	uint32_t at_rest;
	unsigned engine; /* The shader engine that it reports on, plus 1. */
	const struct flip *flips;
} statuses[] = {
	{ SIM_GRBM_STATUS, 6, 11, BOTH, 0x3028, 0, grbm },
	{ SIM_GRBM_STATUS, 12, 12, BOTH, 0x3828, 0, grbm },
	{ 0x2002, 6, 12, BOTH, 0x8, 0, grbm2 },
	{ 0x2005, 6, 12, BOTH, 0x6, 1, shader_engine },
	{ 0x2006, 6, 12, BOTH, 0x6, 2, shader_engine },
	{ 0x200e, 7, 12, BOTH, 0x6, 3, shader_engine },
	{ 0x200f, 7, 12, BOTH, 0x6, 4, shader_engine },
	{ 0x2010, 11, 11, 0, 0x6, 5, shader_engine },
	{ 0x2011, 11, 11, 0, 0x6, 6, shader_engine },
	{ 0x21a0, 6, 12, AMDGPU, 0, 0, cp },
	{ 0x219c, 6, 12, AMDGPU, 0, 0, nothing }, /* CP_STALLED_STAT3, 1 and 2 */
	{ 0x219d, 6, 12, AMDGPU, 0, 0, nothing },
	{ 0x219e, 6, 12, AMDGPU, 0, 0, cp_stalled2 },
	{ 0x2084, 7, 12, AMDGPU, 0, 0, cpc }, /* CP_CPC_STATUS, _BUSY_STAT and _STALLED_STAT1; then CP_CPF_* */
	{ 0x2085, 7, 12, AMDGPU, 0, 0, nothing },
	{ 0x2086, 7, 12, AMDGPU, 0, 0, nothing },
	{ 0x2087, 7, 12, AMDGPU, 0, 0, cpf },
	{ 0x2088, 7, 12, AMDGPU, 0, 0, nothing },
	{ 0x2089, 7, 12, AMDGPU, 0, 0, nothing },
	{ 0x0394, 6, 8, BOTH, 0x40, 0, srbm },
	{ 0x0393, 7, 8, BOTH, 0, 0, srbm2 },
	{ 0x0393, 6, 6, AMDGPU, 0, 0, srbm2 },
	{ 0x03b1, 6, 6, RADEON, 0, 0, nothing }, /* Where radeon's sid.h has SRBM_STATUS2. */
	{ 0x0395, 8, 8, AMDGPU, 0, 0, nothing }, /* SRBM_STATUS3 */
	{ 0x3daf, 6, 7, RADEON, 0, 0, nothing }, /* UVD_STATUS */
	{ TA_STATUS, 6, 12, 0, 0, 0, texture },
	{ 0x223c, 6, 9, 0, 0, 0, geometry },
	{ 0x3100, 7, 7, 0, 0x02, 0, gating }, /* RLC_GPM_STAT */
	{ 0xec40, 8, 9, 0, 0x12, 0, gating },
	{ 0xee6e, 10, 10, 0, 0x12, 0, gating },
	{ 0xee6b, 11, 11, 0, 0x12, 0, gating },
	{ 0xee6c, 12, 12, 0, 0x12, 0, gating },
	{ GB_ADDR_CONFIG, 6, 12, AMDGPU, 0x444, 0, nothing },
};
/* clang-format on */

static const struct status dma_statuses[] = { { 0, 6, 12, BOTH, DMA_AT_REST, 0, dma },
					      { 0, 6, 12, BOTH, DMA_AT_REST, 0, nothing } };

static const struct status *find_status(const struct sim_chip *chip, uint32_t offset)
{
	for (const struct status *status = statuses; status < statuses + ARRAY_SIZE(statuses); status++)
		if (status->offset == offset && chip->gfx >= status->first_gfx && chip->gfx <= status->last_gfx)
			return status;
	for (size_t i = 0; i < ARRAY_SIZE(dma_statuses); i++)
		if (offset && offset == chip->dma_status[i])
			return &dma_statuses[i];
	return NULL;
}

/* What libdrm_amdgpu reads at the start: MC_ARB_RAMCFG, tile modes, render back ends and raster configuration. */
static bool is_old_configuration(const struct sim_chip *chip, uint32_t offset)
{
	return chip->gfx <= 8 && (offset == 0x9d8 || (offset >= 0x2644 && offset < 0x2674) || offset == 0x263d ||
				  offset == 0x26df || offset == 0xa0d4 || offset == 0xa0d5);
}

bool sim_register_is_allowed(const struct sim_chip *chip, uint32_t offset)
{
	const struct status *status = find_status(chip, offset);

	if (sim_chip_has(chip, CHIP_RADEON))
		return status && status->allowed & RADEON;
	return status ? status->allowed & AMDGPU : is_old_configuration(chip, offset);
}

static uint32_t status_value(const struct sim_chip *chip, const struct status *status, unsigned blocks)
{
	uint32_t value = status->at_rest;

	if (status->engine > chip->engines)
		return 0;
	if (status->engine && chip->gfx == 12)
		value |= BIT(0); /* SC_CLEAN */
	for (const struct flip *flip = status->flips; flip->blocks; flip++)
		if (flip->blocks & blocks && chip->gfx >= flip->first_gfx && chip->gfx <= flip->last_gfx)
			value ^= flip->bits;
	return value;
}

uint32_t sim_status_register(const struct sim_chip *chip, uint32_t offset, unsigned blocks)
{
	return status_value(chip, find_status(chip, offset), blocks);
}

/* Each CU has its own TA_STATUS, and that of a fused-off one reads 0. */
static bool names_missing_cu(const struct sim_chip *chip, const struct sim_bank *bank)
{
	return bank && bank->by_grbm && bank->se != SIM_BROADCAST && bank->sh != SIM_BROADCAST && bank->instance < 32 &&
	       !(sim_chip_cu_mask(chip, bank->se, bank->sh) >> bank->instance & 1);
}

/* RLC_GPU_IOV_ACTIVE_FCN_ID */
static bool read_active_function(const struct sim_card *card, uint32_t offset, uint32_t *value)
{
	unsigned gfx = card->chip->gfx;

	if (gfx < 8 || gfx > 10 || offset != (gfx == 8 ? 0xfb40 : 0xfb39) || !(card->sim->conditions & SIM_SRIOV))
		return false;
	*value = BIT(31) | (uint32_t)(card->now_ns / SRIOV_SLICE_NS % 4);
	return true;
}

static uint32_t read_register(struct sim_card *card, const struct sim_bank *bank, uint32_t offset, unsigned blocks)
{
	const struct status *status = find_status(card->chip, offset);
	uint32_t value = 0;

	if (offset == TA_STATUS && names_missing_cu(card->chip, bank))
		return 0;
	if (status)
		return status_value(card->chip, status, blocks);
	for (size_t i = 0; i < card->written_count; i++)
		if (card->written[i].offset == offset)
			return card->written[i].value;
	if (sim_memory_read_register(card->chip, offset, &value) ||
	    sim_queue_read_register(card, bank, offset, &value) || read_active_function(card, offset, &value))
		return value;
	return 0;
}

/* These offsets are those of the first XCC. */
static unsigned blocks_in_sight(struct sim_card *card)
{
	return card->idle_xccs & 1 ? 0 : sim_card_blocks(card);
}

void sim_registers_read(struct sim_card *card, const struct sim_bank *bank, uint32_t first, uint32_t count,
			uint32_t *values)
{
	struct sim_counts *counts = &card->shared->counts;
	unsigned blocks = blocks_in_sight(card);
	bool dead = sim_registers_are_dead(card);

	counts->register_calls++;
	counts->register_reads += count;
	counts->samples += SIM_GRBM_STATUS - first < count;
	counts->reads_while_off += sim_card_is_in_gfxoff(card);
	for (uint32_t i = 0; i < count; i++)
		values[i] = dead ? UINT32_MAX : read_register(card, bank, first + i, blocks);
}

void sim_register_write(struct sim_card *card, const struct sim_bank *bank, uint32_t offset, uint32_t value)
{
	size_t i = 0;

	card->shared->counts.register_writes++;
	if (offset == SIM_SQ_CMD && card->chip->gfx > 6) {
		if (!sim_registers_are_dead(card))
			sim_waves_command(card, bank, value);
		return;
	}
	while (i < card->written_count && card->written[i].offset != offset)
		i++;
	if (sim_registers_are_dead(card) || i == SIM_WRITTEN_MAX)
		return;
	card->written[i] = (struct sim_written){ offset, value };
	card->written_count = MAX(card->written_count, i + 1);
}

/* The program reads these words with no lock, as it would the hardware's. */
__attribute__((no_sanitize("thread"))) void sim_registers_refresh_bar(struct sim_card *card, volatile uint32_t *words)
{
	const struct sim_chip *chip = card->chip;
	unsigned blocks = blocks_in_sight(card);
	uint32_t dead = sim_registers_are_dead(card) ? UINT32_MAX : 0;

	for (const struct status *status = statuses; status < statuses + ARRAY_SIZE(statuses); status++)
		if (chip->gfx >= status->first_gfx && chip->gfx <= status->last_gfx)
			words[status->offset] = status_value(chip, status, blocks) | dead;
	for (size_t i = 0; i < ARRAY_SIZE(dma_statuses) && chip->dma_status[i]; i++)
		words[chip->dma_status[i]] = status_value(chip, &dma_statuses[i], blocks) | dead;
}
