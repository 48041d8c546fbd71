#include "analysis/compare/result.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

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

static int load_run(struct result *result, struct run_set *set, const struct run_files *files,
		    const struct compare_request *request, struct error *err)
{
	struct row_source *source = NULL;
	struct digest *digest;
	int ret = run_open(files->path, files->count, &request->run, &source, err);

	if (!ret)
		ret = digest_read(source, &digest, err);

	source_free(source);
	if (ret)
		return ret;
	for (size_t i = 0; i < digest->warnings.count; i++)
		notes_add(&result->warnings, "%s", digest->warnings.text[i]);
	set->run = memory_resize(set->run, set->count + 1, sizeof(*set->run));
	set->run[set->count++] = digest;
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

static void compare_last_pair(struct result *result, const struct compare_request *request)
{
	bool whole_runs = request->whole_runs;

	for (size_t i = 0; i < request->rules.count; i++)
		whole_runs |= text_after(request->rules.rule[i].key, "run.") != NULL;
	result->comparison[result->count - 1] = comparison_new(result->pair[result->count - 1].sides, whole_runs);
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
	struct pair *pair = add_pair(result);
	int ret = 0;

	for (int side = 0; !ret && side < 2; side++) {
		struct side_files files = { 0 };

		ret = find_runs(&files, paths[side], counts[side], err);
		for (size_t i = 0; !ret && i < files.count; i++) {
			ret = load_run(result, &pair->sides[side], &files.run[i], request, err);
			if (!ret && files.count > 1)
				series_shrink(pair->sides[side].run[i]->series, SPANS_AMONG_MANY);
		}
		side_files_clear(&files);
		if (!ret)
			result->label[side] = label_of(&pair->sides[side], request->label[side]);
	}
	if (!ret)
		compare_last_pair(result, request);
	return ret;
}

/* Prefers the same file name, so that x.csv and x.jsonl can both be in both directories. */
static const struct run_files *find_partner(const struct side_files *side, const struct run_files *run)
{
	const struct run_files *partner = NULL;

	for (const struct run_files *other = side->run; other < side->run + side->count; other++)
		if (!strcmp(basename(other->key), basename(run->key)) &&
		    (!partner || !strcmp(basename(other->path[0]), basename(run->path[0]))))
			partner = other;
	return partner;
}

static int load_pair(struct result *result, const struct run_files *a, const struct run_files *b,
		     const struct compare_request *request, struct error *err)
{
	struct pair *pair = add_pair(result);

	pair->name = memory_strdup(a->rotated ? basename(a->key) : basename(a->path[0]));

	int ret = load_run(result, &pair->sides[SIDE_A], a, request, err);

	if (!ret)
		ret = load_run(result, &pair->sides[SIDE_B], b, request, err);

	if (ret)
		return ret;
	compare_last_pair(result, request);
	for (int side = 0; side < 2; side++)
		series_shrink(pair->sides[side].run[0]->series, SPANS_AMONG_MANY);
	if (!request->html)
		drop_runs(pair);
	return 0;
}

static void gather_pair_notes(struct result *result)
{
	size_t count = 0;

	for (size_t i = 0; i < result->count; i++)
		for (size_t note = 0; note < result->comparison[i]->notes_on_runs; note++)
			if (count++ < PAIR_NOTES_SHOWN)
				notes_add(&result->suite->notes, "%s: %s", result->pair[i].name,
					  result->comparison[i]->notes.text[note]);
	if (count > PAIR_NOTES_SHOWN)
		notes_add(&result->suite->notes, "--json lists %zu more of these notes.", count - PAIR_NOTES_SHOWN);
}

int load_dirs(struct result *result, const char *const dirs[2], const struct compare_request *request,
	      struct error *err)
{
	struct side_files files[2] = { 0 };
	int ret = find_runs(&files[SIDE_A], &dirs[SIDE_A], 1, err);

	if (!ret)
		ret = find_runs(&files[SIDE_B], &dirs[SIDE_B], 1, err);

	for (int side = 0; side < 2; side++) {
		result->label[side] = memory_strdup(dirs[side]);
		for (size_t i = 0; !ret && i < files[side].count; i++) {
			const struct run_files *run = &files[side].run[i], *partner = find_partner(&files[!side], run);

			if (!partner)
				notes_add(&result->unpaired, "%s", run->path[0]);
			else if (side == SIDE_A)
				ret = load_pair(result, run, partner, request, err);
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
	result->suite = suite_combine(result->comparison, result->count);
	gather_pair_notes(result);
	return 0;
}

int result_judge_rules(struct result *result, const struct rule_list *rules, struct error *err)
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
