#include "core/monitor/reads.h"

#include <errno.h>
#include <string.h>

static bool is_refusal(int code)
{
	return code == -EFAULT || code == -EINVAL || code == -ERANGE || code == -EACCES || code == -EPERM;
}

/* Returns the access method that works, or a negative errno. */
static int try_register(struct registers *registers, const struct asic_register *reg, uint32_t *value)
{
	struct asic_register unlisted = *reg;
	int method = registers_route(registers, reg, NULL);
	int ret = method < 0 ? -EACCES
			     : registers_read_run(registers, (enum register_access)method, reg->offset, 1, value);

	unlisted.by_amdgpu_ioctl = unlisted.by_radeon_ioctl = false;
	if (method == ACCESS_IOCTL && is_refusal(ret))
		return try_register(registers, &unlisted, value);
	return ret < 0 ? ret : method;
}

static void add_to_runs(struct read_runs *runs, struct read_run run)
{
	if (runs->count) {
		struct read_run *last = &runs->run[runs->count - 1];

		if (last->method == run.method && last->first + last->count == run.first &&
		    last->index + last->count == run.index) {
			last->count++;
			return;
		}
	}
	runs->run[runs->count++] = run;
}

static void add_register(struct reads *reads, const struct planned_register *planned, struct read_run run)
{
	add_to_runs(&reads->all, run);
	if (planned->status->group == BITS_GRBM)
		add_to_runs(&reads->status_alone, run);
	if (bit_group_is_light(planned->status->group))
		add_to_runs(&reads->light, run);
}

/* The ioctl lists engines that a small chip lacks. A missing copy engine would read 0, which means busy. */
static int probe_register(struct reads *reads, const struct planned_register *planned, uint32_t index,
			  const struct gpu *gpu, const struct gpu_shape *shape, struct registers *registers)
{
	unsigned instance = (unsigned)planned->status->instance;
	bool no_ring = planned->status->group == BITS_SDMA && instance > 0 && instance >= shape->dma_engines;
	bool missing = (no_ring && gpu->apu) || (planned->status->group == BITS_SHADER_ENGINE &&
						 shape->shader_engines && instance >= shape->shader_engines);
	uint32_t value = 0;
	int method = missing ? ACCESS_AUTO : try_register(registers, &planned->reg, &value);

	if (method < 0 && !is_refusal(method))
		return method;
	if (missing || (no_ring && (value == 0 || value == VALUE_UNKNOWN)))
		reads->why_left_out[index] = "this card has no such engine";
	else if (method < 0)
		reads->why_left_out[index] = "the driver refuses to read this register";
	else
		add_register(reads, planned,
			     (struct read_run){ (enum register_access)method, planned->reg.offset, 1, index });
	return 0;
}

int reads_probe(struct reads *reads, const struct plan *plan, const struct gpu *gpu, struct registers *registers,
		struct error *err)
{
	struct gpu_shape shape;
	int ret = driver_query_shape(gpu, registers_node(registers), &shape, err);

	*reads = (struct reads){ 0 };
	if (ret < 0)
		return ret;
	for (uint32_t i = 0; i < plan->count; i++) {
		ret = probe_register(reads, &plan->registers[i], i, gpu, &shape, registers);
		if (ret < 0)
			return error_set(err, ret, "%s: cannot read %s: %s: see `dmesg`", gpu->id,
					 plan->registers[i].reg.name, strerror(-ret));
	}
	if (!reads->all.count || (plan->status_index >= 0 && reads->why_left_out[plan->status_index])) {
		size_t index = plan->status_index < 0 ? 0 : (size_t)plan->status_index;

		return error_set(err, -ENOTSUP, "%s: cannot sample %s: %s: --power passive reads the sensors alone",
				 gpu->id, plan->registers[index].reg.name, reads->why_left_out[index]);
	}
	/* With --metrics, the plan may have nothing that a light sample is made of. */
	if (!reads->light.count)
		reads->light = reads->all;
	reads->light_share = reads->light.count <= LIGHT_CALLS_MAX || !reads->status_alone.count
				     ? 1
				     : (LIGHT_CALLS_MAX - 1.0) / (double)reads->light.count;
	return 0;
}

int reads_fetch(const struct read_runs *runs, struct registers *registers, uint32_t *values)
{
	int ret = 0;

	for (const struct read_run *run = runs->run; run < runs->run + runs->count && ret == 0; run++)
		ret = registers_read_run(registers, run->method, run->first, run->count, values + run->index);
	return ret;
}
