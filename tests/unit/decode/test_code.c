/* The encodings here are from llvm-mc. */
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/random.h"
#include "decode/code/listing.h"
#include "decode/code/llvm.h"
#include "decode/code/opcode.h"
#include "test.h"

#define BASE 0x10000
#define ENDPGM 0xbf810000
#define NOP 0xbf800000
#define MOV 0x7e000204 /* v_mov_b32 v0, s4 */
#define MOV_LITERAL 0x7e0602ff /* v_mov_b32 v3, and the next word */

static uint32_t memory[4 * VM_PAGE_BYTES / 4];
static struct code_listing code;

static size_t read_memory(void *context, unsigned vmid, uint64_t address, void *buffer, size_t size, struct error *err)
{
	size_t got =
		address >= BASE && address < BASE + sizeof(memory) ? MIN(size, BASE + sizeof(memory) - address) : 0;

	(void)context, (void)vmid;
	if (got)
		memcpy(buffer, (char *)memory + (address - BASE), got);
	if (got < size)
		error_format(err, -EFAULT, "not mapped");
	return got;
}

static struct disassembler *open_llvm(const char *isa, bool wave64)
{
	struct disassembler *disassembler;

	CHECK_OK(disassembler_open(isa, wave64, &disassembler, &err));
	return disassembler;
}

static struct code_source gfx900(void)
{
	return (struct code_source){ { read_memory, NULL }, open_llvm("gfx900", true), 9 };
}

static enum opcode_kind kind_by_name(char *text)
{
	static const struct {
		const char *names;
		enum opcode_kind kind;
	} kinds[] = {
		{ " s_nop ", OPCODE_NOP },
		{ " s_endpgm s_setpc_b64 ", OPCODE_END },
		{ " s_code_end ", OPCODE_PADDING },
		{ " s_branch s_cbranch_scc0 s_cbranch_scc1 s_cbranch_vccz s_cbranch_vccnz s_cbranch_execz s_cbranch_execnz ",
		  OPCODE_BRANCH },
		{ " s_barrier s_barrier_wait ", OPCODE_BARRIER },
		{ " s_sleep ", OPCODE_SLEEP },
		{ " s_trap ", OPCODE_TRAP },
	};
	char name[INSTRUCTION_TEXT_MAX];

	text_format(name, sizeof(name), " %.*s ", (int)strcspn(text, " "), text);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (strstr(kinds[i].names, name))
			return kinds[i].kind;
	return text_after(text, "s_wait") && strstr(text, "cnt") && !strstr(text, "depctr") ? OPCODE_WAIT
											    : OPCODE_OTHER;
}

TEST(every_scalar_opcode_means_what_llvm_calls_it)
{
	static const char *const isas[] = { [8] = "gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1201" };

	for (int gfx = 8; gfx <= 12; gfx++) {
		struct disassembler *llvm = open_llvm(isas[gfx], false);
		size_t meaningful = 0;

		for (uint32_t i = 0; i < 128 + 29 + 128; i++) {
			uint32_t word = i < 128	  ? 0xbf800000 | i << 16
					: i < 157 ? 0xb0000000 | (i - 128) << 23
						  : 0xbe800000 | (i - 157) << 8;
			char text[INSTRUCTION_TEXT_MAX];
			enum opcode_kind kind = opcode_decode(gfx, word).kind;

			if (!disassembler_decode(llvm, (uint32_t[]){ word, 0 }, 2, text))
				continue;
			CHECK_THAT(kind == kind_by_name(text), "%s %08x %s is of kind %d", isas[gfx], word, text, kind);
			meaningful += kind != OPCODE_OTHER;
		}
		CHECK(meaningful >= 14);
		disassembler_close(llvm);
	}
}

TEST(a_waits_limits_are_found_in_each_generations_bits)
{
	struct opcode gfx9 = opcode_decode(9, 0xbf8c4f71); /* s_waitcnt vmcnt(17) */
	struct opcode gfx11 = opcode_decode(11, 0xbf89fc27); /* s_waitcnt lgkmcnt(2) */
	struct opcode gfx12 = opcode_decode(12, 0xbfc80100); /* s_wait_loadcnt_dscnt 0x100 */

	CHECK(gfx9.limit[COUNTER_LOAD] == 17 && gfx9.limit[COUNTER_LDS] == -1 && gfx9.limit[COUNTER_EXPORT] == -1);
	CHECK(gfx11.limit[COUNTER_LOAD] == -1 && gfx11.limit[COUNTER_LDS] == 2);
	CHECK(gfx12.limit[COUNTER_LOAD] == 1 && gfx12.limit[COUNTER_LDS] == 0 && gfx12.limit[COUNTER_STORE] == -1);
}

TEST(llvm_is_not_asked_for_what_makes_it_abort_or_crash)
{
	static const struct {
		const char *isa;
		uint32_t words[2];
	} crashes[] = { { "gfx803", { 0x463478f9, 0xd721a388 } },
			{ "gfx900", { 0x1792fcf9, 0x97970f5b } },
			{ "gfx1030", { 0x749ea6f9, 0x52762fac } } };
	struct disassembler *llvm;
	char text[INSTRUCTION_TEXT_MAX];

	CHECK_INT(disassembler_open("gfx600", true, &llvm, NULL), -ENOTSUP);
	CHECK_INT(disassembler_open("gfx701", true, &llvm, NULL), -ENOTSUP);
	CHECK_INT(disassembler_open("gfx1999", true, &llvm, NULL), -ENOTSUP);
	for (size_t i = 0; i < ARRAY_SIZE(crashes); i++) {
		llvm = open_llvm(crashes[i].isa, true);
		CHECK_INT(disassembler_decode(llvm, crashes[i].words, 2, text), 0);
		CHECK_INT(disassembler_decode(llvm, (uint32_t[]){ 0x7e0002f9, 0x00061601 }, 2, text), 2);
		CHECK_CONTAINS(text, "v_mov_b32_sdwa v0, v1");
		disassembler_close(llvm);
	}
}

TEST(masks_are_written_for_the_waves_size)
{
	for (int wide = 0; wide < 2; wide++) {
		struct disassembler *llvm = open_llvm("gfx1030", wide);
		char text[INSTRUCTION_TEXT_MAX];

		disassembler_decode(llvm, (uint32_t[]){ 0x7d840300 }, 1, text);
		CHECK_TEXT(text, wide ? "v_cmp_eq_u32_e32 vcc, v0, v1" : "v_cmp_eq_u32_e32 vcc_lo, v0, v1");
		disassembler_close(llvm);
	}
}

/* Its literals look like instructions: like an end, and like the first half of another with a literal. */
static size_t write_program(size_t at, size_t words, bool *begins, uint64_t *seed)
{
	static const uint32_t literals[] = { ENDPGM, MOV_LITERAL, MOV_LITERAL, 0, NOP, MOV };

	for (size_t end = at + words; at < end;) {
		begins[at] = true;
		memory[at++] = random_below(seed, 3) ? MOV_LITERAL : MOV;
		if (memory[at - 1] == MOV_LITERAL)
			memory[at++] = literals[random_below(seed, ARRAY_SIZE(literals))];
	}
	begins[at] = true;
	memory[at] = ENDPGM;
	return at;
}

TEST(no_line_begins_inside_an_instruction_and_a_whole_program_is_all_of_it)
{
	struct code_source source = gfx900();
	uint64_t seed = 7;
	size_t lines_before = 0;

	for (int round = 0; round < 120; round++) {
		bool begins[ARRAY_SIZE(memory)] = { false }, whole = round % 2;
		size_t first = 64 * random_below(&seed, 20), last, pc;

		memset(memory, 0, sizeof(memory));
		last = write_program(first, 1 + random_below(&seed, 700), begins, &seed);
		for (pc = first + random_below(&seed, last - first); !begins[pc];)
			pc++;
		code_list_around(&source, 1, BASE + 4 * pc, whole, &code);
		CHECK(code_listing_find(&code, BASE + 4 * pc));
		for (size_t i = 0; i < code.count; i++)
			CHECK_THAT(begins[(code.line[i].address - BASE) / 4], "round %d, line %zu", round, i);
		if (whole) {
			CHECK_INT(code.line[0].address, BASE + 4 * first);
			CHECK_INT(code.line[code.count - 1].address, BASE + 4 * last);
			CHECK(code.has_start && code.has_end);
		} else {
			lines_before += code_listing_find(&code, BASE + 4 * pc) - code.line;
		}
		code_listing_clear(&code);
	}
	CHECK(lines_before > 60 * 7);
	disassembler_close(source.disassembler);
}

TEST(a_program_goes_on_past_an_exit_that_a_branch_skips_and_begins_after_its_neighbour)
{
	struct code_source source = gfx900();

	for (size_t i = 0; i < 256; i++)
		memory[i] = i < 10 || i >= 64 ? MOV : NOP;
	memory[10] = memory[127] = memory[140] = ENDPGM;
	memory[70] = 0xbf840000 | (128 - 71); /* s_cbranch_scc0 to word 128 */
	for (size_t pc = 66; pc <= 130; pc += 64) {
		code_list_around(&source, 1, BASE + 4 * pc, true, &code);
		CHECK_INT(code.line[0].address, BASE + 4 * 64);
		CHECK_INT(code.count, 141 - 64);
		code_listing_clear(&code);
	}
	code_list_from(&source, 1, BASE + 4 * 64, 40, &code);
	CHECK_INT(code.count, 10);
	code_listing_clear(&code);
	disassembler_close(source.disassembler);
}

TEST(without_llvm_there_are_words_and_without_memory_a_reason)
{
	struct code_source source = { { read_memory, NULL }, NULL, 7 };

	memcpy(memory, (uint32_t[]){ MOV, MOV_LITERAL, ENDPGM, MOV, ENDPGM }, 20);
	code_list_around(&source, 1, BASE + 4, true, &code);
	CHECK_INT(code.count, 5);
	CHECK(!code.line[1].text && code.line[1].word[0] == MOV_LITERAL);
	code_listing_clear(&code);
	code_list_around(&source, 1, 0x40, false, &code);
	CHECK_TEXT(code.problem, "not mapped");
	code_listing_clear(&code);
}

TEST(unused_sources_of_0x80_are_decoded_by_every_llvm)
{
	struct disassembler *llvm = open_llvm("gfx1100", false);
	char text[INSTRUCTION_TEXT_MAX];

	CHECK_INT(disassembler_decode(llvm, (uint32_t[]){ 0xd7600010, 0x02001f00 }, 2, text), 2);
	CHECK_TEXT(text, "v_readlane_b32 s16, v0, s15");
	CHECK_INT(disassembler_decode(llvm, (uint32_t[]){ 0xd5810000, 0x02010101 }, 2, text), 2);
	CHECK_TEXT(text, "v_mov_b32_e64 v0, v1");
	CHECK_INT(disassembler_decode(llvm, (uint32_t[]){ 0xd5030000, 0x02010101 }, 2, text), 2);
	CHECK_TEXT(text, "v_add_f32_e64 v0, v1, 0");
	disassembler_close(llvm);
}

TEST(the_high_half_of_a_vgpr_is_named_so_by_every_llvm)
{
	char text[INSTRUCTION_TEXT_MAX];

	for (int i = 0; i < 4; i++) {
		struct disassembler *llvm = open_llvm(i / 2 ? "gfx1201" : "gfx1100", i % 2);

		CHECK_INT(disassembler_decode(llvm, (uint32_t[]){ 0x7e101784 }, 1, text), 1);
		CHECK_TEXT(text, "v_cvt_f32_f16_e32 v8, v4.h");
		CHECK_INT(disassembler_decode(llvm, (uint32_t[]){ 0x7d030d84 }, 1, text), 1);
		CHECK_TEXT(text, "v_cmpx_lt_f16_e32 v4.h, v6.h");
		CHECK_INT(disassembler_decode(llvm, (uint32_t[]){ 0xd59c0008, 0x02010104 }, 2, text), 2);
		CHECK_TEXT(text, "v_mov_b16_e64 v8.l, v4.l");
		disassembler_close(llvm);
	}
}

TEST(a_dual_instruction_is_decoded_whatever_the_wave_size)
{
	struct disassembler *llvm = open_llvm("gfx1100", true);
	char text[INSTRUCTION_TEXT_MAX];

	CHECK_INT(disassembler_decode(llvm, (uint32_t[]){ 0xca100003, 0x01000002 }, 2, text), 2);
	CHECK_TEXT(text, "v_dual_mov_b32 v1, s3 :: v_dual_mov_b32 v0, s2");
	disassembler_close(llvm);
}

TEST(a_formats_length_is_the_one_that_llvm_finds)
{
	static const char *const isas[] = { "gfx803", "gfx900", "gfx942", "gfx1010", "gfx1030", "gfx1100", "gfx1201" };
	uint64_t seed = 5;

	for (size_t isa = 0; isa < ARRAY_SIZE(isas); isa++) {
		struct disassembler *llvm = open_llvm(isas[isa], false);
		size_t decoded = 0, differ = 0;
		struct llvm_worker *worker;

		CHECK_INT(llvm_worker_new(isas[isa], "", &worker), 0);
		for (int round = 0; round < 30; round++) {
			uint32_t words[DISASSEMBLER_BATCH_WORDS];
			struct llvm_instruction found[ARRAY_SIZE(words)];

			for (size_t i = 0; i < ARRAY_SIZE(words); i++)
				words[i] = (uint32_t)random_next(&seed) | (i % 3 ? 0 : 3u << 30) | (i % 7 ? 0 : 0xff);
			llvm_worker_decode(worker, words, ARRAY_SIZE(words), ARRAY_SIZE(words), found);
			for (size_t i = 0; i + INSTRUCTION_WORDS_MAX <= ARRAY_SIZE(words); i++) {
				size_t length = disassembler_length(llvm, words + i, 2);

				if (found[i].length && length && !strstr(found[i].text, "nvalid immediate")) {
					decoded++;
					differ += found[i].length != length;
				}
			}
		}
		/* LLVM takes a few reserved operand values for literals. */
		CHECK_THAT(decoded > 1000 && differ < 4, "%s: %zu of %zu", isas[isa], differ, decoded);
		llvm_worker_free(worker);
		disassembler_close(llvm);
	}
}

TEST(what_llvm_reads_against_the_format_is_no_instruction)
{
	static const struct {
		const char *isa;
		uint32_t words[3];
	} misread[] = {
		{ "gfx1030", { 0xe80c0855, 0xff14a2f6, MOV } }, /* A buffer instruction has no literal. */
		{ "gfx1100", { 0xe06f0a66, 0xff3eade1, MOV } },
		{ "gfx1201", { 0xd3a1659b, 0x65000100, MOV } }, /* gfx9's v_fma_mixlo_f16. */
	};
	char text[INSTRUCTION_TEXT_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(misread); i++) {
		struct disassembler *llvm = open_llvm(misread[i].isa, true);

		CHECK_THAT(!disassembler_decode(llvm, misread[i].words, 3, text), "%s: %s", misread[i].isa, text);
		disassembler_close(llvm);
	}
}

TEST(the_tail_of_an_unknown_instruction_is_not_shown_as_one)
{
	struct code_source source = gfx900();

	for (size_t i = 0; i < 40; i++)
		memory[i] = MOV;
	memory[20] = 0xd3ff0000; /* A VOP3 with no such operation, whose second word reads as a move. */
	memory[40] = ENDPGM;
	for (size_t pc = 18; pc <= 24; pc += 2) {
		code_list_around(&source, 1, BASE + 4 * pc, true, &code);
		CHECK(code.count == 40 && !code_listing_find(&code, BASE + 4 * 21));
		CHECK(!code.line[20].text && code.line[20].word_count == 2);
		code_listing_clear(&code);
	}
	disassembler_close(source.disassembler);
}

TEST(a_crash_of_llvm_loses_only_the_word_that_caused_it)
{
	/* The first crashes LLVM 19 as it prints, and the second LLVM 21 to 23. */
	static const uint32_t words[] = { 0x1792fcf9, 0x97970f5b, 0xea8f413a, 0xff0a3bef, MOV };
	struct llvm_instruction found[ARRAY_SIZE(words)];
	struct llvm_worker *worker;

	CHECK(llvm_version());
	CHECK_INT(llvm_worker_new("gfx600", "", &worker), -ENOTSUP);
	CHECK_INT(llvm_worker_new("gfx900", "", &worker), 0);
	llvm_worker_decode(worker, words, ARRAY_SIZE(words), ARRAY_SIZE(words), found);
	CHECK_CONTAINS(found[4].text, "v_mov_b32_e32 v0, s4");
	llvm_worker_free(worker);
}

/* A stopped worker stands for one that hangs in LLVM. */
TEST(a_hung_worker_ends_with_its_owner)
{
	int status;

	prctl(PR_SET_CHILD_SUBREAPER, 1);

	pid_t owner = fork();

	if (!owner) {
		if (!setpgid(0, 0) && open_llvm("gfx900", true))
			kill(0, SIGSTOP);
		_exit(1);
	}
	CHECK(waitpid(owner, &status, WUNTRACED) == owner && WIFSTOPPED(status));
	kill(owner, SIGKILL);
	CHECK_INT(waitpid(owner, NULL, 0), owner);
	kill(-owner, SIGCONT);
	CHECK(waitpid(-owner, &status, 0) > 0 && WIFSIGNALED(status));
}

static void *open_gfx900(void *unused)
{
	(void)unused;
	return open_llvm("gfx900", true);
}

/* The worker is killed when the thread that started it ends. */
TEST(a_worker_that_died_while_idle_costs_no_instruction)
{
	char text[INSTRUCTION_TEXT_MAX];
	siginfo_t death;
	pthread_t thread;
	void *llvm;

	CHECK_INT(pthread_create(&thread, NULL, open_gfx900, NULL), 0);
	CHECK_INT(pthread_join(thread, &llvm), 0);
	CHECK_INT(waitid(P_ALL, 0, &death, WEXITED | WNOWAIT), 0);
	CHECK_INT(disassembler_decode(llvm, (uint32_t[]){ MOV }, 1, text), 1);
	disassembler_close(llvm);
}
