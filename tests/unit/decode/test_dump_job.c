/* A devcoredump of Linux 7.3. The fixture follows amdgpu_dev_coredump.c. Its preamble sets COMPUTE_PGM_HI; its second
 * buffer has three dispatches of 8 words, each with its own shader, and the last is not yet fetched. */
#include "decode/hang/dump_job.h"
#include "decode/hang/record.h"
#include "test.h"

#define FIXTURE "tests/fixtures/devcoredump-7.3.txt"
#define SHADER(number) (0x800000000000 + 0x100000 * (uint64_t)(number))

TEST(a_dump_gives_the_last_dispatch_that_was_fetched_and_its_shader)
{
	struct coredump dump;
	struct dump_job job;

	coredump_parse(test_read(FIXTURE, NULL), NULL, &dump);
	dump_job_read(&dump, &job);
	CHECK_TEXT(dump.cut_in, "");
	CHECK_INT(dump.vmid, 5);
	CHECK_INT(job.launches, 3);
	CHECK_TEXT(job.packet.text, "DISPATCH_DIRECT (2 x 1 x 1) at 5@0x80000002002c");
	CHECK_INT(job.shaders.count, 3);
	for (size_t i = 0; i < 3; i++) {
		CHECK_INT(job.shaders.shader[i]->start, SHADER(i + 1));
		CHECK_INT(job.shaders.shader[i]->used, i == 1);
	}
	dump_job_clear(&job);
	coredump_clear(&dump);
}

TEST(a_dump_cut_anywhere_gives_only_what_is_true)
{
	size_t size, with_packet = 0;
	char *text = memory_strdup(test_read(FIXTURE, &size));
	size_t words = (size_t)(strstr(text, "24 dw\n") - text) + strlen("24 dw\n");

	for (size -= 2; size; size--) {
		struct coredump dump;
		struct dump_job job;

		text[size] = '\0';
		coredump_parse(text, NULL, &dump);
		dump_job_read(&dump, &job);
		CHECK(*dump.cut_in || size <= words);
		CHECK(!dump.has_fault || dump.fault.status == 0x501030);
		CHECK(!job.packet.last_fetched || job.packet.number == 2);
		CHECK_TEXT(job.damage, "");
		for (size_t i = 0; i < job.shaders.count; i++)
			CHECK_INT(job.shaders.shader[i]->start, SHADER(i + 1));
		with_packet += job.packet.name != NULL;
		dump_job_clear(&job);
		coredump_clear(&dump);
	}
	CHECK(with_packet);
	free(text);
}

TEST(a_dump_of_gfx12_1_has_addresses_of_57_bits_and_its_own_fault_status)
{
	struct coredump dump;
	struct dump_job job;

	/* gc_12_1_0_sh_mask.h: a write by client 8 in VMID 3, with PERMISSION_FAULTS 4. One buffer calls the other. */
	coredump_parse("**** AMDGPU Device Coredump ****\ntime: 1.0\npasid: 9\nvmid: 3\nSOC Information\n"
		       "HWIP: GC[1][0]: v12.1.0.0.0\nIP Type: 1 Ring Name: comp_0.1.0.0\n[gfxhub] Page fault observed\n"
		       "Protection fault status register: 0xd04080\nRing buffer information\n"
		       "IB #0 0xff00000000000000 4 dw\n0xc0023f00\n0x00002000\n0xff230000\n0x00000005\n"
		       "IB #1 0xff23000000002000 5 dw\n0xc0031500\n0x00000002\n0x00000001\n0x00000001\n0x00000001\n",
		       NULL, &dump);
	dump_job_read(&dump, &job);
	CHECK_INT(dump.buffer_count, 2);
	CHECK_INT(job.missing, 0);
	CHECK_TEXT(job.packet.text, "DISPATCH_DIRECT (2 x 1 x 1) at 3@0x123000000002000");
	CHECK_INT(dump.fault.vmid, 3);
	CHECK_INT(dump.fault.access, FAULT_WRITE);
	CHECK_INT(dump.fault.permissions, PERMISSION_WRITE);
	CHECK_TEXT(dump.fault.client, "TCP");
	dump_job_clear(&job);
	coredump_clear(&dump);
}

TEST(a_dump_with_no_job_and_no_ring_is_whole)
{
	struct coredump dump;

	coredump_parse(
		"**** AMDGPU Device Coredump ****\ntime: 1.0\npasid: 0\nvmid: 0\nSOC Information\nRing buffer information\n",
		NULL, &dump);
	CHECK_TEXT(dump.cut_in, "");
	CHECK_INT(dump.vmid, NOT_GIVEN);
	coredump_clear(&dump);
}

TEST(a_ring_without_fences_gives_the_programs_buffer_of_the_job_at_the_read_pointer)
{
	/* gfx_v10_0_ring_emit_ib_gfx() and gfx_v10_0_ring_emit_fence() */
#define CALL(address, words) 0xc0023f00, address, 0, 3 << 24 | (words)
#define FENCE(value) 0xc0064900, 0x514, 1 << 29 | 2 << 24, 0x400, 0, value, 0, 0
	uint32_t words[64] = { FENCE(1), CALL(0x1000, 900), FENCE(2), CALL(0x2000, 24), CALL(0x3000, 384), FENCE(3) };
	struct ring_capture ring = {
		.fences.name = "gfx_0.0.0", .rptr = 28, .wptr = 36, .words = words, .word_count = ARRAY_SIZE(words)
	};
	struct hang_job job = { 0 }, earlier = { 0 };
	struct asic asic;

	asic_init(&asic, asic_chip_by_name("gfx1030"));
	hang_job_read_ring(&job, &ring, &asic);
	CHECK_TEXT(job.buffer, "3@0x3000.0x600");
	ring.rptr = 16;
	hang_job_read_ring(&earlier, &ring, &asic);
	CHECK_TEXT(earlier.buffer, "3@0x1000.0xe10");
}
