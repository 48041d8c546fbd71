#include "core/monitor/assembly.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "core/monitor/tally.h"

/* Longer than any resume from runtime suspend that a read might wait for. */
#define BLOCKED_MEANS_RESET_NS (1500 * MILLISECOND)
/* Enough to bridge a slow reading, but not the pause in which a card is left to fall asleep. */
#define POWER_VALID_NS (4 * SECOND)
/* Signs of a reset that come closer together than this, which is over two readings, are of the same one. */
#define SAME_RESET_NS (2500 * MILLISECOND)
#define RESET_UNDER_WAY "the driver is resetting the GPU"

struct assembly {
	struct assembly_setup setup;
	struct tally tally;
	struct row *row; /* Being filled. */
	double *weight;
	double power_w, joules, joules_seconds;
	int64_t power_ns, rested_ns;
	struct sampler_counts counts;
	bool unpowered;
	int64_t same_reset_until_ns;
	enum row_state state; /* Of the last row. */
};

struct assembly *assembly_new(const struct assembly_setup *setup)
{
	struct assembly *assembly = memory_new(1, sizeof(*assembly));

	assembly->setup = *setup;
	assembly->row = row_new(setup->columns);
	assembly->weight = memory_new(setup->columns->count, sizeof(*assembly->weight));
	assembly->power_w = NAN;
	return assembly;
}

void assembly_free(struct assembly *assembly)
{
	if (!assembly)
		return;
	row_free(assembly->row);
	free(assembly->weight);
	free(assembly);
}

static void fold_values(struct assembly *assembly, const struct row *reading)
{
	const struct columns *columns = assembly->setup.columns;
	double seconds = seconds_of(MAX(reading->interval_ns, 1));

	for (size_t i = 0; i < columns->count; i++) {
		double value = reading->value[i], *folded = &assembly->row->value[i];
		enum metric_fold fold = columns->metric[i]->fold;

		if (isnan(value))
			continue;
		assembly->weight[i] += seconds;
		if (isnan(*folded) || fold == FOLD_LAST)
			*folded = value;
		else if (fold == FOLD_MEAN)
			*folded += (value - *folded) * seconds / assembly->weight[i];
		else
			*folded = fold == FOLD_SUM ? *folded + value : fmax(*folded, value);
	}
}

/* Returns whether this is the first sign of a reset, and so its event. */
static bool tell_reset(struct assembly *assembly, int64_t at_ns, const char *words)
{
	bool first = at_ns >= assembly->same_reset_until_ns;

	assembly->same_reset_until_ns = MAX(assembly->same_reset_until_ns, at_ns + SAME_RESET_NS);
	if (first)
		row_add_event(assembly->row, "reset: %s", words);
	return first;
}

static void fold_reset(struct assembly *assembly, struct row *reading)
{
	const char *cost = dict_get(&reading->details, SENSORS_RESET);

	if (reading->state == STATE_RESET)
		tell_reset(assembly, reading->mono_ns, RESET_UNDER_WAY);
	if (cost && !tell_reset(assembly, reading->mono_ns, *cost ? cost : "the driver counted one") && *cost)
		row_add_event(assembly->row, "recovered: %s", cost);
	dict_remove(&reading->details, SENSORS_RESET);
}

static void fold_reading(struct assembly *assembly, struct row *reading)
{
	struct row *row = assembly->row;
	double power_w = row_get(reading, METRIC_POWER_GPU);

	fold_values(assembly, reading);
	fold_reset(assembly, reading);
	row_join_events(row, reading->event);
	row->readings += reading->readings;
	dict_update(&row->details, &reading->details);
	dict_update(&row->absent, &reading->absent);
	if (reading->processes) {
		process_list_free(row->processes);
		row->processes = reading->processes;
		reading->processes = NULL;
	}
	if (!isnan(power_w)) {
		assembly->power_w = power_w;
		assembly->power_ns = reading->mono_ns;
		assembly->joules += power_w * seconds_of(reading->interval_ns);
		assembly->joules_seconds += seconds_of(reading->interval_ns);
	}
}

void assembly_gather(struct assembly *assembly, int64_t begin_ns, int64_t until_ns)
{
	struct sampler *sampler = assembly->setup.sampler;

	for (const struct sample *sample; sampler && (sample = sampler_peek(sampler)) && sample->time_ns < until_ns;) {
		if (sample->time_ns >= begin_ns)
			tally_add(&assembly->tally, assembly->setup.plan, sample->value);
		sampler_pop(sampler);
	}
	for (struct row *reading; (reading = probe_take(assembly->setup.probe, until_ns)); row_free(reading))
		fold_reading(assembly, reading);
}

static double energy_j(const struct assembly *assembly, const struct row *row)
{
	double interval_s = seconds_of(row->interval_ns), read_s = assembly->joules_seconds;

	/* Readings that cover little of a long interval say nothing of the rest, when the card may have slept. */
	if (read_s > 0 && (row->interval_ns <= POWER_VALID_NS || read_s >= interval_s - seconds_of(POWER_VALID_NS)))
		return assembly->joules / read_s * interval_s;
	if (read_s > 0)
		return assembly->joules;
	if (row->state > STATE_IDLE || row->mono_ns - assembly->power_ns > POWER_VALID_NS)
		return NAN;
	return assembly->power_w * interval_s;
}

static enum row_state judge_state(struct assembly *assembly, struct probe_status status, bool on_time)
{
	struct sampler *sampler = assembly->setup.sampler;

	if (!sampler || status.state == STATE_LOST || status.state == STATE_RESET)
		return status.state;

	struct sampler_counts counts = sampler_counts(sampler);

	if (counts.taken != assembly->counts.taken || !status.polling)
		assembly->unpowered = false;
	else if (counts.all_ones != assembly->counts.all_ones)
		assembly->unpowered = true;
	assembly->counts = counts;
	if (assembly->tally.samples)
		return STATE_ACTIVE;
	if (on_time && sampler_blocked_since(sampler) < host_now(assembly->setup.gpu->host) - BLOCKED_MEANS_RESET_NS)
		return STATE_RESET;
	return assembly->unpowered ? STATE_LOST : status.state;
}

static void add_state_events(struct assembly *assembly, struct row *row)
{
	struct error err;

	if (assembly->setup.sampler && sampler_take_failure(assembly->setup.sampler, &err) && err.code != -ENODEV)
		row_add_event(row, "gap: %s", err.text);
	if (row->state == STATE_RESET)
		tell_reset(assembly, row->mono_ns, RESET_UNDER_WAY);
	if (row->state == assembly->state)
		return;
	if (row->state == STATE_LOST)
		row_add_event(row, "lost: %s",
			      assembly->unpowered ? "the registers read all ones" : "the card is gone");
	else if (assembly->state == STATE_LOST)
		row_add_event(row, "found: the card is back");
	assembly->state = row->state;
}

struct row *assembly_finish(struct assembly *assembly, int64_t begin_ns, int64_t end_ns, bool on_time)
{
	struct probe_status status = probe_status(assembly->setup.probe);
	struct row *row = assembly->row;
	double rested = 0;

	assembly_gather(assembly, begin_ns, end_ns);
	text_copy(row->gpu, sizeof(row->gpu), assembly->setup.gpu->id);
	row->mono_ns = end_ns;
	row->interval_ns = end_ns - begin_ns;
	row->state = judge_state(assembly, status, on_time);
	/* Rest is only known scan by scan, which is too coarse for shorter rows. */
	if (row->interval_ns > SECOND)
		rested = fmin((double)(status.rested_ns - assembly->rested_ns) / (double)row->interval_ns, 1);
	assembly->rested_ns = status.rested_ns;
	if (status.polling || assembly->tally.samples)
		row->samples_asked =
			MAX(llround(seconds_of(row->interval_ns) * assembly->setup.rate_hz), assembly->tally.samples);
	tally_write(&assembly->tally, assembly->setup.plan, rested, row);
	row_set(row, METRIC_ENERGY_GPU, energy_j(assembly, row));
	add_state_events(assembly, row);

	assembly->row = row_new(assembly->setup.columns);
	assembly->joules = assembly->joules_seconds = 0;
	memset(assembly->weight, 0, row->columns->count * sizeof(*assembly->weight));
	memset(&assembly->tally, 0, sizeof(assembly->tally));
	return row;
}
