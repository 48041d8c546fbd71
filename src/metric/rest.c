#include "metric/rest.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "metric/bits.h"

/* Short rows lack a value between two samples or readings. Beyond this, the work is going unmeasured. */
#define UNMEASURED_MAX_S seconds_of(READING_HOLDS_NS)

struct rest_column {
	double at_rest;
	bool needs_awake_card, measured;
	double last_value;
	int64_t last_ns;
	double unmeasured_s; /* Active time since the last value. */
};

struct rest {
	const struct columns *columns;
	struct rest_column *column;
	struct rest_cell *cell;
};

double rest_value(const struct metric *metric)
{
	struct bit_description bit;

	if (!(metric->flags & METRIC_SAMPLED))
		return strcmp(metric->key, metrics[METRIC_DRIVER_BUSY].key) ? NAN : 0;
	/* Gating bits are unknown while polling is paused. */
	if (bit_describe(metric->key, &bit) && bit.group == BITS_GATING)
		return NAN;
	return metric->flags & METRIC_SET_WHEN_IDLE || !strcmp(metric->key, metrics[METRIC_BREAKDOWN_IDLE].key) ? 100
														: 0;
}

double rest_state_share(const struct row *row, enum row_state state)
{
	double idle = row_get(row, METRIC_REST_IDLE) / 100, asleep = row_get(row, METRIC_REST_ASLEEP) / 100;

	if (row->state > STATE_ASLEEP || state > STATE_ASLEEP || !(idle >= 0 && asleep >= 0 && idle + asleep < 1.001))
		return row->state == state;
	return state == STATE_IDLE ? idle : state == STATE_ASLEEP ? asleep : fmax(1 - idle - asleep, 0);
}

static bool needs_awake_card(const struct metric *metric)
{
	static const char *const groups[] = { "clock.", "power.", "energy.", "temp.", "fan.", "voltage.", "current." };

	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		if (text_after(metric->key, groups[i]))
			return true;
	return false;
}

struct rest *rest_new(const struct columns *columns, const struct card *card)
{
	struct rest *rest = memory_new(1, sizeof(*rest));

	rest->columns = columns;
	rest->column = memory_new(columns->count, sizeof(*rest->column));
	rest->cell = memory_new(columns->count, sizeof(*rest->cell));
	for (size_t i = 0; i < columns->count; i++) {
		const struct metric *metric = columns->metric[i];

		rest->column[i].at_rest = card && card_why_absent(card, metric->key) ? NAN : rest_value(metric);
		rest->column[i].needs_awake_card = needs_awake_card(metric);
		rest->column[i].last_value = NAN;
	}
	return rest;
}

void rest_free(struct rest *rest)
{
	if (!rest)
		return;
	free(rest->column);
	free(rest->cell);
	free(rest);
}

/* Work that begins after a row's last sample or reading leaves the cell empty, though most of the row was rest. */
static void count_unmeasured_work(struct rest_column *column, const struct row *row, bool watched,
				  struct rest_cell *cell)
{
	double rest_s = isnan(column->at_rest) ? 0 : cell->known_s * (1 - rest_state_share(row, STATE_ACTIVE));

	column->unmeasured_s += cell->known_s - rest_s;
	if (rest_s > cell->known_s / 2 && watched && column->measured && column->unmeasured_s <= UNMEASURED_MAX_S)
		*cell = (struct rest_cell){ column->at_rest, rest_s, rest_s };
}

static void count_cell(struct rest_column *column, const struct row *row, bool watched, struct rest_cell *cell)
{
	if (!isnan(cell->value)) {
		cell->weight_s += column->unmeasured_s <= UNMEASURED_MAX_S ? column->unmeasured_s : 0;
		column->unmeasured_s = 0;
		column->measured = true;
		/* The mean of a long row with work in it is not a valid idle reading. */
		column->last_value = row->state == STATE_IDLE || cell->known_s <= UNMEASURED_MAX_S ? cell->value : NAN;
		column->last_ns = row->mono_ns;
	} else if (column->needs_awake_card && watched && rest_state_share(row, STATE_IDLE) > 0) {
		if (row->mono_ns - IDLE_READING_HOLDS_NS <= column->last_ns)
			cell->value = column->last_value;
	} else if (row->state == STATE_ACTIVE) {
		count_unmeasured_work(column, row, watched, cell);
	} else if (watched && row_state_is_rest(row->state) && column->unmeasured_s <= UNMEASURED_MAX_S) {
		cell->value = column->at_rest;
	}
}

/* Derives idle energy from power, or power from energy. */
static void count_idle_energy(struct rest *rest)
{
	const int *column_of = rest->columns->column_of;

	if (column_of[METRIC_POWER_GPU] < 0 || column_of[METRIC_ENERGY_GPU] < 0)
		return;

	struct rest_cell *power = &rest->cell[column_of[METRIC_POWER_GPU]];
	struct rest_cell *energy = &rest->cell[column_of[METRIC_ENERGY_GPU]];

	if (isnan(energy->value))
		energy->value = power->value * energy->known_s;
	else if (isnan(power->value))
		power->value = energy->value / energy->known_s;
}

const struct rest_cell *rest_count(struct rest *rest, const struct row *row)
{
	double seconds = seconds_of(MAX(row->interval_ns, 1)), asleep = rest_state_share(row, STATE_ASLEEP);
	double awake_s = asleep < 1 ? seconds * (1 - asleep) : seconds;
	/* The card was not monitored while wavetop was stopped. */
	bool watched = !row_was_held_up(row);

	for (size_t i = 0; i < rest->columns->count; i++) {
		struct rest_column *column = &rest->column[i];
		double known_s = column->needs_awake_card ? awake_s : seconds;

		rest->cell[i] = (struct rest_cell){ row->value[i], known_s, known_s };
		if (!isnan(column->at_rest) || (column->needs_awake_card && rest->columns->metric[i]->fold != FOLD_SUM))
			count_cell(column, row, watched, &rest->cell[i]);
	}
	if (rest_state_share(row, STATE_IDLE) > 0)
		count_idle_energy(rest);
	return rest->cell;
}

bool rest_work_unmeasured(const struct rest *rest, size_t column)
{
	return !rest->column[column].measured && rest->column[column].unmeasured_s > 0;
}
