#include <inttypes.h>

#include "base/random.h"
#include "support/packet_streams.h"

static char trace[8192];
static size_t packet_count, ring_words_seen;

static enum walk_step note_packet(void *context, const struct packet *packet)
{
	(void)context;
	packet_count++;
	ring_words_seen += packet->depth ? 0 : packet->count;
	if (packet_count < 100 || packet->role == PACKET_FAULT)
		text_append(trace, sizeof(trace), "%u:%" PRIx64 " %s%s%s\n", packet->depth, packet->address,
			    packet->name, *packet->summary ? " " : "", packet->summary);
	return WALK_ON;
}

static void note_write(void *asic, const struct packet *packet, const struct register_write *write)
{
	char name[ASIC_NAME_MAX];

	CHECK_INT(packet->words[write->word], write->value);
	text_append(trace, sizeof(trace), " %s=%x\n", packet_register_name(name, asic, write->offset), write->value);
}

static const char *walk_with(const struct vm_reader *memory, const char *chip, enum asic_packet_format format,
			     const uint32_t *words, size_t count)
{
	const struct packet_decoder decoder = { asic_named(chip), format };

	*trace = '\0';
	packet_count = ring_words_seen = 0;
	packets_walk_ring(&decoder, &(struct ring_span){ words, count, 0, count + 1 }, memory,
			  &(struct packet_visitor){ note_packet, note_write, (void *)decoder.asic });
	CHECK_INT(ring_words_seen, count);
	return trace;
}

#define PM4(chip, ...) walk_with(&stored_memory, chip, ASIC_PM4, WORDS(__VA_ARGS__))
#define DMA(chip, ...) walk_with(&stored_memory, chip, ASIC_DMA, WORDS(__VA_ARGS__))

TEST(register_writes_are_named_in_each_space_and_layout)
{
	CHECK_TEXT(PM4("gfx900", PACKET3(0x76, 2), 0x20c, 0xa, 0xb),
		   "0:0 SET_SH_REG\n COMPUTE_PGM_LO=a\n COMPUTE_PGM_HI=b\n");
	CHECK_TEXT(PM4("gfx600", PACKET3(0x69, 1), 0, 7), "0:0 SET_CONTEXT_REG\n DB_RENDER_CONTROL=7\n");
	CHECK_TEXT(PM4("gfx900", PACKET3(0x7a, 1), 1U << 28 | 0x242, 4),
		   "0:0 SET_UCONFIG_REG_INDEX\n VGT_PRIMITIVE_TYPE=4\n");
	CHECK_TEXT(PM4("gfx1201", PACKET3(0xba, 3), 0x20d, 1, 0x20c, 2),
		   "0:0 SET_SH_REG_PAIRS\n COMPUTE_PGM_HI=1\n COMPUTE_PGM_LO=2\n");
	CHECK_TEXT(PM4("gfx1100", PACKET3(0xbb, 3), 2, 0x207 << 16 | 0x20c, 1, 2),
		   "0:0 SET_SH_REG_PAIRS_PACKED\n COMPUTE_PGM_LO=1\n COMPUTE_NUM_THREAD_X=2\n");
	CHECK_TEXT(PM4("gfx1030", PACKET3(0x37, 4), 1 << 16, 0xc040, 0, 1, 2),
		   "0:0 WRITE_DATA\n SCRATCH_REG0=1\n SCRATCH_REG0=2\n");
	CHECK_TEXT(PM4("gfx1030", PACKET3(0x37, 3), 5 << 8, 0xc040, 0, 1), "0:0 WRITE_DATA\n"); /* To memory. */
}

TEST(an_opcode_has_its_own_generations_name)
{
	CHECK_TEXT(PM4("gfx600", PACKET3(0x5f, 0), 0), "0:0 LOAD_CONFIG_REG\n");
	CHECK_TEXT(PM4("gfx701", PACKET3(0x5f, 0), 0), "0:0 LOAD_SH_REG\n");
}

TEST(padding_is_one_line_but_a_marker_in_a_nop_is_kept)
{
	CHECK_TEXT(PM4("gfx1100", NOP, NOP, PACKET3(0x10, 1), NOP, NOP, PACKET3(0x10, 0), 0xcafe0001, DISPATCH(3)),
		   "0:0 NOP\n0:5 NOP\n0:7 DISPATCH_DIRECT 3 x 1 x 1\n");
	CHECK_TEXT(PM4("gfx600", 0x80000000, 0x80000000), "0:0 NOP\n");
}

TEST(a_wait_says_what_it_waits_for)
{
	CHECK_CONTAINS(PM4("gfx1030", PACKET3(0x3c, 5), 0x13, 0x400040, 0, 9, 0xffffffff, 4),
		       "until ([0x400040] & 0xffffffff) == 0x9");
	CHECK_CONTAINS(DMA("gfx1030", 3U << 28 | 8, 0xc040 << 2, 0, 1, 3, 0), "until (SCRATCH_REG0 & 0x3) == 0x1");
}

TEST(a_called_buffer_inherits_the_vmid_and_a_chain_does_not_return)
{
	store(3, 0x800000001000, WORDS(CALL(0x2000, 5), CALL(0x3000, CHAIN | 5), DISPATCH(9)));
	store(3, 0x2000, WORDS(DISPATCH(1)));
	store(3, 0x3000, WORDS(DISPATCH(2)));
	CHECK_TEXT(PM4("gfx900", CALL(0xffff800000001000, 3 << 24 | 13), FENCE(7)),
		   "0:0 INDIRECT_BUFFER calls 13 words at 0x800000001000\n"
		   "1:800000001000 INDIRECT_BUFFER calls 5 words at 0x2000\n"
		   "2:2000 DISPATCH_DIRECT 1 x 1 x 1\n"
		   "1:800000001010 INDIRECT_BUFFER goes on with 5 words at 0x3000\n"
		   "1:3000 DISPATCH_DIRECT 2 x 1 x 1\n"
		   "0:4 RELEASE_MEM stores 0x7 at 0x400040 and interrupts\n");
}

TEST(a_loop_is_reported_and_a_buffer_called_twice_is_not_one)
{
	store(0, 0x1000, WORDS(CALL(0x2000, CHAIN | 4)));
	store(0, 0x2000, WORDS(CALL(0x1000, CHAIN | 4)));
	store(0, 0x3000, WORDS(DISPATCH(1)));
	store(0, 0x4000, WORDS(CALL(0x4000, 4)));
	CHECK_CONTAINS(PM4("gfx900", CALL(0x1000, 4), FENCE(1)),
		       "1:1000 FAULT the buffers loop: this one is already being executed\n0:4 RELEASE");
	CHECK_CONTAINS(PM4("gfx900", CALL(0x4000, 4)), "2:4000 FAULT the buffers loop");
	CHECK(!strstr(PM4("gfx900", CALL(0x3000, 5), CALL(0x3000, 5)), "FAULT"));
}

TEST(damage_is_placed_and_decoding_goes_on)
{
	CHECK_TEXT(PM4("gfx900", 0, 0x12345678, PACKET3(0xee, 1), 1, 2, DISPATCH(1), PACKET3(0x76, 9), 0),
		   "0:0 FAULT 0x00000000 starts no known packet\n"
		   "0:2 UNKNOWN opcode 0xee\n"
		   "0:5 DISPATCH_DIRECT 1 x 1 x 1\n"
		   "0:a FAULT truncated SET_SH_REG: it needs 11 words, and 2 are left\n");
	store(0, 0x1000, WORDS(DISPATCH(1)));
	CHECK_CONTAINS(PM4("gfx900", CALL(0x1000, 9)), "1:1000 DISPATCH_DIRECT 1 x 1 x 1\n1:1014 FAULT not mapped\n");
	CHECK_TEXT(PM4("gfx900", PACKET3(0x3f, 0), 0x1000), "0:0 INDIRECT_BUFFER\n"); /* Too short to follow. */
}

static size_t bytes_served;

/* Every address holds a buffer that goes on to a new one. */
static size_t read_endless(void *control, unsigned vmid, uint64_t address, void *out, size_t size, struct error *err)
{
	const uint32_t next[] = { CALL(address + 0x1000000, *(uint32_t *)control) };

	(void)vmid, (void)err;
	for (size_t i = 0; i < size / 4; i++)
		((uint32_t *)out)[i] = NOP;
	if (size >= sizeof(next))
		memcpy((char *)out + size - sizeof(next), next, sizeof(next));
	bytes_served += size;
	return size;
}

TEST(endless_buffers_end_at_the_limits)
{
	uint32_t control = CHAIN | 4;
	const struct vm_reader endless = { read_endless, &control };

	walk_with(&endless, "gfx900", ASIC_PM4, WORDS(CALL(0, 4)));
	CHECK_INT(packet_count, 1 + WALK_BUFFERS_MAX + 1);
	control = 4;
	CHECK_CONTAINS(walk_with(&endless, "gfx900", ASIC_PM4, WORDS(CALL(0, 4))), "nest deeper");
	control = CHAIN | 0xfffff;
	bytes_served = 0;
	CHECK_CONTAINS(walk_with(&endless, "gfx900", ASIC_PM4, WORDS(CALL(0, 0xfffff), CALL(8, 4))), "4 MiB");
	CHECK_INT(bytes_served, 4 * WALK_WORDS_MAX);
}

TEST(dma_packets_have_each_generations_length)
{
	/* Two data words count as 2 up to gfx8 and as 1 after; the trap and the buffer grow at gfx8. */
	CHECK_TEXT(DMA("gfx701", 2, 0, 0, 2, 9, 9, 6, 4, 0, 0, 0, 6),
		   "0:0 WRITE_UNTILED\n0:6 TRAP\n0:7 INDIRECT calls 0 words at 0x0\n0:b TRAP\n");
	CHECK_TEXT(DMA("gfx803", 2, 0, 0, 2, 9, 9, 6, 0, 4, 0, 0, 0, 0, 0, 6, 0),
		   "0:0 WRITE_UNTILED\n0:6 TRAP\n0:8 INDIRECT calls 0 words at 0x0\n0:e TRAP\n");
	CHECK_TEXT(DMA("gfx900", 2, 0, 0, 1, 9, 9, 2 << 16, 0, 0, 6, 0), "0:0 WRITE_UNTILED\n0:6 NOP\n0:9 TRAP\n");
	CHECK_TEXT(DMA("gfx1100", 1, 0, 0, 1, 0, 2, 0, 6, 0), "0:0 COPY_LINEAR\n0:7 TRAP\n");
	CHECK_TEXT(DMA("gfx1201", 1 << 19 | 1, 0, 0, 1, 0, 2, 0, 0, 6, 0), "0:0 COPY_LINEAR\n0:8 TRAP\n");
}

TEST(dma_buffers_and_register_writes_follow_each_driver)
{
	store(5, 0x1200001000, WORDS(0xf000000e, 0xc040, 7));
	CHECK_CONTAINS(DMA("gfx1030", 5 << 16 | 4, 0x1000, 0x12, 3, 0, 0),
		       "1:1200001000 SRBM_WRITE\n SCRATCH_REG0=7\n");
	CHECK_CONTAINS(DMA("gfx1201", 14, 0xc040 << 2, 7), " SCRATCH_REG0=7\n");
	store(2, 0x1200001000, WORDS(0x90000000, 0xf << 16 | 0x2140, 7));
	CHECK_TEXT(
		DMA("gfx600", 0xf0000000, 0x40200000, 0x1000, 3 << 12 | 0x12, 0x60000000, 0x40, 0, 8, 0x70000000),
		"0:0 NOP\n0:1 INDIRECT_BUFFER calls 3 words at 0x1200001000\n1:1200001000 SRBM_WRITE\n SCRATCH_REG0=7\n"
		"0:4 FENCE stores 0x8 at 0x40\n0:8 TRAP\n");
}

TEST(any_words_are_each_visited_exactly_once)
{
	static const char *const chips[] = { "gfx600", "gfx701", "gfx900", "gfx1201" };
	uint64_t seed = 7;

	for (size_t round = 0; round < 400; round++) {
		size_t count = 1 + random_next(&seed) % 60;
		uint32_t *words = memory_new(count, sizeof(*words));

		for (size_t i = 0; i < count; i++)
			words[i] = (uint32_t)random_next(&seed) & (i % 3 ? 0xf00700ff : 0xc007ff00);
		walk_with(&stored_memory, chips[round / 2 % 4], round % 2 ? ASIC_PM4 : ASIC_DMA, words, count);
		free(words);
	}
}
