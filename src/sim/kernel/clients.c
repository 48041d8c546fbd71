/* The files are those of drm_debugfs_clients_add(), amdgpu_debugfs_vm_init() and amdgpu_debugfs_userq_init(). */
#include "sim/kernel/clients.h"

#include <inttypes.h>

#include "sim/shader/memory.h"

static void show_process(const struct sim_node *node, FILE *out)
{
	fprintf(out, "pid: %d\ncomm: %s\n", sim_workload_pid(node->card), node->card->workload_name);
}

static void show_page_tables(const struct sim_node *node, FILE *out)
{
	const struct sim_chip *chip = node->card->chip;

	fprintf(out,
		"pd_address: 0x%" PRIx64
		"\nmax_pfn: 0x1000000000\nnum_level: 0x3\nblock_size: 0x9\nfragment_size: 0x9\n",
		sim_root_table(chip, SIM_VMID) | (chip->gfx >= 9));
}

static bool has_user_queue(const struct sim_node *node)
{
	return node->card->holds & SIM_HOLD_USER_QUEUE && node->card->chip->gfx >= 11;
}

static const struct sim_file_ops process_ops = { .show = show_process };
static const struct sim_file_ops page_tables_ops = { .show = show_page_tables };
static const struct sim_file_ops queue_ops = { .exists = has_user_queue };

void sim_clients_add(const struct sim_client *client)
{
	struct sim_card *card = client->card;
	struct sim_node *folder = sim_add_folder(card->sim->tree, "sys/kernel/debug/dri/client-%d", client->id);

	folder->card = card;
	folder->only_in = SIM_LINUX_7_3;
	sim_add_link(folder, "device", "../%s", card->slot);
	sim_add_file(folder, "proc_info", &process_ops, NULL);
	sim_add_file(folder, "vm_pagetable_info", &page_tables_ops, NULL);
	sim_add_text(folder, "queue_1/mqd_info", "queue_type: 0\nmqd_gpu_address: 0x%" PRIx64 "\n",
		     sim_buffer_address(card->chip, 0, BUFFER_USER_MQD))
		->parent->ops = &queue_ops;
}
