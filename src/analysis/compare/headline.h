/* The few metrics that answer "did it help?", and how the others relate to them. */
#pragma once
#include "analysis/compare/comparison.h"

enum outcome {
	OUTCOME_IMPROVED,
	OUTCOME_WORSE,
	OUTCOME_CHANGED,
	OUTCOME_WITHIN_NOISE,
	OUTCOME_TOO_SHORT,
	OUTCOME_FAILED,
	OUTCOME_COUNT
};

/* Headline metrics first, then the order of the metric table. */
size_t headline_rank(const char *key);
/* NULL for a metric that is never a headline. */
const char *headline_noun(const char *key);

/* Sets `headline` and `repeats` of each change. */
void headline_mark(struct comparison *comparison);
/* The change that this one repeats, as frame time does frame rate; NULL if there is none, or their figures disagree. */
struct change *headline_repeated_by(const struct comparison *comparison, const struct change *change);
/* A figure that is clear by itself needs no correction for many metrics if its kin changed by as much, as the 1% low
 * does with p99. */
void headline_confirm_kin(struct comparison *comparison);
/* Sets `neutral` of each change, once the verdicts are known. */
void headline_weigh(struct comparison *comparison);
/* The stutter figure that changed most tellingly, unless it only follows the frame rate; else NULL. */
const struct change *headline_stutter(const struct comparison *comparison);

/* The change that decides the outcome; NULL if nothing was compared. */
const struct change *comparison_leading_change(const struct comparison *comparison);
/* Whether the frame rate fell notably, with too little data to tell that from noise. */
bool comparison_may_be_slower(const struct comparison *comparison);
/* Whether most of the metrics that matter have too little data to rule a change out. */
bool comparison_is_too_short(const struct comparison *comparison);
enum outcome comparison_outcome(const struct comparison *comparison);
/* Higher for an outcome that the reader needs to see sooner. */
int outcome_urgency(enum outcome outcome);
