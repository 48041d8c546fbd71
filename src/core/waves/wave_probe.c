#include "core/waves/wave_probe.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include "base/memory.h"
#include "core/device/blocks.h"

#define REPLY_WORDS_MAX 64

/* amdgpu_umr.h */
struct gprwave_state {
	uint32_t gprs, se, sh, cu, wave, simd, xcc, lane, vector;
};
#define GPRWAVE_SET_STATE _IOWR(0x20, 0, struct gprwave_state)

/* The driver folds engines 4 and up into the columns of its 4 x 4 table (gfx_v*_get_cu_info). */
static uint32_t active_units(const struct gpu_shape *card, unsigned se, unsigned sh, bool paired)
{
	unsigned column = sh + se / 4 * card->arrays_per_engine;
	uint32_t cus = column < 4 ? card->cu_bitmap[se % 4][column] : UINT32_MAX >> (32 - card->cus_per_array);
	uint32_t active = 0;

	for (unsigned cu = 0; cu < 32; cu++)
		active |= (cus >> cu & 1) << (cu >> paired);
	return active;
}

static int find_shape(struct wave_probe *probe, struct error *err)
{
	struct wave_shape *shape = &probe->shape;
	/* On GC 12.1 the driver counts a WGP as one CU (gfx_v12_1_get_cu_active_bitmap_per_sh). */
	bool paired = probe->model.layout->wgps && !asic_has_wide_addresses(probe->model.asic.chip->gc_version);
	struct gpu_shape card;
	uint32_t any = 0;
	int ret = driver_query_shape(probe->gpu, registers_node(probe->registers), &card, err);

	if (ret)
		return ret;
	if (card.shader_engines - 1 >= SHAPE_ENGINES_MAX || card.arrays_per_engine - 1 >= SHAPE_ARRAYS_MAX ||
	    card.cus_per_array - 1 >= SHAPE_UNITS_MAX)
		return error_set(
			err, -ENOTSUP,
			"%s: the driver reports %u engines of %u arrays of %u CUs, which wavetop cannot scan: try a newer kernel",
			probe->gpu->id, card.shader_engines, card.arrays_per_engine, card.cus_per_array);
	shape->xccs = probe->by_ioctl ? MIN(block_copies(probe->gpu, ASIC_IP_GC), SHAPE_XCCS_MAX) : 1;
	shape->engines = card.shader_engines;
	shape->arrays = card.arrays_per_engine;
	for (unsigned i = 0; i < shape->engines * shape->arrays; i++)
		any |= active_units(&card, i / shape->arrays, i % shape->arrays, paired);
	shape->units = MAX((card.cus_per_array + paired) >> paired, any ? 32 - (unsigned)__builtin_clz(any) : 0);
	for (unsigned i = 0; any && i < shape->engines * shape->arrays; i++)
		shape->fused[i / shape->arrays][i % shape->arrays] =
			~active_units(&card, i / shape->arrays, i % shape->arrays, paired) &
			UINT32_MAX >> (32 - shape->units);
	return 0;
}

/* Lockdown refuses amdgpu_gprwave for having an ioctl, but may still let the older files be read. */
static int open_files(struct wave_probe *probe, struct error *err)
{
	int newer = driver_open_debugfs(probe->gpu, "amdgpu_gprwave", O_RDONLY, err);

	probe->by_ioctl = newer >= 0;
	probe->wave_fd = probe->by_ioctl ? newer
					 : driver_open_debugfs(probe->gpu, "amdgpu_wave", O_RDONLY,
							       newer == -ENOENT ? err : NULL);
	if (probe->wave_fd < 0)
		return newer == -ENOENT ? probe->wave_fd : newer;
	if (!probe->by_ioctl)
		probe->gpr_fd = driver_open_debugfs(probe->gpu, "amdgpu_gpr", O_RDONLY, NULL);
	return 0;
}

int wave_probe_open(struct wave_probe *probe, const struct gpu *gpu, struct error *err)
{
	*probe = (struct wave_probe){ .gpu = gpu, .wave_fd = -1, .gpr_fd = -1 };

	enum gpu_presence presence = gpu_presence(gpu);

	if (presence == GPU_GONE)
		return error_set(err, -ENODEV, "%s is gone: it was unplugged, or its driver was unloaded", gpu->id);

	int ret = open_files(probe, err);

	if (!ret && presence == GPU_ASLEEP)
		ret = error_set(err, WAVES_ASLEEP, "%s is asleep, so it has no waves; it was not woken", gpu->id);
	if (!ret)
		ret = registers_open(gpu, ACCESS_AUTO, false, &probe->registers, err);
	if (!ret)
		ret = wave_model_init(&probe->model, gpu->asic.chip, err);
	if (!ret)
		ret = find_shape(probe, err);
	if (ret)
		wave_probe_close(probe);
	return ret;
}

void wave_probe_close(struct wave_probe *probe)
{
	if (probe->wave_fd >= 0)
		HOST_CALL(probe->gpu->host, close, probe->wave_fd);
	if (probe->gpr_fd >= 0)
		HOST_CALL(probe->gpu->host, close, probe->gpr_fd);
	registers_close(probe->registers);
	*probe = (struct wave_probe){ .gpu = probe->gpu, .wave_fd = -1, .gpr_fd = -1 };
}

/* The file offset, as amdgpu_debugfs_wave_read() and amdgpu_debugfs_gpr_read() decode it. */
static uint64_t old_position(const struct gprwave_state *at)
{
	uint64_t place = at->se | at->sh << 8 | at->cu << 16 | (uint64_t)at->wave << 24;

	if (!at->gprs)
		return place << 7 | (uint64_t)at->simd << 37;
	return place << 12 | (uint64_t)at->simd << 44 | (uint64_t)at->lane << 52 | (uint64_t)!at->vector << 60;
}

/* Returns how many words were read. */
static int read_words(struct wave_probe *probe, struct wave_slot slot, struct gprwave_state at, uint32_t *words,
		      size_t count)
{
	struct host *host = probe->gpu->host;
	bool wgps = probe->model.layout->wgps;
	int fd = at.gprs && !probe->by_ioctl ? probe->gpr_fd : probe->wave_fd;
	ssize_t got = fd < 0 ? fd : registers_hold_power(probe->registers);

	at.xcc = slot.xcc;
	at.se = slot.se;
	at.sh = slot.sh;
	at.wave = slot.wave;
	/* From gfx10 the SIMD is part of the instance, and the driver warns if `simd` is not 0. */
	at.cu = wgps ? slot.unit * (unsigned)SIMDS_PER_UNIT + slot.simd : slot.unit;
	at.simd = wgps ? 0 : slot.simd;
	if (!got && probe->by_ioctl)
		got = HOST_CALL(host, ioctl, fd, GPRWAVE_SET_STATE, &at);
	/* amdgpu_gprwave takes the position both as a register index and as a byte offset, so only 0 works. */
	if (!got)
		got = HOST_CALL(host, pread, fd, words, count * sizeof(*words),
				probe->by_ioctl ? 0 : old_position(&at));
	return (int)(got < 0 ? got : got / (ssize_t)sizeof(*words));
}

int wave_probe_read(struct wave_probe *probe, struct wave_slot slot, struct wave *wave)
{
	uint32_t words[REPLY_WORDS_MAX];
	int count = read_words(probe, slot, (struct gprwave_state){ 0 }, words, ARRAY_SIZE(words));

	*wave = wave_blank(slot);
	return count < 0 ? count : (int)wave_decode(&probe->model, words, (size_t)count, wave);
}

static int all_or_fail(int got, size_t count)
{
	return got < 0 ? got : (size_t)got == count ? 0 : -EIO;
}

int wave_probe_read_scalars(struct wave_probe *probe, struct wave_slot slot, uint32_t *words, size_t count)
{
	return all_or_fail(read_words(probe, slot, (struct gprwave_state){ .gprs = 1 }, words, count), count);
}

int wave_probe_read_lane(struct wave_probe *probe, struct wave_slot slot, unsigned lane, uint32_t *words, size_t count)
{
	struct gprwave_state at = { .gprs = 1, .lane = lane, .vector = 1 };

	return all_or_fail(read_words(probe, slot, at, words, count), count);
}
