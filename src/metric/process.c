#include "metric/process.h"

#include <stdlib.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "metric/row.h"

const char *const engine_names[ENGINE_COUNT] = { "gfx", "compute", "dma", "decode", "encode", "jpeg", "vpe", "codec" };

double process_video_pct(const struct process *process)
{
	const double *pct = process->engine_pct;

	/* Older logs lack the first, and newer chips the others. */
	return fmax(pct[ENGINE_CODEC], pct[ENGINE_DECODE] + pct[ENGINE_ENCODE]) + pct[ENGINE_JPEG] + pct[ENGINE_VPE];
}

bool process_bypasses(const struct process *process, enum engine engine)
{
	if (engine == ENGINE_GFX)
		return process->user_queue;
	return (engine == ENGINE_COMPUTE || engine == ENGINE_DMA) && process_is_unaccounted(process);
}

bool process_is_unaccounted(const struct process *process)
{
	return process->rocm || process->user_queue;
}

double process_unaccounted_pct(const struct row *row, const struct process *process)
{
	const struct process_list *list = row->processes;
	double pct = row_get(row, METRIC_GPU_BUSY);

	if (!process_is_unaccounted(process))
		return 0;
	/* An idle ROCm queue can hold GUI_ACTIVE set, so only time with shaders counts. */
	if (!process->user_queue)
		pct = row_get(row, METRIC_BREAKDOWN_TEXTURE) + row_get(row, METRIC_BREAKDOWN_SHADER);
	if (isnan(pct))
		return row_state_is_rest(row->state) ? 0 : NAN;
	for (size_t i = 0; i < list->count; i++)
		pct -= fmax(list->process[i].engine_pct[ENGINE_GFX], 0) +
		       fmax(list->process[i].engine_pct[ENGINE_COMPUTE], 0);
	return fmax(pct, 0);
}

struct process_figure process_share(const struct row *row, const struct process *process, enum engine engine)
{
	const struct process_list *list = row->processes;
	struct process_figure measured = { process->engine_pct[engine], false };
	size_t unaccounted = 0;

	if (!process_is_unaccounted(process) || engine != (process->user_queue ? ENGINE_GFX : ENGINE_COMPUTE))
		return measured;
	for (size_t i = 0; i < list->count; i++)
		unaccounted += process_is_unaccounted(&list->process[i]);

	double rest_pct = process_unaccounted_pct(row, process);

	if (unaccounted > 1 || isnan(rest_pct))
		return measured;
	return (struct process_figure){ fmax(measured.value, 0) + rest_pct, true };
}

double process_list_top_thread_pct(const struct process_list *list)
{
	double top_pct = NAN, hidden_pct = 0;

	for (size_t i = 0; i < list->count; i++) {
		const struct process *process = &list->process[i];

		top_pct = fmax(top_pct, process->top_thread_pct);
		if (isnan(process->top_thread_pct))
			hidden_pct = fmax(hidden_pct, process->cpu_pct);
	}
	return fmin(hidden_pct, 100) > top_pct ? NAN : top_pct;
}

const char *process_list_hint(const struct process_list *list)
{
	return list->read_as_root ? "root needs CAP_SYS_PTRACE for that" : "root can read them";
}

const char *process_tag(const struct process *process)
{
	if (process->has_host_pid)
		return "ROCm, host's pid";
	return process->rocm ? "ROCm" : process->user_queue ? "user queue" : NULL;
}

struct process_list *process_list_copy(const struct process_list *list)
{
	struct process_list *copy = memory_copy(list, sizeof(*list));

	copy->process = memory_copy(list->process, list->count * sizeof(*list->process));
	copy->capacity = list->count;
	return copy;
}

void process_list_free(struct process_list *list)
{
	if (list)
		free(list->process);
	free(list);
}

struct json_object *process_list_json(const struct process_list *list)
{
	struct json_object *array = json_object_new_array();
	char key[32];

	for (size_t i = 0; i < list->count; i++) {
		const struct process *process = &list->process[i];
		struct json_object *object = json_push(array, json_object_new_object());

		json_set(object, "pid", json_object_new_int(process->pid));
		if (process->started)
			json_set(object, "start_ticks", json_object_new_uint64(process->started));
		json_set(object, "name", json_new_text(process->name));
		for (size_t engine = 0; engine < ENGINE_COUNT; engine++)
			json_set(object, text_format(key, sizeof(key), "%s_pct", engine_names[engine]),
				 json_new_number(process->engine_pct[engine]));
		json_set(object, "vram_mib", json_new_number(process->vram_mib));
		json_set(object, "gtt_mib", json_new_number(process->gtt_mib));
		json_set(object, "cpu_pct", json_new_number(process->cpu_pct));
		json_set(object, "top_thread_pct", json_new_number(process->top_thread_pct));
		json_set(object, "top_thread", json_new_text(*process->top_thread ? process->top_thread : NULL));
		json_set(object, "rss_mib", json_new_number(process->rss_mib));
		json_set(object, "container", json_new_text(*process->container ? process->container : NULL));
		json_set(object, "rocm", json_object_new_boolean(process->rocm));
		json_set(object, "user_queue", json_object_new_boolean(process->user_queue));
		json_set(object, "pid_is_hosts", json_object_new_boolean(process->has_host_pid));
	}
	return array;
}
