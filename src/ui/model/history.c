#include "ui/model/history.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define GAP_POINTS_MAX 10

void history_init(struct history *history, size_t column_count)
{
	history->column_count = column_count;
	history->count = history->newest = 0;
	history->value = memory_new(column_count * HISTORY_POINTS + 1, sizeof(*history->value));
	history->known_ns = memory_new(column_count + 1, sizeof(*history->known_ns));
}

void history_free(struct history *history)
{
	free(history->value);
	free(history->known_ns);
}

static size_t slot_of(const struct history *history, int age)
{
	return (size_t)(history->newest - age + HISTORY_POINTS) % HISTORY_POINTS;
}

static void add_point(struct history *history, struct history_point point, const double *values)
{
	size_t slot = slot_of(history, -1);

	history->newest = (int)slot;
	history->count = MIN(history->count + 1, HISTORY_POINTS);
	history->point[slot] = point;
	for (size_t i = 0; i < history->column_count; i++)
		history->value[slot * history->column_count + i] = values ? (float)values[i] : NAN;
}

void history_add(struct history *history, const struct row *row)
{
	int64_t start_ns = row->mono_ns - row->interval_ns;
	int64_t last_ns = history->count ? history_point(history, 0)->mono_ns : start_ns;
	int64_t missing = MIN((start_ns - last_ns + row->interval_ns / 2) / MAX(row->interval_ns, 1), GAP_POINTS_MAX);

	for (int64_t i = 1; i <= missing; i++) {
		int64_t step_ns = (start_ns - last_ns) / missing;

		add_point(history, (struct history_point){ last_ns + i * step_ns, step_ns, .gap = true }, NULL);
	}
	add_point(history,
		  (struct history_point){ row->mono_ns, row->interval_ns, row->samples, row->state,
					  .event = row->events.count,
					  .marker = events_count(&row->events, EVENT_MARKER) },
		  row->value);
}

static void merge_into_newest(struct history *history, const struct row *row)
{
	struct history_point *point = &history->point[history->newest];
	float *value = &history->value[(size_t)history->newest * history->column_count];
	double length = (double)MAX(row->interval_ns, 1);

	point->interval_ns += row->mono_ns - point->mono_ns;
	point->mono_ns = row->mono_ns;
	point->samples += MAX(row->samples, 0);
	point->state = point->state == row->state ? row->state : STATE_ACTIVE;
	point->event |= row->events.count > 0;
	point->marker |= events_count(&row->events, EVENT_MARKER) > 0;
	for (size_t i = 0; i < history->column_count; i++) {
		double known = history->known_ns[i];

		if (isnan(row->value[i]))
			continue;
		value[i] = (float)(known > 0 ? (value[i] * known + row->value[i] * length) / (known + length)
					     : row->value[i]);
		history->known_ns[i] += length;
	}
}

void history_merge(struct history *history, const struct row *row, int64_t step_ns)
{
	if (history->count && (history_point(history, 0)->mono_ns - 1) / step_ns == (row->mono_ns - 1) / step_ns) {
		merge_into_newest(history, row);
		return;
	}
	history_add(history, row);
	for (size_t i = 0; i < history->column_count; i++)
		history->known_ns[i] = isnan(row->value[i]) ? 0 : (double)MAX(row->interval_ns, 1);
}

int64_t history_span_ns(const struct history *history)
{
	if (!history->count)
		return 0;

	const struct history_point *oldest = history_point(history, history->count - 1);

	return history_point(history, 0)->mono_ns - oldest->mono_ns + oldest->interval_ns;
}

const struct history_point *history_point(const struct history *history, int age)
{
	return &history->point[slot_of(history, age)];
}

double history_value(const struct history *history, int age, int column)
{
	if (column < 0 || age >= history->count)
		return NAN;
	return history->value[slot_of(history, age) * history->column_count + (size_t)column];
}

int history_points_within(const struct history *history, int64_t span_ns)
{
	int count = 0;

	for (; count < history->count && span_ns > 0; count++) {
		const struct history_point *point = history_point(history, count);

		if (point->gap || point->state != history_point(history, 0)->state)
			break;
		span_ns -= point->interval_ns;
	}
	return count;
}

static double fold_column(const struct history *history, int count, int column, enum metric_fold fold)
{
	double sum = 0, weight = 0, most = NAN;

	for (int age = 0; age < count; age++) {
		double value = history_value(history, age, column);
		double length = fold == FOLD_SUM ? 1 : (double)history_point(history, age)->interval_ns;

		if (isnan(value))
			continue;
		if (fold == FOLD_LAST)
			return value;
		sum += value * length;
		weight += length;
		most = fmax(most, value);
	}
	return !(weight > 0) || fold == FOLD_MAX ? most : fold == FOLD_SUM ? sum : sum / weight;
}

static void describe_row(const struct history_point *point, struct row *out)
{
	out->mono_ns = point->mono_ns;
	out->interval_ns = point->interval_ns;
	out->samples = point->samples;
	out->state = point->state;
}

void history_fold(const struct history *history, int count, struct row *out)
{
	describe_row(history_point(history, 0), out);
	for (int age = 1; age < count; age++) {
		out->interval_ns += history_point(history, age)->interval_ns;
		out->samples += MAX(history_point(history, age)->samples, 0);
	}
	for (size_t i = 0; i < history->column_count; i++)
		out->value[i] = fold_column(history, count, (int)i, out->columns->metric[i]->fold);
}

void history_row(const struct history *history, int age, struct row *out)
{
	describe_row(history_point(history, age), out);
	for (size_t i = 0; i < history->column_count; i++)
		out->value[i] = history_value(history, age, (int)i);
}
