/* Whether two sets of runs differ, metric by metric. docs/comparing.md has the method. */
#pragma once
#include <string.h>

#include "analysis/compare/digest.h"

/* The probability that comparing identical setups reports any change. */
#define FALSE_ALARM_RATE 0.05

/* A comparison of no more metrics than this is shown in full. */
#define SHORT_TABLE_ROWS 10

enum side { SIDE_A, SIDE_B };

enum verdict {
	VERDICT_CHANGED,
	VERDICT_NO_CHANGE_FOUND,
	VERDICT_TOO_SHORT, /* Too few rows or runs to tell. Never show this as "no change". */
	VERDICT_CONSTANT, /* The same value throughout both sides. */
	VERDICT_ONE_SIDE, /* The other side has no value. */
};

/* How two runs can be compared position by position, or why not. */
enum pairing { PAIRING_BY_TIME, PAIRING_BY_FRAMES, PAIRING_SEVERAL_RUNS, PAIRING_OTHER_LENGTH, PAIRING_OTHER_SCENES };

struct change {
	struct metric *metric;
	double mean[2]; /* By side. A FOLD_SUM metric other than run.* is an amount each second. */
	double coverage[2]; /* The share of the time for which it is known, from 0 to 1. */
	double delta, ci_low, ci_high; /* B - A, and its 95% interval for this metric alone; NAN if unknown. */
	double error, freedom; /* The standard error of delta, and its degrees of freedom. */
	double p; /* Before the correction for many metrics; NAN if it was not tested. */
	enum verdict verdict;
	bool thin; /* Too little evidence to rule a change out. */
	bool few_hitches; /* It is thin because it rests on a handful of hitches. */
	bool by_runs; /* Each run is one observation. */
	bool paired; /* The runs were compared position by position. */
	bool gated; /* A rule on it failed, and that test stands. */
	bool neutral; /* Neither better nor worse here, like more power for more frames. */
	bool headline;
	bool repeats; /* It is the same quantity as another metric, and has that one's verdict. */
	bool detail; /* A single register bit: there are hundreds, so show them only when asked or changed. */
};

struct setup_difference {
	char *what, *value[2];
};

struct comparison {
	struct change *change; /* Changes first. */
	size_t count, capacity;
	size_t runs[2];
	double duration_s[2]; /* Of the mean run. */
	bool simulated;
	enum pairing pairing;
	size_t chosen_among; /* The number of cards that this one was picked from for its outcome; 0 counts as 1. */
	double freeze_ms; /* B's longest frame if it freezes where A does not; else 0. */
	struct notes failures; /* Runs that broke off, crashed, hung, timed out or reset the GPU. */
	struct setup_difference *difference;
	size_t difference_count, difference_capacity;
	struct notes notes; /* What the reader must know to judge the result. */
	size_t notes_on_runs; /* The first this many notes are about these runs; the rest are about the method. */
	char answer[320]; /* "Same frame rate, 12% less power, 6 °C cooler." */
	char summary[720]; /* The same, after the failures and the label of simulated data. */
};

struct run_set {
	struct digest **run; /* At least one. */
	size_t count;
};

/* Keeps no pointer to the digests, which may go on growing. With `whole_runs`, or if every run has a command, it adds
 * run.wall_s, run.gpu_s and run.energy_j. */
struct comparison *comparison_new(const struct run_set sides[2], bool whole_runs);
void comparison_free(struct comparison *comparison);

/* NULL if neither side has the metric. */
static inline struct change *comparison_find(const struct comparison *comparison, const char *key)
{
	for (size_t i = 0; i < comparison->count; i++)
		if (!strcmp(comparison->change[i].metric->key, key))
			return &comparison->change[i];
	return NULL;
}

/* Retests, so that the family-wise error rate over all of them is 5%. */
void comparisons_decide_together(struct comparison *const *list, size_t count);
/* Changes first, ordered by importance. */
void comparison_sort(struct comparison *comparison);
/* Writes the answer and the summary. */
void comparison_summarise(struct comparison *comparison);
/* Writes the summary from the answer. */
void comparison_label_answer(struct comparison *comparison);

/* 1 if it changed for the better, -1 if for the worse, else 0. */
int change_merit(const struct change *change);

/* A change in words and figures, the same on every screen and page. */
struct change_text {
	char mean[2][40]; /* "181.2 W" */
	char delta[40], percent[24]; /* "+12.1 W" and "+6.7%" */
	char amount[40]; /* The one of those two that suits the metric: a share, a temperature or a count has no
			  * percentage.
			  */
	char interval[96]; /* In the unit of `amount`: "+5.4% to +7.9%" */
	char verdict[64]; /* "worse", "within noise", "too short", ... */
};

void change_describe(const struct change *change, struct change_text *text);
/* The metric's label, or its key if only that tells it from others. */
const char *change_label(const struct change *change);
/* What a sentence calls it: "power", "GPU time". */
const char *change_noun(const struct change *change);
/* Whether it is known for such different shares of A and B that the means may mislead. */
bool change_is_patchy(const struct change *change);
