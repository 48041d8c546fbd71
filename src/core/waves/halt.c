#include "core/waves/halt.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "core/device/blocks.h"
#include "core/hang/timeouts.h"
#include "core/processes/rocm.h"
#include "core/waves/guardian.h"

/* The halted time counts towards the timeout of each running job. */
#define HALTS_IN_A_TIMEOUT 8
/* Of a halt's limit. The rest is reserved for the resume. */
#define WORK_PERCENT 86
#define GUARDIAN_PERCENT 92
/* KFD restores an evicted process after 100 ms, and tries again each 100 ms (PROCESS_RESTORE_TIME_MS). */
#define FOLLOW_UP_NS (350 * MILLISECOND)
#define FOLLOW_UP_PAUSE_NS (5 * MILLISECOND) /* Under a time slice (KFD_MES_PROCESS_QUANTUM). */
#define LOCK_TIMEOUT_NS (10 * SECOND)
#define RESUME_TRIES 5
#define RESUME_PAUSE_NS (2 * MILLISECOND)

/* SQ_CMD: CMD is in the lowest bits, then MODE and CHECK_VMID, and DATA from bit 8. Beware: from gfx8, CMD 2 saves the
 * waves' context and CMD 3 kills them (enum SQ_IND_CMD_CMD). gfx6 has no such register in the kernel's headers. */
#define BROADCAST (1 << 4)
static const struct halt_commands {
	int from_gfx;
	uint32_t halt, resume;
} halt_commands[] = {
	{ 8, BROADCAST | 1 | 1 << 8, BROADCAST | 1 },
	{ 7, BROADCAST | 1, BROADCAST | 2 },
	{ 0, 0, 0 },
};

struct wave_halt {
	const struct gpu *gpu;
	/* A private handle: the selected bank is state of the open file, which the guardian shares. */
	struct registers *registers;
	struct asic_register sq_cmd[SHAPE_XCCS_MAX];
	const struct halt_commands *commands;
	unsigned xccs;
	int lock_fd;
	/* False for an in-process card: it ends with us, and a guardian could not reach it. */
	bool guarded;
	struct guardian guardian;
	bool has_rocm;
	int64_t began_ns, limit_ns;
};

static int send_command(const struct wave_halt *halt, uint32_t command)
{
	struct register_bank all = { .by_grbm = true, .se = BANK_ALL, .sh = BANK_ALL, .instance = BANK_ALL };
	int status = 0;

	for (; all.xcc < halt->xccs; all.xcc++) {
		int ret = registers_write(halt->registers, &halt->sq_cmd[all.xcc], &all, command, NULL);

		if (ret)
			status = ret;
	}
	return status;
}

static int send_halt(void *context)
{
	const struct wave_halt *halt = context;

	return send_command(halt, halt->commands->halt);
}

static int send_resume(void *context)
{
	const struct wave_halt *halt = context;
	struct host *host = halt->gpu->host;
	int status = send_command(halt, halt->commands->resume);

	for (int tries = 1; status && tries < RESUME_TRIES; tries++) {
		timebase_sleep_until(host->time, host_now(host) + RESUME_PAUSE_NS);
		status = send_command(halt, halt->commands->resume);
	}
	return status;
}

/* A ROCm wave that is saved to memory while halted, by an eviction or at the end of its time slice, misses the resume,
 * and is restored with HALT still set (cwsr_trap_handler_gfx9.asm). No timeout would ever end that. */
static int resume_returning_waves(void *context)
{
	const struct wave_halt *halt = context;
	struct host *host = halt->gpu->host;
	int64_t end_ns = host_now(host) + FOLLOW_UP_NS;
	int status;

	do {
		timebase_sleep_until(host->time, host_now(host) + FOLLOW_UP_PAUSE_NS);
		status = send_resume(context);
	} while (host_now(host) < end_ns);
	return status;
}

static bool has_rocm_process(const struct gpu *gpu)
{
	struct gpu card = *gpu;
	const struct gpu_list only = { &card, 1 };
	struct rocm rocm = { 0 };

	rocm_update(&rocm, gpu->host, &only);

	bool found = rocm.count;

	rocm_clear(&rocm);
	return found;
}

static int64_t limit_for(struct host *host)
{
	struct job_timeouts timeouts = job_timeouts_read(host);
	int64_t shortest_ns = MIN(timeouts.ns[RING_KIND_GFX], timeouts.ns[RING_KIND_COMPUTE]);

	return MIN(HALT_LIMIT_NS, shortest_ns / HALTS_IN_A_TIMEOUT);
}

static void free_halt(struct wave_halt *halt)
{
	if (halt->lock_fd >= 0)
		HOST_CALL(halt->gpu->host, close, halt->lock_fd);
	registers_close(halt->registers);
	free(halt);
}

/* The XCC selects only the bank: amdgpu_debugfs_regs2_op() does not adjust the offset. */
static bool find_sq_cmds(struct wave_halt *halt)
{
	for (unsigned xcc = 0; xcc < halt->xccs; xcc++) {
		struct asic map = halt->gpu->asic;

		if (!block_choose(halt->gpu, ASIC_IP_GC, xcc, &map) ||
		    !asic_find_register(&map, "SQ_CMD", &halt->sq_cmd[xcc]))
			return false;
	}
	return true;
}

/* The lock is on one of the card's debugfs files: only root can lock it, every container sees the same one, and no lock
 * file is left behind. */
static int new_halt(const struct wave_probe *probe, struct wave_halt **out, struct error *err)
{
	const struct gpu *gpu = probe->gpu;
	struct wave_halt *halt = memory_new(1, sizeof(*halt));
	int ret;

	*halt = (struct wave_halt){ .gpu = gpu,
				    .commands = halt_commands,
				    .xccs = probe->shape.xccs,
				    .lock_fd = -1,
				    .has_rocm = has_rocm_process(gpu),
				    .limit_ns = limit_for(gpu->host),
				    .guarded = !gpu->host->in_process };
	while (halt->commands->from_gfx > gpu->asic.chip->gfx_major)
		halt->commands++;
	if (!halt->commands->halt)
		ret = error_set(err, -ENOTSUP, "%s: the kernel's headers give no way to halt or resume waves on %s",
				gpu->id, gpu->asic.chip->isa);
	else if (!find_sq_cmds(halt))
		ret = error_set(err, -ENXIO, "%s: %s/ip_discovery does not say where each XCC's SQ_CMD is", gpu->id,
				gpu->sysfs);
	else
		ret = registers_open(gpu, ACCESS_AUTO, true, &halt->registers, err);
	if (!ret && (halt->lock_fd = driver_open_debugfs(gpu, "amdgpu_wave", O_RDONLY, err)) < 0)
		ret = halt->lock_fd;
	if (ret)
		free_halt(halt);
	else
		*out = halt;
	return ret;
}

static struct guardian_outcome finish(struct wave_halt *halt)
{
	if (halt->guarded)
		return guardian_finish(&halt->guardian);

	struct guardian_outcome outcome = { .leave_status = send_resume(halt) };

	outcome.held_ns = host_now(halt->gpu->host) - halt->began_ns;
	if (halt->has_rocm)
		outcome.leave_status = resume_returning_waves(halt);
	return outcome;
}

static int explain_no_halt(const struct gpu *gpu, int cause, struct error *err)
{
	if (cause == -EBUSY)
		return error_set(err, cause, "%s: another program has been halting its waves for too long: try again",
				 gpu->id);
	if (cause == -ECHILD)
		return error_set(
			err, cause,
			"%s: cannot start the guardian process for the halt: check the limits on processes and open files",
			gpu->id);
	return error_set(err, cause, "%s: cannot write SQ_CMD: %s: see `dmesg`", gpu->id, strerror(-cause));
}

int wave_halt_begin(const struct wave_probe *probe, struct wave_halt **out, struct error *err)
{
	struct host *host = probe->gpu->host;
	struct wave_halt *halt;
	int ret = new_halt(probe, &halt, err);

	if (ret)
		return ret;

	registers_hold_power(halt->registers); /* Blocks during a reset, so that does not count as halted time. */

	struct guardian_duty duty = { .enter = send_halt,
				      .leave = send_resume,
				      .context = halt,
				      .limit_ns = halt->limit_ns * GUARDIAN_PERCENT / 100,
				      .lock_fd = halt->lock_fd,
				      .lock_timeout_ns = LOCK_TIMEOUT_NS,
				      .follow_up = halt->has_rocm ? resume_returning_waves : NULL };

	if (halt->guarded) {
		ret = guardian_start(&halt->guardian, host, &duty) ? 0 : -ECHILD;
		halt->began_ns = halt->guardian.entered_ns;
	} else {
		halt->began_ns = host_now(host);
		ret = send_halt(halt);
	}
	if (!ret) {
		*out = halt;
		return 0;
	}

	struct guardian_outcome outcome = finish(halt);

	free_halt(halt);
	ret = explain_no_halt(probe->gpu, outcome.enter_status ?: ret, err);
	/* The halt may have reached some XCCs. */
	if (outcome.leave_status && err)
		error_format(err, ret, "%s; if waves are still halted, run `wavetop resume -d %s`", err->text,
			     probe->gpu->slot);
	return ret;
}

int64_t wave_halt_work_ns(const struct wave_halt *halt)
{
	return halt->limit_ns * WORK_PERCENT / 100;
}

bool wave_halt_holds(const struct wave_halt *halt)
{
	return host_now(halt->gpu->host) - halt->began_ns < wave_halt_work_ns(halt) &&
	       (!halt->guarded || guardian_holds(&halt->guardian));
}

int64_t wave_halt_end(struct wave_halt *halt, struct wave_capture *capture)
{
	const struct gpu *gpu = halt->gpu;
	struct guardian_outcome outcome = finish(halt);
	int64_t halted_ns = MAX(outcome.held_ns, 1);

	capture->halt_ns += halted_ns;
	capture->left_halted = outcome.leave_status;
	if (outcome.leave_status)
		wave_capture_note(capture, "%s: the waves may still be halted (%s): run `wavetop resume -d %s`",
				  gpu->id, strerror(-outcome.leave_status), gpu->slot);
	else if (halt->has_rocm)
		wave_capture_note(capture,
				  "a ROCm wave that was switched out during the halt, and for over %d ms after it, "
				  "returns halted: if a program now stands still, run `wavetop resume -d %s`",
				  (int)(FOLLOW_UP_NS / MILLISECOND), gpu->slot);
	free_halt(halt);
	return halted_ns;
}

int wave_resume(const struct wave_probe *probe, struct error *err)
{
	struct wave_halt *halt;
	int ret = new_halt(probe, &halt, err);

	if (ret)
		return ret;
	guardian_lock(halt->gpu->host, halt->lock_fd, HALT_LIMIT_NS);
	ret = send_resume(halt);
	if (halt->has_rocm)
		ret = resume_returning_waves(halt);
	free_halt(halt);
	return ret ? explain_no_halt(probe->gpu, ret, err) : 0;
}
