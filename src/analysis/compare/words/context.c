#include "analysis/compare/words/context.h"

#include <string.h>

#include "analysis/figure.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define VALUES_MAX 512
/* Lengths closer than this share count as equal. */
#define SAME_LENGTH 0.05
/* A card that is not active for more than this share of the time is worth a note. */
#define NOTABLE_IDLE 0.02

void context_add_difference(struct comparison *comparison, const char *what, const char *a, const char *b)
{
	for (size_t i = 0; i < comparison->difference_count; i++)
		if (!strcmp(comparison->difference[i].what, what))
			return;
	*ARRAY_APPEND(comparison->difference, comparison->difference_count, comparison->difference_capacity) =
		(struct setup_difference){ memory_strdup(what), { memory_strdup(a), memory_strdup(b) } };
}

enum setting { SETTING_TUNING, SETTING_SETUP, SETTING_VARIABLE, SETTING_KINDS };

static const struct dict *settings_of(const struct digest *run, enum setting kind)
{
	return kind == SETTING_TUNING ? &run->tuning : kind == SETTING_SETUP ? &run->setup : &run->environment;
}

/* Joins the distinct values that a side's runs have, and returns how many there are. */
static size_t list_values(const struct run_set *side, const char *what, enum setting kind, char out[VALUES_MAX])
{
	/* The driver hides its tuning while overdrive is off, which is worth showing beside a run that has it on. */
	static const char *const if_absent[SETTING_KINDS] = { "(not recorded)", NULL, "(not set)" };
	struct notes values = { 0 };

	for (size_t i = 0; i < side->count; i++) {
		const struct digest *run = side->run[i];
		const char *value = dict_get(settings_of(run, kind), what) ?: run->has_meta ? if_absent[kind] : NULL;

		if (value)
			notes_add(&values, "%s", value);
	}

	size_t count = values.count;

	*out = '\0';
	for (size_t i = 0; i < count; i++)
		text_append(out, VALUES_MAX, "%s%s", i ? " or " : "", values.text[i]);
	notes_clear(&values);
	return count;
}

static void compare_settings(struct comparison *comparison, const struct run_set sides[2], const struct digest *run,
			     enum setting kind)
{
	const struct dict *names = settings_of(run, kind);
	char a[VALUES_MAX], b[VALUES_MAX];

	for (size_t i = 0; i < names->count; i++) {
		const char *what = names->entry[i].key;
		size_t in_a = list_values(&sides[SIDE_A], what, kind, a);
		size_t in_b = list_values(&sides[SIDE_B], what, kind, b);

		if (in_a > 1 || in_b > 1 || (in_a && in_b && strcmp(a, b)))
			context_add_difference(comparison, what, in_a ? a : "unknown", in_b ? b : "unknown");
	}
}

static void add_differences(struct comparison *comparison, const struct run_set sides[2])
{
	const double *length_s = comparison->duration_s;
	char a[FIGURE_MAX], b[FIGURE_MAX];

	for (enum setting kind = 0; kind < SETTING_KINDS; kind++)
		for (int side = 0; side < 2; side++)
			for (size_t i = 0; i < sides[side].count; i++)
				compare_settings(comparison, sides, sides[side].run[i], kind);
	figure_duration(a, length_s[SIDE_A]);
	figure_duration(b, length_s[SIDE_B]);
	if (fabs(length_s[SIDE_B] - length_s[SIDE_A]) > SAME_LENGTH * length_s[SIDE_A] && strcmp(a, b) &&
	    !comparison_find(comparison, metrics[METRIC_RUN_WALL].key))
		context_add_difference(comparison, "length", a, b);
}

struct side_facts {
	double idle, asleep; /* Shares of the time. */
	bool simulated, has_meta;
};

static struct side_facts facts_of(const struct run_set *side)
{
	struct side_facts facts = { 0 };

	for (size_t i = 0; i < side->count; i++) {
		const struct totals *totals = side->run[i]->totals;

		if (totals->rows) {
			double whole_ns = (double)totals->duration_ns * (double)side->count;

			facts.idle += (double)totals->state_ns[STATE_IDLE] / whole_ns;
			facts.asleep += (double)totals->state_ns[STATE_ASLEEP] / whole_ns;
		}
		facts.simulated |= side->run[i]->simulated;
		facts.has_meta |= side->run[i]->has_meta;
	}
	return facts;
}

static void note_sides(struct comparison *comparison, const struct run_set sides[2])
{
	struct side_facts a = facts_of(&sides[SIDE_A]), b = facts_of(&sides[SIDE_B]);
	struct notes *notes = &comparison->notes;

	if (a.simulated != b.simulated)
		notes_add(notes, "Only %s is simulated, so the differences mean nothing.", a.simulated ? "A" : "B");
	if (fmax(a.idle + a.asleep, b.idle + b.asleep) > NOTABLE_IDLE)
		notes_add(notes,
			  "The card was idle or asleep for %.0f%% of A and %.0f%% of B, which counts as 0%% busy.%s",
			  100 * (a.idle + a.asleep), 100 * (b.idle + b.asleep),
			  fmax(a.asleep, b.asleep) > NOTABLE_IDLE
				  ? " Power, energy, clocks and temperatures leave out the time asleep."
				  : "");
	if (a.has_meta != b.has_meta)
		notes_add(notes, "%s has no .meta.json, so its card, kernel, Mesa and settings could not be checked.",
			  a.has_meta ? "B" : "A");
}

static void note_coverage(struct comparison *comparison)
{
	char shares[64], noted[64] = "";

	for (const struct change *change = comparison->change; change < comparison->change + comparison->count;
	     change++) {
		if (!change->headline || !change_is_patchy(change))
			continue;
		/* Sensors fail together, so one stands for those that follow it. */
		text_format(shares, sizeof(shares), "%.0f%% of A and %.0f%% of B", 100 * change->coverage[SIDE_A],
			    100 * change->coverage[SIDE_B]);
		if (strcmp(shares, noted))
			notes_add(&comparison->notes, "%s is known for %s.", change_label(change), shares);
		text_copy(noted, sizeof(noted), shares);
	}
}

static void note_pairing(struct comparison *comparison)
{
	bool paired = false;

	for (size_t i = 0; i < comparison->count; i++)
		paired |= comparison->change[i].paired && comparison->change[i].headline;
	if (comparison->pairing == PAIRING_OTHER_LENGTH || comparison->pairing == PAIRING_OTHER_SCENES)
		notes_add(&comparison->notes, "The runs have different %s, so they are not paired by position.",
			  comparison->pairing == PAIRING_OTHER_LENGTH ? "lengths" : "scenes");
	else if (paired)
		notes_add(&comparison->notes, "The runs follow the same course, so they are paired by position.");
}

static void note_method(struct comparison *comparison)
{
	size_t fewest = MIN(comparison->runs[SIDE_A], comparison->runs[SIDE_B]);
	bool one_each = comparison->runs[SIDE_A] + comparison->runs[SIDE_B] == 2, too_short = false, disagrees = false;
	struct notes *notes = &comparison->notes;

	for (size_t i = 0; i < comparison->count; i++) {
		const struct change *change = &comparison->change[i];

		if (!change->headline && comparison->count > SHORT_TABLE_ROWS)
			continue;
		too_short |= change->verdict == VERDICT_TOO_SHORT && !change->by_runs && !change->few_hitches;
		disagrees |=
			change->verdict != VERDICT_CHANGED && change->error > 0 && change->ci_low * change->ci_high > 0;
	}
	if (one_each)
		notes_add(notes, "One run each shows whether these two runs differ, not that your change is why. "
				 "`wavetop ab` repeats them.");
	else if (fewest == 1)
		notes_add(notes, "A or B has a single run, which is assumed to vary as much as the other's runs.");
	else if (fewest < 5)
		notes_add(
			notes,
			"With only %zu runs of A or B, only large changes can be detected: use at least 5, preferably 8.",
			fewest);
	if (too_short && (comparison->pairing == PAIRING_OTHER_LENGTH || comparison->pairing == PAIRING_OTHER_SCENES))
		notes_add(notes, "\"Too short\": unpaired, the runs' own ups and downs count as noise. "
				 "Cut them to the same part with --from and --to, or repeat them.");
	else if (too_short)
		notes_add(notes, "\"Too short\": the metric drifts too slowly to tell in a run of this length. "
				 "Record for longer, or leave out a warm-up with --from.");
	if (disagrees)
		notes_add(notes, "Verdicts allow for the number of metrics, so an interval can miss 0 without one.");
}

void context_add(struct comparison *comparison, const struct run_set sides[2])
{
	add_differences(comparison, sides);
	note_sides(comparison, sides);
	note_coverage(comparison);
	comparison->notes_on_runs = comparison->notes.count;
	note_pairing(comparison);
	note_method(comparison);
}
