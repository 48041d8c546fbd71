#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/text.h"
#include "config.h"
#include "sim/kernel/kernel.h"

#define AMD 0x1002
#define CONFIG_SIZE 64

struct identity {
	const char *slot, *driver;
	unsigned vendor, device, revision, class;
	int minor;
};

static const struct identity other_maker = { "0000:00:02.0", "i915", 0x8086, 0x4680, 0x0c, 0x030000, 0 };

static void show_runtime_status(const struct sim_node *node, FILE *out)
{
	fputs(sim_card_is_asleep(node->card) ? "suspended\n" : "active\n", out);
}

static void show_power_state(const struct sim_node *node, FILE *out)
{
	fputs(sim_card_is_asleep(node->card) ? "D3cold\n" : "D0\n", out);
}

static void show_suspended_time(const struct sim_node *node, FILE *out)
{
	fprintf(out, "%" PRId64 "\n", node->card->asleep_ns / MILLISECOND);
}

static void show_active_time(const struct sim_node *node, FILE *out)
{
	const struct sim_card *card = node->card;

	fprintf(out, "%" PRId64 "\n", (card->now_ns - card->added_ns - card->asleep_ns) / MILLISECOND);
}

static bool has_virtual_functions(const struct sim_node *node)
{
	return node->card->sim->conditions & SIM_SRIOV;
}

static void show_names(const struct sim_node *node, FILE *out)
{
	const struct sim *sim = node->subject;

	fputs("# List of AMDGPU IDs\n#\n# Syntax:\n# device_id,\trevision_id,\tproduct_name\n\n1.0.0\n", out);
	for (const struct sim_card *card = sim->card; card < sim->card + sim->card_count; card++)
		if (card->chip->product)
			fprintf(out, "%04X,\t%02X,\t%s\n", card->chip->device_id, card->chip->revision,
				card->chip->product);
}

static const struct sim_file_ops runtime_status_ops = { .show = show_runtime_status };
static const struct sim_file_ops power_state_ops = { .show = show_power_state };
static const struct sim_file_ops suspended_time_ops = { .show = show_suspended_time };
static const struct sim_file_ops active_time_ops = { .show = show_active_time };
static const struct sim_file_ops names_ops = { .show = show_names };
static const struct sim_file_ops sriov_ops = { .exists = has_virtual_functions };
static const struct sim_file_ops waking_ops = { .traits = FILE_WAKES };

struct sim_node *sim_pci_add_minor(struct sim *sim, struct sim_node *device, const char *kind, int minor)
{
	char name[32], path[HOST_PATH_MAX], target[HOST_PATH_MAX];
	struct sim_node *folder =
		sim_add_folder(device, "drm/%s", text_format(name, sizeof(name), "%s%d", kind, minor));
	struct sim_node *node = sim_add_file(sim_add_folder(sim->tree, "dev/dri"), name, &sim_drm_ops, NULL);

	node->card = device->card;
	node->stat.mode = S_IFCHR | 0666;
	node->stat.size = 0;
	node->stat.rdev = makedev(SIM_DRM_MAJOR, (unsigned)minor);
	sim_add_text(folder, "dev", "%d:%d\n", SIM_DRM_MAJOR, minor);
	sim_add_text(folder, "uevent", "MAJOR=%d\nMINOR=%d\nDEVNAME=dri/%s\nDEVTYPE=drm_minor\n", SIM_DRM_MAJOR, minor,
		     name);
	sim_add_link(folder, "device", "../../../%s", device->name);
	sim_node_path(folder, target);
	text_format(path, sizeof(path), "sys/class/drm/%s", name);
	sim_add_link(sim->tree, path, "../..%s", text_after(target, "/sys"))->card = device->card;
	text_format(path, sizeof(path), "sys/dev/char/%d:%d", SIM_DRM_MAJOR, minor);
	sim_add_link(sim->tree, path, "../..%s", text_after(target, "/sys"))->card = device->card;
	return node;
}

static void add_identity(struct sim_node *device, const struct identity *id)
{
	/* The header of the configuration space, as little-endian dwords. */
	const uint32_t config[CONFIG_SIZE / 4] = {
		id->device << 16 | id->vendor, 0x00100407,
		id->class << 8 | id->revision, [11] = id->device << 16 | id->vendor
	};

	sim_add_text(device, "vendor", "0x%04x\n", id->vendor);
	sim_add_text(device, "device", "0x%04x\n", id->device);
	sim_add_text(device, "subsystem_vendor", "0x%04x\n", id->vendor);
	sim_add_text(device, "subsystem_device", "0x%04x\n", id->device);
	sim_add_text(device, "revision", "0x%02x\n", id->revision);
	sim_add_text(device, "class", "0x%06x\n", id->class);
	sim_add_text(device, "uevent",
		     "DRIVER=%s\nPCI_CLASS=%X\nPCI_ID=%04X:%04X\nPCI_SUBSYS_ID=%04X:%04X\nPCI_SLOT_NAME=%s\n",
		     id->driver, id->class, id->vendor, id->device, id->vendor, id->device, id->slot);
	sim_add_data(device, "config", config, sizeof(config))->ops = device->card ? &waking_ops : NULL;
}

static struct sim_node *add_device(struct sim *sim, struct sim_card *card, const struct identity *id)
{
	struct sim_node *device = sim_add_folder(sim->tree, "sys/devices/pci0000:00/%s", id->slot);
	struct sim_node *bus = sim_add_folder(sim->tree, "sys/bus/pci");

	device->card = card;
	add_identity(device, id);
	sim_add_folder(bus, "drivers/%s", id->driver);
	sim_add_link(sim_add_folder(bus, "devices"), id->slot, "../../../devices/pci0000:00/%s", id->slot)->card = card;
	sim_add_link(device, "driver", "../../../bus/pci/drivers/%s", id->driver);
	sim_add_link(device, "subsystem", "../../../bus/pci");
	sim_add_text(device, "boot_vga", "%d\n", !card);
	sim_pci_add_minor(sim, device, "card", id->minor);
	sim_pci_add_minor(sim, device, "renderD", 128 + id->minor);
	return device;
}

void sim_pci_init(struct sim *sim)
{
	add_device(sim, NULL, &other_maker);
	sim_add_file(sim->tree, LIBDRM_NAMES_PATH, &names_ops, sim);
}

static void add_ip(struct sim_node *die, const char *name, unsigned id, uint32_t version, const char *bases)
{
	struct sim_node *ip = sim_add_folder(die, "%u/0", id);

	sim_add_link(die, name, "%u", id);
	sim_add_text(ip, "hw_id", "%u\n", id);
	sim_add_text(ip, "major", "%u\n", version >> 16);
	sim_add_text(ip, "minor", "%u\n", version >> 8 & 0xff);
	sim_add_text(ip, "revision", "%u\n", version & 0xff);
	sim_add_text(ip, "harvest", "0x0\n");
	sim_add_text(ip, "base_addr", "%s", bases);
}

/* The ids are those of soc15_hw_ip.h. */
static void add_discovery(const struct sim_chip *chip, struct sim_node *device)
{
	const char *navi = "0x00001260\n0x0000A000\n0x0001C000\n0x02402C00\n";
	struct sim_node *die = sim_add_folder(device, "ip_discovery/die/0");

	die->parent->parent->absent_in = SIM_OLD_KERNEL;
	add_ip(die, "GC", 11, chip->gc_version, chip->gfx == 9 ? "0x00002000\n0x0000A000\n0x02402C00\n" : navi);
	add_ip(die, "SDMA0", 42, chip->sdma_version, chip->gfx == 9 ? "0x00001260\n0x0240A800\n" : navi);
	add_ip(die, "OSSSYS", 40, chip->sdma_version, "0x000010A0\n0x0240A000\n");
	if (chip->dma_status[1])
		add_ip(die, "SDMA1", 43, chip->sdma_version, navi);
}

static void add_power(const struct sim_chip *chip, struct sim_node *device)
{
	sim_add_text(device, "power/control", sim_chip_has(chip, CHIP_SUSPENDS) ? "auto\n" : "on\n");
	sim_add_file(device, "power/runtime_status", &runtime_status_ops, NULL);
	sim_add_file(device, "power/runtime_suspended_time", &suspended_time_ops, NULL);
	sim_add_file(device, "power/runtime_active_time", &active_time_ops, NULL);
	sim_add_file(device, "power_state", &power_state_ops, NULL);

	struct sim_node *delay =
		sim_add_text(device, "power/autosuspend_delay_ms", "%" PRId64 "\n", SIM_AUTOSUSPEND_NS / MILLISECOND);

	delay->error = sim_chip_has(chip, CHIP_SUSPENDS) ? 0 : -EIO; /* autosuspend_delay_ms_show() */
}

static void show_connector_status(const struct sim_node *node, FILE *out)
{
	fputs(node->card->holds & SIM_HOLD_DISPLAY ? "connected\n" : "disconnected\n", out);
}

static void add_connector(const struct sim_card *card, struct sim_node *device)
{
	static const struct sim_file_ops status_ops = { .show = show_connector_status };
	int minor = sim_card_minor(card);
	struct sim_node *connector = sim_add_folder(device, "drm/card%d/card%d-DP-1", minor, minor);

	sim_add_file(connector, "status", &status_ops, NULL);
	sim_add_text(connector, "enabled", "disabled\n");
	sim_add_text(connector, "dpms", "Off\n");
}

static void add_resources(const struct sim_card *card, struct sim_node *device)
{
	int register_bar = card->chip->gfx == 6 ? 2 : 5;
	char table[7 * 64] = "", name[16];

	for (int bar = 0; bar < 7; bar++) {
		unsigned start = bar == register_bar ? 0xfc000000 + 0x100000 * (unsigned)card->index : 0;

		text_append(table, sizeof(table), "0x%016x 0x%016x 0x%016x\n", start,
			    start ? start + SIM_BAR_SIZE - 1 : 0, start ? 0x40200 : 0);
	}
	sim_add_text(device, "resource", "%s", table);

	struct sim_node *bar =
		sim_add_file(device, text_format(name, sizeof(name), "resource%d", register_bar), NULL, NULL);

	bar->stat.mode = S_IFREG | 0600;
	bar->stat.size = SIM_BAR_SIZE;
}

static struct identity identity_of(const struct sim_card *card)
{
	const struct sim_chip *chip = card->chip;
	unsigned class = sim_chip_has(chip, CHIP_XCCS)		 ? 0x120000
			 : sim_chip_has(chip, CHIP_COMPUTE_ONLY) ? 0x038000
								 : 0x030000;

	return (struct identity){ .slot = card->slot,
				  .driver = sim_chip_has(chip, CHIP_RADEON) ? "radeon" : "amdgpu",
				  .vendor = AMD,
				  .device = chip->device_id,
				  .revision = chip->revision,
				  .class = class,
				  .minor = sim_card_minor(card) };
}

struct sim_node *sim_pci_add(struct sim_card *card)
{
	const struct sim_chip *chip = card->chip;
	struct identity id = identity_of(card);
	struct sim_node *device = add_device(card->sim, card, &id);
	double gts = sim_pcie_gts(chip->pcie_generation);

	add_power(chip, device);
	add_resources(card, device);
	if (!sim_chip_has(chip, CHIP_COMPUTE_ONLY))
		add_connector(card, device);
	if (sim_chip_has(chip, CHIP_DISCOVERY))
		add_discovery(chip, device);
	sim_add_text(device, "sriov_numvfs", "4\n")->ops = &sriov_ops;
	sim_add_text(device, "max_link_speed", "%.1f GT/s PCIe\n", gts);
	sim_add_text(device, "max_link_width", "%u\n", chip->pcie_lanes);
	sim_add_text(device, "current_link_speed", "%.1f GT/s PCIe\n", gts);
	sim_add_text(device, "current_link_width", "%u\n", chip->pcie_lanes);
	if (!sim_chip_has(chip, CHIP_RADEON))
		sim_add_text(device, "vbios_version", "113-SIMULATED-%04X\n", chip->device_id);
	return device;
}

static void describe(const struct identity *id, struct host_device *device)
{
	*device = (struct host_device){ .vendor_id = (uint16_t)id->vendor, .device_id = (uint16_t)id->device };
	text_copy(device->slot, sizeof(device->slot), id->slot);
	text_format(device->card_node, sizeof(device->card_node), "/dev/dri/card%d", id->minor);
	text_format(device->render_node, sizeof(device->render_node), "/dev/dri/renderD%d", 128 + id->minor);
}

int sim_pci_list(const struct sim *sim, struct host_device *devices, int capacity)
{
	int count = 0;

	if (capacity > 0)
		describe(&other_maker, &devices[count++]);
	for (int i = 0; i < sim->card_count && count < capacity; i++) {
		struct identity id = identity_of(&sim->card[i]);

		if (sim->card[i].plugged)
			describe(&id, &devices[count++]);
	}
	return count;
}
