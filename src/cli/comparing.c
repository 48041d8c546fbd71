#include "cli/comparing.h"

#include <errno.h>

#include "base/file.h"
#include "cli/output.h"
#include "cli/window.h"
#include "output/compare/show.h"

static int option_rule(const char *text, void *field, struct error *err)
{
	struct rule_list *list = field;

	if (list->count == RULES_MAX)
		return error_set(err, -EINVAL, "more than the limit of %d rules", RULES_MAX);
	return rule_parse(text, &list->rule[list->count++], err);
}

#define AT(field) .offset = offsetof(struct compare_options, field)

const struct cli_option compare_option_table[] = {
	{ "from", 0, "T", option_from, AT(request.run),
	  "start T into each run, or at a time such as 05:52; below 0, T before its end" },
	{ "to", 0, "T", option_to, AT(request.run), "stop there, given in the same ways" },
	{ "fail-if", 0, "RULE", option_rule, AT(request.rules),
	  "exit with 3 on a change such as 'power.gpu_w>+5%'; may be repeated" },
	{ "strict", 0, NULL, option_flag, AT(strict),
	  "also exit with 3 on an undecided rule, or a missing or failed run" },
	{ "all", 0, NULL, option_flag, AT(all), "list every metric, single register bits too" },
	{ "json", 0, NULL, option_flag, AT(json), "print JSON" },
	{ "markdown", 0, NULL, option_flag, AT(markdown), "print Markdown, for a merge request" },
	{ "html", 0, "FILE", option_text, AT(request.html), "also write a page that overlays the runs" },
	{ 0 },
};

int compare_check_options(const struct invocation *call, const struct compare_options *options)
{
	if (options->json + options->markdown + is_standard_output(options->request.html) > 1)
		return cli_usage_error(call, "choose one of --json, --markdown and `--html -` for standard output");

	int status = check_window(call, &options->request.run);

	return status == OPTIONS_PARSED ? check_outputs(call, &options->request.html, 1, options->force) : status;
}

static int write_html(const struct result *result, const struct compare_options *options, struct error *err)
{
	struct new_file file;
	int ret = file_create(&file, options->request.html, options->force, err);

	if (ret)
		return ret;
	result_print(&(struct sheet){ .stream = file.stream, .style = SHEET_HTML }, result, options->all);
	return file_commit(&file, err);
}

/* Says why the gate fails, or why it may be wrong to pass, and returns the exit status. */
static int report_gate(const struct result *result, bool strict)
{
	const struct notes *failures = &(result->suite ?: result->comparison[0])->failures;
	const char *doubt = strict ? "FAILED (--strict): " : "";
	size_t doubts = failures->count + result->unpaired.count, failed = 0;

	for (size_t i = 0; (strict || result->rule_count) && i < failures->count; i++)
		message_say("%s%s", strict ? doubt : "warning: ", failures->text[i]);
	for (size_t i = 0; strict && i < result->unpaired.count; i++)
		message_say("%s%s has no partner", doubt, result->unpaired.text[i]);
	for (const struct rule_result *rule = result->rule; rule < result->rule + result->rule_count; rule++) {
		if (rule->outcome != RULE_NOT_MET)
			message_say("%s%s%s%s (--fail-if '%s')", rule->outcome == RULE_UNDECIDED ? doubt : "",
				    rule->pair ?: "", rule->pair ? ": " : "", rule->sentence, rule->rule->text);
		failed += rule->outcome == RULE_MET;
		doubts += rule->outcome == RULE_UNDECIDED;
	}
	return failed || (strict && doubts) ? EXIT_RULE_MET : EXIT_DONE;
}

static int conclude(struct result *result, const struct compare_options *options)
{
	struct sheet sheet = { .stream = stdout, .style = options->markdown ? SHEET_MARKDOWN : SHEET_TEXT };
	struct error rule_err, err;
	int ret = result_judge_rules(result, &options->request.rules, &rule_err);

	notes_say(&result->warnings, "warning: ");
	if (options->json)
		result_print_json(stdout, result);
	else if (!is_standard_output(options->request.html))
		result_print(&sheet, result, options->all);
	fflush(stdout);
	if (options->request.html && write_html(result, options, &err))
		return cli_fail(&err);

	int status = report_gate(result, options->strict);

	if (!ret)
		return status;

	/* A run that crashed early has no frames for a rule to judge: that is the gate's failure, not the rule's. */
	int failure = cli_fail(&rule_err);

	return options->strict && status == EXIT_RULE_MET ? status : failure;
}

int compare_logs(const char *const *a, size_t a_count, const char *const *b, size_t b_count,
		 const struct compare_options *options)
{
	const char *const *paths[2] = { a, b };
	const size_t counts[2] = { a_count, b_count };
	struct result result = { 0 };
	struct error err;
	int status = load_sides(&result, paths, counts, &options->request, &err) ? cli_fail(&err)
										 : conclude(&result, options);

	result_clear(&result);
	return status;
}

int compare_dirs(const char *a, const char *b, const struct compare_options *options)
{
	const char *const dirs[2] = { a, b };
	struct result result = { 0 };
	struct error err;
	int status = load_dirs(&result, dirs, &options->request, &err) ? cli_fail(&err) : conclude(&result, options);

	result_clear(&result);
	return status;
}

int compare_workloads(const struct workload *workloads, size_t count, const struct compare_options *options)
{
	struct result result = { 0 };
	struct error err;
	int status = load_workloads(&result, workloads, count, &options->request, &err) ? cli_fail(&err)
											: conclude(&result, options);

	result_clear(&result);
	return status;
}
