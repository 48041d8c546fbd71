/* Made-up physics: clocks and power follow the load at once, and temperatures and the fan follow the power slowly. */
#include <math.h>

#include "base/memory.h"
#include "base/random.h"
#include "sim/card/card.h"

#define WARMING_S 6.0
#define ROOM_C 36
#define FAN_START_C 45
#define MIN_MV 700
#define MAX_MV 1050

double sim_pcie_gts(unsigned generation)
{
	static const double gts[] = { 2.5, 5, 8, 16, 32 };

	return gts[generation - 1];
}

/* From -1 to 1, the same for 200 ms; always 0 under a steady load. */
static double noise(const struct sim_card *card, uint64_t channel)
{
	uint64_t state = (uint64_t)(card->now_ns / (200 * MILLISECOND)) << 8 | channel << 4 | (uint64_t)card->index;

	return card->run.load->swing > 0 ? 2 * random_unit(&state) - 1 : 0;
}

static double wanted_mib(const struct sim_card *card)
{
	/* An APU's carve-out is small, but its programs are not. */
	double size_mib = sim_chip_has(card->chip, CHIP_APU) ? 4096 : card->chip->vram_mib;

	return floor(size_mib * (card->run.load->vram + .002 * noise(card, 0)));
}

double sim_card_vram_mib(const struct sim_card *card)
{
	return MIN(wanted_mib(card), card->chip->vram_mib - 24);
}

double sim_card_gtt_mib(const struct sim_card *card)
{
	double evicted_mib = card->run.load->traits & LOAD_EVICTING ? floor(2300 + 150 * noise(card, 1)) : 0;

	return 64 + floor(wanted_mib(card) / 32) + wanted_mib(card) - sim_card_vram_mib(card) + evicted_mib;
}

/* Power goes with the square of the voltage. */
static double undervolt_factor(const struct sim_card *card)
{
	return pow(1 + (double)card->voltage_offset_mv / MAX_MV, 2);
}

static double power_share(const struct sim_card *card, double level)
{
	const struct sim_load *load = card->run.load;

	return sim_load_power(load, level) * undervolt_factor(card) *
	       (1 + (load->traits & LOAD_POWER_LIMITED ? .004 : .02) * noise(card, 2));
}

double sim_card_energy_j(struct sim_card *card)
{
	double at_cap_ns = sim_card_work(card).energy - SIM_IDLE_POWER * (double)card->asleep_ns;

	return card->chip->cap_w * undervolt_factor(card) * at_cap_ns / 1e9;
}

static double clock_share(const struct sim_card *card, double level)
{
	if (card->run.load->traits & (LOAD_POWER_LIMITED | LOAD_HEAT_LIMITED))
		return (card->run.load->traits & LOAD_HEAT_LIMITED ? .70 : .82) + .025 * noise(card, 3);
	return MIN(1, 1.4 * level) * (.985 + .012 * noise(card, 3));
}

static void add_temperatures(struct sim_card *card, double power, struct sim_sensors *sensors)
{
	double target = card->run.load->traits & LOAD_HEAT_LIMITED ? 1.42 : power;
	bool slow = card->heat_ns && card->run.load->swing > 0;

	card->heat =
		target + (slow ? (card->heat - target) * exp(seconds_of(card->heat_ns - card->now_ns) / WARMING_S) : 0);
	card->heat_ns = card->now_ns;
	sensors->edge_c = round(ROOM_C + 34 * card->heat);
	sensors->junction_c = round(ROOM_C + 2 + 50 * card->heat + noise(card, 4));
	sensors->mem_c = round(ROOM_C + 10 + 36 * card->heat);
	if (sensors->edge_c >= FAN_START_C)
		sensors->fan_rpm =
			round(MIN(SIM_FAN_MAX_RPM, 300 + 1700 * card->heat * card->heat + 9 * noise(card, 5)));
}

static void add_npu(const struct sim_card *card, struct sim_sensors *sensors)
{
	bool working = card->run.load->traits & LOAD_NPU;

	sensors->npu_busy_pct = working ? round(70 + 8 * noise(card, 6)) : 0;
	sensors->npu_w = sensors->npu_busy_pct * .025;
	sensors->npu_mhz = working ? 1267 : 12;
	sensors->dram_read_mb_per_s = 2500 + 700 * sensors->memory_busy_pct + 200 * sensors->npu_busy_pct;
	sensors->dram_write_mb_per_s = 600 + 60 * sensors->memory_busy_pct + 20 * sensors->npu_busy_pct;
}

struct sim_sensors sim_card_sensors(struct sim_card *card)
{
	const struct sim_chip *chip = card->chip;
	const struct sim_load *load = card->run.load;
	double level = sim_run_level(&card->run, card->now_ns), power = power_share(card, level);
	double clock = clock_share(card, level);
	double memory_pct = load->traits & LOAD_MEMORY_BOUND ? 82 : 70 * load->stage[SIM_TEXTURE];
	bool resting = level + load->dma < .1;
	struct sim_sensors sensors = {
		.busy_pct = round(100 * level * (SIM_XCCS - __builtin_popcount(card->idle_xccs)) / SIM_XCCS),
		.working_xcc_pct = round(100 * level),
		.memory_busy_pct = round(memory_pct * level + 20 * load->dma),
		.video_busy_pct = round(100 * load->video),
		.gfx_mhz = round(SIM_GFX_MIN_MHZ + (chip->gfx_mhz - SIM_GFX_MIN_MHZ) * clock),
		.mem_mhz = resting ? SIM_MEM_MIN_MHZ : chip->mem_mhz,
		.gfx_mv = round(MIN_MV + (MAX_MV - MIN_MV) * clock) + card->voltage_offset_mv,
		.power_w = round(chip->cap_w * power),
		.cap_w = chip->cap_w,
		.vram_mib = sim_card_vram_mib(card),
		.gtt_mib = sim_card_gtt_mib(card),
		.pcie_gts = sim_pcie_gts(resting ? 1 : chip->pcie_generation),
		.pcie_lanes = chip->pcie_lanes,
	};

	add_temperatures(card, power, &sensors);
	if (sim_chip_has(chip, CHIP_NPU))
		add_npu(card, &sensors);
	return sensors;
}
