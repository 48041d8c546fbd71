#include "core/monitor/assembly.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "core/monitor/tally.h"
#include "metric/rest.h"

/* Longer than any resume from runtime suspend that a read might wait for. */
#define BLOCKED_MEANS_RESET_NS (1500 * MILLISECOND)
/* Enough to bridge a slow reading of a card that works. */
#define POWER_HOLDS_NS (4 * SECOND)
/* Signs of a reset that come closer together than this, which is over two readings, are of the same one. */
#define SAME_RESET_NS (2500 * MILLISECOND)
#define RESET_UNDER_WAY "the driver is resetting the GPU"

struct fold {
	double weight_s;
	bool measured; /* Else it holds only what rest stands for, and the cell stays empty. */
};

struct assembly {
	struct assembly_setup setup;
	struct tally tally;
	struct row *row; /* Being filled. */
	struct fold *fold;
	double *at_rest; /* By column. */
	struct rest *readings_rest;
	double power_w, joules, joules_seconds;
	int64_t power_ns, reading_ns;
	struct rest_times rested; /* Up to the last row's end. */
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
	assembly->fold = memory_new(setup->columns->count, sizeof(*assembly->fold));
	assembly->at_rest = memory_new(setup->columns->count, sizeof(*assembly->at_rest));
	for (size_t i = 0; i < setup->columns->count; i++)
		assembly->at_rest[i] = rest_value(setup->columns->metric[i]);
	assembly->readings_rest = rest_new(probe_columns(setup->probe), NULL);
	assembly->power_w = NAN;
	return assembly;
}

void assembly_free(struct assembly *assembly)
{
	if (!assembly)
		return;
	row_free(assembly->row);
	rest_free(assembly->readings_rest);
	free(assembly->at_rest);
	free(assembly->fold);
	free(assembly);
}

static void fold_values(struct assembly *assembly, const struct row *reading, const struct rest_cell *cell)
{
	const struct columns *columns = assembly->setup.columns;
	double seconds = seconds_of(MAX(reading->interval_ns, 1));

	for (size_t i = 0; i < columns->count; i++) {
		double value = cell ? cell[i].value : reading->value[i], *folded = &assembly->row->value[i];
		enum metric_fold fold = columns->metric[i]->fold;

		if (isnan(value))
			continue;
		assembly->fold[i].weight_s += seconds;
		assembly->fold[i].measured |= !isnan(reading->value[i]);
		if (isnan(*folded) || fold == FOLD_LAST)
			*folded = value;
		else if (fold == FOLD_MEAN)
			*folded += (value - *folded) * seconds / assembly->fold[i].weight_s;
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

/* The card's energy counter misses nothing between two readings, so it comes before the power. */
static void fold_energy(struct assembly *assembly, const struct row *reading, const struct rest_cell *cell)
{
	int power = reading->columns->column_of[METRIC_POWER_GPU];
	double power_w = row_get(reading, METRIC_ENERGY_GPU) / seconds_of(reading->mono_ns - assembly->reading_ns);

	assembly->reading_ns = reading->mono_ns;
	if (!isfinite(power_w) && power >= 0)
		power_w = cell[power].value;
	if (!isfinite(power_w))
		return;
	assembly->power_w = power_w;
	assembly->power_ns = reading->mono_ns;
	assembly->joules += power_w * seconds_of(reading->interval_ns);
	assembly->joules_seconds += seconds_of(reading->interval_ns);
}

static void fold_reading(struct assembly *assembly, struct row *reading)
{
	struct row *row = assembly->row;
	/* The others are lists of processes. */
	const struct rest_cell *cell = reading->readings ? rest_count(assembly->readings_rest, reading) : NULL;

	fold_values(assembly, reading, cell);
	if (cell)
		fold_energy(assembly, reading, cell);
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

/* Of the time in which the card was awake. */
static double energy_j(const struct assembly *assembly, const struct row *row, int64_t awake_ns)
{
	double awake_s = seconds_of(awake_ns), read_s = assembly->joules_seconds;

	/* Readings that cover little of a long interval say nothing of the remainder. */
	if (read_s > 0 && read_s < awake_s - seconds_of(POWER_HOLDS_NS))
		return assembly->joules;
	if (awake_ns <= 0)
		return NAN;
	if (read_s > 0)
		return assembly->joules / read_s * awake_s;
	if (row->state > STATE_ASLEEP || row->mono_ns - assembly->power_ns > POWER_HOLDS_NS)
		return NAN;
	return assembly->power_w * awake_s;
}

/* The samples stand for the time that was polled, and rest for the remainder, so a mean is the same at any interval. */
static void write_samples(struct assembly *assembly, struct row *row, double rested)
{
	tally_write(&assembly->tally, assembly->setup.plan, row);
	for (size_t i = 0; row->samples && rested > 0 && i < row->columns->count; i++)
		if (row->columns->metric[i]->flags & METRIC_SAMPLED && !isnan(assembly->at_rest[i]))
			row->value[i] += rested * (assembly->at_rest[i] - row->value[i]);
}

static enum row_state judge_state(struct assembly *assembly, struct probe_status status, double rested, bool on_time)
{
	struct sampler *sampler = assembly->setup.sampler;

	if (status.state == STATE_LOST || status.state == STATE_RESET)
		return status.state;
	if (!sampler)
		return rested < 1 ? STATE_ACTIVE : status.state;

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
	struct rest_times until_end = probe_rest_times(assembly->setup.probe, end_ns);
	int64_t length_ns = MAX(end_ns - begin_ns, 1);
	int64_t idle_ns = CLAMP(until_end.idle_ns - assembly->rested.idle_ns, 0, length_ns);
	int64_t asleep_ns = CLAMP(until_end.asleep_ns - assembly->rested.asleep_ns, 0, length_ns - idle_ns);
	double rested = (double)(idle_ns + asleep_ns) / (double)length_ns;

	assembly->rested = until_end;
	assembly_gather(assembly, begin_ns, end_ns);
	for (size_t i = 0; i < row->columns->count; i++)
		if (!assembly->fold[i].measured)
			row->value[i] = NAN;
	text_copy(row->gpu, sizeof(row->gpu), assembly->setup.gpu->id);
	row->mono_ns = end_ns;
	row->interval_ns = end_ns - begin_ns;
	row->state = judge_state(assembly, status, rested, on_time);
	if (status.polling || assembly->tally.samples)
		row->samples_asked = MAX(llround(seconds_of(row->interval_ns) * (1 - rested) * assembly->setup.rate_hz),
					 assembly->tally.samples);
	write_samples(assembly, row, rested);
	if (row->state != STATE_LOST) {
		row_set(row, METRIC_REST_IDLE, 100 * (double)idle_ns / (double)length_ns);
		row_set(row, METRIC_REST_ASLEEP, 100 * (double)asleep_ns / (double)length_ns);
	}
	row_set(row, METRIC_ENERGY_GPU, energy_j(assembly, row, length_ns - asleep_ns));
	add_state_events(assembly, row);

	assembly->row = row_new(assembly->setup.columns);
	assembly->joules = assembly->joules_seconds = 0;
	memset(assembly->fold, 0, row->columns->count * sizeof(*assembly->fold));
	memset(&assembly->tally, 0, sizeof(assembly->tally));
	return row;
}
