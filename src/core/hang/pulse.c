#include "core/hang/pulse.h"

#include <string.h>

#define GUI_ACTIVE (UINT32_C(1) << 31) /* Of GRBM_STATUS, in every generation. */

void pulse_init(struct pulse *pulse, const struct gpu *gpu, bool reads_registers)
{
	static const char *const names[PULSE_REGISTERS] = { "GRBM_STATUS", "GRBM_STATUS2", "GRBM_STATUS_SE0" };

	*pulse = (struct pulse){ .gpu = gpu, .node = -1, .frozen_ns = NEVER };
	while (pulse->reg_count < PULSE_REGISTERS &&
	       asic_find_register(&gpu->asic, names[pulse->reg_count], &pulse->reg[pulse->reg_count]))
		pulse->reg_count++;
	pulse->reads_registers = reads_registers && pulse->reg_count;
}

void pulse_open(struct pulse *pulse)
{
	if (pulse->node >= 0)
		return;
	if (pulse->reads_registers && registers_open(pulse->gpu, ACCESS_IOCTL, false, &pulse->registers, NULL) < 0)
		pulse->registers = NULL;
	pulse->node = pulse->registers ? registers_node(pulse->registers) : driver_open_node(pulse->gpu, NULL);
}

void pulse_close(struct pulse *pulse)
{
	if (pulse->registers)
		registers_close(pulse->registers);
	else if (pulse->node >= 0)
		HOST_CALL(pulse->gpu->host, close, pulse->node);
	pulse->registers = NULL;
	pulse->node = -1;
	pulse->frozen_ns = NEVER;
	pulse->changes++;
	pulse->resets = (struct reset_detector){ 0 };
}

void pulse_sample(struct pulse *pulse)
{
	uint32_t value[PULSE_REGISTERS] = { 0 };

	for (size_t i = 0; pulse->registers && i < pulse->reg_count; i++)
		if (registers_read(pulse->registers, &pulse->reg[i], NULL, &value[i], NULL) < 0)
			return;

	bool busy = value[0] & GUI_ACTIVE && value[0] != UINT32_MAX;

	if (busy && pulse->frozen_ns != NEVER && !memcmp(value, pulse->value, sizeof(value)))
		return;
	memcpy(pulse->value, value, sizeof(value));
	pulse->frozen_ns = busy ? host_now(pulse->gpu->host) : NEVER;
	pulse->changes++;
}

bool pulse_saw_reset(struct pulse *pulse)
{
	struct reset_news news;

	return reset_check(&pulse->resets, pulse->gpu, pulse->node, &news) == 0 && (news.begun || news.counted);
}
