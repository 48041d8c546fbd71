#include "log/processes/usage.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "metric/rest.h"

#define TIMED_SHARE_MIN 0.05

bool usage_same_process(const struct process_usage *a, const struct process_usage *b)
{
	if (a->pid != b->pid)
		return false;
	if (a->started && b->started)
		return a->started == b->started;
	return !strcmp(a->name, b->name) && !strcmp(a->container, b->container);
}

bool usage_is_timed(const struct process_usage *usage)
{
	return usage->gpu_s >= TIMED_SHARE_MIN * usage->untimed_s;
}

void usage_add(struct process_usage *sum, const struct process_usage *more)
{
	sum->cards |= more->cards;
	sum->gpu_s = number_sum_known(sum->gpu_s, more->gpu_s);
	sum->energy_j = number_sum_known(sum->energy_j, more->energy_j);
	sum->peak_vram_mib = fmax(sum->peak_vram_mib, more->peak_vram_mib);
	sum->untimed_s += more->untimed_s;
	sum->estimated |= more->estimated;
}

static int most_used_first(const void *left, const void *right)
{
	const struct process_usage *a = left, *b = right;
	double order = number_sum_known(b->gpu_s, b->untimed_s) - number_sum_known(a->gpu_s, a->untimed_s);

	if (order == 0)
		order = fmax(b->peak_vram_mib, 0) - fmax(a->peak_vram_mib, 0);
	if (order == 0)
		order = a->pid - b->pid;
	return (order > 0) - (order < 0);
}

void usage_table_sort(struct usage_table *table)
{
	if (table->count)
		qsort(table->process, table->count, sizeof(*table->process), most_used_first);
}

static void add_to_others(struct usage_table *table, const struct process_usage *usage)
{
	if (!table->other_count++)
		table->others = (struct process_usage){ .gpu_s = NAN, .energy_j = NAN, .peak_vram_mib = NAN };
	usage_add(&table->others, usage);
}

void usage_table_add(struct usage_table *table, const struct process_usage *usage)
{
	if (!usage->pid) {
		add_to_others(table, usage);
		return;
	}
	for (size_t i = table->count; i--;) {
		struct process_usage *known = &table->process[i];

		if (known->cards != usage->cards || !usage_same_process(known, usage))
			continue;
		usage_add(known, usage);
		known->started = known->started ?: usage->started;
		memcpy(known->name, usage->name, sizeof(known->name));
		return;
	}
	if (table->count >= USAGE_PROCESSES_MAX) {
		usage_table_sort(table);
		while (table->count > USAGE_PROCESSES_MAX / 2)
			add_to_others(table, &table->process[--table->count]);
	}
	*ARRAY_APPEND(table->process, table->count, table->capacity) = *usage;
}

static struct process_usage identity_of(const struct process *process)
{
	struct process_usage usage = { .pid = process->pid, .started = process->started };

	text_copy(usage.name, sizeof(usage.name), process->name);
	text_copy(usage.container, sizeof(usage.container), process->container);
	return usage;
}

const struct process_usage *usage_table_find(const struct usage_table *table, const struct process *process)
{
	struct process_usage wanted = identity_of(process);

	for (size_t i = 0; i < table->count; i++)
		if (usage_same_process(&table->process[i], &wanted))
			return &table->process[i];
	return NULL;
}

void usage_table_keep_listed(struct usage_table *table, const struct process_list *list)
{
	struct usage_table kept = { 0 };

	for (size_t i = 0; i < list->count; i++) {
		const struct process_usage *usage = usage_table_find(table, &list->process[i]);

		if (usage)
			*ARRAY_APPEND(kept.process, kept.count, kept.capacity) = *usage;
	}
	usage_table_clear(table);
	*table = kept;
}

void usage_table_clear(struct usage_table *table)
{
	free(table->process);
	*table = (struct usage_table){ 0 };
}

/* What the kernel timed. Its engines work side by side, so their times are not added up. */
static double timed_pct(const struct process *process)
{
	const double *pct = process->engine_pct;
	double most = fmax(number_sum_known(pct[ENGINE_GFX], pct[ENGINE_COMPUTE]), pct[ENGINE_DMA]);

	for (enum engine engine = ENGINE_DECODE; engine < ENGINE_COUNT; engine++)
		most = fmax(most, pct[engine]);
	return isnan(most) ? NAN : CLAMP(most, 0, 100);
}

static double mean_of(struct mean_load load)
{
	return load.seconds > 0 ? load.sum / load.seconds : NAN;
}

/* The load that the kernel's times do not explain, and the processes that may have caused it. */
struct untimed_load {
	double pct, compute_units;
	size_t suspects;
};

static struct untimed_load find_untimed_load(const struct usage_meter *meter)
{
	struct untimed_load load = { 0 };
	bool user_queues = false;
	double timed = 0;

	for (size_t i = 0; i < meter->list->count; i++) {
		const struct process *process = &meter->list->process[i];

		timed += fmax(process->engine_pct[ENGINE_GFX], 0) + fmax(process->engine_pct[ENGINE_COMPUTE], 0);
		user_queues |= process->user_queue;
		if (process_is_unaccounted(process)) {
			load.suspects++;
			load.compute_units += process->compute_units;
		}
	}
	/* An idle ROCm queue can hold GUI_ACTIVE set, so the time with shaders is the better figure. */
	load.pct = mean_of(user_queues || meter->shaders.seconds == 0 ? meter->busy : meter->shaders) - timed;
	if (load.pct < 0)
		load.pct = 0;
	return load;
}

static struct process_usage usage_of(const struct usage_meter *meter, const struct process *process,
				     const struct untimed_load *load)
{
	struct process_usage usage = identity_of(process);
	double pct = timed_pct(process);

	usage.cards = meter->cards;
	usage.peak_vram_mib = process->vram_mib;
	if (process_is_unaccounted(process)) {
		double part = load->suspects == 1 || load->pct == 0 ? 1 : process->compute_units / load->compute_units;

		usage.estimated = isfinite(part * load->pct);
		if (usage.estimated)
			pct = fmin(fmax(pct, 0) + part * load->pct, 100);
		else
			usage.untimed_s = meter->seconds * (isnan(load->pct) ? 1 : load->pct / 100);
	}
	usage.gpu_s = meter->seconds * pct / 100;
	return usage;
}

static void forget_rows(struct usage_meter *meter)
{
	meter->seconds = meter->joules = 0;
	meter->has_energy = false;
	meter->busy = meter->shaders = (struct mean_load){ 0 };
}

static void count_list(struct usage_meter *meter, struct usage_table *table)
{
	const struct process_list *list = meter->list;
	struct untimed_load load = find_untimed_load(meter);
	double all_s = 0;

	for (size_t i = 0; i < list->count; i++)
		all_s += fmax(usage_of(meter, &list->process[i], &load).gpu_s, 0);
	/* Work that no listed process did keeps its share of the energy. */
	all_s = fmax(all_s, meter->seconds * mean_of(meter->busy) / 100);
	for (size_t i = 0; i < list->count; i++) {
		struct process_usage usage = usage_of(meter, &list->process[i], &load);

		usage.energy_j = !meter->has_energy ? NAN : meter->joules * usage.gpu_s / (all_s > 0 ? all_s : 1);
		usage_table_add(table, &usage);
	}
	forget_rows(meter);
}

static void add_load(struct mean_load *load, double pct, double seconds)
{
	if (!isfinite(pct))
		return;
	load->sum += pct * seconds;
	load->seconds += seconds;
}

static double energy_of(struct usage_meter *meter, const struct row *row)
{
	double joules = row_get(row, METRIC_ENERGY_GPU), power_w = row_get(row, METRIC_POWER_GPU);

	if (!isnan(power_w)) {
		meter->power_w = power_w;
		meter->power_ns = row->mono_ns;
	}
	if (!isnan(joules) || !meter->power_ns || row->mono_ns - meter->power_ns > POWER_HOLDS_NS)
		return joules;
	return meter->power_w * seconds_of(row->interval_ns) * (1 - rest_state_share(row, STATE_ASLEEP));
}

static bool list_is_overdue(const struct usage_meter *meter)
{
	return meter->seconds > seconds_of(READING_HOLDS_NS);
}

void usage_meter_add(struct usage_meter *meter, const struct row *row, struct usage_table *table)
{
	double seconds = seconds_of(row->interval_ns), joules = energy_of(meter, row);
	double busy = row_get(row, METRIC_GPU_BUSY);

	if (list_is_overdue(meter)) {
		process_list_free(meter->list);
		meter->list = NULL;
		forget_rows(meter);
	}
	if (isnan(busy))
		busy = row_state_is_rest(row->state) ? 0 : row_get(row, METRIC_DRIVER_BUSY);
	add_load(&meter->busy, busy, seconds);
	add_load(&meter->shaders,
		 busy == 0 ? 0 : row_get(row, METRIC_BREAKDOWN_TEXTURE) + row_get(row, METRIC_BREAKDOWN_SHADER),
		 row->columns->column_of[METRIC_BREAKDOWN_SHADER] < 0 ? 0 : seconds);
	meter->seconds += seconds;
	meter->joules += fmax(joules, 0);
	meter->has_energy |= !isnan(joules);
	if (!row->processes)
		return;
	process_list_free(meter->list);
	meter->list = process_list_copy(row->processes);
	count_list(meter, table);
}

void usage_meter_finish(struct usage_meter *meter, struct usage_table *table)
{
	if (meter->list && meter->seconds > 0 && !list_is_overdue(meter))
		count_list(meter, table);
	process_list_free(meter->list);
	*meter = (struct usage_meter){ .cards = meter->cards };
}
