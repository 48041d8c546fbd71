#include "record/hang/snapshot.h"

#include <stdlib.h>

#include "base/memory.h"
#include "core/hang/dumps.h"
#include "core/hang/kernel_messages.h"
#include "core/hang/status_freeze.h"
#include "core/hang/wave_progress.h"
#include "metric/hold_times.h"
#include "record/hang/dump_copy.h"

#define PROGRESS_NS (300 * MILLISECOND)
#define COPY_SLICE_NS (100 * MILLISECOND)
#define COPY_NS (10 * SECOND)

static unsigned busiest_xcc(const struct gpu *gpu)
{
	struct status_freeze status;
	unsigned xcc = 0;

	status_freeze_init(&status, gpu, true);
	if (status.xcc_count > 1) {
		status_freeze_open(&status);
		status_freeze_sample(&status);
		xcc = (unsigned)(status_freeze_longest(&status) - status.xcc);
		status_freeze_close(&status);
	}
	return xcc;
}

/* Only a job that outlasts the reading is the one that the waves and the rings show. */
static void drop_finished_jobs(struct hang_record *record, const struct stalls *stalls)
{
	size_t left = 0;

	for (size_t i = 0; i < record->job_count; i++)
		if (stalls_has_job(stalls, record->job[i].ring, (uint32_t)record->job[i].fence))
			record->job[left++] = record->job[i];
	record->job_count = left;
}

static void read_card(struct evidence *evidence, const struct gpu *gpu, bool halt)
{
	struct stalls *stalls = memory_new(1, sizeof(*stalls));
	struct error err;

	stalls_read(stalls, gpu, &err);
	for (size_t i = 0; i < stalls->count; i++)
		if (stalls->ring[i].since_ns != NEVER)
			evidence_add_job(evidence, &stalls->ring[i].fences);
	evidence_read(evidence, gpu, &(struct evidence_request){ .halt = halt, .xcc = busiest_xcc(gpu) });
	stalls_read(stalls, gpu, &err);
	drop_finished_jobs(&evidence->record, stalls);
	if (!evidence->record.job_count)
		evidence_blame_queue(evidence, UNKNOWN);
	free(stalls);
}

void snapshot_read(struct hang_capture *capture, const struct gpu *gpu, bool halt)
{
	struct kernel_messages *messages = memory_new(1, sizeof(*messages));
	struct evidence *evidence = &capture->evidence;
	enum gpu_presence presence = gpu_presence(gpu);

	evidence_begin(evidence, gpu, SIGN_REQUEST);
	evidence->record.outcome = OUTCOME_NONE;
	if (presence == GPU_AWAKE)
		read_card(evidence, gpu, halt);
	else
		hang_record_note(&evidence->record, "no waves, registers or rings: the card is %s",
				 presence == GPU_ASLEEP ? "asleep, and was not woken" : "gone");
	kernel_messages_open(messages, gpu);
	capture_set_messages(capture, kernel_messages_since(messages, 0));
	kernel_messages_note_absence(messages, &evidence->record);
	kernel_messages_close(messages);
	free(messages);
}

/* Sets `stood_s` if the first job has neither ended nor moved since it was read. */
static void check_progress(struct evidence *evidence, const struct gpu *gpu)
{
	struct hang_record *record = &evidence->record;
	int64_t read_ns = llround(record->mono_s * 1e9);
	struct stalls *stalls = memory_new(1, sizeof(*stalls));
	struct wave_progress progress;
	struct error err;

	timebase_sleep_until(gpu->host->time, read_ns + PROGRESS_NS);
	wave_progress_mark(&progress, &evidence->waves, read_ns);
	wave_progress_check(&progress, gpu);
	stalls_read(stalls, gpu, &err);
	record->waves_moved = wave_progress_of(&progress, record->job->vmid);
	if (!record->waves_moved &&
	    (!*record->job->ring || stalls_has_job(stalls, record->job->ring, (uint32_t)record->job->fence)))
		record->stood_s = seconds_of(progress.checked_ns - read_ns);
	free(stalls);
}

static int copy_dump(const char *dir, const struct gpu *gpu, const atomic_bool *cancelled, struct error *err)
{
	uint64_t dump = dump_find(gpu);
	int64_t deadline_ns = host_now(gpu->host) + COPY_NS;
	struct dump_copy copy = { 0 };

	if (dump && gpu_presence(gpu) != GPU_AWAKE)
		return error_set(err, -EHOSTDOWN,
				 "the card's devcoredump is left out: reading it needs the card awake");

	int ret = dump ? dump_copy_begin(&copy, gpu, dump, dir, err) : 0;

	while (copy.path && host_now(gpu->host) < deadline_ns && !(cancelled && *cancelled))
		ret = dump_copy_continue(&copy, gpu, host_now(gpu->host) + COPY_SLICE_NS, err);
	if (copy.path)
		ret = error_set(err, -ETIMEDOUT, "the devcoredump is cut off: the copy timed out");
	dump_copy_end(&copy, gpu);
	return ret;
}

int snapshot_save(struct hang_capture *capture, const struct hang_setup *setup, const atomic_bool *cancelled,
		  struct error *err)
{
	const struct gpu *gpu = setup->gpu;
	struct error why;

	if (capture->evidence.record.job_count && capture->evidence.has_waves && gpu_presence(gpu) == GPU_AWAKE)
		check_progress(&capture->evidence, gpu);
	capture_set_samples(capture, setup->recent_rows);
	capture_guess_process(capture, setup, host_now(gpu->host) - READING_HOLDS_NS);

	int ret = capture_save(capture, setup->parent, gpu, err);

	if (ret < 0 || copy_dump(capture->path, gpu, cancelled, &why) == 0)
		return ret;
	hang_record_note(&capture->evidence.record, "%s", why.text);
	return capture_save(capture, setup->parent, gpu, err);
}
