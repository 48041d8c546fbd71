/* KFD's sysfs and debugfs (amdkfd/). The workload is a KFD process while its load is ROCm's. */

#include "base/memory.h"
#include "base/text.h"
#include "sim/kernel/kernel.h"
#include "sim/shader/memory.h"
#include "sim/shader/queue.h"

#define DISPATCH_INFO_ALWAYS_VALID 0x400

/* The subject of a process's folder, and of the files in it, is its DRM client. */
static bool runs_rocm(const struct sim_node *node)
{
	const struct sim_client *client = node->subject;

	if (!client->workload)
		return !client->ended;
	return client->card->run.load->traits & LOAD_ROCM || client->card->holds & SIM_HOLD_ROCM;
}

static bool runs_rocm_in_container(const struct sim_node *node)
{
	return node->card->sim->conditions & SIM_CONTAINER && runs_rocm(node);
}

static void show_pasid(const struct sim_node *node, FILE *out)
{
	const struct sim_client *client = node->subject;

	fprintf(out, "%u\n", node->card->sim->conditions & SIM_LINUX_7_3 ? 0 : client->pasid);
}

/* What the client would have asked of KFD as VRAM. */
static void show_vram(const struct sim_node *node, FILE *out)
{
	const struct sim_client *client = node->subject;
	struct sim_usage usage = sim_client_usage(client);

	fprintf(out, "%.0f\n",
		MAX(sim_chip_has(client->card->chip, CHIP_APU) ? usage.gtt_mib : usage.vram_mib, 0) * MIB);
}

static void show_dma_time(const struct sim_node *node, FILE *out)
{
	fprintf(out, "%.0f\n", sim_card_work(node->card).block[SIM_DMA] / 1000);
}

/* The chips with get_cu_occupancy. */
static bool has_occupancy(const struct sim_node *node)
{
	unsigned gfx = node->card->chip->gfx;

	return gfx == 9 || (gfx >= 11 && node->card->sim->conditions & SIM_LINUX_7_3);
}

/* It reads the SPI's registers, and does nothing about GFXOFF. */
static void show_occupancy(const struct sim_node *node, FILE *out)
{
	const struct sim_client *client = node->subject;
	const struct sim_chip *chip = node->card->chip;
	bool running = client->workload && sim_card_blocks(node->card) & BLOCK(SPI);

	node->card->shared->counts.reads_while_off += sim_card_is_in_gfxoff(node->card);
	fprintf(out, "%u\n", running ? chip->engines * chip->arrays * chip->cus / 2 : 0);
}

static void print_rows(FILE *out, uint32_t address, const uint32_t *words, unsigned count)
{
	for (unsigned i = 0; i < count; i++) {
		if (i % 8 == 0)
			fprintf(out, "    %08x:", address + 4 * i);
		fprintf(out, " %08x%s", words[i], i % 8 == 7 ? "\n" : "");
	}
}

static bool has_queue(const struct sim_card *card)
{
	return card->plugged && card->chip->kfd_target && card->run.load->traits & LOAD_ROCM;
}

/* kfd_debugfs_mqds_by_process(); the structures are those of cik_structs.h, vi_structs.h and v9_structs.h on. */
static void show_mqds(const struct sim_node *node, FILE *out)
{
	struct sim *sim = (struct sim *)node->subject;

	for (struct sim_card *card = sim->card; card < sim->card + sim->card_count; card++) {
		uint32_t mqd[512] = { 0xc0310800 };
		unsigned gfx = card->chip->gfx, count = gfx == 7 ? 128 : gfx == 8 ? 256 : 512;

		if (!has_queue(card))
			continue;
		sim_queue_fill_hqd(card, 0, mqd + (gfx == 7 ? 51 : 128));
		fprintf(out, "Process %d PASID 0x%x:\n  Compute queue on device %x\n", sim_workload_pid(card),
			sim_kfd_pasid(card), sim_kfd_gpu_id(card));
		print_rows(out, 0, mqd, count);
	}
}

static const struct sim_file_ops mqds_ops = { .show = show_mqds };
static const struct sim_file_ops process_ops = { .exists = runs_rocm };
static const struct sim_file_ops contained_process_ops = { .exists = runs_rocm_in_container };
static const struct sim_file_ops pasid_ops = { .show = show_pasid };
static const struct sim_file_ops vram_ops = { .show = show_vram };
static const struct sim_file_ops dma_time_ops = { .show = show_dma_time };
static const struct sim_file_ops occupancy_ops = { .show = show_occupancy, .exists = has_occupancy };

static struct sim_node *kfd_folder(struct sim *sim)
{
	return sim_add_folder(sim->tree, "sys/devices/virtual/kfd/kfd");
}

void sim_kfd_note_change(struct sim *sim)
{
	sim_add_text(kfd_folder(sim), "topology/generation_id", "%u\n", ++sim->kfd_generation);
}

struct sim_node *sim_kfd_add_node(struct sim_card *card, unsigned partition)
{
	const struct sim_chip *chip = card->chip;
	int minor = sim_partition_minor(card, partition);
	struct sim_node *kfd = kfd_folder(card->sim);
	struct sim_node *node = sim_add_folder(kfd, "topology/nodes/%d", minor - 128);

	sim_kfd_note_change(card->sim);
	sim_add_text(kfd, "topology/nodes/0/gpu_id", "0\n");
	sim_add_text(kfd, "topology/nodes/0/properties", "cpu_cores_count 16\nsimd_count 0\nlocation_id 0\ndomain 0\n");
	node->card = card;
	sim_add_text(node, "gpu_id", "%u\n", sim_kfd_gpu_id(card) + partition);
	sim_add_text(node, "name", "%s\n", chip->name);
	sim_add_text(node, "properties",
		     "cpu_cores_count 0\nsimd_count %u\ngfx_target_version %u\nvendor_id 4098\ndevice_id %u\n"
		     "location_id %d\ndomain 0\ndrm_render_minor %d\ndebug_prop %d\n",
		     chip->engines * chip->arrays * chip->cus * (chip->gfx < 10 ? 4 : 2), chip->kfd_target,
		     chip->device_id, (SIM_FIRST_BUS + card->index) << 8 | (int)partition, minor,
		     chip->gfx >= 9 && chip->gc_version != IP_VERSION(9, 4, 2) ? DISPATCH_INFO_ALWAYS_VALID : 0);
	return node;
}

static void fill_process(struct sim_node *process, const struct sim_client *client, const struct sim_file_ops *ops)
{
	const struct sim *sim = client->card->sim;
	unsigned id = sim_kfd_gpu_id(client->card);
	char name[48];

	process->card = client->card;
	process->ops = ops;
	process->subject = client;
	sim_add_file(process, "pasid", &pasid_ops, client);
	sim_add_file(process, text_format(name, sizeof(name), "vram_%u", id), &vram_ops, client);
	sim_add_file(process, text_format(name, sizeof(name), "sdma_%u", id), &dma_time_ops, client);
	sim_add_text(sim_add_folder(process, "stats_%u", id), "evicted_ms", "0\n");
	sim_add_file(sim_add_folder(process, "stats_%u", id), "cu_occupancy", &occupancy_ops, client);
	sim_add_text(process, "queues/0/gpuid", "%u", id);
	sim_add_text(process, "queues/0/type", "0");
	sim_add_text(process, "queues/0/size", "%d", SIM_AQL_QUEUE_SIZE);
	/* It has files for the cards that it does not use, too. */
	for (const struct sim_card *other = sim->card; other < sim->card + sim->card_count; other++)
		if (other != client->card && other->chip->kfd_target)
			sim_add_text(process, text_format(name, sizeof(name), "vram_%u", sim_kfd_gpu_id(other)), "0\n");
}

void sim_kfd_add_process(const struct sim_client *client)
{
	struct sim_node *kfd = kfd_folder(client->card->sim);
	struct sim_node *process = sim_add_folder(kfd, "proc/%d", client->pid);

	process->absent_in = SIM_CONTAINER;
	fill_process(process, client, &process_ops);
	fill_process(sim_add_folder(kfd, "proc/%d", client->pid + SIM_HOST_PID_OFFSET), client, &contained_process_ops);
}

void sim_kfd_add(struct sim_card *card)
{
	sim_add_link(card->sim->tree, "sys/class/kfd/kfd", "../../devices/virtual/kfd/kfd");
	sim_kfd_add_node(card, 0);
	sim_add_file(card->sim->tree, "sys/kernel/debug/kfd/mqds", &mqds_ops, card->sim)->parent->absent_in =
		SIM_NO_DEBUGFS;
	for (const struct sim_client *client = card->sim->clients; client; client = client->next)
		if (client->rocm || (client->workload && client->card->chip->kfd_target))
			sim_kfd_add_process(client);
}
