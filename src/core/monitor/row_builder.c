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
#include "core/processes/list_mean.h"
#include "metric/rest.h"

/* Longer than any resume from runtime suspend that a read might wait for. */
#define BLOCKED_MEANS_RESET_NS (1500 * MILLISECOND)

enum { SIGN_UNDER_WAY = 1 << 0, SIGN_BEGUN = 1 << 1, SIGN_ENDED = 1 << 2 };

struct fold {
	double weight_s;
	bool measured; /* Otherwise it holds only assumed idle values, and the cell stays empty. */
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
	double processes_s; /* The time that the row's list stands for. */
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
	struct row_builder *builder = memory_new(1, sizeof(*builder));

	builder->setup = *setup;
	builder->row = row_new(setup->columns);
	builder->fold = memory_new(setup->columns->count, sizeof(*builder->fold));
	builder->at_rest = memory_new(setup->columns->count, sizeof(*builder->at_rest));
	for (size_t i = 0; i < setup->columns->count; i++)
		builder->at_rest[i] = rest_value(setup->columns->metric[i]);
	builder->readings_rest = rest_new(sensor_task_columns(setup->sensor_task), NULL);
	builder->power_w = NAN;
	if (setup->sampler && setup->plan->status_index >= 0 && plan_wants_cadence(setup->columns))
		builder->cadence = cadence_finder_new();
	return builder;
}

void row_builder_free(struct row_builder *builder)
{
	if (!builder)
		return;
	row_free(builder->row);
	cadence_finder_free(builder->cadence);
	rest_free(builder->readings_rest);
	free(builder->at_rest);
	free(builder->fold);
	free(builder);
}

static void fold_values(struct row_builder *builder, const struct row *reading, const struct rest_cell *cell)
{
	const struct columns *columns = builder->setup.columns;
	double seconds = seconds_of(MAX(reading->interval_ns, 1));

	for (size_t i = 0; i < columns->count; i++) {
		double value = cell ? cell[i].value : reading->value[i], *folded = &builder->row->value[i];
		enum metric_fold fold = columns->metric[i]->fold;

		if (isnan(value))
			continue;
		builder->fold[i].weight_s += seconds;
		builder->fold[i].measured |= !isnan(reading->value[i]);
		if (isnan(*folded) || fold == FOLD_LAST)
			*folded = value;
		else if (fold == FOLD_MEAN)
			*folded += (value - *folded) * seconds / builder->fold[i].weight_s;
		else
			*folded = fold == FOLD_SUM ? *folded + value : fmax(*folded, value);
	}
}

/* Returns whether this is the first sign of a reset, and so its event. */
static bool report_reset(struct row_builder *builder, unsigned sign, int64_t at_ns, const char *words)
{
	bool first = reset_signs_add(&builder->reset_signs, sign, at_ns);

	if (first)
		events_add(&builder->row->events, EVENT_RESET, "%s", words);
	return first;
}

/* Every reading and row during a reset shows it, and together they are one sign. */
static void see_reset_under_way(struct row_builder *builder, int64_t at_ns)
{
	report_reset(builder, at_ns < builder->resetting_until_ns ? 0 : SIGN_UNDER_WAY, at_ns,
		     "the driver is resetting the GPU");
	builder->resetting_until_ns = MAX(builder->resetting_until_ns, at_ns + READING_HOLDS_NS);
}

static void fold_events(struct row_builder *builder, const struct row *reading)
{
	struct events *events = &builder->row->events;

	if (reading->state == STATE_RESET)
		see_reset_under_way(builder, reading->mono_ns);
	for (size_t i = 0; i < reading->events.count; i++) {
		enum event_kind kind = reading->events.event[i].kind;
		const char *words = reading->events.event[i].words;

		if (kind != EVENT_RESET && kind != EVENT_RECOVERED)
			events_add(events, kind, "%s", words);
		else if (!report_reset(builder, kind == EVENT_RESET ? SIGN_BEGUN : SIGN_ENDED, reading->mono_ns,
				       *words ? words : "reported by the driver") &&
			 *words)
			events_add(events, EVENT_RECOVERED, "%s", words);
	}
}

/* The card's energy counter misses nothing between two readings, so prefer it to the power. */
static void fold_energy(struct row_builder *builder, const struct row *reading, const struct rest_cell *cell)
{
	int power = reading->columns->column_of[METRIC_POWER_GPU];
	double power_w = row_get(reading, METRIC_ENERGY_GPU) / seconds_of(reading->mono_ns - builder->reading_ns);

	builder->reading_ns = reading->mono_ns;
	if (!isfinite(power_w) && power >= 0)
		power_w = cell[power].value;
	if (!isfinite(power_w))
		return;
	builder->power_w = power_w;
	builder->power_ns = reading->mono_ns;
	builder->joules += power_w * seconds_of(reading->interval_ns);
	builder->joules_seconds += seconds_of(reading->interval_ns);
}

static void fold_processes(struct row_builder *builder, struct row *reading)
{
	struct row *row = builder->row;
	double seconds = seconds_of(MAX(reading->interval_ns, 1));

	if (row->processes && builder->setup.averages_processes)
		process_list_average(reading->processes, seconds, row->processes, builder->processes_s);
	builder->processes_s = seconds + (row->processes ? builder->processes_s : 0);
	process_list_free(row->processes);
	row->processes = reading->processes;
	reading->processes = NULL;
}

static void fold_reading(struct row_builder *builder, struct row *reading)
{
	struct row *row = builder->row;
	/* The others are lists of processes. */
	const struct rest_cell *cell = reading->readings ? rest_count(builder->readings_rest, reading) : NULL;

	fold_values(builder, reading, cell);
	if (cell)
		fold_energy(builder, reading, cell);
	fold_events(builder, reading);
	row->readings += reading->readings;
	dict_update(&row->details, &reading->details);
	dict_update(&row->absent, &reading->absent);
	if (reading->processes)
		fold_processes(builder, reading);
}

static void count_sample(struct row_builder *builder, const struct sample *sample)
{
	enum metric_id kind = tally_add(&builder->tally, builder->setup.plan, sample->value);

	if (builder->cadence)
		cadence_finder_add(builder->cadence, sample->time_ns, kind);
}

void row_builder_gather(struct row_builder *builder, int64_t begin_ns, int64_t until_ns)
{
	struct sampler *sampler = builder->setup.sampler;

	for (const struct sample *sample; sampler && (sample = sampler_peek(sampler)) && sample->time_ns < until_ns;) {
		if (sample->time_ns >= begin_ns)
			count_sample(builder, sample);
		sampler_pop(sampler);
	}
	for (struct row *reading; (reading = sensor_task_take(builder->setup.sensor_task, until_ns)); row_free(reading))
		fold_reading(builder, reading);
}

/* Of the time in which the card was awake. */
static double energy_j(const struct row_builder *builder, const struct row *row, int64_t awake_ns)
{
	double awake_s = seconds_of(awake_ns), read_s = builder->joules_seconds;

	/* Do not extrapolate from readings that cover little of a long interval. */
	if (read_s > 0 && read_s < awake_s - seconds_of(POWER_HOLDS_NS))
		return builder->joules;
	if (awake_ns <= 0)
		return NAN;
	if (read_s > 0)
		return builder->joules / read_s * awake_s;
	if (row->state > STATE_ASLEEP || row->mono_ns - builder->power_ns > POWER_HOLDS_NS)
		return NAN;
	return builder->power_w * awake_s;
}

/* Weight the samples by the polled time and the idle values by the remainder, so a mean is the same at any interval. */
static void write_samples(struct row_builder *builder, struct row *row, double rested)
{
	tally_write(&builder->tally, builder->setup.plan, row);
	for (size_t i = 0; row->samples && rested > 0 && i < row->columns->count; i++)
		if (row->columns->metric[i]->flags & METRIC_SAMPLED && !isnan(builder->at_rest[i]))
			row->value[i] += rested * (builder->at_rest[i] - row->value[i]);
}

static enum row_state decide_state(struct row_builder *builder, struct sensor_task_status status, double rested,
				   bool on_time)
{
	struct sampler *sampler = builder->setup.sampler;

	if (status.state == STATE_LOST || status.state == STATE_RESET)
		return status.state;
	if (!sampler)
		return rested < 1 ? STATE_ACTIVE : status.state;

	struct sampler_counts counts = sampler_counts(sampler);

	if (counts.taken != builder->counts.taken || !status.polling)
		builder->unpowered = false;
	else if (counts.all_ones != builder->counts.all_ones)
		builder->unpowered = true;
	builder->counts = counts;
	if (builder->tally.samples)
		return STATE_ACTIVE;
	if (on_time && sampler_blocked_since(sampler) < host_now(builder->setup.gpu->host) - BLOCKED_MEANS_RESET_NS)
		return STATE_RESET;
	return builder->unpowered ? STATE_LOST : status.state;
}

static void add_state_events(struct row_builder *builder, struct row *row)
{
	struct sampler *sampler = builder->setup.sampler;
	uint64_t skipped = sampler ? sampler_counts(sampler).skipped - builder->skipped : 0;
	struct error err;

	builder->skipped += skipped;
	if (skipped)
		events_add(&row->events, EVENT_GAP, "%llu samples were skipped because no row was made in time",
			   (unsigned long long)skipped);
	if (sampler && sampler_take_failure(sampler, &err) && err.code != -ENODEV)
		events_add(&row->events, EVENT_GAP, "%s", err.text);
	if (row->state == STATE_RESET)
		see_reset_under_way(builder, row->mono_ns);
	if (row->state == builder->state)
		return;
	if (row->state == STATE_LOST)
		events_add(&row->events, EVENT_LOST, "%s",
			   builder->unpowered ? "the registers read all ones" : "the card is gone");
	else if (builder->state == STATE_LOST)
		events_add(&row->events, EVENT_FOUND, "the card is back");
	builder->state = row->state;
}

struct row *row_builder_finish(struct row_builder *builder, int64_t begin_ns, int64_t end_ns, bool on_time)
{
	struct sensor_task_status status = sensor_task_status(builder->setup.sensor_task);
	struct row *row = builder->row;
	struct rest_times until_end = sensor_task_rest_times(builder->setup.sensor_task, end_ns);
	int64_t length_ns = MAX(end_ns - begin_ns, 1);
	int64_t idle_ns = CLAMP(until_end.idle_ns - builder->rested.idle_ns, 0, length_ns);
	int64_t asleep_ns = CLAMP(until_end.asleep_ns - builder->rested.asleep_ns, 0, length_ns - idle_ns);
	double rested = (double)(idle_ns + asleep_ns) / (double)length_ns;

	builder->rested = until_end;
	row_builder_gather(builder, begin_ns, end_ns);
	for (size_t i = 0; i < row->columns->count; i++)
		if (!builder->fold[i].measured)
			row->value[i] = NAN;
	text_copy(row->gpu, sizeof(row->gpu), builder->setup.gpu->id);
	row->mono_ns = end_ns;
	row->interval_ns = end_ns - begin_ns;
	row->state = decide_state(builder, status, rested, on_time);
	if (status.polling || builder->tally.samples)
		row->samples_asked = MAX(llround(seconds_of(row->interval_ns) * (1 - rested) * builder->setup.rate_hz),
					 builder->tally.samples);
	write_samples(builder, row, rested);
	if (builder->cadence)
		cadence_finder_write(builder->cadence, row);
	if (row->state != STATE_LOST) {
		row_set(row, METRIC_REST_IDLE, 100 * (double)idle_ns / (double)length_ns);
		row_set(row, METRIC_REST_ASLEEP, 100 * (double)asleep_ns / (double)length_ns);
	}
	row_set(row, METRIC_ENERGY_GPU, energy_j(builder, row, length_ns - asleep_ns));
	add_state_events(builder, row);

	builder->row = row_new(builder->setup.columns);
	builder->joules = builder->joules_seconds = 0;
	memset(builder->fold, 0, row->columns->count * sizeof(*builder->fold));
	memset(&builder->tally, 0, sizeof(builder->tally));
	return row;
}
