/* wavetop report: what happened in a run, on one page. */
#include <string.h>

#include "base/file.h"
#include "cli/output.h"
#include "cli/window.h"
#include "output/report/show.h"
#include "output/trace.h"

struct options {
	struct run_options run;
	bool all, json, force;
	const char *html, *trace;
};

#define AT(field) .offset = offsetof(struct options, field)

static const struct cli_option option_table[] = {
	{ "from", 0, "T", option_offset, AT(run.from_ns), "leave out the first T; below 0, keep only the last T" },
	{ "to", 0, "T", option_end, AT(run.to_ns), "stop T into the run; below 0, T before its end" },
	{ "device", 'd', "GPU", option_cards, AT(run.reader.gpu), "only these cards: an index, a PCI slot or a list" },
	{ "all", 0, NULL, option_flag, AT(all), "list every metric and event" },
	{ "json", 0, NULL, option_flag, AT(json), "print JSON" },
	{ "html", 0, "FILE", option_text, AT(html), "also write a page with zoomable charts" },
	{ "trace", 0, "FILE", option_text, AT(trace), "also write a trace that Perfetto opens" },
	{ "force", 0, NULL, option_flag, AT(force), "replace those files if they exist" },
	{ 0 },
};

static int check_options(const struct invocation *call, const struct options *options)
{
	if (options->json + is_standard_output(options->html) + is_standard_output(options->trace) > 1)
		return cli_usage_error(call, "choose one of --json, `--html -` and `--trace -` for standard output");
	if (options->html && options->trace && !strcmp(options->html, options->trace))
		return cli_usage_error(call, "--html and --trace name the same file");

	int status = check_window(call, &options->run);

	if (status == OPTIONS_PARSED)
		status = check_output(options->html, options->force);
	return status == OPTIONS_PARSED ? check_output(options->trace, options->force) : status;
}

static int write_html(const struct report *report, const struct options *options, struct error *err)
{
	struct new_file file;
	int ret = file_create(&file, options->html, options->force, err);

	if (ret)
		return ret;
	report_print(&(struct sheet){ .stream = file.stream, .style = SHEET_HTML }, report, options->all);
	return file_commit(&file, err);
}

static int write_trace(struct row_source *source, const struct options *options, struct error *err)
{
	struct new_file file;
	int ret = file_create(&file, options->trace, options->force, err);

	if (ret)
		return ret;
	if (!(ret = trace_write_run(file.stream, source, err)))
		return file_commit(&file, err);
	file_discard(&file);
	return ret;
}

static int report_on(struct row_source *source, const struct options *options, struct error *err)
{
	struct report *report = NULL;
	int ret = report_read(source, options->html != NULL, &report, err);

	notes_say(&source->info->warnings, "warning: ");
	if (!ret && options->json)
		report_print_json(stdout, report);
	else if (!ret && !is_standard_output(options->html) && !is_standard_output(options->trace))
		report_print(&(struct sheet){ .stream = stdout, .style = SHEET_TEXT }, report, options->all);
	if (!ret && options->html)
		ret = write_html(report, options, err);
	if (!ret && options->trace)
		ret = write_trace(source, options, err);
	report_free(report);
	return ret;
}

static int run(struct invocation *call)
{
	struct options options = { 0 };
	int status = options_parse(call, &options);

	if (status != OPTIONS_PARSED || (status = check_options(call, &options)) != OPTIONS_PARSED)
		return status;

	struct row_source *source = NULL;
	struct error err;
	int ret =
		run_open((const char *const *)call->operands, (size_t)call->operand_count, &options.run, &source, &err);

	if (!ret)
		ret = report_on(source, &options, &err);
	source_free(source);
	return ret ? cli_fail(&err) : EXIT_DONE;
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
