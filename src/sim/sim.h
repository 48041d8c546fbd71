/* A simulated machine behind base/host.h, for --demo and the tests; docs/simulator.md describes it. It has its own
 * constants from the kernel's headers, so that a wrong offset elsewhere cannot agree with itself. Everything here is
 * safe on any thread, and works on either timebase. */
#pragma once
#include "base/error.h"
#include "base/host.h"

struct sim;

/* A lifelike machine on the real clock, seen as root. "" is the default scenario; an unknown one is -EINVAL. */
int sim_demo_new(const char *scenario, struct host **out, struct error *err);
/* The name of scenario number `index`; NULL after the last. */
const char *sim_demo_name(size_t index);

/* A machine with only another maker's card0, seen as root. HOST_CALL(sim_host(sim), free) frees it. */
struct sim *sim_new(struct timebase *time);
struct host *sim_host(struct sim *sim);
/* The machine behind a host from sim_demo_new() or sim_host(). */
struct sim *sim_of(struct host *host);
void sim_set_root(struct sim *sim, bool root);

/* Cards */

#define SIM_CARDS_MAX 16
#define SIM_USER 1000
#define SIM_CORES 16
#define SIM_WORKLOAD_PID 41870 /* Plus the card's index: a child of getpid() that does the card's work. */
#define SIM_HOST_PID_OFFSET 700000 /* With SIM_CONTAINER: host pid minus container pid. */

/* Returns the card's index, or -EINVAL for an unknown name. Card 0 is 0000:03:00.0, card1 and renderD129; card 1 is
 * 0000:04:00.0, and so on.
 *
 * Chips: tahiti (gfx6), hawaii (gfx7), tahiti-radeon and hawaii-radeon (the same under the radeon driver), polaris10,
 * vega10, renoir (an APU), mi210, mi300x (eight XCCs), navi21, navi23 (a laptop's: suspends after 5 s), navi31,
 * vangogh (a handheld's APU), strix-halo (an APU with an NPU), navi48, unknown.
 *
 * Steady loads, whose true busy shares are exact:
 *   idle      nothing at all                      full      100%
 *   steady    60% at 61 frames a second, with 10% DMA; of the busy time 10% commands, 15% geometry, 40% texture,
 *             20% shader and 15% back end
 *   locked    50% at 1000 frames a second; see sim_set_frame_rate()
 *   light     5%                                  copy      40% DMA alone
 *   decode    30% video alone                     dispatch  80% on a compute ring
 *   rocm      90% on a ROCm user queue, which fdinfo does not show
 *   npu       an APU's NPU alone, 70%
 *   long-job  100%, and fences stall, but the waves move
 *   hang      100%, and fences and waves stall until sim_reset() or another load
 *   rocm-loop, rocm-hang  the last two, on a ROCm user queue
 * Lifelike loads, which vary: game, game-crowd, game-loading, compute, compute-input, prompt and tokens (these four
 * are ROCm's), video, desktop, handheld, throttled, overheated, cpu-bound, capped, evicting, hitch. */
int sim_add_card(struct sim *sim, const char *chip, const char *load);
int sim_set_load(struct sim *sim, int card, const char *load);
/* Lasts until the load changes. */
void sim_set_frame_rate(struct sim *sim, int card, double hz);

/* What keeps a card from runtime suspend although it has no work. */
enum sim_hold {
	SIM_HOLD_DISPLAY = 1 << 0, /* One is connected, but off. */
	SIM_HOLD_ROCM = 1 << 1, /* The workload stays a KFD process between its jobs. */
	SIM_HOLD_USER_QUEUE = 1 << 2, /* The workload submits to a user queue: no fence, and no time in fdinfo. */
	SIM_HOLD_UNSEEN = 1 << 3, /* No file shows it, as when the audio function is in use. */
};

/* Replaces the card's set of enum sim_hold. */
void sim_set_holds(struct sim *sim, int card, unsigned holds);
/* Splits an mi300x into 1, 2, 4 or 8 partitions. Its load runs on each of those in the mask `working`. Partition 0 has
 * the card's render node, and on card 0 partition N has renderD(144 + N). */
void sim_set_partitions(struct sim *sim, int card, unsigned count, unsigned working);
const char *sim_card_slot(struct sim *sim, int card);
/* The name of chip or load number `index`; NULL after the last. */
const char *sim_chip_name(size_t index);
const char *sim_load_name(size_t index);

/* Processes */

struct sim_process {
	int pid, parent; /* The parent is 1 if left 0. */
	const char *name, *command; /* The command line may be NULL; it is split at spaces. */
	int plain_files; /* Descriptors that have nothing to do with a GPU. */
	int gpu_files; /* Descriptors for its one DRM client; 0 if it has none. */
	int shares_with; /* A pid whose client it holds, instead of one of its own. */
	int card;
	double work_share; /* Its part, 0 to 1, of each engine's work. The card's workload process has the rest. */
	double cpu_pct; /* Of its main thread. */
	const char *cgroup; /* Its path; NULL for that of a login session. */
	unsigned vram_mib, gtt_mib, rss_mib;
	bool foreign; /* Another user's: only root may read its descriptors. */
	bool rocm; /* It holds /dev/kfd, and has a queue and its VRAM from KFD. On an APU that lies in GTT. */
	bool outside; /* With SIM_CONTAINER it is not in /proc. */
};

void sim_add_process(struct sim *sim, const struct sim_process *process);
void sim_end_process(struct sim *sim, int pid);
/* Sets a thread's use of a core from now on, and starts the thread if it is new. The main thread's id is the pid. */
void sim_set_thread(struct sim *sim, int pid, int tid, const char *name, double cpu_pct);
void sim_end_thread(struct sim *sim, int tid);

/* Faults */

enum sim_condition {
	SIM_NO_PERMISSION = 1 << 0, /* Only root may open the device nodes. */
	SIM_NO_DEBUGFS = 1 << 1, /* It is not mounted. */
	/* No BAR, and no debugfs file that has an ioctl or is opened for writing. On an old kernel, only those of mode
	   0444. */
	SIM_LOCKDOWN = 1 << 2,
	/* About 5.10: no ip_discovery, amdgpu_regs2, amdgpu_gprwave, dri/SLOT, or DRM keys in fdinfo. */
	SIM_OLD_KERNEL = 1 << 3,
	SIM_ALL_ONES = 1 << 4, /* Every register reads so, as when a card has fallen off the bus. */
	SIM_SRIOV = 1 << 5, /* Virtual functions 0 to 3 take turns, 6 ms each. */
	SIM_UNMAPPED_CODE = 1 << 6, /* The page table entries of the shaders are not valid. */
	SIM_LOOPING_TABLES = 1 << 7, /* Each page directory entry points at its own directory. */
	SIM_SHORT_WAVES = 1 << 8, /* Every seventh running wave ends while it is read. */
	/* Where it differs from 6.12. Sensors give EBUSY in a reset, and when the card sleeps, without waking it. There
	 * is no pcie_replay_count. fdinfo has every region; KFD has no pasid, but cu_occupancy from gfx11. A ring is
	 * reset 2 s into a job. */
	SIM_LINUX_7_3 = 1 << 9,
	SIM_CONTAINER = 1 << 10, /* /proc is that of a pid namespace, while KFD's directories use host pids. */
	SIM_NO_DPM = 1 << 11, /* amdgpu.dpm=0: no sensors. */
	SIM_VF_FLAG = 1 << 15, /* With SIM_LINUX_7_3, DEV_INFO calls the card a virtual function. */
};

/* Replaces the set of enum sim_condition, for the whole machine. */
void sim_set_conditions(struct sim *sim, unsigned conditions);
/* Starts a GPU reset: register ioctls block and sensors give EPERM until it ends. A hung card is idle afterwards, and a
 * devcoredump appears. */
void sim_reset(struct sim *sim, int card, int64_t duration_ns);
/* amdgpu.lockup_timeout, which the kernel obeys only with SIM_LINUX_7_3. 0 is the default, and -1 no limit. */
void sim_set_lockup_timeout(struct sim *sim, int ms);
/* Resets one ring, at once, and a hung card is idle afterwards. Video memory is kept, so only a context, the
 * devcoredump and the kernel's log can tell; for a hung ROCm queue, only the log. */
void sim_reset_ring(struct sim *sim, int card);
/* In the memory of an Instinct card. */
void sim_add_ecc_errors(struct sim *sim, int card, unsigned corrected, unsigned uncorrected);
/* A mask of an mi300x's XGMI links, which are 1 to 7. */
void sim_set_links_down(struct sim *sim, int card, unsigned links);
/* Fds opened before an unplug keep failing with ENODEV. */
void sim_set_plugged(struct sim *sim, int card, bool plugged);
/* How long each read that asks the firmware takes. */
void sim_set_sensor_delay(struct sim *sim, int64_t delay_ns);
/* The `nth` host call from now (1 is the next) that can fail does so, with the negative errno `error`. */
void sim_fail_call(struct sim *sim, uint64_t nth, int error);
/* How many such calls there have been. */
uint64_t sim_call_count(struct sim *sim);
int sim_open_count(struct sim *sim);

/* Gives a file fixed contents, and makes it if need be. */
void sim_set_file(struct sim *sim, const char *path, const void *data, size_t size);
/* Reads of the file fail with the negative errno `error`; 0 restores it, and -ENOENT hides a file or a directory.
 * This and the next two abort if there is no such file, since the test would prove nothing. */
void sim_break_file(struct sim *sim, const char *path, int error);
void sim_make_read_only(struct sim *sim, const char *path);
/* How often the file has been read from its start. */
uint64_t sim_file_reads(struct sim *sim, const char *path);

/* Ground truth */

enum sim_block {
	SIM_GUI, /* GRBM_STATUS.GUI_ACTIVE and CP_BUSY */
	SIM_GFX_QUEUE,
	SIM_COMPUTE_QUEUE,
	SIM_BARRIER, /* CP_COHERENCY_BUSY */
	SIM_GE, /* Also WD, IA and VGT. */
	SIM_PA,
	SIM_SC,
	SIM_SPI,
	SIM_TA,
	SIM_SX,
	SIM_DB,
	SIM_CB,
	SIM_DMA, /* The first engine; the second is always idle. */
	SIM_VIDEO,
	SIM_BLOCK_COUNT
};

enum sim_stage { SIM_COMMAND, SIM_GEOMETRY, SIM_TEXTURE, SIM_SHADER, SIM_BACKEND, SIM_STAGE_COUNT };

/* What has been done to a card, by forked processes too. */
struct sim_counts {
	uint64_t wakeups; /* From runtime suspend, by the program and not by work. */
	uint64_t register_calls, register_reads;
	uint64_t samples; /* Reads of GRBM_STATUS, except through the BAR. */
	uint64_t refused_reads; /* Calls that named a register outside the ioctl's list. */
	uint64_t reads_while_off; /* Through debugfs or cu_occupancy, with the graphics block in GFXOFF. */
	uint64_t firmware_reads;
	uint64_t contexts; /* Made with AMDGPU_CTX_OP_ALLOC_CTX. */
	uint64_t register_writes, file_writes;
	uint64_t wave_reads, gpr_reads, memory_reads, code_reads; /* Calls. A code read is also a memory read. */
	uint64_t running_gpr_reads; /* From a wave that was not halted. */
	uint64_t kernel_warnings; /* Calls that the kernel would answer with a WARN. */
	uint64_t halts, harmful_commands; /* The latter: SQ_CMD that would kill waves or save their context. */
	int64_t longest_halt_ns;
};

/* All of it since the card was added: subtract two audits for a stretch of time. */
struct sim_audit {
	int64_t elapsed_ns;
	int64_t busy_ns[SIM_BLOCK_COUNT], stage_ns[SIM_STAGE_COUNT];
	int64_t asleep_ns, gfxoff_ns;
	int64_t kept_on_ns; /* With no work, and out of GFXOFF only because of the program. */
	double energy_j; /* A sleeping card uses none. */
	struct sim_counts counts;
	bool asleep;
	int gfxoff_holds; /* Left by writes to amdgpu_gfxoff. */
	int halted_waves;
};

struct sim_audit sim_audit(struct sim *sim, int card);

struct sim_sensors {
	double busy_pct, memory_busy_pct, video_busy_pct, gfx_mhz, mem_mhz, gfx_mv, power_w, cap_w;
	double edge_c, junction_c, mem_c, fan_rpm, vram_mib, gtt_mib, pcie_gts, pcie_lanes;
	double working_xcc_pct; /* busy_pct is the mean over all XCCs. */
	double npu_busy_pct, npu_w, npu_mhz, dram_read_mb_per_s, dram_write_mb_per_s;
};

/* What the sensors would say now, before the driver's rounding. */
struct sim_sensors sim_sensors(struct sim *sim, int card);

#define SIM_VMID 3 /* Of the workload; that of a ROCm queue is SIM_ROCM_VMID. */
#define SIM_ROCM_VMID 8

struct sim_wave {
	unsigned se, sh, cu, simd, slot; /* From gfx10, `cu` is the WGP. */
	unsigned vmid, lanes, sgpr_count, vgpr_count;
	uint32_t descriptor[4]; /* What it has in s[8:11]. */
	uint32_t seed; /* For sim_sgpr() and sim_vgpr(). */
	uint64_t pc, exec, shader_address;
	const char *mnemonic; /* Of the instruction at the PC. */
};

/* The waves that are on the card now: there are some under any load that is ever busy. Fills up to `capacity`, and
 * returns how many there are. */
size_t sim_waves(struct sim *sim, int card, struct sim_wave *waves, size_t capacity);
/* Slots that a full scan looks at, those of fused-off CUs left out. */
size_t sim_wave_slots(struct sim *sim, int card);
uint32_t sim_sgpr(const struct sim_wave *wave, unsigned index);
uint32_t sim_vgpr(const struct sim_wave *wave, unsigned index, unsigned lane);

struct sim_hot_spot {
	uint64_t pc;
	const char *mnemonic;
	double share; /* Of all waves, 0 to 1. */
};

/* Where the waves of the present load are found, hottest first. Fills up to `capacity`, and returns how many it filled.
 */
size_t sim_hot_spots(struct sim *sim, int card, struct sim_hot_spot *spots, size_t capacity);
