/* The formats are those of AMD's ISA manuals; gfx12.5's are in the kernel's cwsr_trap_handler_gfx12.asm. A test checks
 * the lengths against LLVM. */
#include "decode/code/encoding.h"

#include <stdbool.h>
#include <string.h>

#include "base/memory.h"

/* Values of a source that call for more words. */
enum { DPP8 = 0xe9, DPP8_FI = 0xea, SDWA = 0xf9, DPP16 = 0xfa, LITERAL64 = 0xfe, LITERAL = 0xff };

int encoding_generation(const char *isa)
{
	int generation = 0;

	for (const char *digit = isa + strlen("gfx"); digit[0] && digit[1]; digit++)
		generation = 10 * generation + *digit - '0';
	return generation;
}

static size_t literal_words(int gfx, uint32_t source)
{
	return source == LITERAL ? 1 : source == LITERAL64 && gfx >= 125 ? 2 : 0;
}

static size_t vector_source_words(int gfx, uint32_t source)
{
	if (source == DPP16 || (source == SDWA && gfx < 110) || ((source == DPP8 || source == DPP8_FI) && gfx >= 100))
		return 1;
	return literal_words(gfx, source);
}

/* VOP1, VOP2 and VOPC. v_fmamk and v_fmaak, and their forerunners, always have a constant. */
static size_t short_vector_length(int gfx, uint32_t word)
{
	uint32_t op = word >> 25;

	if (gfx >= 125 && (op == 0x23 || op == 0x24))
		return 3;
	if (gfx < 100
		    ? op == 0x17 || op == 0x18 || op == 0x24 || op == 0x25
		    : op == 0x2c || op == 0x2d || op == 0x37 || op == 0x38 || (gfx < 103 && (op == 0x20 || op == 0x21)))
		return 2;
	return 1 + vector_source_words(gfx, word & 0x1ff);
}

static size_t scalar_length(int gfx, uint32_t word)
{
	uint32_t op = word >> 23 & 0x7f, set_register_from_literal = gfx < 100 ? 0x74 : gfx < 110 ? 0x75 : 0x73;
	size_t first = literal_words(gfx, word & 0xff), second = literal_words(gfx, word >> 8 & 0xff);

	if (op == 0x7f) /* SOPP */
		return 1;
	if (op == 0x7d) /* SOP1 */
		return 1 + first;
	if (op >= 0x60 && op != 0x7e) /* SOPK */
		return op == set_register_from_literal ? 2 : 1;
	if (gfx >= 115 && (op == 0x45 || op == 0x46)) /* s_fmaak_f32 and s_fmamk_f32 */
		return 2;
	return 1 + MAX(first, second);
}

/* VOP3 and VOP3P. */
static size_t long_vector_length(int gfx, uint32_t second)
{
	uint32_t source = second & 0x1ff;
	bool dpp = gfx >= 110 && (source == DPP16 || source == DPP8 || source == DPP8_FI);

	return 2u + (dpp || source == LITERAL || (second >> 9 & 0x1ff) == LITERAL || (second >> 18 & 0x1ff) == LITERAL);
}

/* VOPD. Operations 1 and 2 are v_dual_fmaak_f32 and v_dual_fmamk_f32. */
static size_t dual_length(uint32_t first, uint32_t second)
{
	return 2u + ((first >> 22 & 0xf) - 1 < 2 || (first >> 17 & 0x1f) - 1 < 2 || (first & 0x1ff) == LITERAL ||
		     (second & 0x1ff) == LITERAL);
}

static size_t gcn_length(uint32_t first)
{
	switch (first >> 26) {
	case 0x35: /* VINTRP */
		return 1;
	case 0x30: /* SMEM */
	case 0x31: /* EXP */
	case 0x34: /* VOP3 */
	case 0x36: /* DS */
	case 0x37: /* FLAT */
	case 0x38: /* MUBUF */
	case 0x3a: /* MTBUF */
	case 0x3c: /* MIMG */
		return 2;
	default:
		return 0;
	}
}

/* VOP3P, and the formats that gfx11 and gfx12.5 put beside it. */
static size_t packed_length(int gfx, uint32_t first, uint32_t second)
{
	switch (first >> 24) {
	case 0xcc:
		if (gfx >= 125 && (first >> 16 == 0xcc35 || first >> 16 == 0xcc3a)) /* VOP3PX2 */
			return 4;
		return long_vector_length(gfx, second);
	case 0xcd: /* VINTERP */
		return gfx >= 110 ? 2 : 0;
	case 0xce: /* LDSDIR */
		return gfx >= 110 ? 1 : 0;
	default: /* VOPD3 */
		return gfx >= 125 ? 3 : 0;
	}
}

static size_t rdna_length(int gfx, uint32_t first, uint32_t second)
{
	switch (first >> 26) {
	case 0x31: /* VBUFFER */
	case 0x34: /* VIMAGE */
	case 0x39: /* VSAMPLE */
	case 0x3b: /* VFLAT */
		return gfx >= 120 ? 3 : 0;
	case 0x32: /* VINTRP, then VOPD */
		return gfx < 110 ? 1 : dual_length(first, second);
	case 0x33:
		return packed_length(gfx, first, second);
	case 0x35:
		return long_vector_length(gfx, second);
	case 0x36: /* DS */
	case 0x3d: /* SMEM */
	case 0x3e: /* EXP */
		return 2;
	case 0x37: /* FLAT */
	case 0x38: /* MUBUF */
	case 0x3a: /* MTBUF */
		return gfx < 120 ? 2 : 0;
	case 0x3c: /* MIMG, with its list of addresses */
		return gfx < 110 ? 2 + (first >> 1 & 3) : gfx < 120 ? 2 + (first & 1) : 0;
	default:
		return 0;
	}
}

size_t encoding_length(int generation, uint32_t first, uint32_t second)
{
	if (first >> 31 == 0)
		return short_vector_length(generation, first);
	if (first >> 30 == 2)
		return scalar_length(generation, first);
	if (generation == 95 && first >> 16 == 0xd3ac) /* The scale prefix of a matrix instruction. */
		return 4;
	return generation < 100 ? gcn_length(first) : rdna_length(generation, first, second);
}
