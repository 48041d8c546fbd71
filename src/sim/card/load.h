/* Made-up work. Which blocks are busy at an instant, and for how long they have been, are both functions of time. */
#pragma once
#include "sim/sim.h"

#define BLOCK(block) (1u << SIM_##block)
#define SIM_IDLE_POWER .05 /* Of the cap. */

enum sim_load_trait {
	LOAD_COMPUTE = 1 << 0,
	LOAD_ROCM = 1 << 1, /* On a user queue: no ring, no fence and no time in fdinfo. */
	LOAD_ONE_JOB = 1 << 2, /* Its first job never ends. */
	LOAD_HUNG = 1 << 3, /* The waves are stalled. */
	LOAD_POWER_LIMITED = 1 << 4,
	LOAD_HEAT_LIMITED = 1 << 5,
	LOAD_EVICTING = 1 << 6,
	LOAD_NPU = 1 << 7, /* An APU's NPU works too. */
	LOAD_CPU_BOUND = 1 << 8, /* The workload's main thread never rests. */
	LOAD_MEMORY_BOUND = 1 << 9,
};

enum sim_engine { ENGINE_GFX, ENGINE_COMPUTE, ENGINE_DMA, ENGINE_VIDEO, ENGINE_COUNT };

struct sim_load {
	const char *name;
	double frame_hz;
	double busy, swing; /* The busy share of each frame wanders by up to `swing`; a load without any is steady. */
	double stage[SIM_STAGE_COUNT]; /* Shares of the busy time. */
	double dma, video, vram, power; /* Shares; the last is of the power cap, when always busy. */
	unsigned traits;
};

/* A load since it started. */
struct sim_run {
	const struct sim_load *load;
	int64_t start_ns;
	double frame_hz;
	int64_t frame; /* The frame last looked at, and its busy share. */
	double frame_busy;
	bool on_user_queue;
};

/* Nanoseconds, and counts. */
struct sim_work {
	double block[SIM_BLOCK_COUNT], stage[SIM_STAGE_COUNT], engine[ENGINE_COUNT];
	uint32_t emitted[ENGINE_COUNT], signaled[ENGINE_COUNT];
	double evictions;
	double main_thread, worker_threads; /* The workload's CPU time. */
	double power_limited, heat_limited;
	double energy; /* As nanoseconds at the power cap. */
};

const struct sim_load *sim_load_find(const char *name);
bool sim_load_is_idle(const struct sim_load *load);
/* The engine whose ring takes the load's shader work. */
enum sim_engine sim_load_engine(const struct sim_load *load);

/* The share of the power cap that the load draws at a busy share of `level`. */
double sim_load_power(const struct sim_load *load, double level);

struct sim_run sim_run_start(const struct sim_load *load, double frame_hz, int64_t now_ns);
/* The busy share of the present frame. */
double sim_run_level(struct sim_run *run, int64_t now_ns);
/* A mask of BLOCK(). */
unsigned sim_run_blocks(struct sim_run *run, int64_t now_ns);
void sim_run_add_work(struct sim_run *run, int64_t now_ns, struct sim_work *work);
