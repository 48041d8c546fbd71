/* Waves as data: their state in words, umr's text, and the capture format. Bit positions are from gc_*_sh_mask.h. */
#include "decode/waves/capture_json.h"
#include "decode/waves/umr_text.h"
#include "decode/waves/words.h"
#include "test.h"

#define VALID 0x10000
#define HALT 0x2000

static struct wave_capture capture;

static struct wave wave_on(const char *isa, uint32_t status)
{
	struct wave wave = wave_blank((struct wave_slot){ 0 });

	CHECK_INT(wave_model_init(&capture.model, asic_chip_by_name(isa), &err), 0);
	for (enum wave_register reg = 0; reg < WAVE_REGISTER_COUNT; reg++)
		wave.reg[reg] = wave_model_has(&capture.model, reg) ? 0 : UNKNOWN;
	wave.reg[WAVE_STATUS] = VALID | status;
	wave.reg[WAVE_PC_LO] = 0x104;
	wave_settle(&capture.model, &wave);
	return wave;
}

TEST(a_wait_is_told_from_the_instruction_at_or_before_the_pc_and_the_counters)
{
	enum { MOV = 0x7e000204 };
	static const struct {
		const char *isa;
		uint32_t status, ib_sts, before, at;
		const char *want;
	} cases[] = {
		{ "gfx900", HALT, 0, MOV, 0xbf8c0f70, "vector memory" }, /* s_waitcnt vmcnt(0), drained */
		{ "gfx900", 0, 0x002, MOV, 0xbf8c0071, "vector memory" }, /* vmcnt(1) lgkmcnt(0) */
		{ "gfx900", 0, 0x101, MOV, 0xbf8c0071, "scalar memory or LDS" },
		{ "gfx900", 0, 0x400000, 0xbf8c0f7f, MOV, "vector memory" }, /* 16 loads, past vmcnt(15) */
		{ "gfx900", 0, 0x001, MOV, MOV, "nothing" },
		{ "gfx900", 0, 0, 0xbf8c0f70, MOV, "nothing" },
		{ "gfx900", HALT, 0, 0xbf8c0f70, MOV, "?" },
		{ "gfx803", 0, 0x010, MOV, 0xbf8c0f0f, "export" },
		{ "gfx1030", 0, 1u << 26, MOV, 0xbbfd0000, "vector memory" }, /* s_waitcnt_vscnt */
		{ "gfx1100", 0x1000, 0, MOV, MOV, "a barrier" },
		{ "gfx1100", 0, 0, 0xbfbd0000, MOV, "nothing" }, /* Past s_barrier, and not in it. */
		{ "gfx1100", 0x4000, 0, MOV, MOV, "a trap" },
		{ "gfx1100", 0x20, 0, MOV, MOV, "nothing" }, /* PRIV alone is no trap. */
		{ "gfx1201", 0, 0, 0xbf830008, MOV, "sleep" },
		{ "gfx1201", 0, 0, 0xbf94ffff, MOV, "a barrier" },
		{ "gfx1201", 0, 1 << 9, 0xbfc00000, 0xbfc70000, "vector memory" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct wave wave = wave_on(cases[i].isa, cases[i].status);
		struct code_listing code = { 0 };
		char text[WAIT_TEXT_MAX];

		wave.reg[WAVE_IB_STS] = cases[i].ib_sts;
		code_listing_add(&code, 0x100, &cases[i].before, 1, "before");
		code_listing_add(&code, 0x104, &cases[i].at, 1, "at");

		const char *got = wave_wait_text(text, wave_waits_for(&capture.model, &wave, &code)) ?: "?";

		CHECK_THAT(!strcmp(got, cases[i].want), "case %zu: %s", i, got);
		code_listing_clear(&code);
	}
}

TEST(exceptions_are_put_in_words_wherever_the_chip_keeps_them)
{
	struct wave wave = wave_on("gfx900", 0);
	char text[PHRASE_MAX];

	wave.reg[WAVE_TRAPSTS] = 0x20000904;
	wave.reg[WAVE_MODE] = 0x100;
	CHECK_TEXT(wave_words_exceptions(text, &capture.model, &wave),
		   "memory violation, illegal instruction, floating-point division by zero");
	CHECK(wave_may_hide_exceptions(&capture.model, &wave));
	wave.reg[WAVE_TRAPSTS] = UNKNOWN;
	CHECK_TEXT(wave_words_exceptions(text, &capture.model, &wave), "?");
	wave = wave_on("gfx1201", 0);
	wave.reg[WAVE_EXCP_FLAG_PRIV] = 0x10;
	wave.reg[WAVE_EXCP_FLAG_USER] = 0x40;
	CHECK_TEXT(wave_words_exceptions(text, &capture.model, &wave), "memory violation, integer division by zero");
}

TEST(gpr_counts_follow_the_generation)
{
	static const struct {
		const char *isa;
		uint32_t alloc;
		int sgprs, vgprs;
	} cases[] = { { "gfx701", 0x01000300, 16, 16 },	  { "gfx900", 0x06000300, 106, 16 },
		      { "gfx908", 0x01000300, 32, 16 },	  { "gfx90a", 0x01000fc0, 32, 512 },
		      { "gfx942", 0x01000040, 32, 16 },	  { "gfx1030", 0x00000500, 106, 24 },
		      { "gfx1100", 0x00027000, 106, 160 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct wave wave = wave_on(cases[i].isa, HALT);

		wave.reg[WAVE_GPR_ALLOC] = cases[i].alloc;
		CHECK_INT(wave_sgpr_count(&capture.model, &wave), cases[i].sgprs);
		CHECK_INT(wave_vgpr_count(&capture.model, &wave), cases[i].vgprs);
	}
}

static const char *umr_sample(void)
{
	return test_read("tests/fixtures/waves/umr-gfx1030.txt", NULL);
}

static void read_umr(const char *text)
{
	wave_capture_clear(&capture);
	CHECK_THAT(umr_text_recognise(text) && !umr_text_read(text, NULL, &capture, &err), "%s", err.text);
}

static void check_sample(void)
{
	const struct wave *halted = capture.group[0].wave, *ended = capture.group[1].wave;

	CHECK_TEXT(capture.model.asic.chip->isa, "gfx1030");
	CHECK(capture.wave_count == 3 && capture.group[0].count == 2);
	CHECK(halted->vmid == 4 && halted->pc == 0x800100002008);
	CHECK_TEXT(wave_group_instruction(capture.group), "s_waitcnt vmcnt(0)");
	CHECK_INT(capture.group[0].line[-1].word_count, 2);
	CHECK_INT(capture.group[0].waits, WAIT_VECTOR_MEMORY);
	CHECK(halted->scalar[5] == 0x15 && halted->scalar[8] == UNKNOWN && halted->scalar[109] == 0x71);
	CHECK(halted->vector_lanes == 32 && halted->vector_count == 2 && halted->vector[32 + 31] == 0x11f);
	CHECK(!halted[1].scalar);
	CHECK(ended->ended && ended->pc == 0x800100002010 && ended->reg[WAVE_TRAPSTS] == UNKNOWN);
}

TEST(umrs_text_gives_registers_gprs_and_code_also_when_quoted_and_coloured)
{
	char *changed = memory_new(8, strlen(umr_sample())), *end = changed;

	read_umr(umr_sample());
	check_sample();
	for (const char *c = umr_sample(); *c; c++)
		end = stpcpy(end, *c == '\n' ? "\r\n> " : *c == ':' ? "\033[0m:" : (char[]){ *c, 0 });
	read_umr(changed);
	check_sample();
	free(changed);
}

TEST(umrs_older_columns_are_read_by_their_heading)
{
	read_umr(
		"SE SH CU SIMD WAVE# WAVE_STATUS PC_HI PC_LO INST_DW0 INST_DW1 EXEC_HI EXEC_LO HW_ID GPRALLOC LDSALLOC TRAPSTS "
		"IBSTS TBA_HI TBA_LO TMA_HI TMA_LO IB_DBG0 M0\n"
		"1 0 7 2 9 00012000 00000001 00004010 bf8a0000 00000000 00000001 00000002 00602729 01000100 00000000 00000000 "
		"00000000 00000000 00000000 00000000 00000000 00000000 00000033\n");
	CHECK_TEXT(capture.model.asic.chip->isa, "gfx803");
	CHECK(capture.wave->slot.unit == 7 && capture.wave->slot.wave == 9);
	CHECK(capture.wave->vmid == 6 && capture.wave->pc == 0x100004010 && capture.wave->reg[WAVE_M0] == 0x33);
	CHECK_INT(capture.group->waits, WAIT_BARRIER);
}

TEST(two_runs_in_one_text_are_not_counted_twice)
{
	char *twice = memory_printf("%s%s", umr_sample(), umr_sample());

	read_umr(twice);
	check_sample();
	CHECK_CONTAINS(capture.notes.text[0], "are repeated");
	free(twice);
}

static char *as_json(const struct wave_capture *from)
{
	struct json_object *document = wave_capture_to_json(from, REGS_ALL);
	char *text = memory_strdup(json_object_to_json_string_ext(document, JSON_C_TO_STRING_PLAIN));

	json_object_put(document);
	return text;
}

TEST(a_capture_loses_nothing_in_json)
{
	read_umr(umr_sample());

	char *first = as_json(&capture);

	wave_capture_clear(&capture);
	CHECK_INT(wave_capture_from_json(first, strlen(first), &capture, &err), 0);
	check_sample();

	char *second = as_json(&capture);

	CHECK_TEXT(second, first);
	free(first);
	free(second);
}

/* JSON has one kind of number (RFC 8259, section 6), and some tools write every one with a fraction. */
TEST(a_captures_shaders_are_read_alike_when_a_tool_has_made_4_0_of_4)
{
	static const char text[] = "{\"version\":1.0,\"kind\":\"waves\",\"gfx\":\"gfx1030\",\"waves\":[],"
				   "\"shaders\":[{\"vmid\":4.0,\"start\":\"0x100\",\"size\":88.0,"
				   "\"launch\":{\"packet\":\"DISPATCH_DIRECT\",\"fence\":7.0,\"grid\":[640.0,2.5,1]}}],"
				   "\"symbols\":[{\"vmid\":4.0,\"start\":\"0x100\",\"size\":88.0,\"name\":\"train\"}]}";

	CHECK_INT(wave_capture_from_json(text, strlen(text), &capture, &err), 0);
	CHECK_INT(capture.notes.count, 0);

	struct shader_place place = shader_map_find(&capture.shaders, 4, 0x110);

	CHECK(place.fit == FIT_INSIDE && place.symbol && place.shader->launch.fact[LAUNCH_FENCE] == 7);
	CHECK(place.shader->launch.grid[0] == 640 && place.shader->launch.grid[1] == UNKNOWN);
}

static void check_only_true_values(const struct wave_capture *part)
{
	for (const struct wave *wave = part->wave; wave < part->wave + part->wave_count; wave++) {
		const struct wave *whole = capture.wave;

		while (whole < capture.wave + capture.wave_count - 1 && wave_slot_compare(whole->slot, wave->slot))
			whole++;
		for (size_t i = 0; i < WAVE_REGISTER_COUNT; i++)
			CHECK(wave->reg[i] == UNKNOWN || wave->reg[i] == whole->reg[i] || whole->ended);
		for (size_t i = 0; i < SCALARS_MAX; i++)
			CHECK(wave_scalar(wave, i) == UNKNOWN || wave_scalar(wave, i) == wave_scalar(whole, i));
		CHECK(wave->vmid == UNKNOWN || wave->vmid == whole->vmid);
	}
}

TEST(a_file_cut_anywhere_gives_an_error_or_only_true_values)
{
	read_umr(umr_sample());
	for (int json = 0; json < 2; json++) {
		char *text = json ? as_json(&capture) : memory_strdup(umr_sample());
		size_t opened = 0;

		for (size_t size = strlen(text); size-- > 0;) {
			struct wave_capture part;

			text[size] = '\0';
			if (json ? wave_capture_from_json(text, size, &part, &err)
				 : umr_text_read(text, NULL, &part, &err))
				continue;
			if (json)
				CHECK_CONTAINS(part.notes.text[0], "cut short");
			check_only_true_values(&part);
			wave_capture_clear(&part);
			opened++;
		}
		CHECK(opened > 1000);
		free(text);
	}
}
