/* drm_ioctl(), amdgpu_info_ioctl() and radeon_info_ioctl(). */
#include <amdgpu_drm.h>
#include <errno.h>
#include <radeon_drm.h>
#include <string.h>

#include "base/memory.h"
#include "sim/kernel/kernel.h"

#define REGISTERS_MAX 128
#define IDS_FLAGS_MODE_VF 0x100
#define BYTES_PER_EVICTION (2 * SIM_BYTES_PER_MIB)

static void *pointer_of(uint64_t address)
{
	return (void *)(uintptr_t)address;
}

static int answer(const struct drm_amdgpu_info *info, const void *data, size_t size)
{
	memcpy(pointer_of(info->return_pointer), data, MIN(size, info->return_size));
	return 0;
}

static int answer32(const struct drm_amdgpu_info *info, double value)
{
	return answer(info, &(uint32_t){ (uint32_t)value }, sizeof(uint32_t));
}

static int answer64(const struct drm_amdgpu_info *info, double value)
{
	return answer(info, &(uint64_t){ (uint64_t)value }, sizeof(uint64_t));
}

static int query_registers(struct sim_card *card, const struct drm_amdgpu_info *info)
{
	uint32_t first = info->read_mmr_reg.dword_offset, count = info->read_mmr_reg.count, values[REGISTERS_MAX];
	uint32_t se = info->read_mmr_reg.instance & 0xff, sh = info->read_mmr_reg.instance >> 8 & 0xff;

	if (count > REGISTERS_MAX || (se != 0xff && se >= 4) || (sh != 0xff && sh >= 2))
		return -EINVAL;
	if (sim_card_is_resetting(card))
		return SIM_BLOCKED;
	sim_card_delay_gfxoff(card);
	for (uint32_t i = 0; i < count; i++) {
		if (!sim_register_is_allowed(card->chip, first + i)) {
			card->shared->counts.refused_reads++;
			return -EFAULT;
		}
	}
	sim_registers_read(card, NULL, first, count, values);
	return answer(info, values, count * sizeof(*values));
}

static int query_device(const struct sim_card *card, const struct drm_amdgpu_info *info)
{
	const struct sim_chip *chip = card->chip;
	struct drm_amdgpu_info_device device = {
		.device_id = chip->device_id,
		.external_rev = chip->external_revision,
		.pci_rev = chip->revision,
		.family = chip->family,
		.num_shader_engines = chip->engines,
		.num_shader_arrays_per_engine = chip->arrays,
		.num_cu_per_sh = chip->cus,
		.gpu_counter_freq = 100000,
		.max_engine_clock = chip->gfx_mhz * UINT64_C(1000),
		.max_memory_clock = chip->mem_mhz * UINT64_C(1000),
		.ids_flags = sim_chip_has(chip, CHIP_APU) ? AMDGPU_IDS_FLAGS_FUSION : 0,
		.virtual_address_offset = 0x200000,
		.virtual_address_max = UINT64_C(1) << (chip->gfx < 9 ? 40 : 47),
		.virtual_address_alignment = 4096,
		.gart_page_size = 4096,
		.wave_front_size = chip->gfx < 10 ? 64 : 32,
		.num_shader_visible_vgprs = 256,
	};

	if (card->sim->conditions & SIM_LINUX_7_3 && card->sim->conditions & SIM_VF_FLAG)
		device.ids_flags |= IDS_FLAGS_MODE_VF;
	/* Shader engines past the fourth go in the spare columns (gfx_v9_0_get_cu_info(), gfx_v11_0_get_cu_info()). */
	for (unsigned se = 0; se < chip->engines; se++) {
		for (unsigned sh = 0; sh < chip->arrays; sh++) {
			uint32_t cus = sim_chip_cu_mask(chip, se, sh);

			device.cu_bitmap[se % 4][sh + se / 4 * chip->arrays] = cus;
			device.cu_active_number += (unsigned)__builtin_popcount(cus);
		}
	}
	return answer(info, &device, sizeof(device));
}

static int query_ip(const struct sim_card *card, const struct drm_amdgpu_info *info)
{
	const struct sim_chip *chip = card->chip;
	/* struct drm_amdgpu_info_hw_ip, whose last member older copies of the header lack. */
	struct {
		uint32_t major, minor;
		uint64_t capabilities;
		uint32_t start_alignment, size_alignment, rings, discovery_version;
	} ip = { .start_alignment = 32, .size_alignment = 32 };
	uint32_t type = info->query_hw_ip.type;

	if (type == AMDGPU_HW_IP_GFX || type == AMDGPU_HW_IP_COMPUTE) {
		ip.major = chip->gfx < 9 ? chip->gfx : chip->gc_version >> 16;
		ip.minor = chip->gfx == 7 ? 3 : 0;
		ip.rings = type == AMDGPU_HW_IP_COMPUTE ? 0xf : !sim_chip_has(chip, CHIP_COMPUTE_ONLY);
		ip.discovery_version = chip->gc_version;
	} else if (type == AMDGPU_HW_IP_DMA) {
		ip.major = chip->gfx < 9 ? chip->gfx - 5 : chip->sdma_version >> 16;
		ip.rings = chip->dma_status[1] ? 3 : 1;
		ip.discovery_version = chip->sdma_version;
	} else if (type > AMDGPU_HW_IP_VCN_JPEG) {
		return -EINVAL;
	}
	if (info->query == AMDGPU_INFO_HW_IP_COUNT)
		return answer32(info, type == AMDGPU_HW_IP_DMA ? __builtin_popcount(ip.rings) : ip.major != 0);
	if (card->sim->conditions & SIM_OLD_KERNEL)
		ip.discovery_version = 0;
	return answer(info, &ip, sizeof(ip));
}

static int query_sensor(struct sim_card *card, const struct drm_amdgpu_info *info)
{
	struct sim_sensors now = sim_card_sensors(card);
	const double values[] = {
		[AMDGPU_INFO_SENSOR_GFX_SCLK] = now.gfx_mhz,	   [AMDGPU_INFO_SENSOR_GFX_MCLK] = now.mem_mhz,
		[AMDGPU_INFO_SENSOR_GPU_TEMP] = now.edge_c * 1000, [AMDGPU_INFO_SENSOR_GPU_LOAD] = now.busy_pct,
		[AMDGPU_INFO_SENSOR_GPU_AVG_POWER] = now.power_w,  [AMDGPU_INFO_SENSOR_VDDGFX] = now.gfx_mv
	};
	uint32_t type = info->sensor_info.type;

	if (!type || type >= ARRAY_SIZE(values) || type == AMDGPU_INFO_SENSOR_VDDNB || sim_card_is_resetting(card) ||
	    (type > AMDGPU_INFO_SENSOR_GPU_TEMP && !sim_chip_has(card->chip, CHIP_POWERPLAY)))
		return -EINVAL;
	card->shared->counts.firmware_reads++;
	return answer32(info, values[type]);
}

static int query_memory(const struct sim_card *card, const struct drm_amdgpu_info *info)
{
	uint64_t vram = card->chip->vram_mib * SIM_BYTES_PER_MIB, gtt = SIM_GTT_MIB * SIM_BYTES_PER_MIB;
	struct drm_amdgpu_heap_info heap = { vram, vram, (uint64_t)(sim_card_vram_mib(card) * MIB), vram / 4 * 3 };
	struct drm_amdgpu_memory_info heaps = { heap,
						heap,
						{ gtt, gtt, (uint64_t)(sim_card_gtt_mib(card) * MIB), gtt } };

	if (info->query == AMDGPU_INFO_MEMORY)
		return answer(info, &heaps, sizeof(heaps));
	return answer(info, &(struct drm_amdgpu_info_vram_gtt){ vram, vram, gtt },
		      sizeof(struct drm_amdgpu_info_vram_gtt));
}

static int amdgpu_info(struct sim_card *card, const struct drm_amdgpu_info *info)
{
	if (!info->return_size || !info->return_pointer)
		return -EINVAL;
	switch (info->query) {
	case AMDGPU_INFO_READ_MMR_REG:
		return query_registers(card, info);
	case AMDGPU_INFO_ACCEL_WORKING:
		return answer32(info, 1);
	case AMDGPU_INFO_DEV_INFO:
		return query_device(card, info);
	case AMDGPU_INFO_HW_IP_INFO:
	case AMDGPU_INFO_HW_IP_COUNT:
		return query_ip(card, info);
	case AMDGPU_INFO_SENSOR:
		return query_sensor(card, info);
	case AMDGPU_INFO_MEMORY:
	case AMDGPU_INFO_VRAM_GTT:
		return query_memory(card, info);
	case AMDGPU_INFO_VRAM_USAGE:
	case AMDGPU_INFO_VIS_VRAM_USAGE:
		return answer64(info, sim_card_vram_mib(card) * MIB);
	case AMDGPU_INFO_GTT_USAGE:
		return answer64(info, sim_card_gtt_mib(card) * MIB);
	case AMDGPU_INFO_NUM_EVICTIONS:
		return answer64(info, sim_card_work(card).evictions);
	case AMDGPU_INFO_NUM_BYTES_MOVED:
		return answer64(info, sim_card_work(card).evictions * BYTES_PER_EVICTION);
	case AMDGPU_INFO_NUM_VRAM_CPU_PAGE_FAULTS:
		return answer64(info, sim_card_work(card).evictions / 8);
	case AMDGPU_INFO_VRAM_LOST_COUNTER:
		return answer32(info, card->resets - sim_card_is_resetting(card));
	default:
		return -EINVAL;
	}
}

/* The value holds the register's offset in bytes on the way in. */
static int radeon_register(struct sim_card *card, uint32_t *value)
{
	if (*value % 4 || !sim_register_is_allowed(card->chip, *value / 4)) {
		card->shared->counts.refused_reads++;
		return -EINVAL;
	}
	sim_registers_read(card, NULL, *value / 4, 1, value);
	return 0;
}

static int radeon_info(struct sim_card *card, const struct drm_radeon_info *info)
{
	if (info->request == RADEON_INFO_READ_REG)
		return radeon_register(card, pointer_of(info->value));

	const struct sim_chip *chip = card->chip;
	struct sim_sensors now = sim_card_sensors(card);
	const struct {
		uint32_t request, size;
		double value;
	} answers[] = {
		{ RADEON_INFO_DEVICE_ID, 4, chip->device_id },
		{ RADEON_INFO_ACCEL_WORKING2, 4, 1 },
		{ RADEON_INFO_MAX_SE, 4, chip->engines },
		{ RADEON_INFO_MAX_SH_PER_SE, 4, chip->arrays },
		{ RADEON_INFO_ACTIVE_CU_COUNT, 4, chip->engines * chip->arrays * chip->cus - 1 },
		{ RADEON_INFO_MAX_SCLK, 4, chip->gfx_mhz * 1000 },
		{ RADEON_INFO_CURRENT_GPU_TEMP, 4, now.edge_c * 1000 },
		{ RADEON_INFO_CURRENT_GPU_SCLK, 4, now.gfx_mhz },
		{ RADEON_INFO_CURRENT_GPU_MCLK, 4, now.mem_mhz },
		{ RADEON_INFO_GPU_RESET_COUNTER, 4, card->resets },
		{ RADEON_INFO_VRAM_USAGE, 8, now.vram_mib * MIB },
		{ RADEON_INFO_GTT_USAGE, 8, now.gtt_mib * MIB },
		{ RADEON_INFO_NUM_BYTES_MOVED, 8, sim_card_work(card).evictions * BYTES_PER_EVICTION },
	};

	for (size_t i = 0; i < ARRAY_SIZE(answers); i++) {
		struct drm_amdgpu_info out = { .return_pointer = info->value, .return_size = answers[i].size };

		if (answers[i].request == info->request)
			return (answers[i].size == 4 ? answer32 : answer64)(&out, answers[i].value);
	}
	return -EINVAL;
}

static void copy_field(char *out, __kernel_size_t *length, const char *text)
{
	if (out)
		sim_copy_out(text, strlen(text), out, *length, 0);
	*length = strlen(text);
}

static int amdgpu_minor(unsigned conditions)
{
	if (conditions & SIM_OLD_KERNEL)
		return 40;
	return conditions & SIM_LINUX_7_3 ? 64 : 61;
}

static int drm_version(const struct sim_card *card, struct drm_version *version)
{
	bool radeon = card && sim_chip_has(card->chip, CHIP_RADEON);

	version->version_major = !card ? 1 : radeon ? 2 : 3;
	version->version_minor = !card ? 6 : radeon ? 50 : amdgpu_minor(card->sim->conditions);
	version->version_patchlevel = 0;
	copy_field(version->name, &version->name_len, !card ? "i915" : radeon ? "radeon" : "amdgpu");
	copy_field(version->date, &version->date_len, "0");
	copy_field(version->desc, &version->desc_len, "Simulated GPU");
	return 0;
}

/* amdgpu_ctx_ioctl(), with one context for each file. */
static int amdgpu_context(struct sim_file *file, union drm_amdgpu_ctx *call)
{
	unsigned resets = file->node->card->resets + file->node->card->ring_resets;

	if (call->in.op == AMDGPU_CTX_OP_ALLOC_CTX) {
		file->has_context = true;
		file->node->card->shared->counts.contexts++;
		call->out.alloc.ctx_id = 1;
	} else if (call->in.op == AMDGPU_CTX_OP_QUERY_STATE && file->has_context && call->in.ctx_id == 1) {
		*call = (union drm_amdgpu_ctx){ 0 };
		call->out.state.reset_status =
			resets == file->context_resets ? AMDGPU_CTX_NO_RESET : AMDGPU_CTX_UNKNOWN_RESET;
	} else {
		return -EINVAL;
	}
	file->context_resets = resets;
	return 0;
}

static int drm_ioctl(struct sim_file *file, unsigned long request, void *argument)
{
	struct sim_card *card = file->node->card;

	if (card)
		sim_card_wake(card);
	if (request == DRM_IOCTL_VERSION)
		return drm_version(card, argument);
	if (request == DRM_IOCTL_GET_CLIENT) {
		((struct drm_client *)argument)->auth = 1;
		return 0;
	}
	if (!card)
		return -EINVAL;
	if (!sim_chip_has(card->chip, CHIP_RADEON) && request == DRM_IOCTL_AMDGPU_CTX)
		return amdgpu_context(file, argument);
	if (!sim_chip_has(card->chip, CHIP_RADEON))
		return request == DRM_IOCTL_AMDGPU_INFO ? amdgpu_info(card, argument) : -EINVAL;
	if (request == DRM_IOCTL_RADEON_GEM_INFO) {
		uint64_t vram = card->chip->vram_mib * SIM_BYTES_PER_MIB;

		*(struct drm_radeon_gem_info *)argument =
			(struct drm_radeon_gem_info){ SIM_GTT_MIB * SIM_BYTES_PER_MIB, vram, vram };
		return 0;
	}
	return request == DRM_IOCTL_RADEON_INFO ? radeon_info(card, argument) : -EINVAL;
}

const struct sim_file_ops sim_drm_ops = { .ioctl = drm_ioctl };
