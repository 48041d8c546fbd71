#include "analysis/compare/rule.h"

#include <errno.h>
#include <string.h>

#include "analysis/compare/estimate/estimate.h"
#include "analysis/figure.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/student.h"
#include "base/text.h"

/* An absolute limit with a sign added would be a different gate, so the example does not use its number. */
static int refuse_unsigned(const struct rule *rule, const char *limit, struct error *err)
{
	if (rule->relative)
		return error_set(err, -EINVAL, "a fall from A to B needs its sign: write '%s<-%s%%'", rule->key, limit);
	return error_set(
		err, -EINVAL,
		"a rule limits the change from A to B, and cannot set an absolute limit: give the change with its sign, in percent or in the metric's unit; '%s%s5%%' fails on a %s of more than 5%%. `wavetop report --fail-if` takes absolute limits",
		rule->key, rule->above ? ">+" : "<-", rule->above ? "rise" : "fall");
}

int rule_parse(const char *text, struct rule *rule, struct error *err)
{
	char copy[sizeof(rule->text)];
	char *sign = strpbrk(text_copy(copy, sizeof(copy), text), "<>");

	*rule = (struct rule){ .above = sign && *sign == '>' };
	if (!sign || strlen(text) >= sizeof(copy))
		return error_set(err, -EINVAL, "wanted a rule such as 'power.gpu_w>+5%%', in quotes for the shell");
	*sign++ = '\0';

	char *limit = text_trim(sign + (*sign == '='));

	rule->relative = text_ends_with(limit, "%");
	if (rule->relative)
		limit[strlen(limit) - 1] = '\0';
	text_lower(text_copy(rule->key, sizeof(rule->key), text_trim(copy)));
	if (!*rule->key || !number_parse(text_trim(limit), &rule->limit))
		return error_set(err, -EINVAL, "wanted a rule such as 'power.gpu_w>+5%%' or 'frame.rate_fps<-2'");
	/* 'temp.edge_c>80' looks like an absolute limit, and would never fire. */
	if (*limit != '+' && *limit != '-' && rule->limit != 0 && !(rule->above && rule->relative))
		return refuse_unsigned(rule, limit, err);
	text_copy(rule->text, sizeof(rule->text), text);
	return 0;
}

static int refuse_missing(const struct rule *rule, const struct comparison *comparison, struct error *err)
{
	const struct change *change = comparison_find(comparison, rule->key);
	struct columns *known = columns_new();

	for (size_t i = 0; i < comparison->count; i++)
		columns_add(known, comparison->change[i].metric->key);

	const char *nearest = change ? NULL : columns_nearest(known, rule->key);

	error_format(err, -ENOENT, "--fail-if %s: %s has no value of %s%s%s%s", rule->text,
		     !change			   ? "A or B"
		     : isnan(change->mean[SIDE_A]) ? "A"
						   : "B",
		     rule->key, nearest ? ": did you mean " : ": record it in both", nearest ?: "", nearest ? "?" : "");
	columns_free(known);
	return -ENOENT;
}

/* Whether the change lies beyond `bound`, in the rule's direction, by more than noise. */
static bool is_clear(const struct rule *rule, const struct change *change, double bound, size_t tests)
{
	double excess = rule->above ? change->delta - bound : bound - change->delta;

	if (!(excess > 0) || isnan(change->error) || (bound == 0 && !change_is_resolved(change)))
		return false;
	return change->error == 0 ||
	       student_p(excess / change->error, change->freedom) * (double)tests <= FALSE_ALARM_RATE;
}

static double limit_of(const struct rule *rule, const struct change *change)
{
	return rule->relative ? rule->limit / 100 * fabs(change->mean[SIDE_A]) : rule->limit;
}

static bool is_beyond(const struct rule *rule, const struct change *change)
{
	return rule->above ? change->delta > limit_of(rule, change) : change->delta < limit_of(rule, change);
}

/* 0, unless the rule demands a change, as 'frame.rate_fps<+20%' does. */
static double bound_of(const struct rule *rule, const struct change *change)
{
	return rule->above ? fmin(limit_of(rule, change), 0) : fmax(limit_of(rule, change), 0);
}

bool rule_is_met(const struct rule *rule, const struct comparison *comparison, size_t tests)
{
	const struct change *change = comparison_find(comparison, rule->key);

	return change && is_beyond(rule, change) &&
	       is_clear(rule, change, bound_of(rule, change), tests * MAX(comparison->chosen_among, 1));
}

/* "power rose 123%, limit 5%" */
static void describe(const struct rule *rule, const struct change *change, char *sentence, size_t size)
{
	const char *unit = change->metric->unit == UNIT_PERCENT ? "pt" : figure_symbol(change->metric);
	bool fell = change->delta < 0, same_way = fell != rule->above;
	char limit[2 * FIGURE_MAX];
	struct change_text text;

	change_describe(change, &text);

	const char *amount = rule->relative && *text.percent ? text.percent : text.delta;

	/* The limit needs its sign only where the change goes the other way. */
	text_format(limit, sizeof(limit), same_way && (rule->limit < 0) == fell ? "%g" : "%+g",
		    same_way && (rule->limit < 0) == fell ? fabs(rule->limit) : rule->limit);
	if (rule->relative || *unit)
		text_append(limit, sizeof(limit), "%s%s", rule->relative || *unit == '/' ? "" : " ",
			    rule->relative ? "%" : unit);
	if (change->delta == 0)
		text_append(sentence, size, "%s did not change, limit %s", change_noun(change), limit);
	else
		text_append(sentence, size, "%s %s %s, limit %s", change_noun(change), fell ? "fell" : "rose",
			    amount + strspn(amount, "+-"), limit);
}

int rule_judge(const struct rule *rule, struct comparison *comparison, size_t tests, char *sentence, size_t size,
	       struct error *err)
{
	struct change *change = comparison_find(comparison, rule->key);

	if (!change || change->verdict == VERDICT_ONE_SIDE)
		return refuse_missing(rule, comparison, err);

	double limit = limit_of(rule, change);
	bool ruled_out = change->verdict == VERDICT_CONSTANT ||
			 (rule->above ? change->ci_high <= limit : change->ci_low >= limit);
	bool met = rule_is_met(rule, comparison, tests);

	change->gated |= met && bound_of(rule, change) == 0;
	text_format(sentence, size, "%s: ", met ? "FAILED" : ruled_out ? "passed" : "undecided");
	describe(rule, change, sentence, size);
	if (!met && !ruled_out)
		text_append(sentence, size,
			    ", but there is too little evidence to tell it from %s: record longer or more runs",
			    is_beyond(rule, change) ? "noise" : "the limit");
	return met ? RULE_MET : ruled_out ? RULE_NOT_MET : RULE_UNDECIDED;
}
