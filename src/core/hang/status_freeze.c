#include "core/hang/status_freeze.h"

#include <string.h>

#include "base/memory.h"
#include "core/device/blocks.h"

/* Of GRBM_STATUS, in every generation. */
#define GUI_ACTIVE (UINT32_C(1) << 31)
#define SPI_BUSY (UINT32_C(1) << 22)

/* Sampling begins once other signs show work, so the work is about this much older. */
#define NOTICE_DELAY_NS (400 * MILLISECOND)

static size_t find_registers(const struct asic *map, struct xcc_status *xcc)
{
	static const char *const names[FREEZE_REGISTERS] = { "GRBM_STATUS", "GRBM_STATUS2", "GRBM_STATUS_SE0" };
	size_t count = 0;

	while (count < FREEZE_REGISTERS && asic_find_register(map, names[count], &xcc->reg[count]))
		count++;
	return count;
}

static void forget_samples(struct status_freeze *freeze)
{
	for (size_t i = 0; i < SHAPE_XCCS_MAX; i++)
		freeze->xcc[i].frozen_ns = freeze->xcc[i].unbroken_ns = NEVER;
	freeze->asked_ns = freeze->sampled_ns = 0;
}

void status_freeze_init(struct status_freeze *freeze, const struct gpu *gpu, bool reads_registers)
{
	struct asic map = gpu->asic;

	*freeze = (struct status_freeze){ .gpu = gpu, .node = -1, .xcc_count = 1 };
	freeze->reg_count = find_registers(&map, freeze->xcc);
	freeze->reads_registers = reads_registers && freeze->reg_count;
	while (freeze->reads_registers && freeze->xcc_count < MIN(block_copies(gpu, ASIC_IP_GC), SHAPE_XCCS_MAX) &&
	       block_choose(gpu, ASIC_IP_GC, (unsigned)freeze->xcc_count, &map))
		find_registers(&map, &freeze->xcc[freeze->xcc_count++]);
	forget_samples(freeze);
}

void status_freeze_open(struct status_freeze *freeze)
{
	enum register_access access = freeze->xcc_count > 1 ? ACCESS_AUTO : ACCESS_IOCTL;

	if (freeze->node >= 0)
		return;
	if (freeze->reads_registers && registers_open(freeze->gpu, access, false, &freeze->registers, NULL) < 0)
		freeze->registers = NULL;
	freeze->node = freeze->registers ? registers_node(freeze->registers) : driver_open_node(freeze->gpu, NULL);
}

void status_freeze_close(struct status_freeze *freeze)
{
	if (freeze->registers)
		registers_close(freeze->registers);
	else if (freeze->node >= 0)
		HOST_CALL(freeze->gpu->host, close, freeze->node);
	freeze->registers = NULL;
	freeze->node = -1;
	freeze->resets = (struct reset_detector){ 0 };
	forget_samples(freeze);
}

static void sample_xcc(struct status_freeze *freeze, struct xcc_status *xcc, int64_t delay_ns)
{
	uint32_t value[FREEZE_REGISTERS] = { 0 };

	for (size_t i = 0; i < freeze->reg_count; i++)
		if (registers_read(freeze->registers, &xcc->reg[i], NULL, &value[i], NULL) < 0)
			return;

	bool busy = value[0] & GUI_ACTIVE && value[0] != UINT32_MAX;

	if (busy && xcc->frozen_ns != NEVER && !memcmp(value, xcc->value, sizeof(value)))
		return;
	bool unbroken = busy && value[0] & SPI_BUSY && xcc_status_has_waves(xcc);

	memcpy(xcc->value, value, sizeof(value));
	xcc->frozen_ns = busy ? host_now(freeze->gpu->host) - delay_ns : NEVER;
	if (!unbroken)
		xcc->unbroken_ns = xcc->frozen_ns;
}

void status_freeze_sample(struct status_freeze *freeze)
{
	int64_t now_ns = host_now(freeze->gpu->host);
	int64_t delay_ns = now_ns - freeze->sampled_ns > NOTICE_DELAY_NS ? NOTICE_DELAY_NS : 0;

	for (size_t i = 0; freeze->registers && i < freeze->xcc_count; i++)
		sample_xcc(freeze, &freeze->xcc[i], delay_ns);
	freeze->asked_ns = now_ns;
	freeze->sampled_ns = host_now(freeze->gpu->host);
}

const struct xcc_status *status_freeze_longest(const struct status_freeze *freeze)
{
	const struct xcc_status *longest = freeze->xcc;

	for (size_t i = 1; i < freeze->xcc_count; i++)
		if (freeze->xcc[i].unbroken_ns < longest->unbroken_ns)
			longest = &freeze->xcc[i];
	return longest;
}

bool xcc_status_has_waves(const struct xcc_status *xcc)
{
	return xcc->unbroken_ns != NEVER && xcc->value[0] & SPI_BUSY;
}

unsigned status_freeze_count_resets(struct status_freeze *freeze)
{
	struct reset_news news;

	return reset_check(&freeze->resets, freeze->gpu, freeze->node, &news) == 0 ? news.begun : 0;
}
