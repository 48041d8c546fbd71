#include "decode/code/disassembler.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "decode/code/encoding.h"
#include "decode/code/llvm.h"

#define SDWA_MASK 0x800001ff
#define SDWA 0xf9
#define VOPC_MASK 0xfe000000
#define VOPC 0x7c000000

/* The second word of VOP3 and VOP3P has three sources. */
#define SOURCES 3
#define SOURCE_BITS 9
#define SOURCE_MASK 0x1ffu
#define SOURCE_UNUSED 0x80u
#define SOURCE_S4 4u /* Aligned for an operand of any width. */
#define SOURCE_V4 0x104u

#define HIGH_HALF 128 /* Added to a VGPR's number in a 16-bit operand. */

struct disassembler {
	struct llvm_worker *worker;
	struct llvm_worker *narrow; /* For 32 lanes, where `worker` is for 64. Started on first need. */
	bool may_need_narrow;
	char isa[16];
	int gfx;

	/* What disassembler_prepare() was last given, and the instruction at each word. */
	uint32_t word[DISASSEMBLER_BATCH_WORDS];
	struct llvm_instruction instruction[DISASSEMBLER_BATCH_WORDS];
	size_t count;
};

/* The first LLVM that has each processor. None can disassemble gfx6 or gfx7. */
static const struct {
	unsigned since;
	const char *names;
} known_isas[] = {
	{ 19, " gfx801 gfx802 gfx803 gfx805 gfx810 gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx942 "
	      "gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 "
	      "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1200 gfx1201 " },
	{ 20, " gfx950 gfx1153 " },
	{ 21, " gfx1250 " },
	{ 23, " gfx1154 gfx1170 gfx1171 " },
};

static unsigned version_needed(const char *isa)
{
	char word[32];

	text_format(word, sizeof(word), " %s ", isa);
	for (size_t i = 0; i < ARRAY_SIZE(known_isas); i++)
		if (strstr(known_isas[i].names, word))
			return known_isas[i].since;
	return 0;
}

/* From gfx11 a 16-bit operand is either half of a VGPR. Before LLVM 23, that is not the default for every chip. */
static int start_worker(const char *isa, bool wave64, struct llvm_worker **out)
{
	static const char *const features[2][2] = { { "", "+wavefrontsize64" },
						    { "+real-true16", "+real-true16,+wavefrontsize64" } };

	return llvm_worker_new(isa, features[encoding_generation(isa) >= 110][wave64], out);
}

int disassembler_open(const char *isa, bool wave64, struct disassembler **out, struct error *err)
{
	/* The same instructions; LLVM 21 dropped these two names. */
	if (!strcmp(isa, "gfx940") || !strcmp(isa, "gfx941"))
		isa = "gfx942";

	unsigned needed = version_needed(isa);

	if (!needed)
		return error_set(err, -ENOTSUP, "LLVM cannot disassemble %s", isa);
	if (llvm_version() < needed && llvm_chosen_library())
		return error_set(err, -ENOENT, "%s, which WAVETOP_LLVM names, is not LLVM %u or newer",
				 llvm_chosen_library(), needed);
	if (llvm_version() < needed)
		return error_set(err, -ENOENT, "LLVM %u or newer is not installed (Debian and Ubuntu: libllvm%u)",
				 needed, needed);

	int gfx = encoding_generation(isa);
	struct llvm_worker *worker;
	bool has_both_sizes = gfx >= 100 && gfx < 125;
	int ret = start_worker(isa, has_both_sizes && wave64, &worker);

	if (ret == -ENOTSUP)
		return error_set(err, ret, "LLVM %u cannot disassemble %s: try a newer one", llvm_version(), isa);
	if (ret)
		return error_set(err, ret, "cannot start a process for LLVM: %s", strerror(-ret));
	*out = memory_new(1, sizeof(**out));
	(*out)->worker = worker;
	(*out)->gfx = gfx;
	(*out)->may_need_narrow = has_both_sizes && wave64;
	text_copy((*out)->isa, sizeof((*out)->isa), isa);
	return 0;
}

void disassembler_close(struct disassembler *disassembler)
{
	if (disassembler && disassembler->narrow)
		llvm_worker_free(disassembler->narrow);
	if (disassembler)
		llvm_worker_free(disassembler->worker);
	free(disassembler);
}

void disassembler_prepare(struct disassembler *disassembler, const uint32_t *words, size_t count)
{
	count = disassembler->count = MIN(count, DISASSEMBLER_BATCH_WORDS);
	memcpy(disassembler->word, words, count * sizeof(*words));
	llvm_worker_decode(disassembler->worker, words, count, count, disassembler->instruction);
}

static size_t ask_llvm(struct disassembler *disassembler, const uint32_t *words, size_t count,
		       struct llvm_instruction *out)
{
	for (size_t i = 0; i < disassembler->count; i++) {
		if (disassembler->word[i] == words[0] && MIN(disassembler->count - i, INSTRUCTION_WORDS_MAX) == count &&
		    !memcmp(disassembler->word + i, words, count * sizeof(*words))) {
			*out = disassembler->instruction[i];
			return out->length;
		}
	}
	llvm_worker_decode(disassembler->worker, words, count, 1, out);
	return out->length;
}

/* LLVM 19 accepts an SDWA instruction with a reserved selector, and what it then prints is undefined. */
static bool has_reserved_selector(int gfx_major, const uint32_t *words, size_t count)
{
	if (gfx_major > 10 || count < 2 || (words[0] & SDWA_MASK) != SDWA)
		return false;

	bool selects_destination = gfx_major < 9 || (words[0] & VOPC_MASK) != VOPC;

	return (words[1] >> 16 & 7) == 7 || (words[1] >> 24 & 7) == 7 ||
	       (selects_destination && ((words[1] >> 8 & 7) == 7 || (words[1] >> 11 & 3) == 3));
}

/* From gfx10, compilers put 0x80 in unused sources, where LLVM 19 to 21 accept only 0. Such an LLVM refuses any
 * register there too, which tells an unused source from an operand for which 0x80 is invalid. */
static void retry_without_unused_sources(struct disassembler *disassembler, const uint32_t *words, size_t count,
					 struct llvm_instruction *out)
{
	uint32_t copy[INSTRUCTION_WORDS_MAX] = { 0 };
	struct llvm_instruction probe;

	if (disassembler->gfx < 100 || count < 2 || (words[0] >> 26 != 0x35 && words[0] >> 24 != 0xcc))
		return;
	memcpy(copy, words, count * sizeof(*words));
	for (unsigned source = SOURCES; source--;) {
		unsigned shift = source * SOURCE_BITS, value = words[1] >> shift & SOURCE_MASK;
		uint32_t cleared = copy[1] &= ~(SOURCE_MASK << shift);

		if (value && value != SOURCE_UNUSED)
			return;
		if (!value || !ask_llvm(disassembler, copy, count, out))
			continue;
		for (int vector = 0; vector < 2 && out->length; vector++) {
			copy[1] = cleared | (vector ? SOURCE_V4 : SOURCE_S4) << shift;
			if (ask_llvm(disassembler, copy, count, &probe) && strcmp(probe.text, out->text) != 0)
				out->length = 0;
		}
		return;
	}
}

/* VOPD exists only for 32 lanes, but a program's wave size is not always known. */
static void retry_as_dual(struct disassembler *disassembler, const uint32_t *words, size_t count,
			  struct llvm_instruction *out)
{
	if (disassembler->gfx < 110 || words[0] >> 26 != 0x32)
		return;
	if (disassembler->may_need_narrow)
		start_worker(disassembler->isa, false, &disassembler->narrow);
	disassembler->may_need_narrow = false;
	if (disassembler->narrow)
		llvm_worker_decode(disassembler->narrow, words, count, 1, out);
}

/* For most instructions LLVM 19 takes v4.h for v132, and adds a comment that this is not among the low 128 VGPRs. */
static void name_high_halves(char text[INSTRUCTION_TEXT_MAX])
{
	static const char ending[] = "_Lo128' register class*/";

	for (char *at = text; (at = strchr(at, 'v')); at++) {
		char *comment, rest[INSTRUCTION_TEXT_MAX];
		unsigned long vgpr = strtoul(at + 1, &comment, 10);
		const char *end = text_after(comment, "/*") ? strstr(comment, ending) : NULL;

		if (vgpr < HIGH_HALF || !end || strstr(comment, "*/") < end)
			continue;
		text_copy(rest, sizeof(rest), end + strlen(ending));
		text_format(at, INSTRUCTION_TEXT_MAX - (size_t)(at - text), "v%lu.h%s", vgpr - HIGH_HALF, rest);
	}
}

size_t disassembler_decode(struct disassembler *disassembler, const uint32_t *words, size_t count,
			   char text[INSTRUCTION_TEXT_MAX])
{
	struct llvm_instruction found = { 0 };

	count = MIN(count, INSTRUCTION_WORDS_MAX);
	if (count && !has_reserved_selector(disassembler->gfx / 10, words, count) &&
	    !ask_llvm(disassembler, words, count, &found)) {
		retry_without_unused_sources(disassembler, words, count, &found);
		retry_as_dual(disassembler, words, count, &found);
	}
	/* LLVM also accepts some other generations' formats, and literals where a format has none. */
	if (found.length &&
	    (found.length != disassembler_length(disassembler, words, count) || strstr(found.text, "nvalid immediate")))
		found.length = 0;
	text_copy(text, INSTRUCTION_TEXT_MAX, found.length ? text_trim(found.text) : "");
	name_high_halves(text);
	return found.length;
}

size_t disassembler_length(const struct disassembler *disassembler, const uint32_t *words, size_t count)
{
	return encoding_length(disassembler->gfx, words[0], count > 1 ? words[1] : 0);
}
