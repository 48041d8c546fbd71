/* Register access by ioctl, debugfs or MMIO behind one interface. An open handle keeps the card from suspending only
 * while it is used; closing it wakes the card. One thread at a time. Offsets are in dwords. */
#pragma once
#include "core/device/driver.h"

enum register_access { ACCESS_AUTO, ACCESS_IOCTL, ACCESS_DEBUGFS, ACCESS_MMIO };
extern const char *const register_access_names[4];

#define BANK_ALL UINT32_MAX

/* Selects an instance of a banked register. */
struct register_bank {
	bool by_grbm, by_srbm; /* At most one. */
	uint32_t se, sh, instance; /* By GRBM; each may be BANK_ALL. */
	uint32_t me, pipe, queue, vmid; /* By SRBM. */
	uint32_t xcc; /* Affects only the bank: the register must also come from that XCC's map (blocks.h). */
};

/* The access methods available to this user. */
struct register_routes {
	const struct gpu *gpu;
	enum register_access access;
	bool debugfs;
	struct error why_no_debugfs;
};

/* Fails if the chip is unknown or the requested method is unavailable. Never wakes the card. */
int register_routes_survey(struct register_routes *routes, const struct gpu *gpu, enum register_access access,
			   struct error *err);
/* The safest available method for the register: never ACCESS_AUTO. Negative, with the reason, if there is none. */
int register_routes_choose(const struct register_routes *routes, const struct asic_register *reg, struct error *err);

struct registers;

/* Fails if the requested method is unavailable. ACCESS_AUTO needs the device node, and adds debugfs where it can. */
int registers_open(const struct gpu *gpu, enum register_access access, bool writable, struct registers **out,
		   struct error *err);
void registers_close(struct registers *registers);
/* The device node, for driver_query(). */
int registers_node(const struct registers *registers);

/* As register_routes_choose(). */
int registers_route(const struct registers *registers, const struct asic_register *reg, struct error *err);
/* Adjacent registers in one call, for the sampler: no message, no allocation. */
int registers_read_run(struct registers *registers, enum register_access method, uint32_t first, uint32_t count,
		       uint32_t *values);

/* `bank` may be NULL. A bank, and any write, needs debugfs. */
int registers_read(struct registers *registers, const struct asic_register *reg, const struct register_bank *bank,
		   uint32_t *value, struct error *err);
int registers_write(struct registers *registers, const struct asic_register *reg, const struct register_bank *bank,
		    uint32_t value, struct error *err);

/* Disables GFXOFF for at least the next 50 ms; this cannot outlive the process. Repeated calls are cheap. The reads and
 * writes above call it; call it before each read of another debugfs file that touches the GPU. */
int registers_hold_power(struct registers *registers);
