/* One card over one interval: what the monitor makes, a log stores, and every screen and report reads. */
#pragma once
#include <math.h>
#include <stdint.h>

#include "base/dict.h"
#include "metric/average_frame.h"
#include "metric/columns.h"
#include "metric/event.h"
#include "metric/process.h"

#define GPU_ID_MAX 32

enum row_state { STATE_ACTIVE, STATE_IDLE, STATE_ASLEEP, STATE_RESET, STATE_LOST, STATE_COUNT };
extern const char *const row_state_names[STATE_COUNT];

struct row {
	const struct columns *columns; /* Borrowed. */
	int64_t time_ns; /* The end, in Unix time; 0 if a log does not say. */
	int64_t mono_ns, interval_ns; /* The end on CLOCK_MONOTONIC, and the length. */
	char gpu[GPU_ID_MAX]; /* The PCI slot; after "sim:" if simulated. */
	int64_t samples; /* Register samples taken; -1 if a log does not say. */
	enum row_state state;
	double *value; /* By column. NAN is unknown. */
	struct events events;

	/* These come only from the live monitor, in rows that have a fresh reading of them. */
	int64_t samples_asked;
	int readings; /* How often the sensors were read. */
	struct process_list *processes; /* NULL if there is no fresh list. */
	struct average_frame *average_frame; /* NULL without a cadence. */
	struct dict details; /* Text readings, such as "performance_level" or "throttle_reasons". */
	struct dict absent; /* By metric key: why a sensor that should have a value has none. */
};

/* Every value is NAN. */
struct row *row_new(const struct columns *columns);
struct row *row_copy(const struct row *row);
void row_free(struct row *row);
/* Back to what row_new() gave. */
void row_clear(struct row *row);

/* Polling is paused for lack of work. */
static inline bool row_state_is_rest(enum row_state state)
{
	return state == STATE_IDLE || state == STATE_ASLEEP;
}

static inline double row_get(const struct row *row, enum metric_id id)
{
	int column = row->columns->column_of[id];

	return column < 0 ? NAN : row->value[column];
}

static inline double row_get_key(const struct row *row, const char *key)
{
	int column = columns_find(row->columns, key);

	return column < 0 ? NAN : row->value[column];
}

/* Does nothing if the run lacks the metric. */
static inline void row_set(struct row *row, enum metric_id id, double value)
{
	int column = row->columns->column_of[id];

	if (column >= 0)
		row->value[column] = value;
}

/* Whether the GPU was reset during the row, or is still resetting. */
bool row_saw_reset(const struct row *row);
/* Whether wavetop itself was stopped, as by Ctrl-Z. The words of that gap event begin with ROW_HELD_UP. */
#define ROW_HELD_UP "wavetop was held up"
bool row_was_held_up(const struct row *row);
