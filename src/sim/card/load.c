#include "sim/card/load.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"

#define JOBS_PER_FRAME 3
#define DMA_HZ 137.0
#define VIDEO_HZ 59.94
#define EVICTIONS_PER_S 420

/* clang-format off */
#define RENDERING { .10, .15, .40, .20, .15 }
#define COMPUTING { .05, 0, .55, .40, 0 }
static const struct sim_load loads[] = {
	/* name        frames  busy  swing stages                       dma  video vram power */
	{ "idle",         60,   0,    0,   RENDERING,                   0,   0,   .03,  0,  0 },
	{ "steady",       61,  .60,   0,   RENDERING,                  .10,  0,   .25, .80, 0 },
	{ "full",         61,   1,    0,   RENDERING,                   0,   0,   .25, .80, 0 },
	{ "locked",     1000,  .50,   0,   RENDERING,                   0,   0,   .25, .80, 0 },
	{ "light",        61,  .05,   0,   RENDERING,                   0,   0,   .05, .50, 0 },
	{ "copy",         61,   0,    0,   RENDERING,                  .40,  0,   .25,  0,  0 },
	{ "decode",       61,   0,    0,   RENDERING,                   0,  .30,  .05,  0,  0 },
	{ "dispatch",     23,  .80,   0,   COMPUTING,                   0,   0,   .50, .85, LOAD_COMPUTE },
	{ "rocm",         23,  .90,   0,   COMPUTING,                   0,   0,   .50, .85, LOAD_COMPUTE | LOAD_ROCM },
	{ "npu",          60,   0,    0,   COMPUTING,                   0,   0,   .03,  0,  LOAD_NPU },
	{ "long-job",     23,   1,    0,   { 0, 0, .55, .45, 0 },       0,   0,   .50, .85, LOAD_COMPUTE | LOAD_ONE_JOB },
	{ "hang",         61,   1,    0,   { 0, 0, 0, 1, 0 },           0,   0,   .55, .35, LOAD_ONE_JOB | LOAD_HUNG },
	{ "rocm-loop",    23,   1,    0,   { 0, 0, .55, .45, 0 },       0,   0,   .50, .85, LOAD_COMPUTE | LOAD_ROCM | LOAD_ONE_JOB },
	{ "rocm-hang",    23,   1,    0,   { 0, 0, 0, 1, 0 },           0,   0,   .50, .35, LOAD_COMPUTE | LOAD_ROCM | LOAD_ONE_JOB | LOAD_HUNG },
	{ "game",       117.3, .95,  .045, { .05, .11, .55, .16, .13 }, .04, 0,   .55, .90, 0 },
	{ "game-crowd",  88.6, .86,  .12,  { .12, .27, .33, .17, .11 }, .07, 0,   .58, .84, 0 },
	{ "game-loading", 29.7, .17, .12,  { .25, .05, .35, .10, .25 }, .62, 0,   .47, .50, 0 },
	{ "compute",     11.3, .97,  .025, { .03, 0, .38, .59, 0 },     .11, 0,   .78, .91, LOAD_COMPUTE | LOAD_ROCM | LOAD_MEMORY_BOUND },
	{ "compute-input", 11.3, .35, .2,  { .20, 0, .50, .30, 0 },     .70, 0,   .78, .80, LOAD_COMPUTE | LOAD_ROCM | LOAD_CPU_BOUND },
	{ "prompt",      11.3, .12,  .05,  { .10, 0, .50, .40, 0 },     .02, 0,   .85, .60, LOAD_COMPUTE | LOAD_ROCM | LOAD_NPU },
	{ "tokens",      41.7, .96,  .03,  { .06, 0, .77, .17, 0 },     0,   0,   .85, .75, LOAD_COMPUTE | LOAD_ROCM },
	{ "video",       59.94, .07, .03,  { .15, .05, .50, .05, .25 }, .02, .36, .06, .45, 0 },
	{ "desktop",     59.94, .06, .05,  { .20, .10, .35, .05, .30 }, .01, 0,   .04, .45, 0 },
	{ "handheld",     40,  .68,  .04,  { .06, .14, .48, .19, .13 }, .02, 0,   .70, .95, 0 },
	{ "throttled",   73.1, .985, .012, { .02, .07, .34, .50, .07 }, .02, 0,   .62,  1,  LOAD_POWER_LIMITED },
	{ "overheated",  64.9, .985, .012, { .02, .07, .44, .38, .09 }, .02, 0,   .62, .78, LOAD_HEAT_LIMITED },
	{ "cpu-bound",   83.7, .43,  .13,  { .17, .22, .35, .13, .13 }, .03, 0,   .36, .75, LOAD_CPU_BOUND },
	{ "capped",       60, .45,  .03,  { .05, .15, .45, .22, .13 }, .02, 0,   .55, .70, 0 },
	{ "evicting",    27.9, .58,  .25,  { .38, .07, .39, .08, .08 }, .55, 0,   .99, .65, LOAD_EVICTING },
	{ "hitch",         5, .04,  .01,  { .05, .11, .55, .16, .13 },  0,   0,   .55, .90, LOAD_CPU_BOUND },
};
/* clang-format on */

/* The busy part of a frame goes through these in turn. */
static const struct step {
	double part; /* Of its stage. */
	enum sim_stage stage;
	unsigned blocks;
} steps[] = {
	{ .6, SIM_COMMAND, 0 },
	{ .35, SIM_GEOMETRY, BLOCK(GE) },
	{ .65, SIM_GEOMETRY, BLOCK(GE) | BLOCK(PA) },
	{ .5, SIM_BACKEND, BLOCK(SC) | BLOCK(DB) },
	{ .3, SIM_TEXTURE, BLOCK(SPI) | BLOCK(TA) | BLOCK(SX) | BLOCK(PA) | BLOCK(SC) | BLOCK(DB) },
	{ .35, SIM_TEXTURE, BLOCK(SPI) | BLOCK(TA) | BLOCK(SX) | BLOCK(DB) | BLOCK(CB) },
	{ .4, SIM_COMMAND, BLOCK(BARRIER) },
	{ .35, SIM_TEXTURE, BLOCK(SPI) | BLOCK(TA) },
	{ .6, SIM_SHADER, BLOCK(SPI) },
	{ .4, SIM_SHADER, BLOCK(SPI) | BLOCK(SX) | BLOCK(CB) },
	{ .5, SIM_BACKEND, BLOCK(DB) | BLOCK(CB) },
};

const struct sim_load *sim_load_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++)
		if (!strcmp(loads[i].name, name))
			return &loads[i];
	return NULL;
}

const char *sim_load_name(size_t index)
{
	return index < ARRAY_SIZE(loads) ? loads[index].name : NULL;
}

bool sim_load_is_idle(const struct sim_load *load)
{
	return load->busy + load->dma + load->video == 0;
}

enum sim_engine sim_load_engine(const struct sim_load *load)
{
	return load->traits & LOAD_COMPUTE ? ENGINE_COMPUTE : ENGINE_GFX;
}

double sim_load_power(const struct sim_load *load, double level)
{
	if (load->traits & LOAD_POWER_LIMITED)
		return .996;
	return SIM_IDLE_POWER + (load->power - SIM_IDLE_POWER) * level + .1 * (load->dma + load->video);
}

struct sim_run sim_run_start(const struct sim_load *load, double frame_hz, int64_t now_ns)
{
	return (struct sim_run){ .load = load, .start_ns = now_ns, .frame_hz = frame_hz, .frame = -1 };
}

/* Busy seconds before a frame starts. The busy share is a sum of sines, so this is its integral. */
static double busy_before(const struct sim_run *run, int64_t frame)
{
	static const struct {
		double weight, radians_per_s;
	} sines[] = { { .5, .43 }, { .3, 1.21 }, { .2, 3.7 } };
	double t = (double)frame / run->frame_hz, busy = run->load->busy * t;

	for (size_t i = 0; run->load->swing > 0 && i < ARRAY_SIZE(sines); i++)
		busy += run->load->swing * sines[i].weight * (1 - cos(sines[i].radians_per_s * t)) /
			sines[i].radians_per_s;
	return busy;
}

/* Moves to the present frame, and returns how far into it we are, from 0 to 1. */
static double seek_frame(struct sim_run *run, int64_t now_ns)
{
	double frames = seconds_of(now_ns - run->start_ns) * run->frame_hz;
	int64_t frame = (int64_t)frames;

	if (frame != run->frame) {
		run->frame = frame;
		run->frame_busy = run->load->busy;
		if (run->load->swing > 0)
			run->frame_busy = (busy_before(run, frame + 1) - busy_before(run, frame)) * run->frame_hz;
	}
	return frames - (double)frame;
}

double sim_run_level(struct sim_run *run, int64_t now_ns)
{
	seek_frame(run, now_ns);
	return run->frame_busy;
}

static unsigned step_blocks(const struct sim_load *load, const struct step *step)
{
	if (load->traits & LOAD_HUNG)
		return BLOCK(GUI) | BLOCK(GFX_QUEUE) | BLOCK(BARRIER) | BLOCK(SPI);
	if (load->traits & LOAD_COMPUTE)
		return BLOCK(GUI) | BLOCK(COMPUTE_QUEUE) | (step->blocks & (BLOCK(BARRIER) | BLOCK(SPI) | BLOCK(TA)));
	return BLOCK(GUI) | BLOCK(GFX_QUEUE) | step->blocks;
}

static bool pulse_is_high(double t, double hz, double share)
{
	return share > 0 && t * hz - floor(t * hz) < share;
}

unsigned sim_run_blocks(struct sim_run *run, int64_t now_ns)
{
	const struct sim_load *load = run->load;
	double t = seconds_of(now_ns - run->start_ns), phase = seek_frame(run, now_ns), end = 0;
	unsigned blocks = (pulse_is_high(t, DMA_HZ, load->dma) ? BLOCK(DMA) : 0) |
			  (pulse_is_high(t, VIDEO_HZ, load->video) ? BLOCK(VIDEO) : 0);

	for (const struct step *step = steps; step < steps + ARRAY_SIZE(steps); step++) {
		end += step->part * load->stage[step->stage] * run->frame_busy;
		if (phase < end)
			return blocks | step_blocks(load, step);
	}
	return blocks;
}

/* An engine that runs one job at the start of each period. Returns its busy nanoseconds. */
static double add_pulses(struct sim_work *work, enum sim_engine engine, double t, double hz, double share)
{
	if (share == 0)
		return 0;

	double periods = floor(t * hz), phase = t * hz - periods;
	double busy_ns = (periods * share + MIN(phase, share)) / hz * 1e9;

	work->engine[engine] += busy_ns;
	work->emitted[engine] += (uint32_t)(int64_t)periods + 1;
	work->signaled[engine] += (uint32_t)(int64_t)periods + (phase >= share);
	return busy_ns;
}

static void add_jobs(const struct sim_run *run, double phase, struct sim_work *work)
{
	enum sim_engine engine = sim_load_engine(run->load);
	uint32_t earlier = run->load->traits & LOAD_ONE_JOB ? 0 : (uint32_t)run->frame * JOBS_PER_FRAME;

	work->emitted[engine] += earlier + JOBS_PER_FRAME;
	if (!(run->load->traits & LOAD_ONE_JOB))
		work->signaled[engine] += earlier + (uint32_t)(JOBS_PER_FRAME * MIN(1, phase / run->frame_busy));
}

void sim_run_add_work(struct sim_run *run, int64_t now_ns, struct sim_work *work)
{
	const struct sim_load *load = run->load;
	double t = seconds_of(now_ns - run->start_ns), phase = seek_frame(run, now_ns);
	double earlier_s = busy_before(run, run->frame), start = 0, total_ns = 0;
	struct sim_work unseen = { 0 };

	for (const struct step *step = steps; step < steps + ARRAY_SIZE(steps); step++) {
		double share = step->part * load->stage[step->stage], length = share * run->frame_busy;
		double ns = (share * earlier_s + CLAMP(phase - start, 0, length) / run->frame_hz) * 1e9;
		unsigned blocks = step_blocks(load, step);

		for (int block = 0; block < SIM_BLOCK_COUNT; block++)
			work->block[block] += blocks >> block & 1 ? ns : 0;
		work->stage[step->stage] += ns;
		total_ns += ns;
		start += length;
	}
	if (load->busy > 0 && !(load->traits & LOAD_ROCM) && !run->on_user_queue) {
		work->engine[sim_load_engine(load)] += total_ns;
		add_jobs(run, phase, work);
	}
	work->block[SIM_DMA] += add_pulses(load->traits & LOAD_ROCM ? &unseen : work, ENGINE_DMA, t, DMA_HZ, load->dma);
	work->block[SIM_VIDEO] += add_pulses(work, ENGINE_VIDEO, t, VIDEO_HZ, load->video);
	work->main_thread += load->traits & LOAD_CPU_BOUND ? .99 * t * 1e9 : .6 * total_ns;
	work->worker_threads += (load->traits & LOAD_CPU_BOUND ? 2.5 : 1.4) * total_ns;
	work->power_limited += load->traits & LOAD_POWER_LIMITED ? t * 1e9 : 0;
	work->heat_limited += load->traits & LOAD_HEAT_LIMITED ? t * 1e9 : 0;
	work->energy += t > 0 ? sim_load_power(load, total_ns / (t * 1e9)) * t * 1e9 : 0;
	if (load->traits & LOAD_EVICTING)
		work->evictions += EVICTIONS_PER_S * (t + .5 * sin(1.3 * t));
}
