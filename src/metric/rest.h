/* How rest (the states `idle` and `asleep`) counts when rows are aggregated. Such a card has no work, so its empty load
 * cells count as 0% busy. An idle card that is left unread keeps its last readings. A sleeping card's power is unknown.
 * docs/numbers.md states the rule for users. */
#pragma once
#include "metric/card.h"
#include "metric/hold_times.h"

/* A metric's value while the card has no work: 0 for a load, 100 for an idle bit, NAN if none is implied. */
double rest_value(const struct metric *metric);
/* The share of the row, from 0 to 1, that was spent in `state`. */
double rest_state_share(const struct row *row, enum row_state state);

/* A cell of a row, with rest counted. */
struct rest_cell {
	double value; /* NAN if unknown. */
	double known_s; /* The part of the row that it is known for. */
	double weight_s; /* Its weight in a mean, which includes short gaps before it. */
};

/* State for the rows of one card. */
struct rest;

/* `card` may be NULL; if it is given, rest does not count for the metrics that it lacks. Both must outlive it. */
struct rest *rest_new(const struct columns *columns, const struct card *card);
void rest_free(struct rest *rest);
/* A cell for each column, valid until the next call. */
const struct rest_cell *rest_count(struct rest *rest, const struct row *row);
/* Whether the card had work, but the column has only assumed idle values. Their mean would be a false 0. */
bool rest_work_unmeasured(const struct rest *rest, size_t column);
