/* Blocks that a card has several times. The simulator has no MI300, so its MI210 is given one's discovery table, and
 * the calls that reach the kernel are watched. Offsets are those of gc_9_4_3_offset.h and the mmhub_*_offset.h. */
#include <sys/ioctl.h>

#include "core/waves/halt.h"
#include "core/waves/inspect.h"
#include "support/sim_probe.h"

#define SQ_CMD 0x37b
#define TA_STATUS 0x548
#define SET_STATE _IOWR(0x20, 0, uint32_t[10])
#define SET_STATE_V2 _IOWR(0x20, 1, uint32_t[11])
#define SET_SLOT _IOWR(0x20, 0, uint32_t[9])

static const uint32_t xcc_base[] = { 0x2000, 0x22000, 0x4002000 };

static struct access {
	uint32_t offset, xcc, vmid, value;
	bool write;
} seen[1024], bank;
static size_t seen_count;
static bool lacks_v2;
static uint32_t only_busy_xcc = UINT32_MAX, slot_xcc;

static int watched_ioctl(struct host *self, int fd, unsigned long request, void *argument)
{
	const uint32_t *words = argument;

	if (request == SET_STATE_V2 && lacks_v2)
		return -EINVAL;
	if (request == SET_STATE_V2)
		bank = (struct access){ .vmid = words[9], .xcc = words[10] };
	if (request == SET_STATE)
		bank = (struct access){ .vmid = lacks_v2 ? words[9] : 0 };
	if (request == SET_SLOT)
		slot_xcc = words[6];
	return plain_ops->ioctl(self, fd, request, argument);
}

static void note(uint64_t position, const void *word, bool write)
{
	CHECK(seen_count < ARRAY_SIZE(seen));
	seen[seen_count++] =
		(struct access){ (uint32_t)(position / 4), bank.xcc, bank.vmid, *(const uint32_t *)word, write };
}

static ssize_t watched_pread(struct host *self, int fd, void *buffer, size_t size, uint64_t position)
{
	ssize_t got = plain_ops->pread(self, fd, buffer, size, position);

	if (got == 4 && size == 4)
		note(position, buffer, false);
	if (got == 16 * 4 && size == 64 * 4 && !position && slot_xcc != only_busy_xcc)
		((uint32_t *)buffer)[1] = 0; /* SQ_WAVE_STATUS */
	return got;
}

static ssize_t watched_pwrite(struct host *self, int fd, const void *buffer, size_t size, uint64_t position)
{
	note(position, buffer, true);
	return plain_ops->pwrite(self, fd, buffer, size, position);
}

static void watch(const char *chip, const char *load)
{
	machine_boot(chip, load);
	machine_intercept()->ioctl = watched_ioctl;
	machine_intercept()->pread = watched_pread;
	machine_intercept()->pwrite = watched_pwrite;
	seen_count = 0;
}

static void list_copy(const char *block, unsigned copy, bool harvested, uint32_t base)
{
	char path[HOST_PATH_MAX], bases[64];
	const char *const files[][2] = {
		{ "major", "9\n" },
		{ "minor", "4\n" },
		{ "revision", "3\n" },
		{ "harvest", harvested ? "0x1\n" : "0x0\n" },
		{ "base_addr", text_format(bases, sizeof(bases), "0x%08X\n0x%08X\n", base, base + 0x8000) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		text_format(path, sizeof(path), DEVICE "/ip_discovery/die/0/%s/%u/%s", block, copy, files[i][0]);
		sim_set_file(sim, path, files[i][1], strlen(files[i][1]));
	}
}

static void watch_mi300(void)
{
	watch("mi210", "hang");
	list_copy("GC", 0, false, xcc_base[0]);
	list_copy("GC", 1, true, 0x12000);
	list_copy("GC", 2, false, xcc_base[1]);
	list_copy("GC", 3, false, xcc_base[2]);
	list_copy("SDMA0", 0, false, 0x1260);
	list_copy("SDMA0", 1, false, 0x1860);
	machine_find_gpus();
	CHECK_TEXT(gpus.gpu->asic.chip->isa, "gfx942");
}

static int wavetop(const char *line)
{
	seen_count = 0;
	return machine_run("%s", line);
}

static bool was_read(uint32_t offset)
{
	for (size_t i = 0; i < seen_count; i++)
		if (seen[i].offset == offset && !seen[i].write)
			return true;
	return false;
}

TEST(each_xcc_is_halted_and_resumed_through_its_own_register)
{
	struct wave_probe probe;
	struct wave_halt *halt;
	struct wave_capture capture = { 0 };

	watch_mi300();
	CHECK_OK(wave_probe_open(&probe, gpus.gpu, &err));
	CHECK_OK(wave_halt_begin(&probe, &halt, &err));
	wave_halt_end(halt, &capture);
	CHECK(!capture.left_halted);
	wave_capture_clear(&capture);
	wave_probe_close(&probe);
	CHECK_INT(seen_count, 6);
	for (size_t i = 0; i < seen_count; i++) {
		CHECK(seen[i].write && seen[i].xcc == i % 3);
		CHECK_INT(seen[i].offset, xcc_base[i % 3] + SQ_CMD);
		CHECK_INT(seen[i].value, i < 3 ? 0x111 : 0x11);
	}
}

TEST(a_waves_page_tables_are_sought_in_its_own_xcc)
{
	struct wave_capture capture;

	watch_mi300();
	only_busy_xcc = 2;
	CHECK_OK(wave_inspect(gpus.gpu, &(struct wave_request){ 0 }, &capture, &err));
	CHECK(capture.wave_count && capture.wave->slot.xcc == 2 && seen_count);
	for (size_t i = 0; i < seen_count; i++)
		CHECK(seen[i].offset - xcc_base[2] < 0x1000);
	wave_capture_clear(&capture);
}

TEST(reg_goes_to_the_chosen_copy_and_refuses_one_that_is_not_there)
{
	static const char *const refused[] = { "reg read TA_STATUS --xcc 3", "reg write --force TA_STATUS 0 --xcc 3",
					       "reg read TA_STATUS --engine 1", "reg read SDMA0_STATUS_REG --xcc 1",
					       "reg read SDMA0_STATUS_REG --engine 2" };

	watch_mi300();
	CHECK_INT(wavetop("reg read TA_STATUS --xcc 1 --bank 0,0,0"), 0);
	CHECK(was_read(xcc_base[1] + TA_STATUS) && seen[0].xcc == 1);
	CHECK_INT(wavetop("reg read SDMA0_STATUS_REG --engine 1 --access debugfs"), 0);
	CHECK(was_read(0x1860 + 0x25));
	CHECK_CONTAINS(output, "(engine 1)");
	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		CHECK_THAT(wavetop(refused[i]) == 2 && !seen_count, "%s: %s", refused[i], messages);
	watch("navi21", "idle");
	CHECK_INT(wavetop("reg read TA_STATUS --xcc 1"), 2);
}

TEST(the_vmid_of_a_bank_reaches_kernels_with_either_ioctl)
{
	for (int old = 0; old < 2; old++) {
		watch("navi21", "idle");
		lacks_v2 = old;
		CHECK_INT(wavetop("reg read SH_MEM_BASES --queue 0,0,0,9"), 0);
		CHECK(seen_count == 1 && seen[0].vmid == 9);
	}
}

TEST(a_gfx9_dma_jobs_buffer_is_sought_in_the_mmhub)
{
	/* INDIRECT in VMID 5, between the read and the write pointer. */
	const uint32_t file[3 + 16] = { 0, 6, 6, 4 | 5 << 16, 0x1000, 0, 8 };

	watch("vega10", "idle");
	sim_set_file(sim, DEBUGFS "/amdgpu_ring_sdma0", file, sizeof(file));
	CHECK_INT(wavetop("ring sdma0"), 0);
	CHECK(was_read(0x1a000 + 0x6c5) && !was_read(0x2885)); /* VM_CONTEXT5_CNTL of each hub. */
}

TEST(a_rings_name_tells_its_hub)
{
	static const struct {
		const char *chip, *ring;
		struct vm_hub hub;
	} cases[] = {
		{ "vega20", "page1", { true, 0 } },	  { "vega20", "comp_1.2.0", { false, 0 } },
		{ "mi100", "sdma4", { true, 0 } },	  { "mi100", "sdma5", { true, 1 } },
		{ "mi300", "sdma2.1", { true, 2 } },	  { "mi300", "comp_7.1.0.0", { false, 7 } },
		{ "mi300", "kiq_3.2.1.0", { false, 3 } }, { "navi21", "sdma3", { false, 0 } },
		{ "polaris10", "sdma1", { false, 0 } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct ring_capture ring = { 0 };

		text_copy(ring.fences.name, sizeof(ring.fences.name), cases[i].ring);

		struct vm_hub hub = ring_hub(&ring, asic_chip_by_name(cases[i].chip));

		CHECK_THAT(hub.multimedia == cases[i].hub.multimedia && hub.copy == cases[i].hub.copy, "%s %s",
			   cases[i].chip, cases[i].ring);
	}
}

static int read_enabled(void *context, const struct asic_register *reg, uint32_t *value, struct error *error)
{
	(void)context, (void)reg, (void)error;
	*value = 1;
	return 0;
}

TEST(every_chip_has_the_registers_that_a_walk_needs_in_each_of_its_hubs)
{
	const struct asic_chip *chip;
	struct vm_context context;
	struct asic asic;

	for (size_t i = 0; (chip = asic_chip_at(i)); i++) {
		asic_init(&asic, chip);
		for (unsigned n = 0; n < VMID_COUNT * (chip->gfx_major == 9 ? 3u : 1u); n++) {
			struct vm_hub hub = { n >= VMID_COUNT, n >= 2 * VMID_COUNT };

			CHECK_OK(vm_context_read(&asic, hub, n % VMID_COUNT, read_enabled, NULL, &context, &err));
		}
	}
}
