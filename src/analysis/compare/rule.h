/* A --fail-if rule, such as power.gpu_w>+5% or frame.rate_fps<-2. */
#pragma once
#include "analysis/compare/comparison.h"

struct rule {
	char text[METRIC_KEY_MAX + 48];
	char key[METRIC_KEY_MAX];
	bool above; /* > rather than < */
	bool relative; /* The limit is a percentage of A. */
	double limit; /* On B - A. */
};

#define RULES_MAX 64

struct rule_list {
	struct rule rule[RULES_MAX];
	size_t count;
};

enum rule_outcome { RULE_NOT_MET, RULE_MET, RULE_UNDECIDED };

int rule_parse(const char *text, struct rule *rule, struct error *err);

/* A rule is met, and the check fails, if the change exceeds its limit and is significant among `tests` tests. */
bool rule_is_met(const struct rule *rule, const struct comparison *comparison, size_t tests);
/* Returns an enum rule_outcome and a sentence, or -ENOENT if a side lacks the metric. Marks the change as `gated` if
 * the rule is met. */
int rule_judge(const struct rule *rule, struct comparison *comparison, size_t tests, char *sentence, size_t size,
	       struct error *err);
