/* One card over time: its load, its power states and its resets. Nothing runs by itself: sim_card_advance() catches up
 * with the clock, and everything else reads that state. */
#pragma once
#include "base/number.h"
#include "sim/card/chip.h"
#include "sim/card/load.h"

#define SIM_AUTOSUSPEND_NS (5 * SECOND)
#define SIM_WRITTEN_MAX 64

/* One act of a demo. The script starts again at an act with no load; the load "reset" is a GPU reset. */
struct sim_act {
	const char *load;
	double seconds;
};

/* In memory that forked processes share. */
struct sim_shared {
	struct sim_counts counts;
	int64_t halted_ns; /* When the waves were halted; 0 while they run. */
	int gfxoff_holds;
};

struct sim_card {
	struct sim *sim;
	const struct sim_chip *chip;
	struct sim_shared *shared;
	int index;
	char slot[PCI_SLOT_MAX];
	bool plugged;
	unsigned plug_count;
	int64_t added_ns, now_ns;

	struct sim_run run;
	struct sim_work earlier_work;
	const struct sim_act *script, *act;
	int64_t act_end_ns;

	int64_t suspend_ns, gfxoff_at_ns; /* When each happens, if the card is idle and is left alone. */
	unsigned holds; /* enum sim_hold */
	int64_t asleep_ns, gfxoff_ns, kept_on_ns;
	int64_t reset_start_ns, reset_end_ns;
	int64_t job_timeout_ns;
	unsigned resets, ring_resets, queue_resets;
	struct sim_run run_before_reset;
	struct sim_work work_before_reset;

	unsigned dumped_resets, logged_resets, logged_recoveries;
	struct sim_node *dump; /* The link to its last devcoredump. */
	int64_t dump_end_ns;
	char workload_name[16];

	unsigned partitions, idle_xccs, links_down; /* A count, and two masks. */
	uint64_t corrected, uncorrected;

	int voltage_offset_mv;
	double heat; /* Follows the power, slowly. */
	int64_t heat_ns;

	struct sim_written {
		uint32_t offset, value;
	} written[SIM_WRITTEN_MAX];
	size_t written_count;
};

void sim_card_init(struct sim_card *card, const struct sim_load *load, int64_t now_ns);
void sim_card_advance(struct sim_card *card, int64_t now_ns);
void sim_card_set_load(struct sim_card *card, const struct sim_load *load, double frame_hz);
void sim_card_set_holds(struct sim_card *card, unsigned holds);
void sim_card_play(struct sim_card *card, const struct sim_act *script);
void sim_card_reset(struct sim_card *card, int64_t duration_ns);
void sim_card_reset_ring(struct sim_card *card);
struct sim_work sim_card_work(struct sim_card *card);
/* A mask of BLOCK(). */
unsigned sim_card_blocks(struct sim_card *card);

bool sim_card_is_asleep(const struct sim_card *card);
bool sim_card_is_in_gfxoff(const struct sim_card *card);
bool sim_card_is_resetting(const struct sim_card *card);
/* pm_runtime_get_sync() and pm_runtime_put_autosuspend(). */
void sim_card_wake(struct sim_card *card);
/* amdgpu_gfx_off_ctrl(false) and (true). */
void sim_card_delay_gfxoff(struct sim_card *card);

struct sim_sensors sim_card_sensors(struct sim_card *card);
double sim_card_energy_j(struct sim_card *card);
double sim_card_vram_mib(const struct sim_card *card);
double sim_card_gtt_mib(const struct sim_card *card);
double sim_pcie_gts(unsigned generation);

#define SIM_GTT_MIB 16000
#define SIM_EDGE_LIMIT_C 100
#define SIM_JUNCTION_LIMIT_C 110
#define SIM_MEM_LIMIT_C 108
#define SIM_GFX_MIN_MHZ 500
#define SIM_MEM_MIN_MHZ 96
#define SIM_FAN_MAX_RPM 3300
