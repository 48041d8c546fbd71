#include "core/hang/evidence.h"
#include "support/sim_machine.h"

/* The simulator's hung job is 17 words at 0x800100002100, with its draw at word 12. This puts before them a copy of the
 * first 15, with another pixel shader: so the stuck draw moves to word 27. */
static void read_with_two_draws(void *buffer, ssize_t length)
{
	static const uint32_t stuck_draw[] = { 0xc0012d00, 3, 2 };
	uint32_t *draw = memmem(buffer, MAX(length, 0), stuck_draw, sizeof(stuck_draw));

	if (draw) {
		uint32_t *job = draw - 12;

		memmove(job + 15, job, 17 * sizeof(*job));
		job[6] += 0x100; /* SPI_SHADER_PGM_LO_PS of the first draw */
	}
}

TEST(the_running_shader_tells_which_of_a_jobs_draws_is_stuck)
{
	static struct evidence evidence;
	static struct stalls stalls;

	machine_start("navi21", "hang");
	machine_after_reads(read_with_two_draws);
	CHECK(stalls_read(&stalls, gpus.gpu, &err) == 0);
	evidence_begin(&evidence, gpus.gpu, SIGN_FENCES);
	evidence_add_job(&evidence, &stalls.ring->fences);
	evidence_read(&evidence, gpus.gpu, &(struct evidence_request){ 0 });

	struct hang_job by_ring = { 0 };

	for (size_t i = 0; i < evidence.rings.count; i++)
		if (!strcmp(evidence.rings.ring[i].fences.name, "gfx_0.0.0"))
			hang_job_read_ring(&by_ring, &evidence.rings.ring[i], &gpus.gpu->asic);
	CHECK_CONTAINS(by_ring.packet, "one of 2 draws");
	CHECK_TEXT(evidence.record.job->packet, "DRAW_INDEX_AUTO at 3@0x80010000216c");
	evidence_clear(&evidence);
}
