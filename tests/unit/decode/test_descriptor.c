/* The words are put together by hand from gc_9_0_sh_mask.h, and from Mesa's tables for the later chips. */
#include "base/memory.h"
#include "base/text.h"
#include "decode/waves/descriptor.h"
#include "test.h"

#define MOV 0x7e000204
#define VALID_AND_HALTED 0x12000

/* The wave has a load outstanding, and stands on the wait that follows the instructions. `words` are in s[8:11]. */
static const char *described(const char *isa, const char *const instructions[2], const uint32_t words[4])
{
	static char all[WAVE_DESCRIPTORS_MAX * DESCRIPTOR_TEXT_MAX];
	struct wave wave = wave_blank((struct wave_slot){ 0 });
	struct descriptor found[WAVE_DESCRIPTORS_MAX];
	struct code_listing code = { 0 };
	char text[DESCRIPTOR_TEXT_MAX];
	struct wave_model model;

	CHECK_OK(wave_model_init(&model, asic_chip_by_name(isa), &err));

	int gfx = model.asic.chip->gfx_major;
	const uint32_t other = MOV, wait = gfx >= 12 ? 0xbfc00000 : gfx == 11 ? 0xbf8903f7 : 0xbf8c3f70;

	for (enum wave_register reg = 0; reg < WAVE_REGISTER_COUNT; reg++)
		wave.reg[reg] = wave_model_has(&model, reg) ? 0 : UNKNOWN;
	wave.reg[WAVE_STATUS] = VALID_AND_HALTED;
	wave.reg[WAVE_PC_LO] = 0x108;
	wave_settle(&model, &wave);
	for (size_t i = 0; i < 4; i++)
		wave_set_scalar(&wave, 8 + i, words[i]);
	code_listing_add(&code, 0x100, &other, 1, instructions[0]);
	code_listing_add(&code, 0x104, &other, 1, instructions[1] ?: "s_nop 0");
	code_listing_add(&code, 0x108, &wait, 1, "s_waitcnt vmcnt(0)");
	*all = '\0';
	for (size_t i = 0, count = wave_descriptors(&model, &wave, &code, found); i < count; i++)
		text_append(all, sizeof(all), "%s", descriptor_text(text, &found[i], 3));
	code_listing_clear(&code);
	wave_clear(&wave);
	return all;
}

TEST(a_waiting_waves_buffer_or_image_is_decoded_on_each_generation)
{
	static const char *const load[2] = { "buffer_load_dword v4, v2, s[8:11], 0 offen" };
	static const char *const sample[2] = { "image_sample v[0:3], v[0:1], s[8:15], s[16:19] dmask:0xf" };
	static const struct {
		const char *isa, *const *code;
		uint32_t words[4];
		const char *want;
	} cases[] = {
		{ "gfx900",
		  load,
		  { 0x4000, 0x8001, 4096, 0x27fac },
		  "s[8:11] is a buffer of 4096 bytes at 3@0x800100004000" },
		{ "gfx1030",
		  load,
		  { 0x10, 16 << 16, 9, 0x31016fac },
		  "s[8:11] is a buffer of 9 records with stride 16 at 3@0x10" },
		{ "gfx1201",
		  load,
		  { 0x10, 16 << 16, 9, 1 << 18 },
		  "s[8:11] is a buffer of 9 records with stride 64 at 3@0x10" },
		{ "gfx900",
		  sample,
		  { 0x01002000, 0x80, 1919 | 1079 << 14, 9u << 28 },
		  "s[8:15] is a 2D image of 1920 x 1080 at 3@0x800100200000" },
		{ "gfx1100",
		  sample,
		  { 0x20, 3u << 30, 479 | 1079 << 14 | 1u << 31, 13u << 28 },
		  "s[8:15] is a 2D array image of 1920 x 1080 at 3@0x2000" },
		{ "gfx1201",
		  sample,
		  { 0x20, 3u << 30, 8191 | 32767 << 14, 10u << 28 },
		  "s[8:15] is a 3D image of 32768 x 32768 at 3@0x2000" },
		{ "gfx1100", sample, { 0 }, "s[8:15] is a null descriptor" },
		{ "gfx1100",
		  sample,
		  { 0x4000, 0x8001, 4096, 0x27fac },
		  "s[8:15] is not a valid descriptor for that instruction" },
		{ "gfx1100", load, { 0x20, 0, 0, 9u << 28 }, "s[8:11] is not a valid descriptor for that instruction" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		CHECK_TEXT(described(cases[i].isa, cases[i].code, cases[i].words), cases[i].want);
}

TEST(a_descriptor_that_may_be_stale_or_is_not_waited_for_is_left_out)
{
	static const char *const cases[][2] = {
		{ "buffer_load_dword v4, off, s[8:11], 0", "s_mov_b32 s9, 0" },
		{ "buffer_load_dword v4, off, s[8:11], 0", "v_add_co_u32 v1, s[10:11], v2, v3" },
		{ "buffer_load_dword v4, off, s[8:11], 0", "s_branch 12" },
		{ "buffer_load_dword v4, off, s[12:15], 0" }, /* Those SGPRs were not read. */
		{ "s_buffer_load_dword s0, s[8:11], 0x0" },
		{ "global_load_dword v4, v2, s[8:9]" },
		{ "buffer_load_dword v4, off, s[104:107], 0" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		CHECK_TEXT(described("gfx1030", cases[i], (const uint32_t[]){ 0x4000, 0, 64, 0 }), "");
}
