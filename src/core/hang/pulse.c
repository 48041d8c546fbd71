#include "core/hang/pulse.h"

#include <amdgpu_drm.h>
#include <radeon_drm.h>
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
	pulse->counter_known = false;
	pulse->context = 0;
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

/* amdgpu's counter misses the resets that keep video memory, and soft recoveries; a context is told of all. */
static bool context_saw_reset(struct pulse *pulse)
{
	union drm_amdgpu_ctx call = { .in = { .op = pulse->context ? AMDGPU_CTX_OP_QUERY_STATE
								   : AMDGPU_CTX_OP_ALLOC_CTX,
					      .ctx_id = pulse->context } };

	if (HOST_CALL(pulse->gpu->host, ioctl, pulse->node, DRM_IOCTL_AMDGPU_CTX, &call) < 0)
		return false;
	if (pulse->context)
		return call.out.state.reset_status != AMDGPU_CTX_NO_RESET;
	pulse->context = call.out.alloc.ctx_id;
	return false;
}

bool pulse_saw_reset(struct pulse *pulse)
{
	struct drm_amdgpu_info request = { .query = AMDGPU_INFO_VRAM_LOST_COUNTER };
	bool amdgpu = pulse->gpu->driver == DRIVER_AMDGPU;
	uint32_t counter = 0;

	if (pulse->node < 0)
		return false;

	int ret = amdgpu ? driver_query(pulse->gpu, pulse->node, &request, &counter, sizeof(counter))
			 : driver_query_radeon(pulse->gpu, pulse->node, RADEON_INFO_GPU_RESET_COUNTER, &counter);
	bool counted = ret >= 0 && pulse->counter_known && counter != pulse->counter;

	if (ret >= 0) {
		pulse->counter = counter;
		pulse->counter_known = true;
	}
	return (amdgpu && context_saw_reset(pulse)) || counted;
}
