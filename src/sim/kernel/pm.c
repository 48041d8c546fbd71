/* The files of pm/amdgpu_pm.c, and of the memory managers. */
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"
#include "sim/kernel/kernel.h"

#define SENSOR(name) offsetof(struct sim_sensors, name)

/* A file with one number: a member of struct sim_sensors times a scale. */
struct reading {
	const char *name;
	size_t member;
	double scale;
	unsigned needs, lacks; /* enum sim_chip_trait */
};

struct fixed {
	const char *name, *text;
	unsigned needs, lacks;
};

static const struct reading hwmon_readings[] = {
	{ "temp1_input", SENSOR(edge_c), 1e3, 0, CHIP_XCCS },
	{ "temp2_input", SENSOR(junction_c), 1e3, CHIP_HOTSPOT, 0 },
	{ "temp3_input", SENSOR(mem_c), 1e3, CHIP_HOTSPOT, 0 },
	{ "freq1_input", SENSOR(gfx_mhz), 1e6, 0, 0 },
	{ "freq2_input", SENSOR(mem_mhz), 1e6, 0, CHIP_APU | CHIP_RADEON },
	{ "in0_input", SENSOR(gfx_mv), 1, CHIP_POWERPLAY, CHIP_NPU | CHIP_XCCS },
	{ "in0_input", SENSOR(gfx_mv), 0, CHIP_NPU, 0 }, /* smu_v14_0_0_get_smu_metrics_data() gives 0 for both. */
	{ "in1_input", SENSOR(gfx_mv), 0, CHIP_NPU, 0 },
	{ "power1_average", SENSOR(power_w), 1e6, CHIP_POWERPLAY, CHIP_APU | CHIP_XCCS },
	{ "power1_input", SENSOR(power_w), 1e6, CHIP_XCCS, 0 },
	{ "power1_input", SENSOR(power_w), 1e6, CHIP_APU, 0 },
	{ "power1_cap", SENSOR(cap_w), 1e6, CHIP_POWERPLAY, CHIP_APU },
	{ "power1_cap_default", SENSOR(cap_w), 1e6, CHIP_POWERPLAY, CHIP_APU },
	{ "power1_cap", SENSOR(cap_w), 1e6, CHIP_VANGOGH, 0 },
	{ "fan1_input", SENSOR(fan_rpm), 1, CHIP_FAN | CHIP_POWERPLAY, 0 },
	{ "pwm1", SENSOR(fan_rpm), 255.0 / SIM_FAN_MAX_RPM, CHIP_FAN, 0 },
};

#define STRING(value) #value
#define MILLI(value) STRING(value) "000"
#define DECIMAL(value) STRING(value)

static const struct fixed hwmon_texts[] = {
	{ "name", "amdgpu", 0, CHIP_RADEON },
	{ "name", "radeon", CHIP_RADEON, 0 },
	{ "temp1_label", "edge", 0, CHIP_RADEON | CHIP_XCCS },
	{ "temp1_crit", MILLI(SIM_EDGE_LIMIT_C), 0, CHIP_APU | CHIP_XCCS },
	{ "temp2_label", "junction", CHIP_HOTSPOT, 0 },
	{ "temp2_crit", MILLI(SIM_JUNCTION_LIMIT_C), CHIP_HOTSPOT, 0 },
	{ "temp3_label", "mem", CHIP_HOTSPOT, 0 },
	{ "temp3_crit", MILLI(SIM_MEM_LIMIT_C), CHIP_HOTSPOT, 0 },
	{ "freq1_label", "sclk", 0, CHIP_RADEON },
	{ "freq2_label", "mclk", 0, CHIP_APU | CHIP_RADEON },
	{ "in0_label", "vddgfx", CHIP_POWERPLAY, CHIP_XCCS },
	{ "in1_label", "vddnb", CHIP_NPU, 0 },
	{ "power1_label", "PPT", CHIP_POWERPLAY, CHIP_VANGOGH },
	{ "power1_label", "slowPPT", CHIP_VANGOGH, 0 },
	{ "fan1_max", DECIMAL(SIM_FAN_MAX_RPM), CHIP_FAN | CHIP_POWERPLAY, 0 },
	{ "pwm1_max", "255", CHIP_FAN, 0 },
};

static const struct reading load_readings[] = {
	{ "gpu_busy_percent", SENSOR(busy_pct), 1, CHIP_POWERPLAY, 0 },
	{ "mem_busy_percent", SENSOR(memory_busy_pct), 1, CHIP_GPU_METRICS, CHIP_APU },
};

static const struct reading memory_readings[] = {
	{ "mem_info_vram_used", SENSOR(vram_mib), MIB, 0, 0 },
	{ "mem_info_vis_vram_used", SENSOR(vram_mib), MIB, 0, 0 },
	{ "mem_info_gtt_used", SENSOR(gtt_mib), MIB, 0, 0 },
};

static void show_reading(const struct sim_node *node, FILE *out)
{
	const struct reading *reading = node->subject;
	struct sim_sensors sensors = sim_card_sensors(node->card);
	const double *value = (const double *)((const char *)&sensors + reading->member);

	fprintf(out, "%lld\n", llround(*value * reading->scale));
}

/* A clock with no fixed levels shows its present value between the lowest and the highest, even if it is outside them
 * (smu_cmn_print_dpm_clk_levels()). */
static void show_levels(FILE *out, double low, double now, double high)
{
	int level = 0;

	fprintf(out, "%d: %.0fMhz %s\n", level++, low, now == low ? "*" : "");
	if (now != low && now != high)
		fprintf(out, "%d: %.0fMhz *\n", level++, now);
	fprintf(out, "%d: %.0fMhz %s\n", level, high, now == high ? "*" : "");
}

/* RDNA 3 and 4 cards boost past the highest clock that they list. */
static double listed_gfx_mhz(const struct sim_chip *chip)
{
	return chip->gfx >= 11 && !sim_chip_has(chip, CHIP_APU) ? round(.9 * chip->gfx_mhz) : chip->gfx_mhz;
}

static void show_sclk(const struct sim_node *node, FILE *out)
{
	struct sim_card *card = node->card;
	double high = listed_gfx_mhz(card->chip);

	if (card->sim->conditions & SIM_LINUX_7_3 && sim_card_is_in_gfxoff(card))
		fprintf(out, "S: 0Mhz *\n1: %dMhz \n2: %.0fMhz \n", SIM_GFX_MIN_MHZ, high);
	else
		show_levels(out, SIM_GFX_MIN_MHZ, sim_card_sensors(card).gfx_mhz, high);
}

static void show_mclk(const struct sim_node *node, FILE *out)
{
	show_levels(out, SIM_MEM_MIN_MHZ, sim_card_sensors(node->card).mem_mhz, node->card->chip->mem_mhz);
}

static void show_pcie(const struct sim_node *node, FILE *out)
{
	const struct sim_chip *chip = node->card->chip;
	double now = sim_card_sensors(node->card).pcie_gts;

	for (int level = 0; level < 2; level++) {
		double gts = sim_pcie_gts(level ? chip->pcie_generation : 1);

		fprintf(out, "%d: %.1fGT/s, x%u %s%s\n", level, gts, chip->pcie_lanes,
			chip->gfx < 10 ? ""
			: level	       ? "619Mhz "
				       : "78Mhz ",
			gts == now ? "*" : "");
	}
}

static void show_overdrive(const struct sim_node *node, FILE *out)
{
	const struct sim_chip *chip = node->card->chip;

	if (chip->gfx >= 12)
		fputs("OD_SCLK_OFFSET:\n0Mhz\n", out);
	else
		fprintf(out, "OD_SCLK:\n0: %dMhz\n1: %uMhz\n", SIM_GFX_MIN_MHZ, chip->gfx_mhz);
	fprintf(out, "OD_MCLK:\n0: %dMhz\n1: %uMHz\n", SIM_MEM_MIN_MHZ, chip->mem_mhz);
	fprintf(out, "OD_RANGE:\nMCLK:      97Mhz       1500Mhz\nOD_VDDGFX_OFFSET:\n%dmV\n",
		node->card->voltage_offset_mv);
}

static const struct sim_file_ops sensor_ops = { .show = show_reading, .traits = FILE_SENSOR };
static const struct sim_file_ops counter_ops = { .show = show_reading };
static const struct sim_file_ops sclk_ops = { .show = show_sclk, .traits = FILE_SENSOR };
static const struct sim_file_ops mclk_ops = { .show = show_mclk, .traits = FILE_SENSOR };
static const struct sim_file_ops pcie_ops = { .show = show_pcie, .traits = FILE_SENSOR };
static const struct sim_file_ops setting_ops = { .traits = FILE_WAKES | FILE_IF_AWAKE };
static const struct sim_file_ops overdrive_ops = { .show = show_overdrive, .traits = FILE_WAKES | FILE_IF_AWAKE };

static bool fits(const struct sim_chip *chip, unsigned needs, unsigned lacks)
{
	return sim_chip_has(chip, needs) && !(chip->traits & lacks);
}

static void add_readings(struct sim_node *folder, const struct reading *readings, size_t count,
			 const struct sim_file_ops *ops, unsigned absent_in)
{
	for (const struct reading *reading = readings; reading < readings + count; reading++)
		if (fits(folder->card->chip, reading->needs, reading->lacks))
			sim_add_file(folder, reading->name, ops, reading)->absent_in = absent_in;
}

/* With amdgpu.dpm=0, amdgpu_pm_sysfs_init() makes no file at all. */
static struct sim_node *add_pm_file(struct sim_node *device, const char *name, const struct sim_file_ops *ops,
				    const void *subject)
{
	struct sim_node *node = sim_add_file(device, name, ops, subject);

	node->absent_in = SIM_NO_DPM;
	return node;
}

static void add_hwmon(struct sim_card *card, struct sim_node *device)
{
	struct sim_node *hwmon = sim_add_folder(device, "hwmon/hwmon%d", card->index + 2);

	hwmon->parent->absent_in = SIM_NO_DPM;
	add_readings(hwmon, hwmon_readings, ARRAY_SIZE(hwmon_readings), &sensor_ops, 0);
	for (const struct fixed *fixed = hwmon_texts; fixed < hwmon_texts + ARRAY_SIZE(hwmon_texts); fixed++)
		if (fits(card->chip, fixed->needs, fixed->lacks))
			sim_add_text(hwmon, fixed->name, "%s\n", fixed->text);
}

static void add_memory(const struct sim_chip *chip, struct sim_node *device)
{
	add_readings(device, memory_readings, ARRAY_SIZE(memory_readings), &counter_ops, 0);
	sim_add_text(device, "mem_info_vram_total", "%" PRIu64 "\n", chip->vram_mib * SIM_BYTES_PER_MIB);
	sim_add_text(device, "mem_info_vis_vram_total", "%" PRIu64 "\n", chip->vram_mib * SIM_BYTES_PER_MIB);
	sim_add_text(device, "mem_info_gtt_total", "%" PRIu64 "\n", SIM_GTT_MIB * SIM_BYTES_PER_MIB);
}

/* smu_v14_0_0_get_smu_metrics_data() divides by 100 what its firmware's header calls a percentage. */
static void add_video_load(const struct sim_chip *chip, struct sim_node *device)
{
	static const struct reading whole = { "vcn_busy_percent", SENSOR(video_busy_pct), 1, 0, 0 };
	static const struct reading divided = { "vcn_busy_percent", SENSOR(video_busy_pct), .01, 0, 0 };

	if (chip->gfx >= 11 || sim_chip_has(chip, CHIP_APU))
		add_pm_file(device, whole.name, &sensor_ops, sim_chip_has(chip, CHIP_NPU) ? &divided : &whole)
			->only_in = SIM_LINUX_7_3;
}

static void add_setting(struct sim_node *device, const char *name, const char *text)
{
	struct sim_node *node = sim_add_text(device, name, "%s", text);

	node->ops = &setting_ops;
	node->absent_in = SIM_NO_DPM;
}

/* Of the discrete cards, only those from RDNA 2 on have overdrive enabled here. */
static void add_tuning(const struct sim_chip *chip, struct sim_node *device)
{
	if (!fits(chip, CHIP_POWERPLAY, CHIP_APU | CHIP_COMPUTE_ONLY))
		return;
	add_setting(device, "pp_power_profile_mode",
		    "PROFILE_INDEX(NAME) CLOCK_TYPE(NAME) FPS\n 0 BOOTUP_DEFAULT :\n 1 3D_FULL_SCREEN*:\n"
		    " 2   POWER_SAVING :\n");
	if (chip->gfx >= 10)
		add_pm_file(device, "pp_od_clk_voltage", &overdrive_ops, NULL);
}

void sim_pm_add(struct sim_card *card, struct sim_node *device)
{
	const struct sim_chip *chip = card->chip;
	struct sim_node *level = sim_add_text(device, "power_dpm_force_performance_level", "auto\n");

	level->ops = &setting_ops;
	level->absent_in = SIM_NO_DPM;
	add_hwmon(card, device);
	if (sim_chip_has(chip, CHIP_RADEON))
		return;
	sim_add_text(device, "pcie_replay_count", "0\n")->absent_in = SIM_LINUX_7_3;
	add_memory(chip, device);
	add_readings(device, load_readings, ARRAY_SIZE(load_readings), &sensor_ops, SIM_NO_DPM);
	add_video_load(chip, device);
	add_tuning(chip, device);
	if (sim_chip_has(chip, CHIP_POWERPLAY)) {
		add_pm_file(device, "pp_dpm_sclk", &sclk_ops, NULL)->stat.mode |= S_IWUSR;
		add_pm_file(device, "pp_dpm_mclk", &mclk_ops, NULL);
	}
	if (fits(chip, CHIP_POWERPLAY, CHIP_APU | CHIP_COMPUTE_ONLY))
		add_pm_file(device, "pp_dpm_pcie", &pcie_ops, NULL);
	if (sim_chip_has(chip, CHIP_GPU_METRICS))
		add_pm_file(device, "gpu_metrics",
			    sim_chip_has(chip, CHIP_XCCS) ? &sim_instinct_metrics_ops : &sim_gpu_metrics_ops, NULL);
}
