#include "sim/sim.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "sim/kernel/kernel.h"

struct sim *sim_new(struct timebase *time)
{
	struct sim *sim = memory_new(1, sizeof(*sim));

	sim->host = (struct host){ .ops = &sim_host_ops, .time = time, .simulated = true, .in_process = true };
	sim->root = true;
	sim->own_pid = getpid();
	sim->shared = mmap(NULL, SIM_SHARED_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (sim->shared == MAP_FAILED)
		abort(); /* As memory_new() does. */
	sim->tree = sim_tree_new();
	sim_pci_init(sim);
	sim_debugfs_init(sim);
	sim_proc_init(sim);
	sim_kmsg_init(sim);
	sim_add_folder(sim->tree, "sys/class/devcoredump");
	return sim;
}

struct host *sim_host(struct sim *sim)
{
	return &sim->host;
}

int sim_add_card(struct sim *sim, const char *chip_name, const char *load_name)
{
	SIM_LOCK;
	const struct sim_chip *chip = sim_chip_find(chip_name);
	const struct sim_load *load = sim_load_find(load_name);
	int index = sim->card_count;

	if (!chip || !load || index == SIM_CARDS_MAX)
		return -EINVAL;

	struct sim_card *card = &sim->card[sim->card_count++];

	*card = (struct sim_card){
		.sim = sim, .chip = chip, .shared = &sim->shared[index], .index = index, .partitions = 1
	};
	text_format(card->slot, sizeof(card->slot), "0000:%02x:00.0", SIM_FIRST_BUS + index);
	card->job_timeout_ns = sim_job_timeout(sim);
	sim_card_init(card, load, host_now(&sim->host));

	struct sim_node *device = sim_pci_add(card);

	sim_pm_add(card, device);
	sim_debugfs_add(card);
	sim_proc_add_workload(card);
	if (chip->kfd_target)
		sim_kfd_add(card);
	if (sim_chip_has(chip, CHIP_COMPUTE_ONLY))
		sim_instinct_add(card, device);
	return index;
}

int sim_set_load(struct sim *sim, int card, const char *load_name)
{
	SIM_LOCK;
	const struct sim_load *load = sim_load_find(load_name);

	if (!load)
		return -EINVAL;
	sim_card_set_load(sim_card_now(sim, card), load, 0);
	sim->card[card].act_end_ns = NEVER;
	return 0;
}

void sim_set_frame_rate(struct sim *sim, int card, double hz)
{
	SIM_LOCK;
	struct sim_card *now = sim_card_now(sim, card);

	sim_card_set_load(now, now->run.load, hz);
}

void sim_set_holds(struct sim *sim, int card, unsigned holds)
{
	SIM_LOCK;

	sim_card_set_holds(sim_card_now(sim, card), holds);
}

const char *sim_card_slot(struct sim *sim, int card)
{
	return sim->card[card].slot;
}

struct sim_audit sim_audit(struct sim *sim, int index)
{
	SIM_LOCK;
	struct sim_card *card = sim_card_now(sim, index);
	struct sim_work work = sim_card_work(card);
	struct sim_audit audit = {
		.elapsed_ns = card->now_ns - card->added_ns,
		.asleep_ns = card->asleep_ns,
		.gfxoff_ns = card->gfxoff_ns,
		.kept_on_ns = card->kept_on_ns,
		.energy_j = sim_card_energy_j(card),
		.counts = card->shared->counts,
		.asleep = sim_card_is_asleep(card),
		.gfxoff_holds = card->shared->gfxoff_holds,
		.halted_waves = card->shared->halted_ns ? (int)sim_waves_list(card, NULL, 0) : 0,
	};

	for (int block = 0; block < SIM_BLOCK_COUNT; block++)
		audit.busy_ns[block] = llround(work.block[block]);
	for (int stage = 0; stage < SIM_STAGE_COUNT; stage++)
		audit.stage_ns[stage] = llround(work.stage[stage]);
	return audit;
}

struct sim_sensors sim_sensors(struct sim *sim, int card)
{
	SIM_LOCK;

	return sim_card_sensors(sim_card_now(sim, card));
}
