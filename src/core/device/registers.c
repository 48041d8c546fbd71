#include "core/device/registers.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <fcntl.h>
#include <radeon_drm.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"

/* The driver allows GFXOFF again 100 ms after a register ioctl: GFX_OFF_DELAY_ENABLE in amdgpu_gfx.c. */
#define POWER_HOLD_RENEWAL_NS (30 * MILLISECOND)

/* amdgpu_umr.h. The first version of the ioctl lacks the last word. */
struct regs2_state {
	uint32_t use_srbm, use_grbm, pg_lock, se, sh, instance, me, pipe, queue, vmid, xcc;
};
#define REGS2_SET_STATE _IOWR(0x20, 0, uint32_t[10])
#define REGS2_SET_STATE_V2 _IOWR(0x20, 1, struct regs2_state)
/* amdgpu_regs keeps 22 bits of the position for the byte offset, and reads the bank from the rest. */
#define OLD_REGS_DWORDS (1u << 20)

const char *const register_access_names[4] = { "auto", "ioctl", "debugfs", "mmio" };

struct registers {
	struct register_routes routes;
	int node, debugfs;
	bool old_debugfs;
	struct regs2_state state;
	struct host_bar bar;
	uint32_t status_offset;
	int64_t held_ns;
};

/* Lockdown refuses amdgpu_regs2 for having an ioctl, but may still let the older file be read. */
static int open_debugfs(const struct gpu *gpu, int flags, bool *old, struct error *err)
{
	struct error older;
	int fd = driver_open_debugfs(gpu, "amdgpu_regs2", flags, err);

	*old = fd < 0;
	if (fd >= 0)
		return fd;

	int old_fd = driver_open_debugfs(gpu, "amdgpu_regs", flags, &older);

	if (old_fd < 0 && fd == -ENOENT)
		return error_set(err, old_fd, "%s", older.text);
	return old_fd < 0 ? fd : old_fd;
}

static int refuse_unknown_chip(const struct gpu *gpu, struct error *err)
{
	uint32_t version = gpu->asic.version[ASIC_IP_GC];

	if (version)
		return error_set(
			err, -ENOTSUP,
			"%s: unknown chip (graphics IP %u.%u.%u), so its registers are not read: a newer wavetop may know it",
			gpu->id, version >> 16, version >> 8 & 0xff, version & 0xff);
	if (gpu->driver == DRIVER_RADEON)
		return error_set(
			err, -ENOTSUP,
			"%s: wavetop has no register tables for chips before Southern Islands (PCI id 1002:%04x), so it shows sensors but no busy bits: from R600 on, radeontop shows those",
			gpu->id, gpu->device_id);
	return error_set(err, -ENOTSUP, "%s: unknown chip (PCI id 1002:%04x), so its registers are not read: %s",
			 gpu->id, gpu->device_id,
			 gpu_presence(gpu) == GPU_ASLEEP ? "this kernel names the chip only while the card is awake"
							 : "check access to its render node, or try a newer wavetop");
}

int register_routes_survey(struct register_routes *routes, const struct gpu *gpu, enum register_access access,
			   struct error *err)
{
	bool old;

	*routes = (struct register_routes){ .gpu = gpu, .access = access };
	if (gpu->host->saved)
		return error_set(err, -ENOTSUP, "%s: a saved tree has no registers", gpu->id);
	if (!gpu->asic.chip)
		return refuse_unknown_chip(gpu, err);
	if (access == ACCESS_MMIO && !HOST_CALL(gpu->host, is_root))
		return driver_explain_refusal(gpu, "the register BAR", -EACCES, err);
	if (access == ACCESS_IOCTL || access == ACCESS_MMIO) {
		error_format(&routes->why_no_debugfs, -ENOTSUP, "%s: this needs debugfs: leave out --access %s",
			     gpu->id, register_access_names[access]);
		return 0;
	}

	int fd = open_debugfs(gpu, O_RDONLY, &old, &routes->why_no_debugfs);

	routes->debugfs = fd >= 0;
	if (routes->debugfs)
		HOST_CALL(gpu->host, close, fd);
	return fd < 0 && access == ACCESS_DEBUGFS ? error_set(err, fd, "%s", routes->why_no_debugfs.text) : 0;
}

static int refuse_unmapped(const struct gpu *gpu, const struct asic_register *reg, struct error *err)
{
	if (reg->placement == ASIC_INDEXED)
		return error_set(err, -ENXIO, "%s: %s belongs to a wave: `wavetop waves` shows it", gpu->id, reg->name);
	return error_set(err, -ENXIO, "%s: the card has no %s, or the kernel does not say where its block is", gpu->id,
			 reg->name);
}

int register_routes_choose(const struct register_routes *routes, const struct asic_register *reg, struct error *err)
{
	bool allowed = routes->gpu->driver == DRIVER_RADEON ? reg->by_radeon_ioctl : reg->by_amdgpu_ioctl;

	if (reg->placement != ASIC_MAPPED)
		return refuse_unmapped(routes->gpu, reg, err);
	if (routes->access == ACCESS_MMIO)
		return ACCESS_MMIO;
	if (allowed && routes->access != ACCESS_DEBUGFS)
		return ACCESS_IOCTL;
	return routes->debugfs ? ACCESS_DEBUGFS
			       : error_set(err, routes->why_no_debugfs.code, "%s", routes->why_no_debugfs.text);
}

static int open_routes(struct registers *registers, bool writable, struct error *err)
{
	struct register_routes *routes = &registers->routes;
	const struct gpu *gpu = routes->gpu;

	if (routes->debugfs) {
		registers->debugfs = open_debugfs(gpu, writable ? O_RDWR : O_RDONLY, &registers->old_debugfs,
						  &routes->why_no_debugfs);
		routes->debugfs = registers->debugfs >= 0;
	}
	/* Check before opening the node, so that a failure does not wake the card. */
	if (!routes->debugfs && (writable || routes->access == ACCESS_DEBUGFS))
		return error_set(err, routes->why_no_debugfs.code, "%s", routes->why_no_debugfs.text);
	registers->node = driver_open_node(gpu, err);
	if (registers->node < 0 || routes->access != ACCESS_MMIO)
		return MIN(registers->node, 0);

	int ret = HOST_CALL(gpu->host, map_bar, gpu->slot, gpu->asic.chip->register_bar, &registers->bar);

	return ret < 0 ? driver_explain_refusal(gpu, "the register BAR", ret, err) : 0;
}

int registers_open(const struct gpu *gpu, enum register_access access, bool writable, struct registers **out,
		   struct error *err)
{
	struct registers *registers = memory_new(1, sizeof(*registers));
	struct asic_register status = { 0 };
	int ret = register_routes_survey(&registers->routes, gpu, access, err);

	registers->node = registers->debugfs = -1;
	registers->held_ns = host_now(gpu->host) - POWER_HOLD_RENEWAL_NS;
	if (ret == 0 && !asic_find_register(&gpu->asic, "GRBM_STATUS", &status))
		ret = refuse_unknown_chip(gpu, err);
	if (ret == 0)
		ret = open_routes(registers, writable, err);
	if (ret < 0) {
		registers_close(registers);
		return ret;
	}
	registers->status_offset = status.offset;
	*out = registers;
	return 0;
}

void registers_close(struct registers *registers)
{
	if (!registers)
		return;

	struct host *host = registers->routes.gpu->host;

	if (registers->bar.words)
		HOST_CALL(host, unmap_bar, &registers->bar);
	if (registers->debugfs >= 0)
		HOST_CALL(host, close, registers->debugfs);
	if (registers->node >= 0)
		HOST_CALL(host, close, registers->node);
	free(registers);
}

int registers_node(const struct registers *registers)
{
	return registers->node;
}

int registers_route(const struct registers *registers, const struct asic_register *reg, struct error *err)
{
	return register_routes_choose(&registers->routes, reg, err);
}

static int read_by_ioctl(struct registers *registers, uint32_t first, uint32_t count, uint32_t *values)
{
	const struct gpu *gpu = registers->routes.gpu;
	struct drm_amdgpu_info request = { .return_pointer = (uintptr_t)values,
					   .return_size = count * 4,
					   .query = AMDGPU_INFO_READ_MMR_REG,
					   .read_mmr_reg = {
						   .dword_offset = first, .count = count, .instance = BANK_ALL } };
	int ret = 0;

	if (gpu->driver == DRIVER_AMDGPU)
		return HOST_CALL(gpu->host, ioctl, registers->node, DRM_IOCTL_AMDGPU_INFO, &request);
	for (uint32_t i = 0; i < count && ret == 0; i++) {
		values[i] = (first + i) * 4;
		ret = driver_query_radeon(gpu, registers->node, RADEON_INFO_READ_REG, &values[i]);
	}
	return ret;
}

/* The ioctl also waits out a reset and resumes the card, which neither debugfs nor the BAR would do. */
int registers_hold_power(struct registers *registers)
{
	int64_t now = host_now(registers->routes.gpu->host);
	uint32_t status;

	if (now - registers->held_ns < POWER_HOLD_RENEWAL_NS)
		return 0;

	int ret = read_by_ioctl(registers, registers->status_offset, 1, &status);

	if (ret == 0)
		registers->held_ns = now;
	return ret;
}

static int choose_bank(struct registers *registers, const struct register_bank *bank)
{
	struct regs2_state state = { 0 };

	if (bank)
		state = (struct regs2_state){ bank->by_srbm, bank->by_grbm,  0,	       bank->se,
					      bank->sh,	     bank->instance, bank->me, bank->pipe,
					      bank->queue,   bank->vmid,     bank->xcc };
	if (!memcmp(&state, &registers->state, sizeof(state)))
		return 0;

	/* On kernels with V2, the V1 ioctl drops the XCC and the VMID (amdgpu_debugfs_regs2_ioctl). */
	struct host *host = registers->routes.gpu->host;
	int ret = HOST_CALL(host, ioctl, registers->debugfs, REGS2_SET_STATE_V2, &state);

	if (ret == -EINVAL && !state.xcc)
		ret = HOST_CALL(host, ioctl, registers->debugfs, REGS2_SET_STATE, &state);
	if (ret == 0)
		registers->state = state;
	return ret;
}

static uint64_t bank_position(const struct register_bank *bank)
{
	if (bank && bank->by_grbm)
		return 1ull << 62 | (bank->se & 0x3ffull) << 24 | (bank->sh & 0x3ffull) << 34 |
		       (bank->instance & 0x3ffull) << 44;
	if (bank && bank->by_srbm)
		return 1ull << 61 | (bank->me & 0x3ffull) << 24 | (bank->pipe & 0x3ffull) << 34 |
		       (bank->queue & 0x3ffull) << 44 | (bank->vmid & 0x1full) << 54;
	return 0;
}

static int transfer_by_debugfs(struct registers *registers, const struct register_bank *bank, uint32_t first,
			       uint32_t count, uint32_t *values, bool write)
{
	struct host *host = registers->routes.gpu->host;
	uint64_t position = first * 4ull | (registers->old_debugfs ? bank_position(bank) : 0);
	size_t size = count * sizeof(*values);

	if (registers->old_debugfs && (first + count > OLD_REGS_DWORDS || (bank && bank->xcc)))
		return -ERANGE;

	ssize_t done = registers->old_debugfs ? 0 : choose_bank(registers, bank);

	if (done == 0)
		done = registers_hold_power(registers);
	if (done == 0)
		done = write ? HOST_CALL(host, pwrite, registers->debugfs, values, size, position)
			     : HOST_CALL(host, pread, registers->debugfs, values, size, position);
	return done < 0 ? (int)done : (size_t)done == size ? 0 : -EIO;
}

static int read_by_mmio(struct registers *registers, uint32_t first, uint32_t count, uint32_t *values)
{
	int ret = (first + (size_t)count) * 4 > registers->bar.size ? -ERANGE : registers_hold_power(registers);

	for (uint32_t i = 0; i < count && ret == 0; i++)
		values[i] = registers->bar.words[first + i];
	return ret;
}

int registers_read_run(struct registers *registers, enum register_access method, uint32_t first, uint32_t count,
		       uint32_t *values)
{
	if (method == ACCESS_IOCTL)
		return read_by_ioctl(registers, first, count, values);
	if (method == ACCESS_MMIO)
		return read_by_mmio(registers, first, count, values);
	return transfer_by_debugfs(registers, NULL, first, count, values, false);
}

static bool is_banked(const struct register_bank *bank)
{
	return bank && (bank->by_grbm || bank->by_srbm || bank->xcc);
}

static int explain(const struct registers *registers, const struct asic_register *reg, bool banked, bool write,
		   int cause, struct error *err)
{
	const char *cure = cause == -ERANGE
				   ? "it is out of range for this access method; amdgpu_regs2 reaches all registers"
			   : cause == -EINVAL && banked ? "check that the card has that bank"
							: "see `dmesg`";

	if (cause == 0)
		return 0;
	return error_set(err, cause, "%s: cannot %s %s: %s: %s", registers->routes.gpu->id, write ? "write" : "read",
			 reg->name, strerror(-cause), cure);
}

static int need_debugfs(const struct registers *registers, const struct asic_register *reg, struct error *err)
{
	const struct error *why = &registers->routes.why_no_debugfs;

	if (reg->placement != ASIC_MAPPED)
		return refuse_unmapped(registers->routes.gpu, reg, err);
	return registers->routes.debugfs ? ACCESS_DEBUGFS : error_set(err, why->code, "%s", why->text);
}

int registers_read(struct registers *registers, const struct asic_register *reg, const struct register_bank *bank,
		   uint32_t *value, struct error *err)
{
	int method = is_banked(bank) ? need_debugfs(registers, reg, err) : registers_route(registers, reg, err);

	if (method < 0)
		return method;

	int ret = method == ACCESS_DEBUGFS
			  ? transfer_by_debugfs(registers, bank, reg->offset, 1, value, false)
			  : registers_read_run(registers, (enum register_access)method, reg->offset, 1, value);

	/* Another kernel's list of allowed registers may be shorter. */
	if (ret == -EFAULT && method == ACCESS_IOCTL && registers->routes.debugfs)
		ret = transfer_by_debugfs(registers, NULL, reg->offset, 1, value, false);
	return explain(registers, reg, is_banked(bank), false, ret, err);
}

int registers_write(struct registers *registers, const struct asic_register *reg, const struct register_bank *bank,
		    uint32_t value, struct error *err)
{
	int method = need_debugfs(registers, reg, err);

	if (method < 0)
		return method;
	return explain(registers, reg, is_banked(bank), true,
		       transfer_by_debugfs(registers, bank, reg->offset, 1, &value, true), err);
}
