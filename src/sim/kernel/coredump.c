/* What amdgpu_dev_coredump.c leaves after a reset, with a few of its registers and none of its firmware versions. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/text.h"
#include "sim/kernel/kernel.h"
#include "sim/shader/rings.h"

#define LIFETIME_NS (300 * SECOND) /* DEVCD_TIMEOUT */

static void print_card(const struct sim_card *card, FILE *out)
{
	const struct sim_chip *chip = card->chip;
	uint64_t vram = chip->vram_mib * SIM_BYTES_PER_MIB;

	fprintf(out, "\nSOC Information\nSOC Device id: %d\nSOC PCI Revision id: %d\nSOC Family: %d\n", chip->device_id,
		chip->revision, chip->family);
	fprintf(out, "SOC Revision id: 0\nSOC External Revision id: %d\n", chip->external_revision);
	fprintf(out, "\nSOC Memory Information\nreal vram size: %" PRIu64 "\nvisible vram size: %" PRIu64 "\n", vram,
		vram);
	fprintf(out, "gtt size: %" PRIu64 "\n\nHW IP Version Information\n", SIM_GTT_MIB * SIM_BYTES_PER_MIB);
	if (chip->gc_version)
		fprintf(out, "HWIP: GC[1][0]: v%u.%u.%u.0.0\n", chip->gc_version >> 16, chip->gc_version >> 8 & 0xff,
			chip->gc_version & 0xff);
	fputs("\nIP Firmwares\n", out);
}

static void print_registers(struct sim_card *card, FILE *out)
{
	static const struct {
		const char *name;
		uint32_t offset;
	} registers[] = { { "GRBM_STATUS", SIM_GRBM_STATUS },
			  { "GRBM_STATUS2", 0x2002 },
			  { "CP_STALLED_STAT2", 0x219e } };
	const struct sim_chip *chip = card->chip;
	unsigned blocks = sim_run_blocks(&card->run_before_reset, card->reset_start_ns);
	char name[32];

	fputs("IP Dump\n", out);
	if (chip->gfx < 9)
		return;
	fprintf(out, "IP: gfx_v%u_0\n", chip->gfx);
	for (size_t i = 0; i < sizeof(registers) / sizeof(registers[0]); i++)
		fprintf(out, "%-50s \t 0x%08x\n",
			text_format(name, sizeof(name), "%s%s", chip->gfx < 11 ? "mm" : "reg", registers[i].name),
			sim_status_register(chip, registers[i].offset, blocks));
	fputs("\n", out);
}

static void print_rings(const struct sim_card *card, FILE *out)
{
	struct sim_ring ring;

	fputs("Ring buffer information\n", out);
	for (enum sim_engine engine = 0; engine < ENGINE_COUNT; engine++) {
		if (!sim_ring_name(card->chip, engine))
			continue;
		sim_ring_fill(card->chip, engine, &card->work_before_reset,
			      card->run_before_reset.load->traits & LOAD_HUNG, &ring);
		fprintf(out, "ring name: %s\nRptr: 0x%x Wptr: 0x%x RB mask: %x\n", sim_ring_name(card->chip, engine),
			ring.read, ring.write, SIM_RING_WORDS - 1);
		fprintf(out, "Ring size in dwords: %d\nRing contents\nOffset \t Value\n", SIM_RING_WORDS);
		for (int i = 0; i < SIM_RING_WORDS; i++)
			fprintf(out, "0x%x \t 0x%x\n", 4 * i, ring.words[i]);
	}
}

static void print_dump(struct sim_card *card, FILE *out)
{
	enum sim_engine engine = sim_load_engine(card->run_before_reset.load);

	fprintf(out, "**** AMDGPU Device Coredump ****\nversion: 1\nkernel: 6.12.122-sim\nmodule: amdgpu\n");
	fprintf(out, "time: %" PRId64 ".%09" PRId64 "\n", card->reset_start_ns / SECOND, card->reset_start_ns % SECOND);
	fprintf(out, "process_name: %s PID: %d\n", card->workload_name, sim_workload_pid(card));
	print_card(card, out);
	if (sim_ring_name(card->chip, engine))
		fprintf(out, "\nRing timed out details\nIP Type: %d Ring Name: %s\n", engine,
			sim_ring_name(card->chip, engine));
	/* The driver prints this whether or not there was a fault. */
	fputs("\n[gfxhub] Page fault observed\nFaulty page starting at address: 0x0000000000000000\n"
	      "Protection fault status register: 0x0\n\n",
	      out);
	print_registers(card, out);
	print_rings(card, out);
	if (card->reset_end_ns > card->reset_start_ns)
		fputs("VRAM is lost due to GPU reset!\n", out);
}

static void add_dump(struct sim_card *card)
{
	struct sim *sim = card->sim;
	char *text = NULL, path[HOST_PATH_MAX];
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return;
	print_dump(card, out);
	fclose(out);

	struct sim_node *folder =
		sim_add_folder(sim->tree, "sys/devices/virtual/devcoredump/devcd%d", ++sim->dump_count);
	struct sim_node *data = sim_add_data(folder, "data", text, size);

	free(text);
	data->stat.mode = S_IFREG | 0600;
	sim_add_link(folder, "failing_device", "../../../pci0000:00/%s", card->slot);
	card->dump = sim_add_link(sim->tree, text_format(path, sizeof(path), "sys/class/devcoredump/%s", folder->name),
				  "../../devices/virtual/devcoredump/%s", folder->name);
	card->dump_end_ns = card->reset_end_ns + LIFETIME_NS;
}

/* As in the kernel, a second dump is dropped while the first is still there. */
void sim_coredump_update(struct sim_card *card)
{
	if (card->dumped_resets != card->resets + card->ring_resets && !sim_card_is_resetting(card)) {
		card->dumped_resets = card->resets + card->ring_resets;
		if (card->reset_end_ns >= card->dump_end_ns && !(card->sim->conditions & SIM_OLD_KERNEL) &&
		    !sim_chip_has(card->chip, CHIP_RADEON)) {
			if (card->dump)
				card->dump->error = -ENOENT;
			add_dump(card);
		}
	}
	if (card->dump && card->now_ns >= card->dump_end_ns)
		card->dump->error = -ENOENT;
}
