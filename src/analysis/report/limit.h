/* A rule of `report --fail-if`: an absolute limit, such as temp.junction_c.max>100 or resets>0. */
#pragma once
#include "analysis/compare/rule.h"
#include "analysis/report/report.h"

#define LIMITS_MAX 64

struct limit {
	char text[METRIC_KEY_MAX + 48];
	char key[METRIC_KEY_MAX];
	const struct limit_statistic *statistic; /* NULL if none is named. */
	bool above, or_equal;
	double value;

	/* Set by limit_judge(). */
	enum rule_outcome outcome;
	bool fails; /* It is broken, or undecided under --strict. */
	char sentence[512];
};

struct limit_list {
	struct limit limit[LIMITS_MAX];
	size_t count;
};

int limit_parse(const char *text, struct limit *limit, struct error *err);
/* A limit holds for each card. Without any value it is undecided, and -ENOENT is returned too. */
int limit_judge(struct limit *limit, const struct report *report, bool strict, struct error *err);
