/* The debugfs files for waves, memory and rings: amdgpu_debugfs.c, amdgpu_ttm.c, amdgpu_ring.c and amdgpu_fence.c. */
#include <errno.h>
#include <sys/ioctl.h>

#include "base/memory.h"
#include "base/text.h"
#include "sim/kernel/kernel.h"
#include "sim/shader/memory.h"
#include "sim/shader/rings.h"

#define FIELD(value, low, width) ((uint32_t)((value) >> (low)) & ((1u << (width)) - 1))

/* struct amdgpu_debugfs_gprwave_iocdata */
struct gprwave_state {
	uint32_t gprs, se, sh, cu, wave, simd, xcc, lane, vector;
};

static int gprwave_ioctl(struct sim_file *file, unsigned long request, void *argument)
{
	const struct gprwave_state *state = argument;

	if (request != _IOWR(0x20, 0, struct gprwave_state))
		return -EINVAL;
	file->slot = (struct sim_slot){ state->se, state->sh, state->cu, state->simd, state->wave };
	file->gprs = state->gprs;
	file->vector = state->vector;
	file->lane = state->lane;
	return 0;
}

/* As in the driver, the offset is both the first register and the first byte to return. */
static ssize_t gprwave_read(struct sim_file *file, void *buffer, size_t size, uint64_t offset)
{
	uint32_t words[SIM_CALL_MAX / 4];
	size_t count = size / 4;

	if (size > SIM_CALL_MAX || size % 4 || offset % 4 || (file->gprs && !size))
		return -EINVAL;
	if (file->gprs)
		sim_wave_read_gprs(file->node->card, &file->slot, file->vector, file->lane, (uint32_t)offset,
				   (uint32_t)count, words);
	else
		count = sim_wave_read(file->node->card, &file->slot, words);
	return sim_copy_out(words, 4 * count, buffer, size, offset);
}

static ssize_t wave_read(struct sim_file *file, void *buffer, size_t size, uint64_t offset)
{
	struct sim_slot slot = { FIELD(offset, 7, 8), FIELD(offset, 15, 8), FIELD(offset, 23, 8), FIELD(offset, 37, 8),
				 FIELD(offset, 31, 6) };
	uint32_t words[SIM_WAVE_WORDS_MAX];

	if (size % 4 || offset % 4)
		return -EINVAL;
	return sim_copy_out(words, 4 * sim_wave_read(file->node->card, &slot, words), buffer, size,
			    FIELD(offset, 0, 7));
}

static ssize_t gpr_read(struct sim_file *file, void *buffer, size_t size, uint64_t offset)
{
	struct sim_slot slot = { FIELD(offset, 12, 8), FIELD(offset, 20, 8), FIELD(offset, 28, 8), FIELD(offset, 44, 8),
				 FIELD(offset, 36, 8) };
	uint32_t words[SIM_CALL_MAX / 4];

	if (size > SIM_CALL_MAX || size % 4 || offset % 4)
		return -EINVAL;
	sim_wave_read_gprs(file->node->card, &slot, FIELD(offset, 60, 2) == 0, FIELD(offset, 52, 8),
			   FIELD(offset, 2, 10), (uint32_t)size / 4, words);
	return sim_copy_out(words, size, buffer, size, 0);
}

static ssize_t vram_read(struct sim_file *file, void *buffer, size_t size, uint64_t offset)
{
	return sim_memory_read(file->node->card, false, offset, buffer, size);
}

static ssize_t iomem_read(struct sim_file *file, void *buffer, size_t size, uint64_t offset)
{
	return sim_memory_read(file->node->card, true, offset, buffer, size);
}

static ssize_t ring_read(struct sim_file *file, void *buffer, size_t size, uint64_t offset)
{
	struct sim_card *card = file->node->card;
	struct sim_work work = sim_card_work(card);
	struct sim_ring ring;

	if (size % 4 || offset % 4)
		return -EINVAL;
	sim_ring_fill(card->chip, *(const enum sim_engine *)file->node->subject, &work,
		      card->run.load->traits & LOAD_HUNG, &ring);
	return sim_copy_out(&ring, sizeof(ring), buffer, size, offset);
}

static void show_fences(const struct sim_node *node, FILE *out)
{
	struct sim_work work = sim_card_work(node->card);
	int index = 0;

	for (enum sim_engine engine = 0; engine < ENGINE_COUNT; engine++) {
		const char *name = sim_ring_name(node->card->chip, engine);

		if (!name)
			continue;
		fprintf(out,
			"--- ring %d (%s) ---\nLast signaled fence          0x%08x\nLast emitted                 0x%08x\n",
			index++, name, work.signaled[engine], work.emitted[engine]);
		if (engine == ENGINE_GFX || engine == ENGINE_DMA)
			fputs("Last signaled trailing fence 0x00000000\nLast emitted                 0x00000000\n",
			      out);
		if (engine == ENGINE_GFX)
			fputs("Last preempted               0x00000000\nLast reset                   0x00000000\n"
			      "Last both                    0x00000000\n",
			      out);
	}
}

static const struct sim_file_entry files[] = {
	{ "amdgpu_gprwave",
	  0400,
	  SIM_OLD_KERNEL,
	  { .read = gprwave_read, .ioctl = gprwave_ioctl, .traits = FILE_WAKES } },
	{ "amdgpu_wave", 0400, 0, { .read = wave_read, .traits = FILE_WAKES } },
	{ "amdgpu_gpr", 0400, 0, { .read = gpr_read, .traits = FILE_WAKES } },
	{ "amdgpu_vram", 0444, 0, { .read = vram_read } },
	{ "amdgpu_iomem", 0444, 0, { .read = iomem_read } },
	{ "amdgpu_fence_info", 0444, 0, { .show = show_fences } },
};

void sim_inspect_add(struct sim_node *folder)
{
	static const enum sim_engine engines[] = { ENGINE_GFX, ENGINE_COMPUTE, ENGINE_DMA, ENGINE_VIDEO };
	static const struct sim_file_ops ring_ops = { .read = ring_read };
	char name[48];

	sim_add_files(folder, files, ARRAY_SIZE(files));
	for (size_t i = 0; i < ARRAY_SIZE(engines); i++) {
		const char *ring = sim_ring_name(folder->card->chip, engines[i]);

		if (ring)
			sim_add_file(folder, text_format(name, sizeof(name), "amdgpu_ring_%s", ring), &ring_ops,
				     &engines[i])
				->stat.size = sizeof(struct sim_ring);
	}
}
