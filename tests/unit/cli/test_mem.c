/* `mem`, and umr's spellings, on the simulated machine. Its addresses and programs are its own. */
#include <inttypes.h>

#include "base/json.h"
#include "base/memory.h"
#include "core/memory/gpu_memory.h"
#include "sim/shader/programs.h"
#include "support/sim_machine.h"

#define STUCK_PAGE "0x80010012c000"

TEST(mem_read_gives_a_shaders_words_and_walk_its_physical_address_on_each_generation)
{
	static const char *const chips[] = { "hawaii", "polaris10", "vega10", "renoir", "navi21", "navi31", "navi48" };

	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		const struct sim_chip *chip = sim_chip_find(chips[i]);
		uint64_t address = (chip->gfx < 9 ? 0x100000000 : 0x800100000000) + 0x12c100;

		machine_boot(chips[i], "hang");
		CHECK_RUN(0, "mem read 3@%" PRIx64 ".20 --json", address);

		struct json_object *read = json_tokener_parse(output);

		for (size_t word = 0; word < 8; word++)
			CHECK_INT(json_whole_of(json_item(json_get(read, "words"), word), UINT32_MAX),
				  sim_program(chip, PROGRAM_STUCK)->words[word]);
		json_object_put(read);
		CHECK_RUN(0, "mem walk 3@%" PRIx64, address + 1);
		CHECK_CONTAINS(output, "is mapped to VRAM at 0x2711101.");
		CHECK_CONTAINS(output, "SIMULATED");
		CHECK_INT(sim_audit(sim, 0).counts.register_writes, 0);
	}
}

TEST(mem_walk_names_the_level_that_faults_and_the_mapping_that_was_overrun)
{
	machine_boot("navi31", "hang");
	CHECK_RUN(0, "mem walk 3@0x80010012d010");
	CHECK_CONTAINS(output, "is not mapped.\nIts PTE is not valid");
	CHECK_CONTAINS(output, "16 bytes past the mapping that ends at 0x80010012d000");
	CHECK_RUN(0, "mem walk 3@0 --json");
	CHECK_CONTAINS(output, "\"mapped\":false");
	CHECK_CONTAINS(output, "null pointer");
}

TEST(a_range_that_leaves_its_mapping_is_shown_as_far_as_it_goes_and_fails)
{
	machine_boot("navi31", "hang");
	CHECK_RUN(1, "mem read 3@" STUCK_PAGE ".400000");
	CHECK_CONTAINS(output, "*\n0x80010012cff0  00000000");
	CHECK_CONTAINS(messages, "3@0x80010012d000 is not mapped");
	CHECK_RUN(1, "mem packets 3@0x800100002ff0.20 --json");
	CHECK_CONTAINS(output, "\"problem\":\"3@0x800100003000 is not mapped");
	CHECK_RUN(1, "mem disasm 3@0x1000");
}

TEST(mem_decodes_code_and_packets_from_a_sign_extended_address)
{
	machine_boot("navi31", "hang");
	CHECK_RUN(0, "mem disasm 3@0xffff80010012c100");
	CHECK_CONTAINS(output, "0x80010012c100  f4080201");
	CHECK_CONTAINS(output, "bfb00000"); /* s_endpgm */
	CHECK_RUN(0, "mem packets 3@0xffff800100002100.80 --brief");
	CHECK_CONTAINS(output, "\n  3@0x800100002200  SET_SH_REG\n");
	CHECK_CONTAINS(output, "\n3@0x800100002130  DRAW_INDEX_AUTO");
}

TEST(mem_refuses_bad_ranges_and_says_the_cure)
{
	static const struct {
		int status;
		const char *line, *cure;
	} cases[] = {
		{ 2, "read 3@1000", "has no size" },	  { 2, "read 3@1000.400004", "4 MiB" },
		{ 2, "read 3@1002.4", "multiples of 4" }, { 2, "walk 16@0", "0 to 15" },
		{ 2, "walk 0x1000", "VMID@ADDR" },	  { 2, "peek 3@0", "read, walk" },
		{ 2, "walk 3@0 --sdma", "for packets" },  { 1, "walk 3@0x1000000000000", "48 bits" },
		{ 1, "walk 3@0 --xcc 1", "no such XCC" },
	};

	machine_boot("navi31", "hang");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		CHECK_RUN(cases[i].status, "mem %s", cases[i].line);
		CHECK_CONTAINS(messages, cases[i].cure);
	}
	sim_set_root(sim, false);
	CHECK_RUN(1, "mem walk 3@0");
	CHECK_CONTAINS(messages, "root");
	machine_boot("mi210", "hang");
	CHECK_RUN(1, "mem walk 3@0 --xcc 1");
	CHECK_RUN(1, "mem walk 3@0 --xcc 1 --mmhub");
	CHECK_CONTAINS(messages, "no such MMHUB");
}

TEST(mem_does_not_wake_a_sleeping_card)
{
	machine_boot("navi23", "idle");
	machine_wait(20 * SECOND);
	CHECK_RUN(1, "mem read 0@0.10");
	CHECK_CONTAINS(messages, "--wake");
	CHECK_INT(sim_audit(sim, 0).counts.wakeups, 0);
}

TEST(vram_is_not_read_from_a_card_that_fell_asleep_meanwhile)
{
	struct registers *registers;
	uint32_t word;

	machine_start("navi23", "idle");
	CHECK_OK(registers_open(gpus.gpu, ACCESS_AUTO, false, &registers, &err));

	struct gpu_memory *memory = gpu_memory_new(gpus.gpu, registers);

	CHECK_OK(gpu_memory_note_owner(memory, 3, &err));
	machine_wait(20 * SECOND);
	CHECK(sim_audit(sim, 0).asleep);
	gpu_memory_read(memory, 3, 0x800100000000, &word, sizeof(word), &err);
	CHECK(!sim_audit(sim, 0).asleep);
	gpu_memory_free(memory);
	registers_close(registers);
}

TEST(umrs_spellings_run_the_same_command_as_ours)
{
	static const char *const pairs[][2] = {
		{ "-vr 3@0x80010012c100 10", "mem read 3@0x80010012c100.10" },
		{ "-O verbose --vm-decode 3@" STUCK_PAGE " 1", "mem walk 3@" STUCK_PAGE },
		{ "-O wave64 -vdis 3@0x80010012c100 20", "mem disasm 3@0x80010012c100.20 --wave64" },
		{ "-di 3@0x800100002100 0x80", "mem packets 3@0x800100002100.80" },
		{ "-i 1 -RS gfx_0.0.0[.]", "ring gfx_0.0.0" },
		{ "-go 0 -r *.*.regTA_STATUS -go 1", "reg read TA_STATUS" },
		{ "--list-uq", "ring uq" },
		{ "-uq kfd,comm=app,queue=0 --dump-uq", "ring uq" },
		{ "-O use_colour --top --help", "top --help" },
	};

	machine_boot("navi31", "hang");
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		CHECK_RUN(0, "%s", pairs[i][1]);

		char *ours = memory_strdup(output);

		CHECK_RUN(0, "%s", pairs[i][0]);
		CHECK_TEXT(output, ours);
		free(ours);
	}
	CHECK_RUN(0, "-O bits,skip_gprs,use_colour -wa gfx_0.0.0");
	CHECK_CONTAINS(messages, "wavetop waves --bits --regs=system gfx_0.0.0");
	CHECK_RUN(0, "-O bits --waves gfx_0.0.0");
	CHECK(!strstr(messages, "wavetop waves"));
	CHECK_RUN(0, "--top -i 1 --help");
	CHECK_TEXT(messages, "");
}

TEST(umrs_cpc_and_sdma_read_the_status_registers_on_each_generation)
{
	static const char *const chips[] = { "hawaii", "polaris10", "vega10", "renoir",
					     "mi210",  "navi23",    "navi31", "navi48" };

	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		machine_boot(chips[i], "hang");
		CHECK_RUN(0, "-cpc");
		CHECK_CONTAINS(output, "CP_CPC_STALLED_STAT1 = ");
		CHECK_CONTAINS(messages, "wavetop reg read 'CP_CP[CF]_*STAT*'");
		CHECK_RUN(0, "-sdma");
		CHECK_CONTAINS(output, "SDMA0_STATUS_REG = ");
		CHECK_INT(sim_audit(sim, 0).counts.reads_while_off, 0);
	}
}

TEST(umrs_other_flags_name_the_command_that_replaces_them)
{
	static const char *const cases[][2] = {
		{ "-lr gfx1100", "wavetop reg list" },
		{ "-w *.*.regSCRATCH_REG0 1", "reg write --force" },
		{ "-go 0", "GFXOFF" },
		{ "-vr 3@1000", "needs two values" },
		{ "-wa gfx -RS gfx", "by itself" },
		{ "-O bit -wa", "halt_waves" },
	};

	machine_boot("navi31", "hang");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		CHECK_RUN(2, "%s", cases[i][0]);
		CHECK_CONTAINS(messages, cases[i][1]);
	}
	CHECK_INT(sim_audit(sim, 0).counts.register_writes, 0);
}

TEST(a_hung_waves_descriptor_leads_to_the_address_that_is_not_mapped)
{
	machine_boot("navi31", "hang");
	CHECK_RUN(0, "waves --halt --summary");
	CHECK_CONTAINS(output, "s[8:11] is a buffer of 4096 bytes at 3@0x80010012d000");
	CHECK_RUN(0, "waves --halt --regs scalar --json");
	CHECK_CONTAINS(output, "\"first_sgpr\":8,\"address\":\"0x80010012d000\"");
}
