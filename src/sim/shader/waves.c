/* Fields are those of SQ_WAVE_* and SQ_CMD in the kernel's include/asic_reg. */
#include "sim/shader/waves.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "sim/machine.h"
#include "sim/shader/memory.h"
#include "sim/shader/queue.h"

#define NOT_THERE 0xbebebeef
#define SIMDS 4
#define MOVE_NS (20 * MICROSECOND)
#define VCC 106
#define FIRST_TTMP 108

/* clang-format off */
enum word {
	END, STATUS, PC_LO, PC_HI, EXEC_LO, EXEC_HI, HW_ID, HW_ID2, INST_DW0, INST_DW1, GPR_ALLOC, LDS_ALLOC, IB_STS,
	IB_STS2, M0, MODE, STATE_PRIV, DVGPR_ALLOC, ZERO, WORD_COUNT
};

static const struct layout {
	uint32_t type;
	enum word order[SIM_WAVE_WORDS_MAX];
	uint32_t ib_sts[WAITS_COUNT]; /* With one operation outstanding, by enum sim_wait. */
} layouts[] = {
	{ 0, { STATUS, PC_LO, PC_HI, EXEC_LO, EXEC_HI, HW_ID, INST_DW0, INST_DW1, GPR_ALLOC, LDS_ALLOC, ZERO, IB_STS,
	       ZERO, ZERO, ZERO, ZERO, ZERO, M0, MODE },
	  { 0, 1, 1, 1 << 8, 1 << 8, 1 << 4 } },
	{ 1, { STATUS, PC_LO, PC_HI, EXEC_LO, EXEC_HI, HW_ID, INST_DW0, INST_DW1, GPR_ALLOC, LDS_ALLOC, ZERO, IB_STS,
	       ZERO, M0, MODE },
	  { 0, 1, 1, 1 << 8, 1 << 8, 1 << 4 } },
	{ 2, { STATUS, PC_LO, PC_HI, EXEC_LO, EXEC_HI, HW_ID, HW_ID2, INST_DW0, GPR_ALLOC, LDS_ALLOC, ZERO, IB_STS,
	       IB_STS2, ZERO, M0, MODE },
	  { 0, 1, 1, 1 << 8, 1 << 8, 1 << 4 } },
	{ 3, { STATUS, PC_LO, PC_HI, EXEC_LO, EXEC_HI, HW_ID, HW_ID2, GPR_ALLOC, LDS_ALLOC, ZERO, IB_STS, IB_STS2, ZERO,
	       M0, MODE },
	  { 0, 1 << 10, 1 << 10, 1 << 4, 1 << 4, 1 } },
	{ 4, { STATUS, PC_LO, PC_HI, EXEC_LO, EXEC_HI, HW_ID, HW_ID2, GPR_ALLOC, LDS_ALLOC, IB_STS, IB_STS2, ZERO, M0,
	       MODE, STATE_PRIV, ZERO, ZERO, ZERO, ZERO, ZERO, DVGPR_ALLOC, DVGPR_ALLOC, ZERO },
	  { 0, 1 << 9, 1 << 15, 0, 1 << 3, 1 } },
};
/* clang-format on */

struct wave {
	struct sim_wave seen;
	enum sim_program_id program;
	const struct sim_spot *spot;
};

static unsigned slots_per_simd(const struct sim_chip *chip)
{
	return chip->gfx < 10 ? 10 : 16;
}

static bool has_unit(const struct sim_chip *chip, unsigned se, unsigned sh, unsigned unit)
{
	return unit < 16 && sim_chip_cu_mask(chip, se, sh) >> (chip->gfx < 10 ? unit : 2 * unit) & 1;
}

/* The programs of a load, whose spots come to 100%. Returns how many. */
static size_t programs_of(const struct sim_load *load, enum sim_program_id programs[2])
{
	programs[0] = (load->traits & (LOAD_HUNG | LOAD_COMPUTE)) == LOAD_HUNG ? PROGRAM_STUCK
		      : load->traits & LOAD_COMPUTE			       ? PROGRAM_KERNEL
									       : PROGRAM_PIXEL;
	programs[1] = PROGRAM_VERTEX;
	return load->busy == 0 ? 0 : programs[0] == PROGRAM_PIXEL ? 2 : 1;
}

static unsigned vmid_of(const struct sim_load *load)
{
	return load->traits & LOAD_ROCM ? SIM_ROCM_VMID : SIM_VMID;
}

static bool choose_spot(const struct sim_card *card, unsigned percentile, struct wave *wave)
{
	enum sim_program_id programs[2];
	size_t count = programs_of(card->run.load, programs);

	for (size_t i = 0; i < count; i++) {
		wave->program = programs[i];
		for (wave->spot = sim_program(card->chip, programs[i])->spot; wave->spot->percent; wave->spot++) {
			if (percentile < wave->spot->percent)
				return true;
			percentile -= wave->spot->percent;
		}
	}
	return false;
}

/* The pixel shader samples 1024 x 512 texels, and the others load from a page. The stuck one's is not mapped. */
static void describe_resource(const struct sim_chip *chip, enum sim_program_id program, struct sim_wave *wave)
{
	uint64_t address = sim_buffer_address(chip, wave->vmid, program) + (program == PROGRAM_STUCK ? 4096 : 0);
	uint32_t *word = wave->descriptor;
	bool image = program == PROGRAM_PIXEL;

	word[0] = (uint32_t)(image ? address >> 8 : address);
	word[1] = (uint32_t)(address >> (image ? 40 : 32)) | (image && chip->gfx >= 10 ? 3u << 30 : 0);
	word[2] = image ? 511 << 14 | (chip->gfx >= 10 ? 255 : 1023) : 4096;
	word[3] = image ? 0x90000fac : 0x27fac;
}

/* Fills in the rest of a wave whose place is set. False if the slot is empty. */
static bool find_wave(const struct sim_card *card, struct wave *wave)
{
	const struct sim_load *load = card->run.load;
	struct sim_wave *seen = &wave->seen;
	int64_t when_ns = load->traits & LOAD_HUNG ? 0 : card->shared->halted_ns ?: card->now_ns;
	uint64_t state = (uint64_t)(when_ns / MOVE_NS) << 20 | seen->se << 16 | seen->sh << 12 | seen->cu << 8 |
			 seen->simd << 5 | seen->slot;

	state = random_next(&state);
	if (seen->slot >= (load->traits & LOAD_HUNG ? 4u : 8u) || random_unit(&state) >= .15 + .6 * load->busy ||
	    !choose_spot(card, random_below(&state, 100), wave))
		return false;
	seen->vmid = vmid_of(load);
	seen->lanes = sim_program_lanes(card->chip, wave->program);
	seen->sgpr_count = sim_program_sgprs(card->chip);
	seen->vgpr_count = sim_program_vgprs(wave->program);
	seen->shader_address = sim_program_address(card->chip, seen->vmid, wave->program);
	seen->pc = seen->shader_address + wave->spot->offset;
	seen->mnemonic = wave->spot->mnemonic;
	describe_resource(card->chip, wave->program, seen);
	seen->exec = UINT64_MAX >> (64 - seen->lanes) >> (random_below(&state, 4) ? 0 : 4 * random_below(&state, 7));
	seen->seed = (uint32_t)random_next(&state);
	return true;
}

enum occupant { NO_SLOT, EMPTY, WAVE, DEAD };

static enum occupant look_at(struct sim_card *card, const struct sim_slot *slot, struct wave *wave)
{
	const struct sim_chip *chip = card->chip;
	bool by_wgp = chip->gfx >= 10;

	*wave = (struct wave){ .seen = { .se = slot->se,
					 .sh = slot->sh,
					 .cu = by_wgp ? slot->cu >> 2 : slot->cu,
					 .simd = by_wgp ? slot->cu & 3 : slot->simd,
					 .slot = slot->wave } };
	card->shared->counts.kernel_warnings += by_wgp && slot->simd;
	card->shared->counts.reads_while_off += sim_card_is_in_gfxoff(card);
	if (sim_registers_are_dead(card))
		return DEAD;
	if (!has_unit(chip, slot->se, slot->sh, wave->seen.cu) || wave->seen.simd >= SIMDS ||
	    slot->wave >= slots_per_simd(chip))
		return NO_SLOT;
	return find_wave(card, wave) ? WAVE : EMPTY;
}

static void describe_place(const struct sim_chip *chip, const struct wave *wave, uint32_t *value)
{
	const struct sim_wave *w = &wave->seen;
	uint32_t compute = wave->program == PROGRAM_KERNEL, queue = w->vmid == SIM_ROCM_VMID ? SIM_ROCM_QUEUE : 0;

	if (chip->gfx < 10) {
		value[HW_ID] = w->slot | w->simd << 4 | w->cu << 8 | w->sh << 12 | w->se << 13 | w->vmid << 20 |
			       queue << 24 | compute << 30;
	} else {
		value[HW_ID] = w->slot | w->simd << 8 | w->cu << 10 | w->sh << 16 | w->se << 18;
		value[HW_ID2] = queue | compute << 8 | w->vmid << 24;
	}
}

static uint32_t describe_allocation(const struct sim_chip *chip, const struct sim_wave *wave)
{
	uint32_t sgprs = chip->gfx < 10 ? (wave->sgpr_count / (chip->gfx < 8 ? 8 : 16) - 1) << 24 : 0;

	if (sim_chip_has(chip, CHIP_COMPUTE_ONLY))
		return wave->slot * wave->vgpr_count / 8 | (wave->vgpr_count / 8 - 1) << 6 |
		       (wave->vgpr_count / 4 - 1) << 12 | wave->slot << 19 | sgprs;
	return wave->slot * 8 | (wave->vgpr_count / 4 - 1) << (chip->gfx < 11 ? 8 : 12) |
	       (chip->gfx < 10 ? wave->slot << 17 : 0) | sgprs;
}

static void describe(const struct sim_card *card, const struct layout *layout, const struct wave *wave, uint32_t *value)
{
	const struct sim_chip *chip = card->chip;
	const struct sim_wave *seen = &wave->seen;
	const uint32_t *code = sim_program(chip, wave->program)->words + wave->spot->offset / 4;
	uint32_t halted = card->shared->halted_ns != 0, wide = seen->lanes == 64,
		 kernel = wave->program == PROGRAM_KERNEL;

	value[STATUS] = 1 << 16 | kernel << 11;
	if (chip->gfx < 12) {
		value[STATUS] |= halted << 13 | (uint32_t)(wave->spot->wait == WAITS_FOR_BARRIER) << 12;
		value[IB_STS2] = wide << 11;
	} else {
		value[STATUS] |= wide << 29;
		value[STATE_PRIV] = halted << 14;
		value[IB_STS2] = wave->spot->wait == WAITS_FOR_SCALAR;
	}
	value[PC_LO] = (uint32_t)seen->pc;
	value[PC_HI] = (uint32_t)(seen->pc >> 32);
	value[EXEC_LO] = (uint32_t)seen->exec;
	value[EXEC_HI] = (uint32_t)(seen->exec >> 32);
	value[INST_DW0] = code[0];
	value[INST_DW1] = code[1];
	value[GPR_ALLOC] = describe_allocation(chip, seen);
	value[LDS_ALLOC] = kernel * 4 << 12;
	value[IB_STS] = layout->ib_sts[wave->spot->wait];
	value[M0] = kernel ? UINT32_MAX : 0;
	value[MODE] = chip->gfx < 12 ? 0x3c0 : 0xc0;
	value[DVGPR_ALLOC] = NOT_THERE;
	describe_place(chip, wave, value);
}

size_t sim_wave_read(struct sim_card *card, const struct sim_slot *slot, uint32_t words[SIM_WAVE_WORDS_MAX])
{
	const struct layout *layout = &layouts[MAX(card->chip->gfx, 8) - 8];
	uint32_t value[WORD_COUNT] = { 0 };
	struct wave wave;
	enum occupant occupant = look_at(card, slot, &wave);
	size_t count = 0, lasting = occupant == NO_SLOT ? 0 : SIZE_MAX;

	card->shared->counts.wave_reads++;
	if (occupant == DEAD)
		memset(value, 0xff, sizeof(value));
	if (occupant == WAVE)
		describe(card, layout, &wave, value);
	if (occupant == WAVE && card->sim->conditions & SIM_SHORT_WAVES && !card->shared->halted_ns &&
	    wave.seen.seed % 7 == 0)
		lasting = 1 + wave.seen.seed / 7 % 6;
	words[0] = layout->type;
	for (; layout->order[count] != END; count++)
		words[1 + count] = count < lasting ? value[layout->order[count]] : NOT_THERE;
	return 1 + count;
}

uint32_t sim_sgpr(const struct sim_wave *wave, unsigned index)
{
	uint64_t state = (uint64_t)wave->seed << 8 | index;

	if (index / 4 == 2)
		return wave->descriptor[index % 4];
	return index % 4 == 1 ? 0x8001 : (uint32_t)random_next(&state) >> index % 3 * 12;
}

/* The first holds the lane's number, and the others floats between 0 and 1. */
uint32_t sim_vgpr(const struct sim_wave *wave, unsigned index, unsigned lane)
{
	uint64_t state = (uint64_t)wave->seed << 16 | index << 8 | lane;

	return index ? 0x3e000000 + random_below(&state, 0x1800000) : lane;
}

static uint32_t gpr_value(const struct sim_wave *wave, bool vector, uint32_t index, uint32_t lane)
{
	if (vector)
		return index < wave->vgpr_count && lane < wave->lanes ? sim_vgpr(wave, index, lane) : NOT_THERE;
	return index < wave->sgpr_count || (index >= VCC && index < 128) ? sim_sgpr(wave, index) : NOT_THERE;
}

void sim_wave_read_gprs(struct sim_card *card, const struct sim_slot *slot, bool vector, uint32_t lane, uint32_t first,
			uint32_t count, uint32_t *words)
{
	struct wave wave;
	enum occupant occupant = look_at(card, slot, &wave);
	bool readable = occupant == WAVE && card->shared->halted_ns;

	card->shared->counts.gpr_reads++;
	card->shared->counts.running_gpr_reads += occupant == WAVE && !readable;
	for (uint32_t i = 0; i < count; i++) {
		if (vector && card->chip->gfx < 9)
			words[i] = 0; /* The driver has no read_wave_vgprs, and returns its zeroed buffer. */
		else if (!readable)
			words[i] = occupant == DEAD ? UINT32_MAX : NOT_THERE;
		else if (vector || !sim_queue_ttmp(card, &wave.seen, first + i - FIRST_TTMP, &words[i]))
			words[i] = gpr_value(&wave.seen, vector, first + i, lane);
	}
}

/* Only a broadcast to every wave of every VMID is modelled. */
void sim_waves_command(struct sim_card *card, const struct sim_bank *bank, uint32_t command)
{
	struct sim_shared *shared = card->shared;
	uint32_t verb = command & 0xf;
	bool old = card->chip->gfx == 7, halt = verb == 1 && (old || command >> 8 & 1),
	     resume = old ? verb == 2 : verb == 1;
	bool everywhere = !bank || !bank->by_grbm || (bank->se & bank->sh & bank->instance) == SIM_BROADCAST;

	shared->counts.harmful_commands += verb == 3 || (verb == 2 && !old);
	if (!everywhere || (command & 0xf0) != 0x10)
		return;
	if (halt && !shared->halted_ns) {
		shared->counts.halts++;
		shared->halted_ns = card->now_ns;
	} else if (!halt && resume && shared->halted_ns) {
		shared->counts.longest_halt_ns = MAX(shared->counts.longest_halt_ns, card->now_ns - shared->halted_ns);
		shared->halted_ns = 0;
	}
}

size_t sim_waves_list(struct sim_card *card, struct sim_wave *waves, size_t capacity)
{
	const struct sim_chip *chip = card->chip;
	size_t count = 0;

	for (unsigned unit = 0; unit < chip->engines * chip->arrays * chip->cus; unit++) {
		unsigned array = unit / chip->cus, se = array / chip->arrays, sh = array % chip->arrays,
			 cu = unit % chip->cus;

		for (unsigned i = 0; has_unit(chip, se, sh, cu) && i < SIMDS * slots_per_simd(chip); i++) {
			struct wave wave = { .seen = { .se = se,
						       .sh = sh,
						       .cu = cu,
						       .simd = i / slots_per_simd(chip),
						       .slot = i % slots_per_simd(chip) } };

			if (find_wave(card, &wave) && count++ < capacity)
				waves[count - 1] = wave.seen;
		}
	}
	return count;
}

size_t sim_waves(struct sim *sim, int card, struct sim_wave *waves, size_t capacity)
{
	SIM_LOCK;

	return sim_waves_list(sim_card_now(sim, card), waves, capacity);
}

size_t sim_wave_slots(struct sim *sim, int card)
{
	const struct sim_chip *chip = sim->card[card].chip;

	return (size_t)(chip->engines * chip->arrays * chip->cus / (chip->gfx < 10 ? 1 : 2) - 1) * SIMDS *
	       slots_per_simd(chip);
}

static int hottest_first(const void *a, const void *b)
{
	double left = ((const struct sim_hot_spot *)a)->share, right = ((const struct sim_hot_spot *)b)->share;

	return (left < right) - (left > right);
}

size_t sim_hot_spots(struct sim *sim, int index, struct sim_hot_spot *spots, size_t capacity)
{
	SIM_LOCK;
	const struct sim_card *card = sim_card_now(sim, index);
	enum sim_program_id programs[2];
	struct sim_hot_spot all[ARRAY_SIZE(programs) * SIM_SPOTS_MAX];
	size_t program_count = programs_of(card->run.load, programs), count = 0;

	for (size_t i = 0; i < program_count; i++) {
		uint64_t start = sim_program_address(card->chip, vmid_of(card->run.load), programs[i]);

		for (const struct sim_spot *spot = sim_program(card->chip, programs[i])->spot; spot->percent; spot++)
			all[count++] =
				(struct sim_hot_spot){ start + spot->offset, spot->mnemonic, spot->percent / 100.0 };
	}
	qsort(all, count, sizeof(*all), hottest_first);
	count = MIN(count, capacity);
	memcpy(spots, all, count * sizeof(*all));
	return count;
}
