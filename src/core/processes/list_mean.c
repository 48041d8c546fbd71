#include "core/processes/list_mean.h"

#include <math.h>

#include "base/memory.h"
#include "core/processes/scanner.h"

/* With more than this many in a row, further processes that have ended are left out. */
#define PROCESSES_MAX 512

/* NAN only if both are. */
static void mix(double *value, double weight, double earlier, double earlier_weight)
{
	if (!isnan(*value) || !isnan(earlier))
		*value = fmax(*value, 0) * weight + fmax(earlier, 0) * earlier_weight;
}

static void mix_shares(struct process *process, double weight, const struct process *earlier, double earlier_weight)
{
	for (size_t engine = 0; engine < ENGINE_COUNT; engine++)
		mix(&process->engine_pct[engine], weight, earlier->engine_pct[engine], earlier_weight);
	mix(&process->compute_units, weight, earlier->compute_units, earlier_weight);
}

static struct process *find(const struct process_list *list, const struct process *wanted)
{
	for (struct process *process = list->process; process < list->process + list->count; process++)
		if (process->pid == wanted->pid && process->has_host_pid == wanted->has_host_pid &&
		    (process->started == wanted->started || !process->started || !wanted->started))
			return process;
	return NULL;
}

void process_list_average(struct process_list *list, double seconds, const struct process_list *earlier,
			  double earlier_s)
{
	double weight = seconds / (seconds + earlier_s);

	for (struct process *process = list->process; process < list->process + list->count; process++) {
		const struct process *old = find(earlier, process);

		mix_shares(process, weight, old ?: process, old ? 1 - weight : 0);
		if (!old)
			continue;
		process->vram_mib = fmax(process->vram_mib, old->vram_mib);
		process->gtt_mib = fmax(process->gtt_mib, old->gtt_mib);
		process->rocm |= old->rocm;
		process->user_queue |= old->user_queue;
	}
	for (size_t i = 0; i < earlier->count && list->count < PROCESSES_MAX; i++) {
		const struct process *old = &earlier->process[i];

		if (find(list, old))
			continue;

		struct process *ended = ARRAY_APPEND(list->process, list->count, list->capacity);

		*ended = *old;
		mix_shares(ended, 0, old, 1 - weight);
	}
	scanner_sort(list);
}
