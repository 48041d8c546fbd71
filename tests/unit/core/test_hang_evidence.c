#include "core/hang/evidence.h"
#include "support/sim_probe.h"

TEST(the_running_shader_tells_which_of_a_jobs_draws_is_stuck)
{
	static struct evidence evidence;
	static struct stalls stalls;
	struct hang_job *job = evidence.record.job;
	char only_draw[HANG_PHRASE_MAX];
	struct gpu_list gpus;
	struct error err;

	boot("navi21", "hang");
	CHECK(gpu_list_find(host, &gpus, &err) == 0);
	CHECK(stalls_read(&stalls, gpus.gpu, &err) == 0);
	evidence_begin(&evidence, gpus.gpu, SIGN_FENCES);
	evidence_add_jobs(&evidence, &stalls, host_now(host));
	evidence_read_state(&evidence, gpus.gpu);

	/* The simulated job has one draw, so its ring alone gives the answer that the waves must reach. */
	CHECK_CONTAINS(text_copy(only_draw, sizeof(only_draw), job->packet), "DRAW_INDEX_AUTO at 3@");
	text_copy(job->packet, sizeof(job->packet), "one of 2 draws and dispatches");
	evidence_read_waves(&evidence, gpus.gpu);
	CHECK_TEXT(job->packet, only_draw);
	evidence_clear(&evidence);
	gpu_list_clear(&gpus);
}
