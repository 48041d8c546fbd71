#include "core/processes/accounting.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"

enum user_queues accounting_user_queues(struct host *host)
{
	uint64_t mode;

	/* The default is -1. */
	if (host_read_unsigned(host, "/sys/module/amdgpu/parameters", "user_queue", &mode) || mode > USER_QUEUES_ONLY)
		return USER_QUEUES_OFF;
	return (enum user_queues)mode;
}

static double read_mib(const struct gpu *gpu, const char *name)
{
	uint64_t bytes;

	return host_read_unsigned(gpu->host, gpu->sysfs, name, &bytes) ? NAN : (double)bytes / MIB;
}

/* KFD takes an APU's "VRAM" from GTT if that is the larger (apu_prefer_gtt), and in Linux 6.12 always. An MI300A
 * may have no VRAM files. */
static bool is_in_gtt(const struct gpu *gpu, double requested_mib)
{
	return gpu->apu && (!(read_mib(gpu, "mem_info_vram_total") >= read_mib(gpu, "mem_info_gtt_total")) ||
			    read_mib(gpu, "mem_info_vram_used") < requested_mib);
}

void accounting_add_rocm_memory(struct process *process, const struct gpu *gpu, double requested_mib)
{
	/* fdinfo counts KFD's buffers by their actual placement. It misses only unmapped and managed memory. */
	double seen_mib = fmax(process->vram_mib, 0) + fmax(gpu->apu ? process->gtt_mib : process->evicted_mib, 0);

	if (isnan(requested_mib) && seen_mib == 0)
		process->vram_mib = NAN;
	if (isnan(requested_mib) || (requested_mib <= seen_mib && !isnan(process->vram_mib)))
		return;

	double *region = is_in_gtt(gpu, requested_mib) ? &process->gtt_mib : &process->vram_mib;

	*region = fmax(*region, 0) + fmax(requested_mib - seen_mib, 0);
}

/* An unknown chip is assumed to be new. */
static bool is_from_gfx11(const struct gpu *gpu)
{
	return !gpu->asic.chip || gpu->asic.chip->gfx_major >= 11;
}

/* VCN 4, which came with gfx11 and MI300, decodes and encodes on one ring of the encoder's type (vcn_v4_0.c). */
static void mark_video(struct process *process, const struct gpu *gpu)
{
	double *pct = process->engine_pct, both = pct[ENGINE_DECODE] + pct[ENGINE_ENCODE];

	pct[ENGINE_CODEC] = both > 100 ? 100 : both;
	if (pct[ENGINE_ENCODE] != 0 && (is_from_gfx11(gpu) || asic_has_xccs(gpu->asic.chip)))
		pct[ENGINE_DECODE] = pct[ENGINE_ENCODE] = NAN;
}

void accounting_mark_gaps(struct process_list *list, const struct gpu *gpu, enum user_queues mode)
{
	struct process *end = list->process + list->count;
	/* Without kernel rings, all work is on user queues. If no process has a doorbell, any may own them. */
	bool anyone = mode == USER_QUEUES_ONLY && is_from_gfx11(gpu);

	for (const struct process *process = list->process; process < end; process++)
		anyone &= !process->user_queue;
	for (struct process *process = list->process; process < end; process++) {
		process->user_queue |= anyone && !process->rocm;
		for (enum engine engine = 0; engine < ENGINE_COUNT; engine++)
			if (process_bypasses(process, engine) && process->engine_pct[engine] == 0)
				process->engine_pct[engine] = NAN;
		mark_video(process, gpu);
	}
}

const char *accounting_why_ring_misses_work(const char *ring, const struct gpu *gpu, enum user_queues mode,
					    bool has_rocm)
{
	bool rocm_could = text_after(ring, "comp") || text_after(ring, "sdma");

	if (has_rocm && rocm_could)
		return "ROCm queues bypass this ring";
	if (mode != USER_QUEUES_OFF && is_from_gfx11(gpu) && (rocm_could || text_after(ring, "gfx")))
		return "user queues bypass this ring";
	return NULL;
}
