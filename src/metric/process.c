#include "metric/process.h"

#include <stdlib.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"

const char *const engine_names[ENGINE_COUNT] = { "gfx", "compute", "dma", "decode", "encode", "jpeg", "vpe" };

double process_video_pct(const struct process *process)
{
	const double *pct = process->engine_pct;

	return pct[ENGINE_DECODE] + pct[ENGINE_ENCODE] + pct[ENGINE_JPEG] + pct[ENGINE_VPE];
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
		json_set(object, "name", json_new_text(process->name));
		for (size_t engine = 0; engine < ENGINE_COUNT; engine++)
			json_set(object, text_format(key, sizeof(key), "%s_pct", engine_names[engine]),
				 json_new_number(process->engine_pct[engine]));
		json_set(object, "vram_mib", json_new_number(process->vram_mib));
		json_set(object, "gtt_mib", json_new_number(process->gtt_mib));
		json_set(object, "rocm", json_object_new_boolean(process->rocm));
	}
	return array;
}
