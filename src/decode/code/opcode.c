#include "decode/code/opcode.h"

#include "base/memory.h"

#define SOPP(first, last) 0xffff0000, 0xbf800000 | (first) << 16, 0xbf800000 | (last) << 16
#define SOPK(opcode) 0xff800000, 0xb0000000 | (opcode) << 23, 0xb0000000 | (opcode) << 23
#define SOP1(opcode) 0xff80ff00, 0xbe800000 | (opcode) << 8, 0xbe800000 | (opcode) << 8

/* The encodings are from AMD's ISA manuals; a test checks them against LLVM. */
static const struct encoding {
	int first_gfx, last_gfx;
	uint32_t mask, first, last;
	enum opcode_kind kind;
	uint16_t limit_bits[COUNTER_COUNT]; /* Where the word has each limit. The bits need not be adjacent. */
} encodings[] = {
	{ 6, 12, UINT32_MAX, 0, 0, OPCODE_PADDING, { 0 } },
	{ 6, 12, SOPP(0, 0), OPCODE_NOP, { 0 } },
	{ 10, 12, SOPP(31, 31), OPCODE_PADDING, { 0 } },

	{ 6, 10, SOPP(1, 1), OPCODE_END, { 0 } },
	{ 11, 12, SOPP(48, 48), OPCODE_END, { 0 } },
	{ 6, 7, SOP1(32), OPCODE_END, { 0 } },
	{ 8, 9, SOP1(29), OPCODE_END, { 0 } },
	{ 10, 10, SOP1(32), OPCODE_END, { 0 } },
	{ 11, 12, SOP1(72), OPCODE_END, { 0 } },

	{ 6, 10, SOPP(2, 2), OPCODE_BRANCH, { 0 } },
	{ 6, 10, SOPP(4, 9), OPCODE_BRANCH, { 0 } },
	{ 11, 12, SOPP(32, 38), OPCODE_BRANCH, { 0 } },

	{ 6, 10, SOPP(10, 10), OPCODE_BARRIER, { 0 } },
	{ 11, 11, SOPP(61, 61), OPCODE_BARRIER, { 0 } },
	{ 12, 12, SOPP(20, 20), OPCODE_BARRIER, { 0 } },
	{ 6, 10, SOPP(14, 14), OPCODE_SLEEP, { 0 } },
	{ 11, 12, SOPP(3, 3), OPCODE_SLEEP, { 0 } },
	{ 6, 10, SOPP(18, 18), OPCODE_TRAP, { 0 } },
	{ 11, 12, SOPP(16, 16), OPCODE_TRAP, { 0 } },

	{ 6, 8, SOPP(12, 12), OPCODE_WAIT, { [COUNTER_LOAD] = 0xf, [COUNTER_EXPORT] = 0x70, [COUNTER_LDS] = 0xf00 } },
	{ 9,
	  9,
	  SOPP(12, 12),
	  OPCODE_WAIT,
	  { [COUNTER_LOAD] = 0xc00f, [COUNTER_EXPORT] = 0x70, [COUNTER_LDS] = 0xf00 } },
	{ 10,
	  10,
	  SOPP(12, 12),
	  OPCODE_WAIT,
	  { [COUNTER_LOAD] = 0xc00f, [COUNTER_EXPORT] = 0x70, [COUNTER_LDS] = 0x3f00 } },
	{ 11, 12, SOPP(9, 9), OPCODE_WAIT, { [COUNTER_LOAD] = 0xfc00, [COUNTER_EXPORT] = 0x7, [COUNTER_LDS] = 0x3f0 } },
	{ 10, 10, SOPK(23), OPCODE_WAIT, { [COUNTER_STORE] = 0x3f } },
	{ 10, 10, SOPK(24), OPCODE_WAIT, { [COUNTER_LOAD] = 0x3f } },
	{ 10, 10, SOPK(25), OPCODE_WAIT, { [COUNTER_EXPORT] = 0x7 } },
	{ 10, 10, SOPK(26), OPCODE_WAIT, { [COUNTER_LDS] = 0x3f } },
	{ 11, 11, SOPK(24), OPCODE_WAIT, { [COUNTER_STORE] = 0x3f } },
	{ 11, 11, SOPK(25), OPCODE_WAIT, { [COUNTER_LOAD] = 0x3f } },
	{ 11, 11, SOPK(26), OPCODE_WAIT, { [COUNTER_EXPORT] = 0x7 } },
	{ 11, 11, SOPK(27), OPCODE_WAIT, { [COUNTER_LDS] = 0x3f } },
	{ 12, 12, SOPP(64, 64), OPCODE_WAIT, { [COUNTER_LOAD] = 0x3f } },
	{ 12, 12, SOPP(65, 65), OPCODE_WAIT, { [COUNTER_STORE] = 0x3f } },
	{ 12, 12, SOPP(66, 66), OPCODE_WAIT, { [COUNTER_SAMPLE] = 0x3f } },
	{ 12, 12, SOPP(67, 67), OPCODE_WAIT, { [COUNTER_BVH] = 0x7 } },
	{ 12, 12, SOPP(68, 68), OPCODE_WAIT, { [COUNTER_EXPORT] = 0x7 } },
	{ 12, 12, SOPP(70, 70), OPCODE_WAIT, { [COUNTER_LDS] = 0x3f } },
	{ 12, 12, SOPP(71, 71), OPCODE_WAIT, { [COUNTER_SCALAR] = 0x1f } },
	{ 12, 12, SOPP(72, 72), OPCODE_WAIT, { [COUNTER_LOAD] = 0x3f00, [COUNTER_LDS] = 0x3f } },
	{ 12, 12, SOPP(73, 73), OPCODE_WAIT, { [COUNTER_STORE] = 0x3f00, [COUNTER_LDS] = 0x3f } },
};

/* All ones means no limit. */
static int limit_of(uint32_t word, uint32_t bits)
{
	int limit = 0;

	if ((word & bits) == bits)
		return -1;
	for (uint32_t bit = 0x8000; bit; bit >>= 1)
		if (bits & bit)
			limit = limit << 1 | !!(word & bit);
	return limit;
}

static const struct encoding *find_encoding(int gfx_major, uint32_t word)
{
	static const struct encoding other = { .kind = OPCODE_OTHER };

	for (const struct encoding *one = encodings; one < encodings + ARRAY_SIZE(encodings); one++)
		if (gfx_major >= one->first_gfx && gfx_major <= one->last_gfx && (word & one->mask) >= one->first &&
		    (word & one->mask) <= one->last)
			return one;
	return &other;
}

struct opcode opcode_decode(int gfx_major, uint32_t word)
{
	const struct encoding *encoding = find_encoding(gfx_major, word);
	struct opcode opcode = { .kind = encoding->kind };

	if (opcode.kind == OPCODE_BRANCH)
		opcode.branch_bytes = 4 + 4 * (int16_t)word;
	for (size_t i = 0; i < COUNTER_COUNT; i++)
		opcode.limit[i] = limit_of(word, encoding->limit_bits[i]);
	return opcode;
}

bool opcode_jumps_indirectly(int gfx_major, uint32_t word)
{
	uint32_t set_pc = gfx_major >= 11 ? 72 : gfx_major == 8 || gfx_major == 9 ? 29 : 32;

	return (word & 0xff800000) == 0xbe800000 && (word >> 8 & 0xff) - set_pc < 2;
}

bool opcode_exports(int gfx_major, uint32_t word)
{
	return word >> 26 == (gfx_major == 8 || gfx_major == 9 ? 0x31 : 0x3e);
}
