#include "core/profile/profiler.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "core/profile/profile_builder.h"
#include "core/profile/rounds.h"
#include "core/waves/halt.h"
#include "core/waves/scan.h"

#define BURST_READS 32
#define HALTED_BURST_READS 256 /* Each halt forks a guardian. */
#define HALTED_BURST_NS (20 * MILLISECOND)
#define RUN_TO_HALT_RATIO 9 /* Run time as a multiple of halted time. */
#define FAILURES_IN_A_ROW_MAX 256
#define PACKETS_PERIOD_NS (300 * MILLISECOND)
#define CANCEL_POLL_NS (50 * MILLISECOND)

struct profiler {
	const struct profile_request *request;
	struct profile *profile;
	struct wave_probe probe;
	struct host *host;
	struct rounds rounds;
	struct profile_builder *builder;
	uint64_t random;
	bool halting;
	int64_t next_halt_ns; /* No halt begins before this. */
	size_t failed, failed_in_a_row;
	const char *failure;
	struct wave_sample sample[HALTED_BURST_READS];
	size_t sample_count;
};

static void read_slot(struct profiler *profiler)
{
	struct wave_sample *sample = &profiler->sample[profiler->sample_count];
	struct slot_pick pick = rounds_next(&profiler->rounds);
	int content = wave_probe_read(&profiler->probe, wave_slot_at(&profiler->probe, pick.slot), &sample->wave);

	if (content != SLOT_WAVE && content != SLOT_EMPTY) {
		profiler->failed++;
		profiler->failed_in_a_row++;
		profiler->failure = content < 0 ? strerror(-content)
				    : content == SLOT_FOREIGN
					    ? "the driver's reply has an unknown layout"
					    : "they read all ones, as when the GPU is being reset or gone";
		return;
	}
	profiler->failed_in_a_row = 0;
	profiler->profile->reads++;
	if (content == SLOT_WAVE) {
		rounds_warm(&profiler->rounds, pick.slot);
		sample->weight = pick.weight;
		profiler->sample_count++;
	}
}

static void read_halted(struct profiler *profiler)
{
	struct wave_capture *about = &profiler->profile->about;
	struct wave_halt *halt;
	struct error err;

	if (wave_halt_begin(&profiler->probe, &halt, &err)) {
		wave_capture_note(about, "the waves were sampled as they ran: %s", err.text);
		profiler->halting = false;
		return;
	}

	int64_t deadline = host_now(profiler->host) + HALTED_BURST_NS;

	for (size_t i = 0; i < HALTED_BURST_READS && host_now(profiler->host) < deadline && wave_halt_holds(halt); i++)
		read_slot(profiler);

	int64_t resumed_ns = host_now(profiler->host);

	profiler->next_halt_ns = resumed_ns + RUN_TO_HALT_RATIO * wave_halt_end(halt, about);
	profiler->profile->halts++;
}

static void read_burst(struct profiler *profiler, int64_t end_ns)
{
	profiler->sample_count = 0;
	if (profiler->halting)
		read_halted(profiler);
	for (size_t i = 0; !profiler->halting && i < BURST_READS && (!i || host_now(profiler->host) < end_ns); i++)
		read_slot(profiler);
	profile_builder_add(profiler->builder, profiler->sample, profiler->sample_count,
			    random_below(&profiler->random, HIT_GROUPS));
}

/* False if cancelled. */
static bool wait_until(const struct profiler *profiler, int64_t when_ns)
{
	const struct profile_request *request = profiler->request;

	while (!(request->cancelled && request->cancelled(request->context))) {
		int64_t now = host_now(profiler->host);

		if (now >= when_ns)
			return true;
		timebase_sleep_until(profiler->host->time, MIN(when_ns, now + CANCEL_POLL_NS));
	}
	return false;
}

/* One burst per period, at a random offset: a fixed rate would alias with the frame rate. Missed periods are
 * skipped. */
static void sample(struct profiler *profiler)
{
	const struct profile_request *request = profiler->request;
	int64_t start = host_now(profiler->host), end = start + MIN(request->duration_ns, NEVER / 2), packets_due = 0;

	for (int64_t period_start = start; period_start < end;) {
		int64_t reads = profiler->halting ? HALTED_BURST_READS : BURST_READS;
		int64_t period = reads * SECOND / (request->rate_hz ?: PROFILE_DEFAULT_RATE_HZ);
		int64_t offset = (int64_t)(random_unit(&profiler->random) * (double)MIN(period, end - period_start));

		if (!wait_until(profiler, period_start + offset))
			break;
		read_burst(profiler, end);
		if (profiler->failed_in_a_row >= FAILURES_IN_A_ROW_MAX || profiler->profile->about.left_halted)
			break;
		if (profiler->sample_count && host_now(profiler->host) >= packets_due) {
			profile_builder_read_packets(profiler->builder);
			packets_due = host_now(profiler->host) + PACKETS_PERIOD_NS;
		}
		period_start =
			MAX(MAX(period_start + period, host_now(profiler->host) - period), profiler->next_halt_ns);
		if (period_start >= end)
			wait_until(profiler, end);
	}
	profiler->profile->duration_ns = host_now(profiler->host) - start;
}

static int explain_failures(const struct profiler *profiler, struct error *err)
{
	struct profile *profile = profiler->profile;

	if (profiler->failed && !profile->reads && !profile->about.left_halted)
		return error_set(err, -EIO, "%s: cannot read the wave slots: %s: see `dmesg`", profile->about.gpu,
				 profiler->failure);
	if (profiler->failed)
		wave_capture_note(&profile->about, "%zu reads of wave slots failed%s: %s: see `dmesg`",
				  profiler->failed,
				  profiler->failed_in_a_row >= FAILURES_IN_A_ROW_MAX ? ", so sampling ended early" : "",
				  profiler->failure);
	return 0;
}

int profile_take(const struct gpu *gpu, const struct profile_request *request, struct profile *profile,
		 struct error *err)
{
	struct profiler *profiler = memory_new(1, sizeof(*profiler));
	struct wave_probe *probe = &profiler->probe;
	int ret = wave_probe_open(probe, gpu, err);

	*profile = (struct profile){ 0 };
	if (ret == WAVES_ASLEEP && !wave_capture_begin(&profile->about, gpu, NULL)) {
		wave_capture_note(&profile->about, "%s", err->text);
		ret = 0;
	} else if (!ret) {
		profiler->request = request;
		profiler->profile = profile;
		profiler->host = gpu->host;
		profiler->halting = request->halt;
		profiler->random = (uint64_t)host_now(gpu->host);
		wave_capture_begin(&profile->about, gpu, NULL);
		rounds_init(&profiler->rounds, wave_shape_slots(&probe->shape, &probe->model),
			    random_next(&profiler->random));
		profiler->builder = profile_builder_new(probe, profile);
		sample(profiler);
		profile_builder_close(profiler->builder, request->objects);
		ret = explain_failures(profiler, err);
		rounds_clear(&profiler->rounds);
		wave_probe_close(probe);
	}
	if (ret)
		profile_clear(profile);
	free(profiler);
	return ret;
}
