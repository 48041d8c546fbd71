/* A finished comparison, and the ways to show it. */
#pragma once
#include "cli/compare/compare.h"
#include "cli/report/sheet.h"

struct pair {
	char *name; /* NULL unless it is one of two folders' pairs. */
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
	struct comparison *suite; /* The mean of two folders' pairs; else NULL. */
	struct rule_result *rule;
	size_t rule_count, rule_capacity;
	struct notes unpaired, warnings;
};

void result_print_json(const struct result *result);
/* Without `all`, what is constant and most single register bits are only counted. */
void result_print(struct sheet *sheet, const struct result *result, bool all);
