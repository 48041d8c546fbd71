#include "analysis/compare/result.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/compare/cards.h"
#include "analysis/compare/suite.h"
#include "base/memory.h"
#include "base/text.h"

/* Where a run is one of many, only its mean and a rough chart are needed. */
#define SPANS_AMONG_MANY 240
#define PAIR_NOTES_SHOWN 6

struct run_files {
	char *key; /* The path without a part's number and without its extensions. */
	const char **path;
	size_t count, capacity;
	bool rotated;
};

struct side_files {
	struct path_list paths;
	struct run_files *run;
	size_t count, capacity;
};

static int find_runs(struct side_files *side, const char *const *paths, size_t count, struct error *err)
{
	int ret = path_list_add_logs(&side->paths, paths, count, err);

	for (size_t i = 0; !ret && i < side->paths.count; i++) {
		char *key = memory_strdup(side->paths.path[i]);
		bool is_part = path_cut_to_run(key) != 0;
		size_t index = 0;

		while (index < side->count &&
		       (strcmp(side->run[index].key, key) || !(is_part || side->run[index].rotated)))
			index++;
		if (index == side->count)
			ARRAY_APPEND(side->run, side->count, side->capacity)->key = key;
		else
			free(key);

		struct run_files *run = &side->run[index];

		run->rotated |= is_part;
		*ARRAY_APPEND(run->path, run->count, run->capacity) = side->paths.path[i];
	}
	return ret;
}

static void side_files_clear(struct side_files *side)
{
	for (size_t i = 0; i < side->count; i++) {
		free(side->run[i].key);
		free(side->run[i].path);
	}
	free(side->run);
	path_list_clear(&side->paths);
}

/* A warning that names no log is about how they were all recorded, so once is enough. */
static void add_warning(struct notes *warnings, const char *text, const struct run_files *files)
{
	for (size_t i = 0; i < warnings->count && !text_after(text, files->key); i++)
		if (text_equal_without("0123456789.", warnings->text[i], text))
			return;
	notes_add(warnings, "%s", text);
}

static int load_run(struct result *result, struct side_runs *side, const struct run_files *files,
		    const struct compare_request *request, struct error *err)
{
	struct row_source *source = NULL;
	struct card_digests cards;
	int ret = run_open(files->path, files->count, &request->run, &source, err);

	if (!ret)
		ret = digest_read_cards(source, &cards, err);
	source_free(source);
	if (ret)
		return ret;
	for (size_t i = 0; i < cards.card[0]->warnings.count; i++)
		add_warning(&result->warnings, cards.card[0]->warnings.text[i], files);
	*ARRAY_APPEND(side->run, side->count, side->capacity) = cards;
	return 0;
}

static struct pair *add_pair(struct result *result)
{
	result->comparison = memory_resize(result->comparison, result->count + 1, sizeof(*result->comparison));
	result->comparison[result->count] = NULL;
	return ARRAY_APPEND(result->pair, result->count, result->pair_capacity);
}

static void drop_runs(struct pair *pair)
{
	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; i < pair->sides[side].count; i++)
			digest_free(pair->sides[side].run[i]);
		free(pair->sides[side].run);
		pair->sides[side] = (struct run_set){ 0 };
	}
}

/* Adds a pair, which is named if it is one of a suite. */
static int load_pair(struct result *result, const char *name, const struct run_files *const files[2],
		     const size_t counts[2], const struct compare_request *request, struct error *err)
{
	struct side_runs sides[2] = { 0 };
	bool whole_runs = request->whole_runs;
	int ret = 0;

	for (size_t i = 0; i < request->rules.count; i++)
		whole_runs |= text_after(request->rules.rule[i].key, "run.") != NULL;
	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; !ret && i < counts[side]; i++) {
			ret = load_run(result, &sides[side], &files[side][i], request, err);
			for (size_t card = 0; !ret && counts[side] > 1 && card < sides[side].run[i].count; card++)
				series_shrink(sides[side].run[i].card[card]->series, SPANS_AMONG_MANY);
		}
	}
	if (!ret) {
		struct pair *pair = add_pair(result);

		pair->name = name ? memory_strdup(name) : NULL;
		result->comparison[result->count - 1] =
			cards_compare(sides, whole_runs, &request->rules, pair->sides, &result->warnings);
		for (int side = 0; name && side < 2; side++)
			series_shrink(pair->sides[side].run[0]->series, SPANS_AMONG_MANY);
		if (name && !request->html)
			drop_runs(pair);
	}
	side_runs_clear(&sides[SIDE_A]);
	side_runs_clear(&sides[SIDE_B]);
	return ret;
}

static int load_workload(struct result *result, const struct workload *workload, const struct compare_request *request,
			 struct error *err)
{
	struct side_files files[2] = { 0 };
	int ret = 0;

	for (int side = 0; !ret && side < 2; side++)
		ret = find_runs(&files[side], workload->paths[side], workload->count[side], err);
	if (!ret)
		ret = load_pair(result, workload->name, (const struct run_files *[]){ files[0].run, files[1].run },
				(size_t[]){ files[0].count, files[1].count }, request, err);
	side_files_clear(&files[SIDE_A]);
	side_files_clear(&files[SIDE_B]);
	return ret;
}

static char *label_of(const struct run_set *set, const char *given)
{
	if (given)
		return memory_printf("%s (%zu run%s)", given, set->count, set->count > 1 ? "s" : "");
	if (set->count == 1)
		return memory_strdup(set->run[0]->name);
	return memory_printf("%s and %zu more run%s", set->run[0]->name, set->count - 1, set->count > 2 ? "s" : "");
}

int load_sides(struct result *result, const char *const *paths[2], const size_t counts[2],
	       const struct compare_request *request, struct error *err)
{
	struct workload only = { NULL, { paths[0], paths[1] }, { counts[0], counts[1] } };
	int ret = load_workload(result, &only, request, err);

	for (int side = 0; !ret && side < 2; side++)
		result->label[side] = label_of(&result->pair->sides[side], request->label[side]);
	return ret;
}

/* MangoHud names a log PROGRAM_DATE_TIME. The length of the name without that. */
static size_t undated_length(const char *name)
{
	size_t length = strlen(name), date = strlen("_2000-01-01_00-00-00");

	if (length > date && !fnmatch("_2[0-9]*-*-*_*-*-*[0-9]", name + length - date, 0))
		return length - date;
	return length;
}

/* The one run of that name but for the date; NULL if there are none or several. */
static const struct run_files *find_undated(const struct side_files *side, const char *name)
{
	const struct run_files *found = NULL;
	size_t length = undated_length(name), count = 0;

	for (const struct run_files *run = side->run; run < side->run + side->count; run++) {
		if (undated_length(basename(run->key)) == length && !strncmp(basename(run->key), name, length)) {
			found = run;
			count++;
		}
	}
	return count == 1 ? found : NULL;
}

/* Prefers the same file name, so that x.csv and x.jsonl can both be in both directories. */
static const struct run_files *find_partner(const struct side_files files[2], int side, const struct run_files *run)
{
	const struct side_files *others = &files[!side];
	const struct run_files *partner = NULL;
	const char *name = basename(run->key);

	for (const struct run_files *other = others->run; other < others->run + others->count; other++)
		if (!strcmp(basename(other->key), name) &&
		    (!partner || !strcmp(basename(other->path[0]), basename(run->path[0]))))
			partner = other;
	return partner ?: find_undated(&files[side], name) ? find_undated(others, name) : NULL;
}

/* Where only the dates differ, neither belongs to the pair. */
static const char *name_pair(const struct run_files *run, const struct run_files *partner, char out[NAME_MAX + 1])
{
	const char *name = basename(run->key);

	if (strcmp(name, basename(partner->key)))
		return text_format(out, NAME_MAX + 1, "%.*s", (int)undated_length(name), name);
	return run->rotated ? name : basename(run->path[0]);
}

static void gather_pair_notes(struct result *result)
{
	struct notes *notes = &result->suite->notes;
	size_t count = 0, unpaired = 0;

	for (size_t i = 0; i < result->count; i++) {
		const struct comparison *pair = result->comparison[i];

		for (size_t note = 0; note < pair->failures.count; note++)
			notes_add(&result->suite->failures, "%s: %s", result->pair[i].name, pair->failures.text[note]);
		for (size_t note = 0; note < pair->notes_on_runs; note++)
			if (count++ < PAIR_NOTES_SHOWN)
				notes_add(notes, "%s: %s", result->pair[i].name, pair->notes.text[note]);
		unpaired += pair->pairing == PAIRING_OTHER_LENGTH || pair->pairing == PAIRING_OTHER_SCENES;
	}
	if (count > PAIR_NOTES_SHOWN)
		notes_add(notes, "--json lists %zu more of these notes.", count - PAIR_NOTES_SHOWN);
	result->suite->notes_on_runs = notes->count;
	if (unpaired)
		notes_add(
			notes,
			"In %zu of the pairs the runs differ in length or scenes, so they are not paired by position.",
			unpaired);
	if (result->suite->runs[SIDE_A] + result->suite->runs[SIDE_B] == 2 * result->count)
		notes_add(notes, "One run each shows whether those runs differ, not that your change is why. "
				 "`wavetop ab` repeats them.");
}

static void combine_pairs(struct result *result)
{
	comparison_free(result->suite);
	result->suite = suite_combine(result->comparison, result->count);
	gather_pair_notes(result);
	comparison_label_answer(result->suite);
}

int load_workloads(struct result *result, const struct workload *workloads, size_t count,
		   const struct compare_request *request, struct error *err)
{
	int ret = 0;

	for (int side = 0; side < 2; side++)
		result->label[side] = memory_strdup(request->label[side] ?: side == SIDE_A ? "A" : "B");
	for (size_t i = 0; !ret && i < count; i++)
		ret = load_workload(result, &workloads[i], request, err);
	if (!ret)
		combine_pairs(result);
	return ret;
}

int load_dirs(struct result *result, const char *const dirs[2], const struct compare_request *request,
	      struct error *err)
{
	struct side_files files[2] = { { .paths.keep_links = true }, { .paths.keep_links = true } };
	int ret = find_runs(&files[SIDE_A], &dirs[SIDE_A], 1, err);

	if (!ret)
		ret = find_runs(&files[SIDE_B], &dirs[SIDE_B], 1, err);

	for (int side = 0; side < 2; side++) {
		result->label[side] = memory_strdup(dirs[side]);
		for (size_t i = 0; !ret && i < files[side].count; i++) {
			const struct run_files *run = &files[side].run[i], *partner = find_partner(files, side, run);
			char name[NAME_MAX + 1];

			if (!partner)
				notes_add(&result->unpaired, "%s", run->path[0]);
			else if (side == SIDE_A)
				ret = load_pair(result, name_pair(run, partner, name),
						(const struct run_files *[]){ run, partner }, (size_t[]){ 1, 1 },
						request, err);
		}
	}
	side_files_clear(&files[SIDE_A]);
	side_files_clear(&files[SIDE_B]);
	if (ret)
		return ret;
	if (!result->count)
		return error_set(
			err, -ENOENT,
			"%s and %s have no log of the same name: to treat their logs as repeated runs, put --vs between them",
			dirs[SIDE_A], dirs[SIDE_B]);
	for (size_t i = 0; i < result->unpaired.count; i++)
		notes_add(&result->warnings, "%s: the other directory has no log of this name, so it is left out",
			  result->unpaired.text[i]);
	combine_pairs(result);
	return 0;
}

static int judge_each(struct result *result, const struct rule_list *rules, struct error *err)
{
	for (size_t pair = 0; pair < result->count; pair++) {
		for (const struct rule *rule = rules->rule; rule < rules->rule + rules->count; rule++) {
			struct rule_result judged = { .rule = rule, .pair = result->pair[pair].name };
			int outcome = rule_judge(rule, result->comparison[pair], rules->count * result->count,
						 judged.sentence, sizeof(judged.sentence), err);

			if (outcome < 0)
				return judged.pair ? error_set(err, outcome, "%s: %s", judged.pair, err->text)
						   : outcome;
			judged.outcome = (enum rule_outcome)outcome;
			*ARRAY_APPEND(result->rule, result->rule_count, result->rule_capacity) = judged;
		}
	}
	return 0;
}

int result_judge_rules(struct result *result, const struct rule_list *rules, struct error *err)
{
	int ret = judge_each(result, rules, err);

	/* So that no table calls a change noise beside a rule that failed on it. */
	if (rules->count && result->suite)
		combine_pairs(result);
	else if (rules->count)
		comparisons_decide_together(result->comparison, 1);
	return ret;
}

void result_clear(struct result *result)
{
	for (size_t i = 0; i < result->count; i++) {
		drop_runs(&result->pair[i]);
		free(result->pair[i].name);
		comparison_free(result->comparison[i]);
	}
	comparison_free(result->suite);
	notes_clear(&result->unpaired);
	notes_clear(&result->warnings);
	free(result->label[SIDE_A]);
	free(result->label[SIDE_B]);
	free(result->comparison);
	free(result->pair);
	free(result->rule);
}
