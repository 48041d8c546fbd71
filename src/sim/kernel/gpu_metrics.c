/* Offsets are those of struct gpu_metrics_v1_3, _v2_2 and _v3_0 in kgd_pp_interface.h. What is not filled is all ones.
 */
#include <math.h>
#include <string.h>

#include "sim/kernel/kernel.h"

#define V1_3_SIZE 120
#define V2_2_SIZE 128
#define V3_0_SIZE 264
#define SMU_THROTTLER_PPT0_BIT 0
#define SMU_THROTTLER_SPL_BIT 4
#define SMU_THROTTLER_TEMP_GPU_BIT 32
#define SMU_THROTTLER_TEMP_HOTSPOT_BIT 36

static void put(uint8_t *table, size_t offset, size_t size, uint64_t value)
{
	for (size_t i = 0; i < size; i++)
		table[offset + i] = (uint8_t)(value >> 8 * i);
}

#define PUT_WORDS(table, offset, ...) \
	do { \
		const double words[] = { __VA_ARGS__ }; \
		for (size_t i = 0; i < sizeof(words) / sizeof(words[0]); i++) \
			put(table, (offset) + 2 * i, 2, (uint64_t)words[i]); \
	} while (0)

static uint64_t throttle_bits(const struct sim_card *card, unsigned power_bit, unsigned heat_bit)
{
	unsigned traits = card->run.load->traits;

	return (uint64_t) !!(traits & LOAD_POWER_LIMITED) << power_bit | (uint64_t) !!(traits & LOAD_HEAT_LIMITED)
										 << heat_bit;
}

static void fill_discrete(struct sim_card *card, const struct sim_sensors *now, uint8_t *table)
{
	const struct sim_chip *chip = card->chip;
	bool instinct = sim_chip_has(chip, CHIP_COMPUTE_ONLY);
	double soc_mhz = now->busy_pct > 10 ? 1200 : 500, video_mhz = now->video_busy_pct > 0 ? 1100 : 25;

	PUT_WORDS(table, 0, V1_3_SIZE, 0x0301, now->edge_c, now->junction_c, now->mem_c, now->edge_c + 3,
		  now->edge_c - 4, now->edge_c - 2, now->busy_pct, now->memory_busy_pct,
		  instinct ? 0xffff : now->video_busy_pct, now->power_w);
	if (instinct)
		put(table, 24, 8, (uint64_t)(sim_card_energy_j(card) * 65536));
	put(table, 32, 8, (uint64_t)card->now_ns);
	PUT_WORDS(table, 40, now->gfx_mhz, instinct ? soc_mhz : 0xffff, now->mem_mhz, video_mhz, video_mhz);
	PUT_WORDS(table, 54, now->gfx_mhz, soc_mhz, now->mem_mhz, video_mhz, video_mhz);
	put(table, 68, 4, throttle_bits(card, chip->power_throttle_bit, chip->heat_throttle_bit));
	PUT_WORDS(table, 72, instinct ? 0 : now->fan_rpm, now->pcie_lanes, now->pcie_gts * 10);
	if (instinct)
		PUT_WORDS(table, 88, now->mem_c, now->mem_c - 1, now->mem_c - 3, now->mem_c - 2);
	else
		PUT_WORDS(table, 104, 950, now->gfx_mv, 1350);
	/* RDNA 3 and 4 firmware names the hotspot at any temperature. */
	put(table, 112, 8,
	    throttle_bits(card, SMU_THROTTLER_PPT0_BIT,
			  instinct ? SMU_THROTTLER_TEMP_GPU_BIT : SMU_THROTTLER_TEMP_HOTSPOT_BIT) |
		    (uint64_t)(chip->gfx >= 11) << SMU_THROTTLER_TEMP_HOTSPOT_BIT);
}

/* renoir_get_gpu_metrics(): hundredths of a degree and of a percent; socket power in watts with recent firmware.
 * vangogh_get_gpu_metrics() has the same layout, with socket power in milliwatts. */
static void fill_apu(const struct sim_card *card, const struct sim_sensors *now, uint8_t *table)
{
	PUT_WORDS(table, 0, V2_2_SIZE, 0x0202, now->edge_c * 100, now->edge_c * 100 - 150);
	PUT_WORDS(table, 28, now->busy_pct * 100, now->video_busy_pct * 100);
	put(table, 32, 8, (uint64_t)card->now_ns);
	PUT_WORDS(table, 40, now->power_w * (sim_chip_has(card->chip, CHIP_VANGOGH) ? 1000 : 1), now->power_w * 600,
		  now->power_w * 250);
	PUT_WORDS(table, 64, now->gfx_mhz, 400, 0xffff, now->mem_mhz);
	PUT_WORDS(table, 76, now->gfx_mhz, 400, now->mem_mhz, now->mem_mhz);
	put(table, 108, 4, throttle_bits(card, card->chip->power_throttle_bit, card->chip->heat_throttle_bit));
	put(table, 120, 8, throttle_bits(card, SMU_THROTTLER_SPL_BIT, SMU_THROTTLER_TEMP_GPU_BIT));
}

/* smu_v14_0_0_get_gpu_metrics(): hundredths of a degree, whole percent, and milliwatts. */
static void fill_ryzen_ai(struct sim_card *card, const struct sim_sensors *now, uint8_t *table)
{
	struct sim_work work = sim_card_work(card);
	double npu = now->npu_busy_pct, mw = now->power_w * 1000;

	memset(table, 0, V3_0_SIZE);
	PUT_WORDS(table, 0, V3_0_SIZE, 0x0003, now->edge_c * 100, now->edge_c * 100 - 150, now->edge_c * 100 + 400);
	PUT_WORDS(table, 40, 3500, now->busy_pct, now->video_busy_pct, npu, npu, npu, npu, npu, npu, npu, npu, 4, 31,
		  9);
	PUT_WORDS(table, 94, now->dram_read_mb_per_s, now->dram_write_mb_per_s, 200 * npu, 20 * npu);
	put(table, 104, 8, (uint64_t)card->now_ns);
	put(table, 112, 4, (uint64_t)mw);
	PUT_WORDS(table, 116, round(now->npu_w * 1000));
	put(table, 120, 4, (uint64_t)mw);
	put(table, 124, 4, (uint64_t)(mw * .6));
	put(table, 132, 4, (uint64_t)(mw * .15));
	PUT_WORDS(table, 170, 0xffff, 0xffff, now->gfx_mhz, 630, 800, now->npu_mhz, 2000, 800, now->mem_mhz, 6, 3300,
		  5100);
	PUT_WORDS(table, 222, 5100, card->run.load->traits & LOAD_POWER_LIMITED ? now->gfx_mhz : card->chip->gfx_mhz);
	put(table, 232, 4, (uint64_t)(work.power_limited / 1e6));
	put(table, 248, 4, (uint64_t)(work.heat_limited / 1e6));
	put(table, 256, 4, 1000000);
}

static void show_gpu_metrics(const struct sim_node *node, FILE *out)
{
	struct sim_sensors now = sim_card_sensors(node->card);
	uint8_t table[V3_0_SIZE];

	memset(table, 0xff, sizeof(table));
	if (sim_chip_has(node->card->chip, CHIP_NPU))
		fill_ryzen_ai(node->card, &now, table);
	else if (sim_chip_has(node->card->chip, CHIP_APU))
		fill_apu(node->card, &now, table);
	else
		fill_discrete(node->card, &now, table);
	fwrite(table, 1, table[0] | (size_t)table[1] << 8, out);
}

const struct sim_file_ops sim_gpu_metrics_ops = { .show = show_gpu_metrics, .traits = FILE_SENSOR };
