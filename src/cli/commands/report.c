/* wavetop report: what happened in a run, on one page. */
#include "base/file.h"
#include "base/message.h"
#include "cli/output.h"
#include "cli/window.h"
#include "output/report/show.h"
#include "output/trace.h"

/* Perfetto's page is slow to load more. */
#define LARGE_TRACE_BYTES 250e6

struct options {
	struct run_options run;
	struct limit_list limits;
	bool strict, details, all, json, markdown, force;
	const char *html, *trace;
};

static int option_limit(const char *text, void *field, struct error *err)
{
	struct limit_list *list = field;

	if (list->count == LIMITS_MAX)
		return error_set(err, -EINVAL, "more than the limit of %d rules", LIMITS_MAX);
	return limit_parse(text, &list->limit[list->count++], err);
}

#define AT(field) .offset = offsetof(struct options, field)

static const struct cli_option option_table[] = {
	{ "from", 0, "T", option_from, AT(run),
	  "start at a time such as 05:52, or T into the run; below 0, T before its end" },
	{ "to", 0, "T", option_to, AT(run), "stop there, given in the same ways" },
	{ "device", 'd', "GPU", option_cards, AT(run.reader.gpu), "only these cards: an index, a PCI slot or a list" },
	{ "details", 0, NULL, option_flag, AT(details), "add each card's findings and statistics, and the events" },
	{ "all", 0, NULL, option_flag, AT(all), "the same with every metric, process and event" },
	{ "fail-if", 0, "LIMIT", option_limit, AT(limits),
	  "exit with 3 on 'temp.junction_c.max>100' or 'resets>0'; may be repeated" },
	{ "strict", 0, NULL, option_flag, AT(strict),
	  "also if a rule cannot be decided, or the run failed or broke off" },
	{ "json", 0, NULL, option_flag, AT(json), "print JSON" },
	{ "markdown", 0, NULL, option_flag, AT(markdown), "print Markdown" },
	{ "html", 0, "FILE", option_text, AT(html), "also write a page with zoomable charts" },
	{ "trace", 0, "FILE", option_text, AT(trace), "also write a trace that Perfetto opens" },
	{ "force", 0, NULL, option_flag, AT(force), "replace those files if they exist" },
	{ 0 },
};

static int check_options(const struct invocation *call, const struct options *options)
{
	if (options->json + options->markdown + is_standard_output(options->html) + is_standard_output(options->trace) >
	    1)
		return cli_usage_error(
			call, "choose one of --json, --markdown, `--html -` and `--trace -` for standard output");

	int status = check_window(call, &options->run);

	if (status != OPTIONS_PARSED)
		return status;
	return check_outputs(call, (const char *[]){ options->html, options->trace }, 2, options->force);
}

static void print(FILE *stream, enum sheet_style style, const struct report *report, const struct options *options)
{
	report_print(&(struct sheet){ .stream = stream, .style = style }, report, &options->limits,
		     options->all	? REPORT_ALL
		     : options->details ? REPORT_DETAILS
					: REPORT_PAGE);
}

static int write_html(const struct report *report, const struct options *options, struct error *err)
{
	struct new_file file;
	int ret = file_create(&file, options->html, options->force, err);

	if (ret)
		return ret;
	print(file.stream, SHEET_HTML, report, options);
	return file_commit(&file, err);
}

/* As if every metric that changes did so in every row that has it. */
static double trace_bytes(const struct report *report, bool with_bits)
{
	const struct columns *columns = report->columns;
	double counters = 0;

	for (size_t i = 0; i < report->card_count; i++) {
		const struct totals *totals = report->card[i]->totals;
		bool has_bits = with_bits && trace_takes_bits(totals->duration_ns / totals->rows, columns->count);

		for (size_t column = 0; column < columns->count; column++)
			if (totals->column[column].min < totals->column[column].max &&
			    (has_bits || !metric_is_detail(columns->metric[column])))
				counters += (double)totals->column[column].readings;
	}
	return counters * TRACE_COUNTER_BYTES;
}

static int write_trace(struct row_source *source, const struct report *report, const struct options *options,
		       struct error *err)
{
	double whole_bytes = trace_bytes(report, true);
	bool with_bits = options->all || whole_bytes <= LARGE_TRACE_BYTES;
	double bytes = trace_bytes(report, with_bits);
	struct new_file file;
	int ret = file_create(&file, options->trace, options->force, err);

	if (ret)
		return ret;
	if (bytes < whole_bytes)
		message_say(
			"%s leaves out the single register bits, which would make it up to %.0f MB: --all keeps them",
			options->trace, whole_bytes / 1e6);
	if (bytes > LARGE_TRACE_BYTES)
		message_say("warning: %s will take up to %.0f MB: --from, --to and -d make it smaller", options->trace,
			    bytes / 1e6);
	if (!(ret = trace_write_run(file.stream, source, with_bits, err)))
		return file_commit(&file, err);
	file_discard(&file);
	return ret;
}

static int show(struct row_source *source, const struct report *report, const struct options *options,
		struct error *err)
{
	if (options->json)
		report_print_json(stdout, report, &options->limits);
	else if (!is_standard_output(options->html) && !is_standard_output(options->trace))
		print(stdout, options->markdown ? SHEET_MARKDOWN : SHEET_TEXT, report, options);
	fflush(stdout);

	int ret = options->html ? write_html(report, options, err) : 0;

	return !ret && options->trace ? write_trace(source, report, options, err) : ret;
}

/* Says what did not pass, and returns whether the gate fails. */
static bool gate_fails(const struct report *report, const struct options *options)
{
	const struct limit_list *limits = &options->limits;
	bool fails = options->strict && problems_command_failed(&report->problems);

	if (fails)
		message_say("FAILED (--strict): the command ended with status %d", report->problems.ending.exit_status);
	if (options->strict && report->problems.ending.breaks_off) {
		message_say("FAILED (--strict): the log breaks off before the end of its run");
		fails = true;
	}
	for (const struct limit *limit = limits->limit; limit < limits->limit + limits->count; limit++) {
		if (limit->outcome != RULE_NOT_MET)
			message_say("%s", limit->sentence);
		fails |= limit->fails;
	}
	return fails;
}

static int conclude(struct row_source *source, const struct report *report, struct options *options)
{
	struct error missing = { 0 }, err;

	for (size_t i = 0; i < options->limits.count; i++)
		limit_judge(&options->limits.limit[i], report, options->strict, missing.code ? NULL : &missing);
	if (show(source, report, options, &err))
		return cli_fail(&err);

	bool fails = gate_fails(report, options);
	int status = missing.code ? cli_fail(&missing) : EXIT_DONE;

	return fails ? EXIT_RULE_MET : status;
}

static int run(struct invocation *call)
{
	struct options options = { .run.reader.processes = true };
	int status = options_parse(call, &options);

	if (status != OPTIONS_PARSED || (status = check_options(call, &options)) != OPTIONS_PARSED)
		return status;

	struct row_source *source = NULL;
	struct report *report = NULL;
	struct error err;

	if (run_open((const char *const *)call->operands, (size_t)call->operand_count, &options.run, &source, &err))
		return cli_fail(&err);

	int ret = report_read(source, options.html != NULL, &report, &err);

	notes_say(&source->info->warnings, "warning: ");
	status = ret ? cli_fail(&err) : conclude(source, report, &options);
	report_free(report);
	source_free(source);
	return status;
}

const struct command report_command = {
	.name = "report",
	.rank = 40,
	.summary = "Say what happened in a log",
	.usage = "LOG... [OPTION...]",
	.groups = OPTION_GROUPS({ option_table, 0 }),
	.operands = { .min = 1, .max = ANY_OPERANDS, .form = "LOG" },
	.run = run,
};
