#include "core/hang/status_freeze.h"

#include <string.h>

#define GUI_ACTIVE (UINT32_C(1) << 31) /* Of GRBM_STATUS, in every generation. */

void status_freeze_init(struct status_freeze *status_freeze, const struct gpu *gpu, bool reads_registers)
{
	static const char *const names[PULSE_REGISTERS] = { "GRBM_STATUS", "GRBM_STATUS2", "GRBM_STATUS_SE0" };

	*status_freeze = (struct status_freeze){ .gpu = gpu, .node = -1, .frozen_ns = NEVER };
	while (status_freeze->reg_count < PULSE_REGISTERS &&
	       asic_find_register(&gpu->asic, names[status_freeze->reg_count],
				  &status_freeze->reg[status_freeze->reg_count]))
		status_freeze->reg_count++;
	status_freeze->reads_registers = reads_registers && status_freeze->reg_count;
}

void status_freeze_open(struct status_freeze *status_freeze)
{
	if (status_freeze->node >= 0)
		return;
	if (status_freeze->reads_registers &&
	    registers_open(status_freeze->gpu, ACCESS_IOCTL, false, &status_freeze->registers, NULL) < 0)
		status_freeze->registers = NULL;
	status_freeze->node = status_freeze->registers ? registers_node(status_freeze->registers)
						       : driver_open_node(status_freeze->gpu, NULL);
}

void status_freeze_close(struct status_freeze *status_freeze)
{
	if (status_freeze->registers)
		registers_close(status_freeze->registers);
	else if (status_freeze->node >= 0)
		HOST_CALL(status_freeze->gpu->host, close, status_freeze->node);
	status_freeze->registers = NULL;
	status_freeze->node = -1;
	status_freeze->frozen_ns = NEVER;
	status_freeze->changes++;
	status_freeze->resets = (struct reset_detector){ 0 };
}

void status_freeze_sample(struct status_freeze *status_freeze)
{
	uint32_t value[PULSE_REGISTERS] = { 0 };

	for (size_t i = 0; status_freeze->registers && i < status_freeze->reg_count; i++)
		if (registers_read(status_freeze->registers, &status_freeze->reg[i], NULL, &value[i], NULL) < 0)
			return;

	bool busy = value[0] & GUI_ACTIVE && value[0] != UINT32_MAX;

	if (busy && status_freeze->frozen_ns != NEVER && !memcmp(value, status_freeze->value, sizeof(value)))
		return;
	memcpy(status_freeze->value, value, sizeof(value));
	status_freeze->frozen_ns = busy ? host_now(status_freeze->gpu->host) : NEVER;
	status_freeze->changes++;
}

bool status_freeze_saw_reset(struct status_freeze *status_freeze)
{
	struct reset_news news;

	return reset_check(&status_freeze->resets, status_freeze->gpu, status_freeze->node, &news) == 0 &&
	       (news.begun || news.counted);
}
