#include "core/hang/status_freeze.h"

#include <string.h>

#define GUI_ACTIVE (UINT32_C(1) << 31) /* Of GRBM_STATUS, in every generation. */

void status_freeze_init(struct status_freeze *freeze, const struct gpu *gpu, bool reads_registers)
{
	static const char *const names[FREEZE_REGISTERS] = { "GRBM_STATUS", "GRBM_STATUS2", "GRBM_STATUS_SE0" };

	*freeze = (struct status_freeze){ .gpu = gpu, .node = -1, .frozen_ns = NEVER };
	while (freeze->reg_count < FREEZE_REGISTERS &&
	       asic_find_register(&gpu->asic, names[freeze->reg_count], &freeze->reg[freeze->reg_count]))
		freeze->reg_count++;
	freeze->reads_registers = reads_registers && freeze->reg_count;
}

void status_freeze_open(struct status_freeze *freeze)
{
	if (freeze->node >= 0)
		return;
	if (freeze->reads_registers && registers_open(freeze->gpu, ACCESS_IOCTL, false, &freeze->registers, NULL) < 0)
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
	freeze->frozen_ns = NEVER;
	freeze->changes++;
	freeze->resets = (struct reset_detector){ 0 };
}

void status_freeze_sample(struct status_freeze *freeze)
{
	uint32_t value[FREEZE_REGISTERS] = { 0 };

	for (size_t i = 0; freeze->registers && i < freeze->reg_count; i++)
		if (registers_read(freeze->registers, &freeze->reg[i], NULL, &value[i], NULL) < 0)
			return;

	bool busy = value[0] & GUI_ACTIVE && value[0] != UINT32_MAX;

	if (busy && freeze->frozen_ns != NEVER && !memcmp(value, freeze->value, sizeof(value)))
		return;
	memcpy(freeze->value, value, sizeof(value));
	freeze->frozen_ns = busy ? host_now(freeze->gpu->host) : NEVER;
	freeze->changes++;
}

bool status_freeze_saw_reset(struct status_freeze *freeze)
{
	struct reset_news news;

	return reset_check(&freeze->resets, freeze->gpu, freeze->node, &news) == 0 && (news.begun || news.counted);
}
