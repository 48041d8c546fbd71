/* KFD's debugfs text as the kernel prints it, and AQL queues as hsa.h lays them out. */
#include "base/random.h"
#include "decode/queues/aql.h"
#include "decode/queues/descriptors.h"
#include "support/flat_memory.h"

/* CP_HQD_PQ_CONTROL for a queue of 4096 bytes, as each kfd_mqd_manager_*.c leaves it. */
#define PM4_CONTROL 0x00000509
#define CIK_AQL_CONTROL 0x08000509
#define V9_AQL_CONTROL 0x0c114509
#define V9_4_3_FIRST_XCC_AQL_CONTROL 0x04114509
#define V10_AQL_CONTROL 0x08084509

#define READ_INDEX_AT 0x1080 /* amd_queue_t has these at 128 and 56. */
#define WRITE_INDEX_AT 0x1038
#define DESCRIPTOR_AT 0x2000
#define ARGUMENTS_AT 0x8000

static char text[1 << 16];
static struct user_queues queues;
static struct shader_map map;
static int64_t head;

#define SAY(...) text_append(text, sizeof(text), __VA_ARGS__)

static void say_rows(uint32_t address, const uint32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (i % 8 == 0)
			SAY("    %08zx:", address + 4 * i);
		SAY(" %08x%s", words[i], i % 8 == 7 || i + 1 == count ? "\n" : "");
	}
}

static void fill_hqd(uint32_t *words, uint32_t descriptor, uint32_t control, int gfx)
{
	words[0] = descriptor;
	words[8] = (uint32_t)(FLAT_BASE >> 8);
	words[9] = FLAT_BASE >> 40;
	words[11] = READ_INDEX_AT;
	words[12] = FLAT_BASE >> 32;
	words[13] = gfx == 7 ? 0 : WRITE_INDEX_AT;
	words[14] = gfx == 7 ? 0 : FLAT_BASE >> 32;
	words[17] = control;
}

static void say_mqd(uint32_t descriptor, uint32_t control, int gfx)
{
	uint32_t words[512] = { 0xc0310800 };

	fill_hqd(words + (gfx == 7 ? 51 : 128), descriptor, control, gfx);
	say_rows(0, words, gfx == 7 ? 128 : gfx == 8 ? 256 : 512);
}

static void parse_one(uint32_t control, int gfx)
{
	*text = '\0';
	user_queues_clear(&queues);
	SAY("Process 4242 PASID 0x8001:\n  Compute queue on device 1b2c\n");
	say_mqd(0x5000, control, gfx);
	kfd_parse_mqds(text, gfx, &queues);
	CHECK_INT(queues.count, 1);
}

TEST(a_queue_is_found_in_each_generations_text)
{
	for (int gfx = 7; gfx <= 12; gfx++) {
		parse_one(gfx == 7 ? CIK_AQL_CONTROL : gfx < 10 ? V9_AQL_CONTROL : V10_AQL_CONTROL, gfx);

		const struct user_queue *queue = queues.queue;

		CHECK(queue->pid == 4242 && queue->gpu_id == 0x1b2c && queue->aql);
		CHECK(queue->base == FLAT_BASE && queue->bytes == 4096);
		CHECK_INT(queue->read_index_at, FLAT_BASE + READ_INDEX_AT);
		CHECK_INT(queue->write_index_at, FLAT_BASE + WRITE_INDEX_AT);
		parse_one(PM4_CONTROL, gfx);
		CHECK(queues.queue->described && !queues.queue->aql);
	}
}

TEST(an_mi300s_queue_is_aql_and_is_described_by_its_first_xcc)
{
	SAY("Process 7 PASID 0x8001:\n  Compute queue on device ab\n");
	say_mqd(0x5000, V9_4_3_FIRST_XCC_AQL_CONTROL, 9);
	say_mqd(0x6000, V9_AQL_CONTROL, 9);
	kfd_parse_mqds(text, 9, &queues);
	CHECK(queues.count == 1 && queues.queue->aql);
	CHECK_INT(queues.queue->descriptor, 0x5000);
}

TEST(text_cut_anywhere_gives_the_whole_descriptor_or_none)
{
	parse_one(V9_AQL_CONTROL, 9);
	for (size_t size = 2000; size--;) {
		text[size] = '\0';
		user_queues_clear(&queues);
		kfd_parse_mqds(text, 9, &queues);
		CHECK(!queues.count || !queues.queue->described || (queues.queue->aql && queues.queue->bytes == 4096));
	}
}

/* Packet `index` starts kernel `kernel`, whose descriptor is the one that LLVM made. Returns its start. */
static uint64_t put_dispatch(uint64_t index, unsigned type, size_t kernel)
{
	size_t at = index % 64 * 64, descriptor = DESCRIPTOR_AT + kernel * 0x400 + 0x280;

	memcpy(flat + descriptor, test_read("tests/fixtures/shaders/kernels.hsaco", NULL) + 0x280, 64);
	flat_put(at, type, 2);
	flat_put(at + 4, 16 | 8 << 16 | UINT64_C(2) << 32, 6);
	flat_put(at + 12, 1920 | UINT64_C(1080) << 32, 8);
	flat_put(at + 20, 4, 4);
	flat_put(at + 24, 48, 4);
	flat_put(at + 28, 2048, 4);
	flat_put(at + 32, FLAT_BASE + descriptor, 8);
	flat_put(at + 40, FLAT_BASE + ARGUMENTS_AT, 8);
	return FLAT_BASE + descriptor + 0x180;
}

static int read_queue(uint64_t read_index, uint64_t write_index)
{
	parse_one(V9_AQL_CONTROL, 9);
	queues.queue->vmid = 8;
	flat_put(READ_INDEX_AT, read_index, 8);
	flat_put(WRITE_INDEX_AT, write_index, 8);
	shader_map_clear(&map);
	return user_queue_read_position(queues.queue, &flat_memory, &err)
		       ?: aql_add_queue(&map, asic_named("gfx900"), queues.queue, &flat_memory, &head, &err);
}

TEST(a_dispatch_gives_its_kernel_sizes_and_arguments)
{
	uint64_t start = put_dispatch(70, 2, 0);

	flat_put(ARGUMENTS_AT + 20, 0xfeedf00d, 4);
	CHECK_INT(read_queue(70, 71), 0);
	CHECK_INT(map.count, 1);

	const struct shader *shader = map.shader[0];
	const struct launch *launch = &shader->launch;

	CHECK(shader->start == start && head == (int64_t)start && shader->vmid == 8);
	CHECK(launch->grid[0] == 1920 && launch->grid[1] == 1080 && launch->grid[2] == 4);
	CHECK(launch->workgroup[0] == 16 && launch->workgroup[1] == 8 && launch->workgroup[2] == 2);
	CHECK(launch->fact[LAUNCH_LDS_BYTES] == 2048 && launch->fact[LAUNCH_SCRATCH_BYTES] == 48);
	CHECK(launch->argument_count == 6 && launch->argument[5] == 0xfeedf00d);
	CHECK(shader->reg_count == 2 && shader->reg[0].value == 0xac0081 && shader->reg[1].value == 0x84);
}

TEST(a_wrapped_queue_gives_taken_running_and_waiting_kernels_and_no_barriers)
{
	static const enum job_state want[] = { JOB_UNKNOWN, JOB_RUNNING, JOB_QUEUED };

	put_dispatch(126, 1, 0);
	put_dispatch(127, 2, 1);
	put_dispatch(128, 3, 5);
	put_dispatch(129, 2, 2);
	put_dispatch(130, 1, 6); /* Reserved, and not written yet. */
	CHECK_INT(read_queue(127, 131), 0);
	CHECK_INT(map.count, 3);
	for (size_t i = 0; i < 3; i++)
		CHECK_INT(map.shader[i]->launch.job, want[i]);
	CHECK_INT(head, map.shader[1]->start);
}

TEST(a_broken_queue_names_what_is_wrong_and_keeps_the_rest)
{
	CHECK_INT(read_queue(5, 4), -EBADMSG);
	put_dispatch(0, 2, 0);
	put_dispatch(1, 2, 1);
	flat_put(32, 0x1000, 8);
	CHECK_INT(read_queue(0, 2), -EFAULT);
	CHECK_CONTAINS(err.text, "kernel descriptor at 0x1000");
	CHECK_INT(map.count, 1);
}

TEST(any_indices_read_a_bounded_number_of_packets)
{
	uint64_t random = 3;

	for (uint64_t i = 0; i < 64; i++)
		put_dispatch(i, 2, 0);
	for (int round = 0; round < 200; round++) {
		uint64_t read_index = random_next(&random) >> round % 64, write_index = random_next(&random) >> 2;

		CHECK_INT(read_queue(read_index, write_index), write_index < read_index ? -EBADMSG : 0);
		CHECK(!map.count || map.shader[0]->launch.fact[LAUNCH_COUNT] == 64);
	}
}

TEST(the_slot_that_a_wave_names_gives_its_packet_on_either_side_of_the_read_index)
{
	put_dispatch(126, 1, 0);
	put_dispatch(127, 2, 0);
	put_dispatch(128, 2, 1);
	CHECK_INT(read_queue(127, 129), 0);

	const struct asic *asic = asic_named("gfx900");
	struct aql_dispatch found = aql_add_slot(&map, asic, queues.queue, &flat_memory, 62);

	CHECK(found.index == 126 && found.groups[0] == 120 && found.groups[1] == 135 && found.groups[2] == 2);
	CHECK(map.shader[0]->launch.exact && map.shader[0]->launch.fact[LAUNCH_INDEX] == 126);
	CHECK_INT(aql_add_slot(&map, asic, queues.queue, &flat_memory, 0).index, 128);
	CHECK_INT(aql_add_slot(&map, asic, queues.queue, &flat_memory, 30).index, UNKNOWN);
	CHECK_INT(aql_add_slot(&map, asic, queues.queue, &flat_memory, 64).index, UNKNOWN);
}
