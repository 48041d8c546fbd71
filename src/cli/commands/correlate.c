/* wavetop correlate: an application's frames on the log's clock, and why the slow ones were slow. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/frames/align/align.h"
#include "base/file.h"
#include "base/number.h"
#include "cli/options.h"
#include "cli/output.h"
#include "log/frames/collection.h"
#include "log/frames/hud_dump.h"
#include "log/frames/mangohud.h"
#include "log/mangohud/log_format.h"
#include "log/write/encode.h"
#include "output/frames/findings.h"
#include "output/trace.h"

#define SLOW_DEFAULT 5
#define SLOW_MAX 10000

enum output { OUTPUT_MERGED, OUTPUT_HTML, OUTPUT_TRACE, OUTPUT_COUNT };

struct request {
	struct reader_options reader;
	const char *hud, *mangohud, *path[OUTPUT_COUNT];
	int64_t offset_ns, period_ns, slow;
	bool json, force;
};

static int parse_period(const char *text, void *field, struct error *err)
{
	int ret = option_offset(text, field, err);

	if (ret == 0 && (*(int64_t *)field < 0 || *(int64_t *)field > 3600 * SECOND))
		return error_set(err, -EINVAL, "give a duration of up to an hour, or 0 for each frame");
	return ret;
}

#define FIELD(name) .offset = offsetof(struct request, name)
static const struct cli_option options[] = {
	{ "hud", 0, "DIR", option_text, FIELD(hud), "a GALLIUM_HUD_DUMP_DIR that was filled separately" },
	{ "mangohud", 0, "FILE", option_text, FIELD(mangohud), "a CSV that MangoHud wrote separately" },
	{ "offset", 0, "T", option_offset, FIELD(offset_ns), "the first frame starts T after the log does" },
	{ "hud-period", 0, "T", parse_period, FIELD(period_ns),
	  "that dump's GALLIUM_HUD_PERIOD, if it cannot be detected" },
	{ "slow", 0, "N", option_count, FIELD(slow),
	  "explain the N worst frames (default 5, or the hitches if fewer)" },
	{ "device", 'd', "GPU", option_cards, FIELD(reader.gpu),
	  "the card, if the log has several (default: the busiest)" },
	{ "output", 'o', "FILE", option_text, FIELD(path[OUTPUT_MERGED]), "write one merged CSV, a row a frame" },
	{ "json", 0, NULL, option_flag, FIELD(json), "print JSON" },
	{ "html", 0, "FILE", option_text, FIELD(path[OUTPUT_HTML]),
	  "write a page with the frames over the GPU's timeline" },
	{ "trace", 0, "FILE", option_text, FIELD(path[OUTPUT_TRACE]), "write a trace for Perfetto" },
	{ "force", 0, NULL, option_flag, FIELD(force), "replace files that exist" },
	{ 0 },
};

static size_t outputs_to_stdout(const struct request *request)
{
	size_t count = 0;

	for (size_t i = 0; i < OUTPUT_COUNT; i++)
		count += is_standard_output(request->path[i]);
	return count;
}

static int check_usage(const struct invocation *call, const struct request *request)
{
	if (request->hud && request->mangohud)
		return cli_usage_error(call, "choose --hud or --mangohud, not both");
	if (request->period_ns >= 0 && !request->hud)
		return cli_usage_error(call, "--hud-period describes a dump: give that with --hud");
	if (request->slow > SLOW_MAX)
		return cli_usage_error(call, "--slow: at most %d; -o writes every frame", SLOW_MAX);
	if (outputs_to_stdout(request) + request->json > 1)
		return cli_usage_error(call, "only one of --json, -o, --html and --trace can use standard output");
	return OPTIONS_PARSED;
}

static int read_frames(const struct request *request, struct row_source *log, struct frames *frames, struct error *err)
{
	const char *named = request->hud ?: request->mangohud;
	char *found = NULL;

	if (!strcmp(log->info->format, mangohud_format.name))
		return error_set(
			err, -EINVAL,
			"%s: MangoHud reads the GPU too seldom to explain one frame. `wavetop report` gives this log's stutter; for verdicts, record with `wavetop log --mangohud`",
			log->info->name);
	/* With --offset, a collection may be put on any log. */
	if (named && collection_exists(named) && request->offset_ns != NO_OFFSET)
		return collection_read(named, frames, err);
	if (!named || collection_exists(named))
		return frames_of_source(log, named, frames, err);
	if (request->hud)
		return hud_dump_read(named, request->period_ns, frames, err);

	int ret = path_is_dir(named) ? mangohud_find(named, &found, err) : 0;

	if (ret == 0)
		ret = mangohud_read(found ?: named, frames, err);
	free(found);
	return ret;
}

static void write_merged_row(void *stream, size_t frame, const struct row *row)
{
	if (frame == 0)
		log_encode_header(stream, LOG_CSV, row->columns);
	log_encode_row(stream, LOG_CSV, row);
}

/* Joins the rows with the frames, and fills the open files. Free *out even on failure. */
static int analyse_log(struct row_source *log, const struct frames *frames, size_t slow_count,
		       const struct new_file *file, struct findings *findings, struct frame_analysis **out,
		       struct error *err)
{
	FILE *merged = file[OUTPUT_MERGED].stream, *page = file[OUTPUT_HTML].stream;
	struct frame_analysis *analysis =
		frame_analysis_new(frames, log->columns, slow_count, merged ? write_merged_row : NULL, merged);
	struct frame_charts *charts = page ? frame_charts_new(log) : NULL;
	struct trace *trace = file[OUTPUT_TRACE].stream ? trace_new(file[OUTPUT_TRACE].stream, log, frames) : NULL;
	const struct row *row;
	int ret;

	while ((ret = source_next(log, &row, err)) > 0) {
		if (trace)
			trace_add_row(trace, row);
		if (strcmp(row->gpu, findings->gpu))
			continue;
		frame_analysis_add_row(analysis, row);
		if (charts)
			frame_charts_add_row(charts, row);
	}
	frame_analysis_finish(analysis);
	findings->analysis = *out = analysis;
	for (const struct slow_frame *slow = analysis->slow; trace && slow < analysis->slow + analysis->slow_count;
	     slow++)
		trace_add_slow_frame(trace, slow->index, slow_frame_words(slow), slow->evidence);
	if (trace)
		trace_finish(trace);
	if (charts)
		findings_print(page, findings, charts);
	frame_charts_free(charts);
	return ret;
}

static int correlate(const struct request *request, struct row_source *log, struct new_file *file, struct error *err)
{
	struct frames frames = { 0 };
	struct findings findings = { .log = log->info, .lists_all = request->slow >= 0 };
	struct frame_analysis *analysis = NULL;
	struct extent extent;
	int ret = read_frames(request, log, &frames, err);

	if (ret == 0)
		ret = align_frames(&frames, log, request->offset_ns, &extent, &findings.dropped_before, err);

	if (ret == 0) {
		findings.gpu = extent.gpu;
		ret = analyse_log(log, &frames, findings.lists_all ? (size_t)request->slow : SLOW_DEFAULT, file,
				  &findings, &analysis, err);
	}
	for (size_t i = 0; ret == 0 && i < OUTPUT_COUNT; i++)
		if (file[i].stream)
			ret = file_commit(&file[i], err);
	notes_say(&log->info->warnings, "");
	if (ret == 0) {
		notes_say(&frames.notes, "");
		if (request->json)
			findings_print_json(stdout, &findings);
		else if (!outputs_to_stdout(request))
			findings_print(stdout, &findings, NULL);
	}
	if (analysis)
		frame_analysis_free(analysis);
	frames_clear(&frames);
	return ret;
}

static int run(struct invocation *call)
{
	struct request request = { .offset_ns = NO_OFFSET, .period_ns = -1, .slow = -1 };
	int status = options_parse(call, &request);
	struct new_file file[OUTPUT_COUNT] = { 0 };
	struct row_source *log = NULL;
	struct error err;

	if (status != OPTIONS_PARSED || (status = check_usage(call, &request)) != OPTIONS_PARSED)
		return status;
	if ((status = check_outputs(call, request.path, OUTPUT_COUNT, request.force)) != OPTIONS_PARSED)
		return status;

	int ret = reader_open((const char *const *)call->operands, (size_t)call->operand_count, &request.reader, &log,
			      &err);

	for (size_t i = 0; ret == 0 && i < OUTPUT_COUNT; i++)
		if (request.path[i])
			ret = file_create(&file[i], request.path[i], request.force, &err);
	if (ret == 0)
		ret = correlate(&request, log, file, &err);
	for (size_t i = 0; i < OUTPUT_COUNT; i++)
		file_discard(&file[i]);
	source_free(log);
	return ret ? cli_fail(&err) : EXIT_DONE;
}

const struct command correlate_command = {
	.name = "correlate",
	.rank = 70,
	.summary = "Line a log up with the application's frames, and explain the slow ones",
	.usage = "LOG... [--hud DIR | --mangohud FILE] [OPTION...]",
	.groups = OPTION_GROUPS({ options, 0 }),
	.operands = { .min = 1, .max = ANY_OPERANDS, .form = "LOG" },
	.run = run,
};
