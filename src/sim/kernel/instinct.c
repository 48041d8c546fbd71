/* What Instinct cards add to sysfs: compute partitions (amdgpu_xcp.c), ECC counts (amdgpu_ras.c) and XGMI. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "sim/kernel/kernel.h"

static const unsigned numbers[SIM_XCCS] = { 0, 1, 2, 3, 4, 5, 6, 7 };
static const char *const mode_names[SIM_XCCS + 1] = { [1] = "SPX", [2] = "DPX", [4] = "QPX", [8] = "CPX" };
static const char *const ecc_blocks[] = { "umc", "gfx", "sdma", "mmhub", "xgmi_wafl" };

static bool is_in_use(const struct sim_node *node)
{
	return *(const unsigned *)node->subject < node->card->partitions;
}

/* amdgpu_xcp_open_device(), which also logs an error. */
static int open_partition(const struct sim_node *node)
{
	node->card->shared->counts.kernel_warnings += !is_in_use(node);
	return is_in_use(node) ? 0 : -ENOENT;
}

static int control_partition(struct sim_file *file, unsigned long request, void *argument)
{
	return sim_drm_ops.ioctl(file, request, argument);
}

/* Linux 6.12 reads a register even in a reset, and warns that it is not the mode that it knows. */
static ssize_t read_mode(struct sim_file *file, void *buffer, size_t size, uint64_t offset)
{
	struct sim_card *card = file->node->card;
	char text[16];

	if (sim_card_is_resetting(card) && card->sim->conditions & SIM_LINUX_7_3)
		return -EPERM;
	card->shared->counts.kernel_warnings += sim_card_is_resetting(card);
	text_format(text, sizeof(text), "%s\n", sim_card_is_resetting(card) ? "UNKNOWN" : mode_names[card->partitions]);
	return sim_copy_out(text, strlen(text), buffer, size, offset);
}

/* The nodes of all partitions are there in every mode. The first partition has the card's own. */
static void add_partition(struct sim_card *card, unsigned partition)
{
	static const struct sim_file_ops node_ops = { .open = open_partition, .ioctl = control_partition };
	static const struct sim_file_ops topology_ops = { .exists = is_in_use };
	unsigned number = (SIM_XCCS - 1) * (unsigned)card->index + partition - 1;
	struct sim_node *platform = sim_add_folder(card->sim->tree, "sys/devices/platform/amdgpu_xcp_%u", number);

	platform->card = card;
	sim_add_text(platform, "uevent", "MODALIAS=platform:%s\n", platform->name);
	sim_add_folder(card->sim->tree, "sys/bus/platform");
	sim_add_link(platform, "subsystem", "../../../bus/platform");

	struct sim_node *node = sim_pci_add_minor(card->sim, platform, "renderD", sim_partition_minor(card, partition));
	struct sim_node *topology = sim_kfd_add_node(card, partition);

	node->ops = &node_ops;
	topology->ops = &topology_ops;
	node->subject = topology->subject = &numbers[partition];
}

static void add_partitions(struct sim_card *card, struct sim_node *device)
{
	static const struct sim_file_ops mode_ops = { .read = read_mode };
	char name[48];

	sim_add_file(device, "current_compute_partition", &mode_ops, NULL);
	sim_add_text(device, "current_memory_partition", "NPS1\n");
	for (unsigned xcc = 1; xcc < SIM_XCCS; xcc++) {
		add_partition(card, xcc);
		sim_add_text(device, text_format(name, sizeof(name), "ip_discovery/die/0/11/%u/harvest", xcc), "0x0\n");
	}
}

/* amdgpu_ras_sysfs_read(). Only the memory controller ever has errors here. */
static void show_ecc(const struct sim_node *node, FILE *out)
{
	const struct sim_card *card = node->card;
	bool memory = node->subject == ecc_blocks[0];

	if (sim_card_is_resetting(card))
		fputs("Query currently inaccessible\n", out);
	else if (memory)
		fprintf(out, "ue: %" PRIu64 "\nce: %" PRIu64 "\nde: 0\n", card->uncorrected, card->corrected);
	else
		fputs("ue: 0\nce: 0\n", out);
}

void sim_instinct_add(struct sim_card *card, struct sim_node *device)
{
	static const struct sim_file_ops ecc_ops = { .show = show_ecc };
	char name[48];

	for (size_t i = 0; i < ARRAY_SIZE(ecc_blocks); i++)
		sim_add_file(device, text_format(name, sizeof(name), "ras/%s_err_count", ecc_blocks[i]), &ecc_ops,
			     ecc_blocks[i]);
	if (!sim_chip_has(card->chip, CHIP_XCCS))
		return;
	add_partitions(card, device);
	/* One of eight cards that each have a link to every other. */
	sim_add_text(device, "xgmi_num_links", "00 01 01 01 01 01 01 01 \n");
	sim_add_text(device, "xgmi_error", "0\n");
}

void sim_set_partitions(struct sim *sim, int index, unsigned count, unsigned working)
{
	SIM_LOCK;
	struct sim_card *card = sim_card_now(sim, index);

	if (!sim_chip_has(card->chip, CHIP_XCCS) || count > SIM_XCCS || !mode_names[count])
		abort(); /* The test would prove nothing. */
	sim_kfd_note_change(sim);
	card->partitions = count;
	card->idle_xccs = 0;
	for (unsigned xcc = 0; xcc < SIM_XCCS; xcc++)
		card->idle_xccs |= (~working >> (xcc * count / SIM_XCCS) & 1) << xcc;
}

void sim_add_ecc_errors(struct sim *sim, int card, unsigned corrected, unsigned uncorrected)
{
	SIM_LOCK;

	sim->card[card].corrected += corrected;
	sim->card[card].uncorrected += uncorrected;
}

void sim_set_links_down(struct sim *sim, int card, unsigned links)
{
	SIM_LOCK;

	sim->card[card].links_down = links;
}
