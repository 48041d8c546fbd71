#include "core/monitor/row_builder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "core/device/reset.h"
#include "core/monitor/cadence.h"
#include "core/monitor/tally.h"
#include "metric/rest.h"

/* Longer than any resume from runtime suspend that a read might wait for. */
#define BLOCKED_MEANS_RESET_NS (1500 * MILLISECOND)

enum { SIGN_UNDER_WAY = 1 << 0, SIGN_BEGUN = 1 << 1, SIGN_ENDED = 1 << 2 };

struct fold {
	double weight_s;
	bool measured; /* Else it holds only what rest stands for, and the cell stays empty. */
};

struct row_builder {
	struct row_builder_setup setup;
	struct tally tally;
	struct cadence_finder *cadence; /* NULL if no column needs it. */
	struct row *row; /* Being filled. */
	struct fold *fold;
	double *at_rest; /* By column. */
	struct rest *readings_rest;
	double power_w, joules, joules_seconds;
	int64_t power_ns, reading_ns;
	struct rest_times rested; /* Up to the last row's end. */
	struct sampler_counts counts;
	uint64_t skipped; /* Samples that a gap event has told of. */
	bool unpowered;
	struct reset_signs reset_signs;
	int64_t resetting_until_ns;
	enum row_state state; /* Of the last row. */
};

struct row_builder *row_builder_new(const struct row_builder_setup *setup)
{
	struct row_builder *row_builder = memory_new(1, sizeof(*row_builder));

	row_builder->setup = *setup;
	row_builder->row = row_new(setup->columns);
	row_builder->fold = memory_new(setup->columns->count, sizeof(*row_builder->fold));
	row_builder->at_rest = memory_new(setup->columns->count, sizeof(*row_builder->at_rest));
	for (size_t i = 0; i < setup->columns->count; i++)
		row_builder->at_rest[i] = rest_value(setup->columns->metric[i]);
	row_builder->readings_rest = rest_new(sensor_task_columns(setup->sensor_task), NULL);
	row_builder->power_w = NAN;
	if (setup->sampler && setup->plan->status_index >= 0 && plan_wants_cadence(setup->columns))
		row_builder->cadence = cadence_finder_new();
	return row_builder;
}

void row_builder_free(struct row_builder *row_builder)
{
	if (!row_builder)
		return;
	row_free(row_builder->row);
	cadence_finder_free(row_builder->cadence);
	rest_free(row_builder->readings_rest);
	free(row_builder->at_rest);
	free(row_builder->fold);
	free(row_builder);
}

static void fold_values(struct row_builder *row_builder, const struct row *reading, const struct rest_cell *cell)
{
	const struct columns *columns = row_builder->setup.columns;
	double seconds = seconds_of(MAX(reading->interval_ns, 1));

	for (size_t i = 0; i < columns->count; i++) {
		double value = cell ? cell[i].value : reading->value[i], *folded = &row_builder->row->value[i];
		enum metric_fold fold = columns->metric[i]->fold;

		if (isnan(value))
			continue;
		row_builder->fold[i].weight_s += seconds;
		row_builder->fold[i].measured |= !isnan(reading->value[i]);
		if (isnan(*folded) || fold == FOLD_LAST)
			*folded = value;
		else if (fold == FOLD_MEAN)
			*folded += (value - *folded) * seconds / row_builder->fold[i].weight_s;
		else
			*folded = fold == FOLD_SUM ? *folded + value : fmax(*folded, value);
	}
}

/* Returns whether this is the first sign of a reset, and so its event. */
static bool tell_reset(struct row_builder *row_builder, unsigned sign, int64_t at_ns, const char *words)
{
	bool first = reset_signs_add(&row_builder->reset_signs, sign, at_ns);

	if (first)
		events_add(&row_builder->row->events, EVENT_RESET, "%s", words);
	return first;
}

/* Every reading and row during a reset shows it, and together they are one sign. */
static void see_reset_under_way(struct row_builder *row_builder, int64_t at_ns)
{
	tell_reset(row_builder, at_ns < row_builder->resetting_until_ns ? 0 : SIGN_UNDER_WAY, at_ns,
		   "the driver is resetting the GPU");
	row_builder->resetting_until_ns = MAX(row_builder->resetting_until_ns, at_ns + READING_HOLDS_NS);
}

static void fold_events(struct row_builder *row_builder, const struct row *reading)
{
	struct events *events = &row_builder->row->events;

	if (reading->state == STATE_RESET)
		see_reset_under_way(row_builder, reading->mono_ns);
	for (size_t i = 0; i < reading->events.count; i++) {
		enum event_kind kind = reading->events.event[i].kind;
		const char *words = reading->events.event[i].words;

		if (kind != EVENT_RESET && kind != EVENT_RECOVERED)
			events_add(events, kind, "%s", words);
		else if (!tell_reset(row_builder, kind == EVENT_RESET ? SIGN_BEGUN : SIGN_ENDED, reading->mono_ns,
				     *words ? words : "the driver counted one") &&
			 *words)
			events_add(events, EVENT_RECOVERED, "%s", words);
	}
}

/* The card's energy counter misses nothing between two readings, so it comes before the power. */
static void fold_energy(struct row_builder *row_builder, const struct row *reading, const struct rest_cell *cell)
{
	int power = reading->columns->column_of[METRIC_POWER_GPU];
	double power_w = row_get(reading, METRIC_ENERGY_GPU) / seconds_of(reading->mono_ns - row_builder->reading_ns);

	row_builder->reading_ns = reading->mono_ns;
	if (!isfinite(power_w) && power >= 0)
		power_w = cell[power].value;
	if (!isfinite(power_w))
		return;
	row_builder->power_w = power_w;
	row_builder->power_ns = reading->mono_ns;
	row_builder->joules += power_w * seconds_of(reading->interval_ns);
	row_builder->joules_seconds += seconds_of(reading->interval_ns);
}

static void fold_reading(struct row_builder *row_builder, struct row *reading)
{
	struct row *row = row_builder->row;
	/* The others are lists of processes. */
	const struct rest_cell *cell = reading->readings ? rest_count(row_builder->readings_rest, reading) : NULL;

	fold_values(row_builder, reading, cell);
	if (cell)
		fold_energy(row_builder, reading, cell);
	fold_events(row_builder, reading);
	row->readings += reading->readings;
	dict_update(&row->details, &reading->details);
	dict_update(&row->absent, &reading->absent);
	if (reading->processes) {
		process_list_free(row->processes);
		row->processes = reading->processes;
		reading->processes = NULL;
	}
}

static void count_sample(struct row_builder *row_builder, const struct sample *sample)
{
	enum metric_id kind = tally_add(&row_builder->tally, row_builder->setup.plan, sample->value);

	if (row_builder->cadence)
		cadence_finder_add(row_builder->cadence, sample->time_ns, kind);
}

void row_builder_gather(struct row_builder *row_builder, int64_t begin_ns, int64_t until_ns)
{
	struct sampler *sampler = row_builder->setup.sampler;

	for (const struct sample *sample; sampler && (sample = sampler_peek(sampler)) && sample->time_ns < until_ns;) {
		if (sample->time_ns >= begin_ns)
			count_sample(row_builder, sample);
		sampler_pop(sampler);
	}
	for (struct row *reading; (reading = sensor_task_take(row_builder->setup.sensor_task, until_ns));
	     row_free(reading))
		fold_reading(row_builder, reading);
}

/* Of the time in which the card was awake. */
static double energy_j(const struct row_builder *row_builder, const struct row *row, int64_t awake_ns)
{
	double awake_s = seconds_of(awake_ns), read_s = row_builder->joules_seconds;

	/* Readings that cover little of a long interval say nothing of the remainder. */
	if (read_s > 0 && read_s < awake_s - seconds_of(POWER_HOLDS_NS))
		return row_builder->joules;
	if (awake_ns <= 0)
		return NAN;
	if (read_s > 0)
		return row_builder->joules / read_s * awake_s;
	if (row->state > STATE_ASLEEP || row->mono_ns - row_builder->power_ns > POWER_HOLDS_NS)
		return NAN;
	return row_builder->power_w * awake_s;
}

/* The samples stand for the time that was polled, and rest for the remainder, so a mean is the same at any interval. */
static void write_samples(struct row_builder *row_builder, struct row *row, double rested)
{
	tally_write(&row_builder->tally, row_builder->setup.plan, row);
	for (size_t i = 0; row->samples && rested > 0 && i < row->columns->count; i++)
		if (row->columns->metric[i]->flags & METRIC_SAMPLED && !isnan(row_builder->at_rest[i]))
			row->value[i] += rested * (row_builder->at_rest[i] - row->value[i]);
}

static enum row_state judge_state(struct row_builder *row_builder, struct sensor_task_status status, double rested,
				  bool on_time)
{
	struct sampler *sampler = row_builder->setup.sampler;

	if (status.state == STATE_LOST || status.state == STATE_RESET)
		return status.state;
	if (!sampler)
		return rested < 1 ? STATE_ACTIVE : status.state;

	struct sampler_counts counts = sampler_counts(sampler);

	if (counts.taken != row_builder->counts.taken || !status.polling)
		row_builder->unpowered = false;
	else if (counts.all_ones != row_builder->counts.all_ones)
		row_builder->unpowered = true;
	row_builder->counts = counts;
	if (row_builder->tally.samples)
		return STATE_ACTIVE;
	if (on_time && sampler_blocked_since(sampler) < host_now(row_builder->setup.gpu->host) - BLOCKED_MEANS_RESET_NS)
		return STATE_RESET;
	return row_builder->unpowered ? STATE_LOST : status.state;
}

static void add_state_events(struct row_builder *row_builder, struct row *row)
{
	struct sampler *sampler = row_builder->setup.sampler;
	uint64_t skipped = sampler ? sampler_counts(sampler).skipped - row_builder->skipped : 0;
	struct error err;

	row_builder->skipped += skipped;
	if (skipped)
		events_add(&row->events, EVENT_GAP, "%llu samples were skipped because no row was made in time",
			   (unsigned long long)skipped);
	if (sampler && sampler_take_failure(sampler, &err) && err.code != -ENODEV)
		events_add(&row->events, EVENT_GAP, "%s", err.text);
	if (row->state == STATE_RESET)
		see_reset_under_way(row_builder, row->mono_ns);
	if (row->state == row_builder->state)
		return;
	if (row->state == STATE_LOST)
		events_add(&row->events, EVENT_LOST, "%s",
			   row_builder->unpowered ? "the registers read all ones" : "the card is gone");
	else if (row_builder->state == STATE_LOST)
		events_add(&row->events, EVENT_FOUND, "the card is back");
	row_builder->state = row->state;
}

struct row *row_builder_finish(struct row_builder *row_builder, int64_t begin_ns, int64_t end_ns, bool on_time)
{
	struct sensor_task_status status = sensor_task_status(row_builder->setup.sensor_task);
	struct row *row = row_builder->row;
	struct rest_times until_end = sensor_task_rest_times(row_builder->setup.sensor_task, end_ns);
	int64_t length_ns = MAX(end_ns - begin_ns, 1);
	int64_t idle_ns = CLAMP(until_end.idle_ns - row_builder->rested.idle_ns, 0, length_ns);
	int64_t asleep_ns = CLAMP(until_end.asleep_ns - row_builder->rested.asleep_ns, 0, length_ns - idle_ns);
	double rested = (double)(idle_ns + asleep_ns) / (double)length_ns;

	row_builder->rested = until_end;
	row_builder_gather(row_builder, begin_ns, end_ns);
	for (size_t i = 0; i < row->columns->count; i++)
		if (!row_builder->fold[i].measured)
			row->value[i] = NAN;
	text_copy(row->gpu, sizeof(row->gpu), row_builder->setup.gpu->id);
	row->mono_ns = end_ns;
	row->interval_ns = end_ns - begin_ns;
	row->state = judge_state(row_builder, status, rested, on_time);
	if (status.polling || row_builder->tally.samples)
		row->samples_asked =
			MAX(llround(seconds_of(row->interval_ns) * (1 - rested) * row_builder->setup.rate_hz),
			    row_builder->tally.samples);
	write_samples(row_builder, row, rested);
	if (row_builder->cadence)
		cadence_finder_write(row_builder->cadence, row);
	if (row->state != STATE_LOST) {
		row_set(row, METRIC_REST_IDLE, 100 * (double)idle_ns / (double)length_ns);
		row_set(row, METRIC_REST_ASLEEP, 100 * (double)asleep_ns / (double)length_ns);
	}
	row_set(row, METRIC_ENERGY_GPU, energy_j(row_builder, row, length_ns - asleep_ns));
	add_state_events(row_builder, row);

	row_builder->row = row_new(row_builder->setup.columns);
	row_builder->joules = row_builder->joules_seconds = 0;
	memset(row_builder->fold, 0, row->columns->count * sizeof(*row_builder->fold));
	memset(&row_builder->tally, 0, sizeof(row_builder->tally));
	return row;
}
