#include "analysis/totals.h"

#include <stdlib.h>

#include "analysis/frames/weight.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

/* A run's energy or GPU time is not given if less of the run than this has a figure. */
#define RUN_COVERAGE_MIN 0.75
/* The wait for a first reading is start-up if it is this short, or this share of a long run. */
#define START_UP_S 3.0
#define START_UP_SHARE 0.05

struct totals *totals_new(const struct columns *columns)
{
	struct totals *totals = memory_new(1, sizeof(*totals));

	totals->columns = columns;
	totals->rest = rest_new(columns, NULL);
	totals->column = memory_new(columns->count, sizeof(*totals->column));
	totals->value = memory_new(columns->count, sizeof(*totals->value));
	totals->weight = memory_new(columns->count, sizeof(*totals->weight));
	totals->is_amount = memory_new(columns->count, sizeof(*totals->is_amount));
	for (size_t i = 0; i < columns->count; i++) {
		totals->column[i] = (struct total){ .min = INFINITY, .max = -INFINITY, .last_at_s = -INFINITY };
		totals->is_amount[i] = columns->metric[i]->fold == FOLD_SUM;
	}
	return totals;
}

void totals_free(struct totals *totals)
{
	if (!totals)
		return;
	rest_free(totals->rest);
	free(totals->column);
	free(totals->value);
	free(totals->weight);
	free(totals->is_amount);
	free(totals);
}

static void add_states(struct totals *totals, const struct row *row, int64_t length_ns)
{
	enum row_state remaining = row->state > STATE_ASLEEP ? row->state : STATE_ACTIVE;

	for (enum row_state state = STATE_IDLE; state <= STATE_ASLEEP; state++) {
		double share_ns = round(rest_state_share(row, state) * (double)row->interval_ns);
		int64_t state_ns = share_ns < (double)length_ns ? (int64_t)share_ns : length_ns;

		totals->state_ns[state] += state_ns;
		length_ns -= state_ns;
	}
	totals->state_ns[remaining] += length_ns;
}

void totals_add(struct totals *totals, const struct row *row)
{
	/* Saturates, since a file can claim any length. */
	int64_t length_ns = MIN(row->interval_ns, INT64_MAX - totals->duration_ns);
	const struct rest_cell *cell = rest_count(totals->rest, row);

	totals->rows++;
	totals->duration_ns += length_ns;
	add_states(totals, row, length_ns);

	double now_s = seconds_of(totals->duration_ns);

	for (size_t i = 0; i < totals->columns->count; i++, cell++) {
		struct total *total = &totals->column[i];
		double value = totals->value[i] = totals->is_amount[i] ? cell->value / cell->known_s : cell->value;

		if (isnan(value)) {
			if (now_s - total->last_at_s <= seconds_of(COVERAGE_HOLDS_NS) &&
			    !(totals->columns->metric[i]->flags & METRIC_SAMPLED))
				total->covered_s += cell->known_s;
			continue;
		}
		totals->weight[i] = cell->weight_s * frames_weight(row, i);
		total->sum += value * totals->weight[i];
		total->weight += totals->weight[i];
		total->covered_s += cell->known_s;
		total->min = MIN(total->min, value);
		total->max = MAX(total->max, value);
		total->last_at_s = now_s;
		if (!total->readings++)
			total->first_at_s = now_s - seconds_of(length_ns);
	}
}

bool totals_know(const struct totals *totals, int column)
{
	return column >= 0 && totals->column[column].readings && !rest_work_unmeasured(totals->rest, (size_t)column);
}

double totals_mean(const struct totals *totals, int column)
{
	if (!totals_know(totals, column))
		return NAN;

	const struct total *total = &totals->column[column];

	return CLAMP(total->sum / total->weight, total->min, total->max);
}

double totals_integral(const struct totals *totals, int column)
{
	if (!totals_know(totals, column))
		return NAN;

	const struct total *total = &totals->column[column];

	if (totals->is_amount[column] || totals->columns->metric[column]->flags & METRIC_SAMPLED)
		return total->sum;
	return totals_mean(totals, column) * total->covered_s;
}

double totals_coverage(const struct totals *totals, int column)
{
	if (!totals_know(totals, column))
		return NAN;
	return fmin(totals->column[column].covered_s / seconds_of(totals->duration_ns), 1);
}

double totals_coverage_after_start(const struct totals *totals, int column)
{
	if (!totals_know(totals, column))
		return NAN;

	const struct total *total = &totals->column[column];
	double run_s = seconds_of(totals->duration_ns);
	bool is_start_up = total->first_at_s <= fmax(fmin(START_UP_S, run_s / 2), START_UP_SHARE * run_s);

	return fmin(total->covered_s / (run_s - (is_start_up ? total->first_at_s : 0)), 1);
}

double totals_asleep_share(const struct totals *totals)
{
	return (double)totals->state_ns[STATE_ASLEEP] / (double)totals->duration_ns;
}

enum metric_id totals_either(const struct totals *totals, enum metric_id id, enum metric_id otherwise)
{
	return totals_know(totals, totals->columns->column_of[id]) ? id : otherwise;
}

static int energy_column(const struct totals *totals)
{
	return totals->columns->column_of[totals_either(totals, METRIC_ENERGY_GPU, METRIC_POWER_GPU)];
}

double totals_energy(const struct totals *totals, double *coverage)
{
	int column = energy_column(totals);

	*coverage = totals_coverage(totals, column);
	return totals_integral(totals, column);
}

char *totals_energy_left_out(const struct totals *totals, char *text, size_t size)
{
	char length[NUMBER_TEXT_MAX];
	double coverage, run_ns = (double)totals->duration_ns;

	text_copy(text, size, "");
	if (isnan(totals_energy(totals, &coverage)) ||
	    totals_coverage_after_start(totals, energy_column(totals)) >= WHOLE_RUN_COVERAGE)
		return text;

	double asleep = fmin(totals_asleep_share(totals), 1 - coverage), unread = 1 - coverage - asleep;

	if (asleep > 0)
		text_format(text, size, "%s asleep", number_format_duration(length, llround(asleep * run_ns)));
	if (asleep == 0 || unread > 1 - WHOLE_RUN_COVERAGE)
		text_append(text, size, "%s%s without a power reading", *text ? " and " : "",
			    number_format_duration(length, llround(unread * run_ns)));
	return text;
}

double totals_of_run(const struct totals *totals, enum metric_id id)
{
	int busy = totals->columns->column_of[METRIC_GPU_BUSY];
	double coverage, wall_s = seconds_of(totals->duration_ns);

	if (!totals->rows)
		return NAN;
	if (id == METRIC_RUN_WALL)
		return wall_s;
	if (id == METRIC_RUN_GPU)
		return totals_know(totals, busy) && totals->column[busy].weight >= RUN_COVERAGE_MIN * wall_s
			       ? totals_integral(totals, busy) / 100
			       : NAN;

	double energy_j = totals_energy(totals, &coverage);

	/* A sleeping card draws next to nothing. */
	return coverage + totals_asleep_share(totals) >= RUN_COVERAGE_MIN ? energy_j : NAN;
}

double totals_work(const struct totals *totals)
{
	const int *column_of = totals->columns->column_of;
	double work = totals_integral(totals, column_of[METRIC_GPU_BUSY]);

	return isnan(work) ? fmax(totals_integral(totals, column_of[METRIC_DRIVER_BUSY]), 0) : work;
}
