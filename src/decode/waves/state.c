#include "decode/waves/state.h"

#include "base/memory.h"
#include "base/text.h"
#include "decode/code/opcode.h"

#define COUNTED (WAIT_VECTOR_MEMORY | WAIT_SCALAR_MEMORY_OR_LDS | WAIT_EXPORT)

static const struct {
	enum wave_wait wait;
	enum wave_field field;
} counters[COUNTER_COUNT] = {
	[COUNTER_LOAD] = { WAIT_VECTOR_MEMORY, FIELD_LOAD_COUNT },
	[COUNTER_STORE] = { WAIT_VECTOR_MEMORY, FIELD_STORE_COUNT },
	[COUNTER_SAMPLE] = { WAIT_VECTOR_MEMORY, FIELD_SAMPLE_COUNT },
	[COUNTER_BVH] = { WAIT_VECTOR_MEMORY, FIELD_BVH_COUNT },
	[COUNTER_EXPORT] = { WAIT_EXPORT, FIELD_EXPORT_COUNT },
	[COUNTER_LDS] = { WAIT_SCALAR_MEMORY_OR_LDS, FIELD_LDS_COUNT },
	[COUNTER_SCALAR] = { WAIT_SCALAR_MEMORY_OR_LDS, FIELD_SCALAR_COUNT },
};

/* The counters grew on gfx9 and gfx10, into whatever bits were free. */
static const struct {
	enum wait_counter counter;
	enum wave_field field;
	unsigned shift;
} high_bits[] = {
	{ COUNTER_LOAD, FIELD_LOAD_COUNT_HIGH, 4 },
	{ COUNTER_LDS, FIELD_LDS_COUNT_BIT4, 4 },
	{ COUNTER_LDS, FIELD_LDS_COUNT_BIT5, 5 },
};

static int64_t outstanding(const struct wave_model *model, const struct wave *wave, enum wait_counter counter)
{
	int64_t count = wave_field(model, wave, counters[counter].field);

	for (size_t i = 0; i < ARRAY_SIZE(high_bits); i++)
		if (high_bits[i].counter == counter)
			count += MAX(wave_field(model, wave, high_bits[i].field), 0) << high_bits[i].shift;
	return count;
}

/* What an instruction can wait for, and which of those counters are outstanding. */
struct evidence {
	unsigned named, unfinished;
};

static struct evidence weigh(const struct wave_model *model, const struct wave *wave, int64_t word)
{
	struct evidence evidence = { 0 };

	if (word == UNKNOWN)
		return evidence;

	struct opcode opcode = opcode_decode(model->asic.chip->gfx_major, (uint32_t)word);

	evidence.named = opcode.kind == OPCODE_BARRIER ? WAIT_BARRIER
			 : opcode.kind == OPCODE_SLEEP ? WAIT_SLEEP
			 : opcode.kind == OPCODE_TRAP  ? WAIT_TRAP
						       : 0;
	for (enum wait_counter counter = 0; counter < COUNTER_COUNT; counter++) {
		if (opcode.limit[counter] < 0)
			continue;
		evidence.named |= counters[counter].wait;
		if (outstanding(model, wave, counter) > opcode.limit[counter])
			evidence.unfinished |= counters[counter].wait;
	}
	return evidence;
}

/* What a wave just past a wait may still be waiting for, though no counter shows it. */
static unsigned hidden_waits(const struct wave_model *model, const struct wave *wave, unsigned named)
{
	unsigned possible = WAIT_SLEEP;

	if (wave_field(model, wave, FIELD_IN_BARRIER) == UNKNOWN)
		possible |= WAIT_BARRIER;
	/* A halted wave's counters drain. So unless waiting waves always have this PC, its wait may have ended. */
	if (wave_is_halted(model, wave) && named & COUNTED)
		return model->layout->pc_after_wait ? named : WAIT_UNKNOWN;
	return named & possible;
}

unsigned wave_waits_for(const struct wave_model *model, const struct wave *wave, const struct code_listing *code)
{
	const struct code_line *line = code && wave->pc != UNKNOWN ? code_listing_find(code, (uint64_t)wave->pc) : NULL;
	int64_t word = line ? line->word[0] : wave->reg[WAVE_INST_DW0] ?: UNKNOWN;

	if (wave_field(model, wave, FIELD_TRAP) == 1 || wave_field(model, wave, FIELD_FATAL_HALT) == 1)
		return WAIT_TRAP;
	if (wave_field(model, wave, FIELD_IN_BARRIER) == 1)
		return WAIT_BARRIER;

	/* The PC of a waiting wave is on its wait, or just past it. An undecoded word before it may be an operand. */
	const struct code_line *previous = line && line > code->line ? line - 1 : NULL;
	struct evidence here = weigh(model, wave, word);
	struct evidence before = weigh(model, wave, previous ? previous->word[0] : UNKNOWN);
	bool sure = previous && previous->text;
	unsigned still = sure ? hidden_waits(model, wave, before.named) : 0;

	if (before.unfinished || here.unfinished)
		return before.unfinished ?: here.unfinished;
	if (still || here.named)
		return model->layout->pc_after_wait ? still ?: here.named : here.named ?: still;
	return line && (!before.named || sure) ? 0 : WAIT_UNKNOWN;
}

const char *wave_wait_text(char out[WAIT_TEXT_MAX], unsigned waits)
{
	static const char *const words[] = { "vector memory", "scalar memory or LDS", "export", "a barrier", "sleep",
					     "a trap" };

	if (waits & WAIT_UNKNOWN)
		return NULL;
	text_copy(out, WAIT_TEXT_MAX, waits ? "" : "nothing");
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (waits >> i & 1)
			text_append(out, WAIT_TEXT_MAX, "%s%s", *out ? " and " : "", words[i]);
	return out;
}

const char *wave_wait_label(char out[WAIT_TEXT_MAX], unsigned waits)
{
	return waits ? wave_wait_text(out, waits) ?: "?" : "running";
}

/* Up to gfx11 the bits of TRAPSTS.EXCP are those of enum kfd_dbg_trap_mask; gfx12 gives each a field. */
static const struct exception {
	const char *words;
	struct exception_flag {
		enum wave_register reg;
		const char *field;
		uint32_t bits; /* Within the field; 0 for all. */
	} flag[3];
} exceptions[] = {
	{ "in the trap handler", { { WAVE_STATUS, "TRAP", 0 } } },
	{ "halted by a fatal error", { { WAVE_STATUS, "FATAL_HALT", 0 } } },
	{ "memory violation", { { WAVE_TRAPSTS, "EXCP", 0x100 }, { WAVE_EXCP_FLAG_PRIV, "MEMVIOL", 0 } } },
	{ "illegal instruction", { { WAVE_TRAPSTS, "ILLEGAL_INST", 0 }, { WAVE_EXCP_FLAG_PRIV, "ILLEGAL_INST", 0 } } },
	{ "address translation error",
	  { { WAVE_TRAPSTS, "XNACK_ERROR", 0 },
	    { WAVE_TRAPSTS, "UTC_ERROR", 0 },
	    { WAVE_EXCP_FLAG_PRIV, "XNACK_ERROR", 0 } } },
	{ "ECC error", { { WAVE_STATUS, "ECC_ERR", 0 }, { WAVE_STATE_PRIV, "POISON_ERR", 0 } } },
	{ "buffer access out of bounds",
	  { { WAVE_TRAPSTS, "BUFFER_OOB", 0 }, { WAVE_EXCP_FLAG_USER, "BUFFER_OOB", 0 } } },
	{ "invalid operation", { { WAVE_TRAPSTS, "EXCP", 0x1 }, { WAVE_EXCP_FLAG_USER, "ALU_INVALID", 0 } } },
	{ "denormal input", { { WAVE_TRAPSTS, "EXCP", 0x2 }, { WAVE_EXCP_FLAG_USER, "ALU_INPUT_DENORM", 0 } } },
	{ "floating-point division by zero",
	  { { WAVE_TRAPSTS, "EXCP", 0x4 }, { WAVE_EXCP_FLAG_USER, "ALU_FLOAT_DIV0", 0 } } },
	{ "overflow", { { WAVE_TRAPSTS, "EXCP", 0x8 }, { WAVE_EXCP_FLAG_USER, "ALU_OVERFLOW", 0 } } },
	{ "underflow", { { WAVE_TRAPSTS, "EXCP", 0x10 }, { WAVE_EXCP_FLAG_USER, "ALU_UNDERFLOW", 0 } } },
	{ "inexact result", { { WAVE_TRAPSTS, "EXCP", 0x20 }, { WAVE_EXCP_FLAG_USER, "ALU_INEXACT", 0 } } },
	{ "integer division by zero", { { WAVE_TRAPSTS, "EXCP", 0x40 }, { WAVE_EXCP_FLAG_USER, "ALU_INT_DIV0", 0 } } },
	{ "address watch",
	  { { WAVE_TRAPSTS, "EXCP", 0x80 },
	    { WAVE_TRAPSTS, "EXCP_HI", 0 },
	    { WAVE_EXCP_FLAG_PRIV, "ADDR_WATCH", 0 } } },
	{ "context save requested", { { WAVE_TRAPSTS, "SAVECTX", 0 }, { WAVE_EXCP_FLAG_PRIV, "SAVE_CONTEXT", 0 } } },
	{ "trap from the host", { { WAVE_TRAPSTS, "HOST_TRAP", 0 }, { WAVE_EXCP_FLAG_PRIV, "HOST_TRAP", 0 } } },
	{ "trap at wave start", { { WAVE_TRAPSTS, "WAVESTART", 0 }, { WAVE_EXCP_FLAG_PRIV, "WAVE_START", 0 } } },
	{ "trap at wave end", { { WAVE_TRAPSTS, "WAVE_END", 0 }, { WAVE_EXCP_FLAG_PRIV, "WAVE_END", 0 } } },
	{ "single step", { { WAVE_TRAPSTS, "TRAP_AFTER_INST", 0 }, { WAVE_EXCP_FLAG_PRIV, "TRAP_AFTER_INST", 0 } } },
	{ "performance snapshot",
	  { { WAVE_TRAPSTS, "PERF_SNAPSHOT", 0 }, { WAVE_EXCP_FLAG_PRIV, "PERF_SNAPSHOT", 0 } } },
};
_Static_assert(ARRAY_SIZE(exceptions) <= EXCEPTIONS_MAX, "room for all");

static bool is_raised(const struct wave_model *model, const struct wave *wave, const struct exception_flag *flag)
{
	struct asic_register reg;
	struct asic_field field;

	return flag->field && wave->reg[flag->reg] > 0 &&
	       asic_find_register(&model->asic, wave_register_names[flag->reg], &reg) &&
	       asic_find_field(&reg, flag->field, &field) &&
	       asic_field_value(field, (uint32_t)wave->reg[flag->reg]) & (flag->bits ?: UINT32_MAX);
}

int64_t wave_exceptions(const struct wave_model *model, const struct wave *wave, const char *words[EXCEPTIONS_MAX])
{
	int64_t count = 0;

	for (const struct exception *one = exceptions; one < exceptions + ARRAY_SIZE(exceptions); one++)
		if (is_raised(model, wave, &one->flag[0]) || is_raised(model, wave, &one->flag[1]) ||
		    is_raised(model, wave, &one->flag[2]))
			words[count++] = one->words;
	return !count && wave->reg[WAVE_TRAPSTS] == UNKNOWN && wave->reg[WAVE_EXCP_FLAG_USER] == UNKNOWN ? UNKNOWN
													 : count;
}

bool wave_may_hide_exceptions(const struct wave_model *model, const struct wave *wave)
{
	return wave_field(model, wave, FIELD_DX10_CLAMP) == 1;
}
