#include "ui/model/view.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "metric/rest.h"

/* Just under the usual row, so that the advice quotes the very figures that the panels show. */
#define ADVICE_SPAN_NS (900 * MILLISECOND)

/* The last must hold the longest window of a graph. */
static const int64_t trend_step_ns[TRENDS] = { SECOND, 8 * SECOND, 90 * SECOND };

struct view *view_new(const struct card *card, const struct columns *columns)
{
	struct view *view = memory_new(1, sizeof(*view));

	view->card = card;
	view->columns = columns;
	view->now = row_new(columns);
	view->known_ns = memory_new(columns->count + 1, sizeof(*view->known_ns));
	history_init(&view->history, columns->count);
	for (int i = 0; i < TRENDS; i++)
		history_init(&view->trend[i], columns->count);
	view_forget(view);
	return view;
}

void view_free(struct view *view)
{
	row_free(view->now);
	rest_free(view->rest);
	history_free(&view->history);
	for (int i = 0; i < TRENDS; i++)
		history_free(&view->trend[i]);
	free(view->known_ns);
	free(view->baseline);
	free(view);
}

void view_forget(struct view *view)
{
	row_clear(view->now);
	rest_free(view->rest);
	view->rest = rest_new(view->columns, view->card);
	view->history.count = 0;
	view->advice = (struct steady_advice){ 0 };
	for (int i = 0; i < TRENDS; i++)
		view->trend[i].count = 0;
	for (size_t i = 0; i < view->columns->count; i++)
		view->known_ns[i] = NEVER_KNOWN;
}

static bool is_running(const struct row *row)
{
	return row->state == STATE_ACTIVE || row->state == STATE_IDLE;
}

static void hold_readings(struct view *view, struct row *row, const struct row *before)
{
	for (size_t i = 0; i < view->columns->count; i++) {
		const struct metric *metric = view->columns->metric[i];

		if (!isnan(row->value[i]))
			view->known_ns[i] = row->mono_ns;
		else if (view->known_ns[i] > row->mono_ns - SCREEN_HOLDS_NS && is_running(row) &&
			 !card_samples(view->card, metric) && metric->fold != FOLD_SUM && !metric_is_cadence(metric) &&
			 !dict_get(&row->absent, metric->key))
			row->value[i] = before->value[i];
	}
}

/* Only loads: a held sensor reading would look like a new one. */
static void count_rest(struct view *view, struct row *row)
{
	const struct rest_cell *cell = rest_count(view->rest, row);

	for (size_t i = 0; i < view->columns->count; i++)
		if (isnan(row->value[i]) && !isnan(rest_value(view->columns->metric[i])))
			row->value[i] = cell[i].value;
}

static void label_partitions(struct view *view)
{
	for (unsigned i = 0; i < partition_count(view->now); i++) {
		const char *node = partition_node(view->now, view->card, i);

		if (node)
			text_format(view->partition_label[i], sizeof(view->partition_label[i]), "P%u %s", i,
				    basename(node));
	}
}

static void update_advice(struct view *view)
{
	struct row *recent = row_new(view->columns);

	history_fold(&view->history, history_points_within(&view->history, ADVICE_SPAN_NS), recent);
	/* At a low --rate, one row has too few samples to judge by. */
	if (recent->samples > 0 && recent->samples < ADVICE_SAMPLES_MIN)
		history_fold(&view->history, history_points_within(&view->history, 3 * ADVICE_SPAN_NS), recent);
	dict_update(&recent->details, &view->now->details);
	recent->processes = view->now->processes;
	advice_follow(&view->advice, recent, view->card);
	recent->processes = NULL;
	row_free(recent);
}

void view_add_row(struct view *view, const struct row *row)
{
	struct row *before = view->now, *now = row_copy(row);

	hold_readings(view, now, before);
	count_rest(view, now);
	if (!now->processes && row->state != STATE_LOST) {
		now->processes = before->processes;
		before->processes = NULL;
	}
	if (!now->details.count && is_running(row) && row->interval_ns < SCREEN_HOLDS_NS) {
		dict_update(&now->details, &before->details);
		if (!now->absent.count)
			dict_update(&now->absent, &before->absent);
	}
	history_add(&view->history, now);
	for (int i = 0; i < TRENDS; i++)
		history_merge(&view->trend[i], now, trend_step_ns[i]);
	/* Sleep counts as 0% busy in a mean, but a meter says "asleep". */
	if (row->state == STATE_ASLEEP)
		memcpy(now->value, row->value, view->columns->count * sizeof(*now->value));
	view->now = now;
	view->slow_frame_ns = 0;
	label_partitions(view);
	update_advice(view);
	row_free(before);
}

const struct history *view_history_for(const struct view *view, int64_t window_ns)
{
	const struct history *history = &view->history;

	for (int i = 0; i < TRENDS && history->count == HISTORY_POINTS && history_span_ns(history) < window_ns; i++)
		history = &view->trend[i];
	return history;
}

double view_shown(const struct metric *metric, double value)
{
	return metric->flags & METRIC_SET_WHEN_IDLE ? 100 - value : value;
}

double view_value(const struct view *view, int column)
{
	return column < 0 ? NAN : view_shown(view->columns->metric[column], view->now->value[column]);
}

int view_limit_column(const struct view *view, int column)
{
	static const char *const endings[][2] = {
		{ "_used_mib", "_total_mib" },	  { "_c", "_limit_c" },
		{ "_mhz", "_max_mhz" },		  { "gpu_w", "cap_w" },
		{ "speed_rpm", "max_rpm" },	  { "lanes", "max_lanes" },
		{ "speed_gts", "max_speed_gts" },
	};
	const char *key = column < 0 ? "" : view->columns->metric[column]->key;
	char limit_key[METRIC_KEY_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		if (!text_ends_with(key, endings[i][0]))
			continue;
		text_format(limit_key, sizeof(limit_key), "%.*s%s", (int)(strlen(key) - strlen(endings[i][0])), key,
			    endings[i][1]);
		return columns_find(view->columns, limit_key);
	}
	return -1;
}

double view_limit(const struct view *view, int column)
{
	double limit = view_value(view, view_limit_column(view, column));

	return limit > 0 ? limit : NAN;
}

const char *view_label(const struct view *view, const struct metric *metric)
{
	for (unsigned i = 0; i < PARTITIONS_MAX; i++)
		if (*view->partition_label[i] && !strcmp(metric->key, metrics[partition_busy_id(i)].key))
			return view->partition_label[i];
	return view->card->apu && !strcmp(metric->key, metrics[METRIC_POWER_GPU].key) ? "Package" : metric->label;
}

const char *view_why_absent(const struct view *view, const struct metric *metric)
{
	int column = columns_find(view->columns, metric->key);
	const char *reason = dict_get(&view->now->absent, metric->key) ?: card_why_absent(view->card, metric->key);

	if (column < 0)
		return reason ?: view->replayed ? "not in the log" : "not reported";
	if (!view->history.count)
		return "no reading yet";
	if (view->now->state != STATE_ACTIVE && !(reason && view->now->state == STATE_IDLE))
		return row_state_names[view->now->state];
	return reason ?: card_samples(view->card, metric) && !view->now->samples ? "not sampled" : "no reading";
}

struct advice view_advice(const struct view *view)
{
	struct advice advice = view->advice.shown;

	/* The advice is of the last second, which would contradict the panels. */
	if (view->slow_frame_ns) {
		advice = (struct advice){ .id = "slow_frame",
					  .verdict = "A slow frame",
					  .next_step = "The figures are of this frame alone." };
		text_format(advice.evidence, sizeof(advice.evidence), "%.0f ms", (double)view->slow_frame_ns / 1e6);
	}
	/* A report cannot tell this from a long job, but here the waves are one key away. */
	if (advice.id && !strcmp(advice.id, "no_job_ends") && !view->replayed) {
		advice.level = ADVICE_WARNING;
		advice.next_step = "A long job, ROCm or a hang: press w to see the waves.";
	}
	return advice;
}
