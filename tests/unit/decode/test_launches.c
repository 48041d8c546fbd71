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
	survey = launches_in_buffer(&map, asic_named(isa), (struct command_buffer){ 3, FLAT_BASE, (uint32_t)used },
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

TEST(a_buffers_name_is_read_as_umr_writes_it)
{
	static const char *const bad[] = { "3@",	"3@0x100", "16@0x100.4", "3@0x101.4",
					   "3@0x100.0", "3@-4.4",  "3@0.400000", "3@0.4 " };
	struct command_buffer buffer;

	CHECK_INT(command_buffer_parse("0xc@0xffff800100002000.80", &buffer, &err), 0);
	CHECK(buffer.vmid == 12 && buffer.address == 0x800100002000 && buffer.bytes == 128);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		CHECK_INT(command_buffer_parse(bad[i], &buffer, &err), -EINVAL);
}
