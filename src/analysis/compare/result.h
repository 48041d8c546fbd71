/* From the paths on a command line to a finished comparison. */
#pragma once
#include "analysis/compare/rule.h"
#include "analysis/run.h"

struct compare_request {
	struct run_options run;
	struct rule_list rules;
	const char *html; /* If it is set, the runs are kept for the page's charts. */
	bool whole_runs; /* Compare run.wall_s, run.gpu_s and run.energy_j even if the logs name no command. */
	const char *label[2]; /* What to call the sides, such as their commands; NULL for their files. */
};

/* One trace or benchmark of a suite. Each path is a run. */
struct workload {
	const char *name;
	const char *const *paths[2];
	size_t count[2];
};

struct pair {
	char *name; /* NULL unless it is one of a suite's pairs. */
	struct run_set sides[2];
};

struct rule_result {
	const struct rule *rule;
	const char *pair; /* Its name, or NULL. */
	enum rule_outcome outcome;
	char sentence[512];
};

struct result {
	char *label[2];
	struct pair *pair;
	struct comparison **comparison; /* One for each pair. */
	size_t count, pair_capacity;
	struct comparison *suite; /* The mean of a suite's pairs; else NULL. */
	struct rule_result *rule;
	size_t rule_count, rule_capacity;
	struct notes unpaired, warnings;
};

/* Each file is a run, but rotated parts go together; a directory stands for its logs. */
int load_sides(struct result *result, const char *const *paths[2], const size_t counts[2],
	       const struct compare_request *request, struct error *err);
/* Pairs the directories' logs by name. */
int load_dirs(struct result *result, const char *const dirs[2], const struct compare_request *request,
	      struct error *err);
int load_workloads(struct result *result, const struct workload *workloads, size_t count,
		   const struct compare_request *request, struct error *err);
/* Call it once, after loading. Even if it fails, the result is complete but for the rules. */
int result_judge_rules(struct result *result, const struct rule_list *rules, struct error *err);
void result_clear(struct result *result);
