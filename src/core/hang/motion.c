#include "core/hang/motion.h"

#include "core/waves/scan.h"

#define LOOK_NS (200 * MILLISECOND)

static struct wave_mark mark_of(const struct wave_probe *probe, const struct wave *wave)
{
	struct wave_mark mark = { wave->slot, wave->vmid, wave->pc, 0 };

	wave_exec(&probe->model, wave, &mark.exec);
	return mark;
}

static uint32_t vmid_bit(int64_t vmid)
{
	return UINT32_C(1) << (vmid & 31);
}

void motion_begin(struct motion *motion, const struct gpu *gpu)
{
	struct wave_capture capture = { 0 };
	struct wave_scan scan = { 0 };
	struct wave_probe probe;
	struct error err;

	*motion = (struct motion){ 0 };
	if (wave_probe_open(&probe, gpu, &err))
		return;

	int64_t deadline_ns = host_now(gpu->host) + LOOK_NS;

	capture.model = probe.model;
	while (capture.wave_count < MOTION_WAVES_MAX && host_now(gpu->host) < deadline_ns &&
	       wave_scan_step(&scan, &probe, &capture))
		continue;
	motion->known = scan.done > scan.failed + scan.all_ones + scan.foreign;
	for (size_t i = 0; i < capture.wave_count; i++) {
		motion->mark[motion->count++] = mark_of(&probe, &capture.wave[i]);
		motion->seen |= vmid_bit(capture.wave[i].vmid);
	}
	wave_capture_clear(&capture);
	wave_probe_close(&probe);
}

static bool has_moved(struct wave_probe *probe, const struct wave_mark *before)
{
	struct wave wave = wave_blank(before->slot);
	int content = wave_probe_read(probe, before->slot, &wave);
	struct wave_mark now = mark_of(probe, &wave);

	wave_clear(&wave);
	return content == SLOT_EMPTY || (content == SLOT_WAVE && (now.pc != before->pc || now.exec != before->exec));
}

void motion_end(struct motion *motion, const struct gpu *gpu)
{
	struct wave_probe probe;
	struct error err;

	if (!motion->count || wave_probe_open(&probe, gpu, &err))
		return;

	int64_t deadline_ns = host_now(gpu->host) + LOOK_NS;

	for (size_t i = 0; i < motion->count && host_now(gpu->host) < deadline_ns; i++) {
		uint32_t bit = vmid_bit(motion->mark[i].vmid);

		if (!(motion->moved & bit) && has_moved(&probe, &motion->mark[i]))
			motion->moved |= bit;
	}
	wave_probe_close(&probe);
}

bool motion_shows_progress(const struct motion *motion, int64_t vmid)
{
	return motion->moved & (vmid != UNKNOWN && motion->seen & vmid_bit(vmid) ? vmid_bit(vmid) : UINT32_MAX);
}
