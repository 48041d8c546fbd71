/* The registers and the power files of amdgpu_debugfs.c. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"
#include "sim/kernel/kernel.h"

/* struct amdgpu_debugfs_regs2_iocdata; its second version adds the XCC. */
struct regs2_state {
	uint32_t use_srbm, use_grbm, pg_lock, se, sh, instance, me, pipe, queue, vmid;
};

#define REGS2_SET_STATE _IOWR(0x20, 0, uint32_t[10])
#define REGS2_SET_STATE_V2 _IOWR(0x20, 1, uint32_t[11])

static int regs2_ioctl(struct sim_file *file, unsigned long request, void *argument)
{
	const struct regs2_state *state = argument;

	if (request != REGS2_SET_STATE && request != REGS2_SET_STATE_V2)
		return -EINVAL;
	file->bank = (struct sim_bank){ state->use_grbm, state->use_srbm, state->se,	state->sh,  state->instance,
					state->me,	 state->pipe,	  state->queue, state->vmid };
	return 0;
}

static bool is_valid(const struct sim_file *file, size_t size, uint64_t offset)
{
	const struct sim_chip *chip = file->node->card->chip;
	const struct sim_bank *bank = &file->bank;

	if (size % 4 || offset % 4 || size > SIM_CALL_MAX)
		return false;
	return !bank->by_grbm || ((bank->se == SIM_BROADCAST || bank->se < chip->engines) &&
				  (bank->sh == SIM_BROADCAST || bank->sh < chip->arrays));
}

static ssize_t regs2_read(struct sim_file *file, void *buffer, size_t size, uint64_t offset)
{
	uint32_t values[SIM_CALL_MAX / 4];

	if (!is_valid(file, size, offset))
		return -EINVAL;
	sim_registers_read(file->node->card, &file->bank, (uint32_t)offset / 4, (uint32_t)size / 4, values);
	return sim_copy_out(values, size, buffer, size, 0);
}

static ssize_t regs2_write(struct sim_file *file, const void *buffer, size_t size, uint64_t offset)
{
	uint32_t values[SIM_CALL_MAX / 4];

	if (!is_valid(file, size, offset))
		return -EINVAL;
	memcpy(values, buffer, size);
	for (uint32_t i = 0; i < size / 4; i++)
		sim_register_write(file->node->card, &file->bank, (uint32_t)offset / 4 + i, values[i]);
	return (ssize_t)size;
}

/* amdgpu_regs has the bank in the high bits of the offset. Returns the rest; misaligned if both banks are named. */
static uint64_t take_bank(struct sim_file *file, uint64_t offset)
{
	uint32_t first = offset >> 24 & 0x3ff, second = offset >> 34 & 0x3ff, third = offset >> 44 & 0x3ff;

	file->bank = (struct sim_bank){ .by_grbm = offset >> 62 & 1,
					.by_srbm = offset >> 61 & 1,
					.se = first == 0x3ff ? SIM_BROADCAST : first,
					.sh = second == 0x3ff ? SIM_BROADCAST : second,
					.instance = third == 0x3ff ? SIM_BROADCAST : third,
					.me = first,
					.pipe = second,
					.queue = third,
					.vmid = offset >> 54 & 0x1f };
	return (offset & 0x3fffff) | (file->bank.by_grbm && file->bank.by_srbm);
}

static ssize_t regs_read(struct sim_file *file, void *buffer, size_t size, uint64_t offset)
{
	return regs2_read(file, buffer, size, take_bank(file, offset));
}

static ssize_t regs_write(struct sim_file *file, const void *buffer, size_t size, uint64_t offset)
{
	return regs2_write(file, buffer, size, take_bank(file, offset));
}

/* These files repeat one word for as long as they are read. */
static ssize_t repeat_word(uint32_t word, void *buffer, size_t size, uint64_t offset)
{
	if (size % 4 || offset % 4)
		return -EINVAL;
	for (size_t done = 0; done < size; done += 4)
		memcpy((char *)buffer + done, &word, 4);
	return (ssize_t)size;
}

/* Whether the driver allows GFXOFF, not whether the block is off. */
static ssize_t gfxoff_read(struct sim_file *file, void *buffer, size_t size, uint64_t offset)
{
	const struct sim_card *card = file->node->card;
	bool allowed = !card->shared->gfxoff_holds && card->now_ns >= card->gfxoff_at_ns;

	return repeat_word(allowed && sim_chip_has(card->chip, CHIP_GFXOFF), buffer, size, offset);
}

static ssize_t gfxoff_write(struct sim_file *file, const void *buffer, size_t size, uint64_t offset)
{
	struct sim_card *card = file->node->card;
	uint32_t allow;

	if (size % 4 || offset % 4)
		return -EINVAL;
	card->shared->counts.file_writes++;
	for (size_t done = 0; done < size; done += 4) {
		memcpy(&allow, (const char *)buffer + done, 4);
		if (allow && !card->shared->gfxoff_holds)
			card->shared->counts.kernel_warnings++;
		else
			card->shared->gfxoff_holds += allow ? -1 : 1;
	}
	sim_card_delay_gfxoff(card);
	return (ssize_t)size;
}

static int unsupported(const struct sim_chip *chip)
{
	return sim_chip_has(chip, CHIP_GPU_METRICS) ? -EINVAL
						    : -EOPNOTSUPP; /* The latter without the newer SMU code. */
}

/* Only some APUs have get_gfx_off_status: 0 is off, and 2 is on. */
static ssize_t gfxoff_status_read(struct sim_file *file, void *buffer, size_t size, uint64_t offset)
{
	const struct sim_card *card = file->node->card;

	if (!sim_chip_has(card->chip, CHIP_APU))
		return unsupported(card->chip);
	return repeat_word(sim_card_is_in_gfxoff(card) ? 0 : 2, buffer, size, offset);
}

/* Only Van Gogh counts entries and residency. */
static ssize_t unsupported_read(struct sim_file *file, void *buffer, size_t size, uint64_t offset)
{
	(void)buffer, (void)size, (void)offset;
	return unsupported(file->node->card->chip);
}

/* AMD_CG_SUPPORT_* */
static uint32_t clock_gating(const struct sim_chip *chip)
{
	return chip->gfx < 10 ? 0x70f : 0x8000030d;
}

/* amdgpu_debugfs_gca_config_read(), version 5 */
static ssize_t config_read(struct sim_file *file, void *buffer, size_t size, uint64_t offset)
{
	const struct sim_chip *chip = file->node->card->chip;
	const uint32_t vcn_power_gating = 1 << 14;
	const uint32_t config[36] = { 5,
				      chip->engines,
				      [3] = chip->cus,
				      chip->arrays,
				      [7] = 256,
				      [25] = chip->gfx < 10 ? 0 : vcn_power_gating,
				      clock_gating(chip),
				      chip->family,
				      chip->external_revision,
				      chip->device_id,
				      chip->revision,
				      [33] = sim_chip_has(chip, CHIP_APU) };

	return size % 4 || offset % 4 ? -EINVAL : sim_copy_out(config, sizeof(config), buffer, size, offset);
}

static void show_pm_info(const struct sim_node *node, FILE *out)
{
	/* AMD_CG_SUPPORT_*, with the names from amdgpu_pm.c */
	static const struct {
		int bit;
		const char *name;
	} features[] = {
		{ 31, "Graphics Fine Grain Clock Gating" },
		{ 0, "Graphics Medium Grain Clock Gating" },
		{ 1, "Graphics Medium Grain memory Light Sleep" },
		{ 2, "Graphics Coarse Grain Clock Gating" },
		{ 3, "Graphics Coarse Grain memory Light Sleep" },
		{ 8, "Memory Controller Light Sleep" },
		{ 9, "Memory Controller Medium Grain Clock Gating" },
		{ 10, "System Direct Memory Access Light Sleep" },
		{ 11, "System Direct Memory Access Medium Grain Clock Gating" },
	};
	struct sim_sensors now = sim_card_sensors(node->card);
	uint32_t flags = clock_gating(node->card->chip);

	fprintf(out, "GFX Clocks and Power:\n\t%.0f MHz (MCLK)\n\t%.0f MHz (SCLK)\n\t%.0f mV (VDDGFX)\n", now.mem_mhz,
		now.gfx_mhz, now.gfx_mv);
	fprintf(out, "\t%.2f W (average SoC)\n\nGPU Temperature: %.0f C\nGPU Load: %.0f %%\nMEM Load: %.0f %%\n\n",
		now.power_w, now.edge_c, now.busy_pct, now.memory_busy_pct);
	fprintf(out, "%s: Powered %s\n\n", node->card->chip->gfx < 10 ? "UVD" : "VCN",
		now.video_busy_pct > 0 ? "up" : "down");
	fprintf(out, "Clock Gating Flags Mask: 0x%x\n", flags);
	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		fprintf(out, "\t%s: %s\n", features[i].name, flags >> features[i].bit & 1 ? "On" : "Off");
	fputs("\n", out);
}

static const struct sim_file_entry own_files[] = {
	{ "amdgpu_regs", 0400, 0, { .read = regs_read, .write = regs_write, .traits = FILE_WAKES } },
	{ "amdgpu_regs2",
	  0400,
	  SIM_OLD_KERNEL,
	  { .read = regs2_read, .write = regs2_write, .ioctl = regs2_ioctl, .traits = FILE_WAKES } },
	{ "amdgpu_gfxoff", 0400, 0, { .read = gfxoff_read, .write = gfxoff_write, .traits = FILE_WAKES } },
	{ "amdgpu_gfxoff_status", 0400, SIM_OLD_KERNEL, { .read = gfxoff_status_read, .traits = FILE_WAKES } },
	{ "amdgpu_gfxoff_count", 0400, SIM_OLD_KERNEL, { .read = unsupported_read, .traits = FILE_WAKES } },
	{ "amdgpu_gfxoff_residency", 0400, SIM_OLD_KERNEL, { .read = unsupported_read, .traits = FILE_WAKES } },
	{ "amdgpu_gca_config", 0400, 0, { .read = config_read } },
	{ "amdgpu_pm_info", 0444, 0, { .show = show_pm_info, .traits = FILE_SENSOR } },
};

void sim_debugfs_init(struct sim *sim)
{
	struct sim_node *debug = sim_add_folder(sim->tree, "sys/kernel/debug");

	debug->stat.mode = S_IFDIR | 0700;
	debug->in_debugfs = true;
	sim_add_folder(debug, "dri")->absent_in = SIM_NO_DEBUGFS;
	sim_add_text(debug, "dri/0/name", "i915 dev=0000:00:02.0 unique=0000:00:02.0\n");
}

/* The kernel has the directory under the slot and links under the minors; the reverse serves old kernels too. */
void sim_debugfs_add(struct sim_card *card)
{
	struct sim_node *dri = sim_add_folder(card->sim->tree, "sys/kernel/debug/dri");
	struct sim_node *folder = sim_add_folder(dri, "%d", sim_card_minor(card));
	bool radeon = sim_chip_has(card->chip, CHIP_RADEON);
	char render[16];
	const char *aliases[] = { card->slot, text_format(render, sizeof(render), "%d", sim_render_minor(card)) };

	folder->card = card;
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++) {
		struct sim_node *link = sim_add_link(dri, aliases[i], "%s", folder->name);

		link->card = card;
		link->absent_in = SIM_OLD_KERNEL;
	}
	sim_add_text(folder, "name", "%s dev=%s unique=%s\n", radeon ? "radeon" : "amdgpu", card->slot, card->slot);
	if (radeon)
		return;
	sim_add_files(folder, own_files, ARRAY_SIZE(own_files));
	sim_inspect_add(folder);
}
