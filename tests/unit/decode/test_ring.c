#include "decode/packets/ring.h"
#include "support/packet_streams.h"

#define RING_WORDS 128
#define EOP(select, value) PACKET3(0x47, 4), 0x514, 0x400040, select, value, 0
#define DMA_JOB(buffer, value) 4, buffer, 0, 2, 0, 0, 5, 0x400040, 0, value, 6, 0

static struct ring_capture ring;
static struct ring_position position;
static char trace[4096];

/* The words start at number `first` and wrap; the read pointer is `fetched` words on. */
static void make_ring(const char *name, uint32_t signaled, uint32_t emitted, size_t first, size_t fetched,
		      const uint32_t *words, size_t count)
{
	uint32_t end = (first + count) % RING_WORDS,
		 file[3 + RING_WORDS] = { (first + fetched) % RING_WORDS, end, end };

	for (size_t i = 0; i < RING_WORDS; i++)
		file[3 + (first + i) % RING_WORDS] = i < count ? words[i] : *name == 'g' ? NOP : 0;
	ring_clear(&ring);
	ring = (struct ring_capture){ { .signaled = signaled, .emitted = emitted }, .has_fences = true };
	text_copy(ring.fences.name, sizeof(ring.fences.name), name);
	CHECK(ring_parse(&ring, file, sizeof(file)));
}

static enum walk_step note(void *context, const struct packet *packet)
{
	(void)context;
	if (position.starts_job)
		text_append(trace, sizeof(trace),
			    position.job == JOB_RUNNING || position.job == JOB_QUEUED ? "[%s %x] " : "[%s] ",
			    job_state_name(position.job), position.fence);
	text_append(trace, sizeof(trace), "%s%s", packet_role_name(packet->role), position.at_rptr ? "* " : " ");
	return WALK_ON;
}

static const char *walk(const char *chip, enum ring_extent extent)
{
	size_t budget = 1 << 20;

	*trace = '\0';
	ring_save_buffers(&ring, asic_named(chip), &stored_memory, &budget);
	ring_walk(&ring, asic_named(chip), extent, &(struct packet_visitor){ .packet = note }, &position);
	return text_trim(trace);
}

TEST(the_running_job_is_found_by_its_fence_wherever_the_ring_wraps)
{
	store(3, 0x2000, WORDS(DISPATCH(1)));
	for (size_t first = 0; first < RING_WORDS; first++) {
		make_ring("gfx", 5, 7, first, 31,
			  WORDS(CALL(0x1000, 3 << 24 | 5), FENCE(5), NOP, CALL(0x2000, 3 << 24 | 5), FENCE(6), NOP,
				CALL(0x2000, 3 << 24 | 5), FENCE(7)));
		CHECK_TEXT(walk("gfx900", RING_PENDING),
			   "[running 6] call dispatch fence padding [queued 7] call dispatch fence*");
		CHECK_CONTAINS(walk("gfx900", RING_WHOLE),
			       "[finished] padding call fence padding [running 6] call dispatch");
	}
}

TEST(fence_numbers_wrap)
{
	make_ring("gfx", 0xffffffff, 1, 0, 34, WORDS(FENCE(0xffffffff), DISPATCH(1), FENCE(0), DISPATCH(2), FENCE(1)));
	CHECK_TEXT(walk("gfx900", RING_PENDING), "[running 0] dispatch fence [queued 1] dispatch fence");
}

TEST(the_repeated_fence_of_gfx8_and_a_programs_own_fence_do_not_start_a_job)
{
	make_ring("gfx", 5, 6, 0, 29,
		  WORDS(EOP(0x20000000, 4), EOP(0x22000000, 5), DISPATCH(1), EOP(0x20000000, 5), EOP(0x22000000, 6)));
	CHECK_TEXT(walk("gfx803", RING_PENDING), "[running 6] dispatch fence fence");
	make_ring("gfx", 5, 6, 0, 29, WORDS(FENCE(5), DISPATCH(1), RELEASE(0x40000000, 0x9000, 5), FENCE(6)));
	CHECK_TEXT(walk("gfx900", RING_PENDING), "[running 6] dispatch fence fence");
}

TEST(a_dma_job_is_found_past_a_programs_own_fence)
{
	store(0, 0x2000, WORDS(6, 0));
	make_ring("sdma0", 5, 6, 120, 28,
		  WORDS(DMA_JOB(0x1000, 5), 4, 0x2000, 0, 2, 0, 0, 5, 0x9000, 0, 5, 5, 0x400040, 0, 6, 6, 0));
	CHECK_TEXT(walk("gfx1030", RING_PENDING), "[running 6] call other fence fence other");
}

TEST(the_first_job_ever_is_found_after_half_overwritten_words)
{
	make_ring("gfx", 0, 1, 0, 16, WORDS(0x514, 0x400040, PACKET3(0x76, 900), DISPATCH(1), FENCE(1)));
	CHECK_TEXT(walk("gfx900", RING_PENDING), "[running 1] dispatch fence");
}

TEST(damage_in_the_running_job_does_not_hide_it)
{
	make_ring("gfx", 5, 6, 0, 23, WORDS(FENCE(5), 0x1234, 0x5678, DISPATCH(1), FENCE(6)));
	CHECK_TEXT(walk("gfx900", RING_PENDING), "[running 6] fault dispatch fence");
}

TEST(a_queued_jobs_buffer_in_another_vmid_is_not_read)
{
	store(3, 0x2000, WORDS(DISPATCH(1)));
	store(4, 0x2000, WORDS(DISPATCH(1)));
	make_ring("gfx", 5, 7, 0, 32,
		  WORDS(FENCE(5), CALL(0x2000, 3 << 24 | 5), FENCE(6), CALL(0x2000, 4 << 24 | 5), FENCE(7)));
	CHECK_TEXT(walk("gfx900", RING_PENDING), "[running 6] call dispatch fence [queued 7] call fence");
	CHECK_INT(ring.buffer_count, 1);
}

TEST(without_fences_no_job_is_called_finished_and_the_last_one_fetched_is_shown)
{
	make_ring("gfx", 0, 0, 0, 28, WORDS(DISPATCH(1), FENCE(4), DISPATCH(2), FENCE(5), DISPATCH(3), FENCE(6)));
	ring.has_fences = false;
	CHECK_TEXT(walk("gfx900", RING_PENDING), "[unknown] dispatch fence dispatch* fence");
	CHECK(!strstr(walk("gfx900", RING_WHOLE), "finished"));
}

TEST(an_idle_ring_has_no_pending_packets)
{
	make_ring("gfx", 5, 5, 9, 13, WORDS(DISPATCH(1), FENCE(5)));
	CHECK(!ring_has_work(&ring));
	CHECK_TEXT(walk("gfx900", RING_PENDING), "");
	CHECK_TEXT(walk("gfx900", RING_WHOLE), "[finished] padding dispatch fence");
}

TEST(a_capture_is_walked_without_the_card_and_keeps_to_its_budget)
{
	size_t budget = 20;

	store(0, 0x2000, WORDS(DISPATCH(1), DISPATCH(2)));
	make_ring("gfx", 5, 6, 0, 12, WORDS(CALL(0x2000, 10), FENCE(6)));
	ring_save_buffers(&ring, asic_named("gfx900"), &stored_memory, &budget);
	CHECK_INT(budget, 0);
	stored_count = 0;
	CHECK_TEXT(walk("gfx900", RING_PENDING), "[running 6] call dispatch fault fence");
}

TEST(a_file_that_is_no_ring_is_refused_with_the_reason)
{
	CHECK(!ring_parse(&ring, (uint32_t[]){ 0, 0, 0 }, 12));
	CHECK_CONTAINS(ring.problem, "too short");
	CHECK(!ring_parse(&ring, (uint32_t[]){ 0, 2, 0, NOP, NOP }, 20));
	CHECK_CONTAINS(ring.problem, "(0, 2, 0) are not all within its 2 words");
	CHECK_TEXT(walk("gfx900", RING_WHOLE), "");
}
