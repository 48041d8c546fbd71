#include "core/hang/wave_progress.h"

#include "core/waves/scan.h"

#define SCAN_TIMEOUT_NS (200 * MILLISECOND)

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

void wave_progress_begin(struct wave_progress *progress, const struct gpu *gpu)
{
	struct wave_capture capture = { 0 };
	struct wave_scan scan = { 0 };
	struct wave_probe probe;
	struct error err;

	*progress = (struct wave_progress){ 0 };
	if (wave_probe_open(&probe, gpu, &err))
		return;

	int64_t deadline_ns = host_now(gpu->host) + SCAN_TIMEOUT_NS;

	capture.model = probe.model;
	while (capture.wave_count < PROGRESS_WAVES_MAX && host_now(gpu->host) < deadline_ns &&
	       wave_scan_step(&scan, &probe, &capture))
		continue;
	progress->known = scan.done > scan.failed + scan.all_ones + scan.foreign;
	for (size_t i = 0; i < capture.wave_count; i++) {
		progress->mark[progress->count++] = mark_of(&probe, &capture.wave[i]);
		progress->seen |= vmid_bit(capture.wave[i].vmid);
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

void wave_progress_end(struct wave_progress *progress, const struct gpu *gpu)
{
	struct wave_probe probe;
	struct error err;

	if (!progress->count || wave_probe_open(&probe, gpu, &err))
		return;

	int64_t deadline_ns = host_now(gpu->host) + SCAN_TIMEOUT_NS;

	for (size_t i = 0; i < progress->count && host_now(gpu->host) < deadline_ns; i++) {
		uint32_t bit = vmid_bit(progress->mark[i].vmid);

		if (!(progress->moved & bit) && has_moved(&probe, &progress->mark[i]))
			progress->moved |= bit;
	}
	wave_probe_close(&probe);
}

bool wave_progress_seen(const struct wave_progress *progress, int64_t vmid)
{
	return progress->moved & (vmid != UNKNOWN && progress->seen & vmid_bit(vmid) ? vmid_bit(vmid) : UINT32_MAX);
}
