/* PM4 that does not come from the simulator. Opcodes are those of nvd.h, and registers those of each generation's
 * *_offset.h. */
#include "base/random.h"
#include "decode/shaders/launches.h"
#include "support/flat_memory.h"

enum {
	DISPATCH_DIRECT = 0x15,
	DRAW_INDEX_2 = 0x27,
	DRAW_INDEX_AUTO = 0x2d,
	NUM_INSTANCES = 0x2f,
	INDIRECT_BUFFER = 0x3f,
	LOAD_SH_REG = 0x5f,
	SET_CONTEXT_REG = 0x69,
	SET_SH_REG = 0x76
};
enum { HS_EN = 1 << 2, GS_EN = 1 << 5, PRIMGEN_EN = 1 << 13 };

static size_t used;
static struct shader_map map;
static struct launch_survey survey;

static void put_packet(uint32_t opcode, const uint32_t *words, size_t bytes)
{
	flat_put(used, 3u << 30 | (bytes / 4 - 1) << 16 | opcode << 8, 4);
	memcpy(flat + used + 4, words, bytes);
	used += 4 + bytes;
}

#define PUT(opcode, ...) \
	put_packet(opcode, (const uint32_t[]){ __VA_ARGS__ }, sizeof((const uint32_t[]){ __VA_ARGS__ }))

static void walk(const char *isa)
{
	shader_map_clear(&map);
	survey = launches_in_buffer(&map, asic_named(isa), (struct vm_span){ 3, FLAT_BASE, (uint32_t)used },
				    &flat_memory);
	used = 0;
}

TEST(a_dispatch_gives_its_program_and_its_grid_in_work_items)
{
	static const char *const chips[] = { "gfx600", "gfx701",  "gfx803",  "gfx900",
					     "gfx942", "gfx1030", "gfx1100", "gfx1201" };

	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		PUT(SET_SH_REG, 0x20c, 0x01001234, 0x80);
		PUT(SET_SH_REG, 0x212, 0xaf0041, 0x90);
		PUT(SET_SH_REG, 0x207, 64, 2, 1);
		PUT(DISPATCH_DIRECT, 10, 20, 3, 1);
		PUT(DISPATCH_DIRECT, 1, 1, 1, 1);
		walk(chips[i]);
		CHECK_INT(map.count, 1);

		const struct shader *shader = map.shader[0];

		CHECK(shader->vmid == 3 && shader->start == 0x800100123400 && shader->stage == STAGE_COMPUTE);
		CHECK(shader->launch.grid[0] == 640 && shader->launch.grid[1] == 40 && shader->launch.grid[2] == 3);
		CHECK_INT(shader->launch.fact[LAUNCH_ADDRESS], FLAT_BASE + 52);
		CHECK_INT(shader->launch.fact[LAUNCH_COUNT], 2);
		CHECK_TEXT(shader->reg[1].name, "COMPUTE_PGM_RSRC2");
		CHECK_INT(shader->reg[1].value, 0x90);
	}
}

TEST(a_draw_starts_the_stages_that_are_switched_on_in_each_generation)
{
	static const struct {
		const char *isa;
		uint32_t stages_register, stages, low, resources;
		enum shader_stage want;
	} cases[] = {
		{ "gfx803", 0x2d5, 0, 0x48, 0x4a, STAGE_VERTEX },
		{ "gfx803", 0x2d5, GS_EN, 0x88, 0x8a, STAGE_GEOMETRY },
		{ "gfx803", 0x2d5, 0, 0x88, 0x8a, STAGE_UNKNOWN },
		{ "gfx900", 0x2d5, GS_EN, 0x84, 0x8a, STAGE_GEOMETRY },
		{ "gfx900", 0x2d5, HS_EN, 0x104, 0x10a, STAGE_HULL },
		{ "gfx1030", 0x2d5, PRIMGEN_EN, 0xc8, 0x8a, STAGE_GEOMETRY },
		{ "gfx1030", 0x2d5, PRIMGEN_EN, 0x48, 0x4a, STAGE_UNKNOWN },
		{ "gfx1100", 0x2d5, HS_EN, 0x148, 0x10a, STAGE_HULL },
		{ "gfx1201", 0x2a6, 0, 0x89, 0x8a, STAGE_GEOMETRY },
		{ "gfx1201", 0x2a6, HS_EN, 0x109, 0x10a, STAGE_HULL },
		{ "gfx1201", 0x2a6, 0, 0x109, 0x10a, STAGE_UNKNOWN },
		{ "gfx1201", 0x2a6, 0, 0x08, 0x0a, STAGE_PIXEL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		PUT(SET_CONTEXT_REG, cases[i].stages_register, cases[i].stages);
		PUT(SET_SH_REG, cases[i].low, 0x1234);
		PUT(SET_SH_REG, cases[i].resources, 0xc0003);
		PUT(NUM_INSTANCES, 5);
		PUT(DRAW_INDEX_2, 1000, 0, 0, 36, 0);
		walk(cases[i].isa);
		CHECK_THAT((map.count ? map.shader[0]->stage : STAGE_UNKNOWN) == cases[i].want, "case %zu", i);
		if (!map.count)
			continue;
		CHECK(map.shader[0]->start == 0x123400 && map.shader[0]->reg[0].value == 0xc0003);
		CHECK_INT(map.shader[0]->launch.fact[LAUNCH_VERTICES], 36);
		CHECK_INT(map.shader[0]->launch.fact[LAUNCH_INSTANCES], 5);
	}
}

TEST(the_pc_completes_an_address_whose_high_bits_no_packet_set)
{
	PUT(SET_SH_REG, 8, (uint32_t)((FLAT_BASE + 0x1000) >> 8));
	PUT(DRAW_INDEX_AUTO, 3, 2);
	walk("gfx1100");
	flat_put(0x1000, 0xbf800000bf800000, 8); /* s_nop, s_nop, s_endpgm */
	flat_put(0x1008, 0xbfb00000, 4);

	struct shader_place place =
		shader_map_claim(&map, &(struct code_source){ flat_memory, NULL, 11 }, 3, FLAT_BASE + 0x1004);

	CHECK(place.shader && place.shader->start == FLAT_BASE + 0x1000);
	CHECK(!shader_map_find(&map, 4, FLAT_BASE + 0x1004).shader);
}

TEST(a_buffer_that_calls_itself_ends_with_the_place_of_the_fault)
{
	PUT(SET_SH_REG, 8, 0x1234, 0);
	PUT(DRAW_INDEX_AUTO, 3, 2);
	PUT(INDIRECT_BUFFER, (uint32_t)FLAT_BASE, FLAT_BASE >> 32, 11);
	walk("gfx1100");
	CHECK_INT(map.count, 1);
	CHECK_CONTAINS(survey.fault, "at 3@0x7f12000000");
}

TEST(a_buffer_cut_anywhere_gives_only_launches_that_are_whole)
{
	for (size_t bytes = 4; bytes <= 36; bytes += 4) {
		PUT(SET_SH_REG, 0x20c, 0x1234, 0);
		PUT(DISPATCH_DIRECT, 1, 1, 1, 1);
		used = bytes;
		walk("gfx900");
		CHECK_INT(map.count, bytes == 36);
		CHECK_INT(!*survey.fault, bytes == 16 || bytes == 36);
	}
}

TEST(the_map_finds_what_a_search_of_every_shader_finds)
{
	int64_t sizes[4][256] = { 0 };
	uint64_t random = 11;

	for (int i = 0; i < 400; i++) {
		uint32_t vmid = random_below(&random, 4), slot = random_below(&random, 256);
		struct shader shader = shader_blank(vmid, UINT64_C(256) * slot, STAGE_PIXEL);

		shader.size = sizes[vmid][slot] = sizes[vmid][slot] ?: 1 + random_below(&random, 256);
		shader_map_add(&map, &shader);
	}
	for (int64_t vmid = 0; vmid < 4; vmid++) {
		for (int64_t pc = 0; pc < 65536; pc += 28) {
			const struct shader *shader = shader_map_find(&map, vmid, pc).shader;

			CHECK_INT(shader ? (int64_t)shader->start : -1,
				  pc % 256 < sizes[vmid][pc / 256] ? pc / 256 * 256 : -1);
		}
	}
}

#define GFX11_NOP 0xbf800000
#define GFX11_END 0xbfb00000
#define CODE(offset) ((uint32_t)((FLAT_BASE + (offset)) >> 8)), (uint32_t)(FLAT_BASE >> 40)

static void put_program(size_t offset, uint32_t nop, uint32_t last)
{
	for (size_t i = 0; i < 8; i++)
		flat_put(offset + 4 * i, i < 7 ? nop : last, 4);
}

static const struct shader *claim(const char *isa, size_t offset)
{
	struct code_source code = { flat_memory, NULL, asic_named(isa)->chip->gfx_major };

	CHECK_OK(disassembler_open(isa, true, &code.disassembler, &err));

	const struct shader *shader = shader_map_claim(&map, &code, 3, FLAT_BASE + offset).shader;

	disassembler_close(code.disassembler);
	return shader;
}

TEST(a_shader_behind_a_prolog_gets_the_draw_in_each_generation)
{
	static const struct {
		const char *isa;
		uint32_t low, high, user_data, set_pc, end; /* s_setpc_b64 s[8:9] and s_endpgm, from llvm-mc. */
	} cases[] = { { "gfx803", 0x48, 0x49, 0x4c, 0xbe801d08, 0xbf810000 },
		      { "gfx900", 0x48, 0x49, 0x4c, 0xbe801d08, 0xbf810000 },
		      { "gfx1030", 0xc8, 0xc9, 0x8c, 0xbe802008, 0xbf810000 },
		      { "gfx1100", 0xc8, 0xc9, 0x8c, 0xbe804808, GFX11_END },
		      { "gfx1201", 0x89, 0x86, 0x8c, 0xbe804808, GFX11_END } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		/* The address is in user data, or was in PGM_LO; or the first program never jumps. */
		for (int way = 0; way < 3; way++) {
			put_program(0x1000, GFX11_NOP, way == 2 ? cases[i].end : cases[i].set_pc);
			put_program(0x2000, GFX11_NOP, cases[i].end);
			put_program(0x3000, GFX11_NOP, cases[i].end);
			if (i % 2)
				PUT(SET_SH_REG, cases[i].high, FLAT_BASE >> 40);
			if (way == 1)
				PUT(SET_SH_REG, cases[i].low, (uint32_t)((FLAT_BASE + 0x2000) >> 8));
			else
				PUT(SET_SH_REG, cases[i].user_data + 2, (uint32_t)(FLAT_BASE + 0x2000));
			PUT(SET_SH_REG, cases[i].low, (uint32_t)((FLAT_BASE + 0x1000) >> 8));
			PUT(DRAW_INDEX_AUTO, 33, 2);
			walk(cases[i].isa);

			const struct shader *shader = claim(cases[i].isa, 0x2008);

			CHECK_THAT(!shader == (way == 2), "%s, way %d", cases[i].isa, way);
			CHECK(!claim(cases[i].isa, 0x3008));
			if (!shader)
				continue;
			CHECK(shader->start == FLAT_BASE + 0x2000 && shader->entry == FLAT_BASE + 0x1000);
			CHECK_INT(shader->launch.fact[LAUNCH_VERTICES], 33);
		}
	}
}

TEST(code_that_no_packet_names_gets_the_dispatch_that_jumps)
{
	put_program(0x1000, GFX11_NOP, GFX11_END);
	put_program(0x2000, GFX11_NOP, GFX11_END);
	put_program(0x5000, GFX11_NOP, 0xbe804808);
	PUT(SET_SH_REG, 0x20c, CODE(0x1000));
	PUT(DISPATCH_DIRECT, 1, 1, 1, 1);
	PUT(SET_SH_REG, 0x20c, CODE(0x5000));
	PUT(DISPATCH_DIRECT, 7, 1, 1, 1);
	walk("gfx1100");

	const struct shader *shader = claim("gfx1100", 0x2008);

	CHECK(shader && shader->start == FLAT_BASE + 0x2000 && shader->size == 32);
	CHECK(shader->entry == FLAT_BASE + 0x5000 && !shader->entry_guessed && shader->launch.groups[0] == 7);
}

TEST(a_pixel_shader_whose_draw_is_not_found_gets_no_dispatch)
{
	put_program(0x2000, GFX11_NOP, GFX11_END);
	flat_put(0x2010, 0x03020100f800080f, 8); /* exp mrt0 v0, v1, v2, v3 done */
	put_program(0x5000, GFX11_NOP, 0xbe804808);
	PUT(SET_SH_REG, 0x20c, CODE(0x5000));
	PUT(DISPATCH_DIRECT, 7, 1, 1, 1);
	walk("gfx1100");
	CHECK(!claim("gfx1100", 0x2008));
}

TEST(shadowed_registers_are_loaded_unless_the_job_changes_them)
{
	const uint32_t shadow[] = { 64, 2, 1, 0, 0, CODE(0x1000), 0, 0, 0, 0, 0xaaaa };

	memcpy(flat + 0x4000 + 4 * 0x207, shadow, sizeof(shadow));
	PUT(LOAD_SH_REG, (uint32_t)FLAT_BASE + 0x4000, FLAT_BASE >> 32, 0x204, 6, 0x20b, 8);
	PUT(DISPATCH_DIRECT, 100, 20, 3, 1);
	PUT(SET_SH_REG, 0x212, 0xaaaa);
	walk("gfx1100");
	CHECK(map.count == 1 && map.shader[0]->start == FLAT_BASE + 0x1000);
	CHECK(map.shader[0]->launch.grid[0] == 6400 && map.shader[0]->launch.grid[1] == 40);
	CHECK_INT(map.shader[0]->reg_count, 0);
}
