/* `compare --json`. The keys are stable: docs/comparing.md lists them. */
#include "base/json.h"

#include "analysis/compare/suite.h"
#include "analysis/figure.h"
#include "output/compare/show.h"

static const char *const verdict_names[] = {
	[VERDICT_CHANGED] = "changed",	   [VERDICT_NO_CHANGE_FOUND] = "within_noise",
	[VERDICT_TOO_SHORT] = "too_short", [VERDICT_CONSTANT] = "constant",
	[VERDICT_ONE_SIDE] = "one_side",
};

static const char *const outcome_names[OUTCOME_COUNT] = { "improved",	  "worse",     "changed",
							  "within_noise", "too_short", "failed" };

static struct json_object *change_json(const struct change *change)
{
	struct json_object *object = json_object_new_object();
	int merit = change_merit(change);

	json_set(object, "key", json_new_text(change->metric->key));
	json_set(object, "label", json_new_text(change_label(change)));
	json_set(object, "unit", json_new_text(figure_symbol(change->metric)));
	json_set(object, "a", json_new_number(change->mean[SIDE_A]));
	json_set(object, "b", json_new_number(change->mean[SIDE_B]));
	json_set(object, "delta", json_new_number(change->delta));
	json_set(object, "ci_low", json_new_number(change->ci_low));
	json_set(object, "ci_high", json_new_number(change->ci_high));
	json_set(object, "changed", json_object_new_boolean(change->verdict == VERDICT_CHANGED));
	json_set(object, "verdict", json_new_text(verdict_names[change->verdict]));
	json_set(object, "better", merit ? json_object_new_boolean(merit > 0) : NULL);
	json_set(object, "p", json_new_number(change->p));
	json_set(object, "headline", json_object_new_boolean(change->headline));
	json_set(object, "paired", json_object_new_boolean(change->paired));
	json_set(object, "coverage_a", json_new_number(change->coverage[SIDE_A]));
	json_set(object, "coverage_b", json_new_number(change->coverage[SIDE_B]));
	return object;
}

static void add_comparison(struct json_object *object, const struct comparison *comparison)
{
	struct json_object *changes = json_set(object, "metrics", json_object_new_array());
	struct json_object *differences = json_set(object, "differences", json_object_new_array());

	for (size_t i = 0; i < comparison->count; i++)
		json_push(changes, change_json(&comparison->change[i]));
	for (size_t i = 0; i < comparison->difference_count; i++) {
		struct json_object *difference = json_push(differences, json_object_new_object());

		json_set(difference, "what", json_new_text(comparison->difference[i].what));
		json_set(difference, "a", json_new_text(comparison->difference[i].value[SIDE_A]));
		json_set(difference, "b", json_new_text(comparison->difference[i].value[SIDE_B]));
	}
	json_set(object, "failures", json_new_notes(&comparison->failures));
	json_set(object, "notes", json_new_notes(&comparison->notes));
	json_set(object, "summary", json_new_text(comparison->summary));
}

static void add_pairs(struct json_object *document, const struct result *result)
{
	struct json_object *pairs = json_set(document, "pairs", json_object_new_array());
	struct json_object *counts = json_set(document, "counts", json_object_new_object());
	size_t outcomes[OUTCOME_COUNT] = { 0 };

	for (size_t i = 0; i < result->count; i++) {
		struct json_object *pair = json_push(pairs, json_object_new_object());
		enum outcome outcome = comparison_outcome(result->comparison[i]);

		json_set(pair, "name", json_new_text(result->pair[i].name));
		json_set(pair, "outcome", json_new_text(outcome_names[outcome]));
		add_comparison(pair, result->comparison[i]);
		outcomes[outcome]++;
	}
	for (size_t i = 0; i < OUTCOME_COUNT; i++)
		json_set(counts, outcome_names[i], json_object_new_uint64(outcomes[i]));
	json_set(document, "unpaired", json_new_notes(&result->unpaired));
}

static void add_rules(struct json_object *document, const struct result *result)
{
	struct json_object *rules = json_set(document, "rules", json_object_new_array());

	for (const struct rule_result *rule = result->rule; rule < result->rule + result->rule_count; rule++) {
		struct json_object *object = json_push(rules, json_object_new_object());

		json_set(object, "rule", json_new_text(rule->rule->text));
		json_set(object, "pair", json_new_text(rule->pair));
		json_set(object, "met",
			 rule->outcome == RULE_UNDECIDED ? NULL : json_object_new_boolean(rule->outcome == RULE_MET));
		json_set(object, "text", json_new_text(rule->sentence));
	}
}

void result_print_json(FILE *out, const struct result *result)
{
	const struct comparison *whole = result->suite ?: result->comparison[0];
	struct json_object *document = json_new_document();

	json_set(document, "simulated", json_object_new_boolean(whole->simulated));
	for (int side = 0; side < 2; side++) {
		struct json_object *object = json_set(document, side == SIDE_A ? "a" : "b", json_object_new_object());

		json_set(object, "name", json_new_text(result->label[side]));
		json_set(object, "runs", json_object_new_uint64(whole->runs[side]));
		json_set(object, "duration_s", json_new_number(whole->duration_s[side]));
	}
	json_set(document, "outcome", json_new_text(outcome_names[suite_outcome(result->comparison, result->count)]));
	add_comparison(document, whole);
	if (result->suite)
		add_pairs(document, result);
	add_rules(document, result);
	json_set(document, "warnings", json_new_notes(&result->warnings));
	json_print(out, document);
}
