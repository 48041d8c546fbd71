/* What the kernel shows of the machine, one interface to a file. The caller holds the lock. */
#pragma once
#include "sim/machine.h"

#define SIM_DRM_MAJOR 226
#define SIM_FIRST_BUS 3
#define SIM_CALL_MAX 4096 /* Bytes in one call to debugfs. */
#define SIM_BYTES_PER_MIB (UINT64_C(1) << 20)

static inline int sim_card_minor(const struct sim_card *card)
{
	return card->index + 1;
}

static inline int sim_render_minor(const struct sim_card *card)
{
	return 128 + sim_card_minor(card);
}

static inline int sim_partition_minor(const struct sim_card *card, unsigned partition)
{
	return partition ? 128 + SIM_CARDS_MAX + (SIM_XCCS - 1) * card->index + (int)partition : sim_render_minor(card);
}

/* pci.c: the bus, the device nodes and the names. */
void sim_pci_init(struct sim *sim);
/* Returns the card's directory. */
struct sim_node *sim_pci_add(struct sim_card *card);
/* Returns the node in /dev/dri. */
struct sim_node *sim_pci_add_minor(struct sim *sim, struct sim_node *device, const char *kind, int minor);
int sim_pci_list(const struct sim *sim, struct host_device *devices, int capacity);

/* pm.c: hwmon, clock levels and memory figures. */
void sim_pm_add(struct sim_card *card, struct sim_node *device);
extern const struct sim_file_ops sim_gpu_metrics_ops, sim_instinct_metrics_ops;

void sim_instinct_add(struct sim_card *card, struct sim_node *device);

/* drm.c: the ioctls of a device node. */
extern const struct sim_file_ops sim_drm_ops;

void sim_debugfs_init(struct sim *sim);
void sim_debugfs_add(struct sim_card *card);
void sim_inspect_add(struct sim_node *folder);
/* Makes a devcoredump appear or go, if it is time. */
void sim_coredump_update(struct sim_card *card);
void sim_kmsg_init(struct sim *sim);
/* Logs the card's last reset, if that is not yet done. */
void sim_kmsg_update(struct sim_card *card);

/* An open DRM file. */
struct sim_client {
	struct sim_client *next;
	struct sim_card *card;
	int id, pid;
	unsigned pasid;
	bool workload; /* It gets the work not assigned to other clients. */
	bool rocm;
	double work_share, vram_mib, gtt_mib;
	struct sim_work at_start, at_end;
	bool ended;
};

struct sim_usage {
	double engine_ns[ENGINE_COUNT], vram_mib, gtt_mib;
};

struct sim_usage sim_client_usage(const struct sim_client *client);

void sim_proc_init(struct sim *sim);
/* Names the pid namespace after the machine's conditions. */
void sim_proc_link_namespace(struct sim *sim);
void sim_proc_free(struct sim *sim);
void sim_proc_add_workload(struct sim_card *card);
/* `cgroup` may be NULL. */
void sim_proc_name_workload(struct sim_card *card, const char *command, const char *cgroup);

/* cpu.c: the stat files. */
void sim_cpu_init(struct sim *sim);
void sim_cpu_free(struct sim *sim);
void sim_cpu_add_process(struct sim *sim, const struct sim_process *process);
/* Gives the card's workload process threads whose time follows the load. */
void sim_cpu_add_workload(struct sim_card *card);
void sim_cpu_rename(struct sim *sim, int pid, const char *name);
void sim_cpu_end_process(struct sim *sim, int pid);

static inline int sim_workload_pid(const struct sim_card *card)
{
	int pid = SIM_WORKLOAD_PID + card->index;

	return pid == card->sim->own_pid ? pid + SIM_CARDS_MAX : pid;
}

void sim_kfd_add(struct sim_card *card);
/* Creates the KFD directory of the client's process, or updates it for the machine's cards. */
void sim_kfd_add_process(const struct sim_client *client);
void sim_kfd_note_change(struct sim *sim);
/* Returns its directory in the topology. */
struct sim_node *sim_kfd_add_node(struct sim_card *card, unsigned partition);

static inline unsigned sim_kfd_gpu_id(const struct sim_card *card)
{
	return 51200 + 77 * (unsigned)card->index;
}

static inline unsigned sim_kfd_pasid(const struct sim_card *card)
{
	return 32900 + (unsigned)card->index;
}
