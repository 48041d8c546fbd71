#include "output/frames/findings.h"

#include "analysis/figure.h"
#include "analysis/frames/align/align.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "output/frames/distribution.h"
#include "output/frames/pacing_text.h"
#include "output/sheet.h"

#define CORRELATIONS_SHOWN 10
#define SENTENCE_MAX 256

static const char *const next_steps[VERDICT_COUNT] = {
	[VERDICT_UNKNOWN] = "Cannot tell: record with `wavetop log --hud`, which logs how busy the GPU is.",
	[VERDICT_GPU_BUSY] =
		"GPU busy: it had more to do. Capture such a frame with RenderDoc or RGP, or look for another process.",
	[VERDICT_GPU_IDLE] =
		"GPU idle: it was waiting for the CPU, a shader compile, I/O or the display. Profile the CPU at that time.",
	[VERDICT_CLOCKS_DROPPED] =
		"Clocks dropped: `wavetop report` shows throttling; or the clocks were slow to ramp up from idle.",
	[VERDICT_EVICTED] =
		"Memory evicted: VRAM is overcommitted. Lower the texture sizes, or close what else holds VRAM.",
};

static const char *const next_steps_by_cause[SLOW_CAUSE_COUNT] = {
	[SLOW_CPU_THREAD] =
		"CPU busy: a thread of the program kept the GPU waiting, as a shader compile or loading does. Profile it with perf.",
	[SLOW_CPU_FULL] =
		"All cores busy: the program may have waited for a core. Close other programs, or give it more cores.",
	[SLOW_BLOCKED] =
		"Program blocked: its busiest thread waited too. Look at I/O, locks, other threads or the display.",
	[SLOW_OTHER_PROCESS] =
		"GPU busy for others: the work was not the command's own. `wavetop` shows which processes use the card.",
	[SLOW_MIXED] = "GPU partly busy: the time went to both GPU work and waiting, and neither explains it alone.",
	[SLOW_FEW_SAMPLES] =
		"Too few samples: record with --rate 10000 -i 1ms --power always, and leave wavetop a core.",
	[SLOW_LONG_ROWS] =
		"Cannot tell: the log's intervals are too long for the frame, or some are missing. Record with a shorter -i.",
	[SLOW_MISALIGNED] =
		"Cannot tell: the alignment is too loose. `wavetop log --hud` or --mangohud places frames to about 1 ms, however long the run.",
};

static void write_pacing(struct sheet *sheet, const struct frame_analysis *analysis)
{
	const struct pacing *pacing = &analysis->pacing;
	char line[PACING_TEXT_MAX], more[SENTENCE_MAX] = "";

	sheet_paragraph(sheet, TONE_LEAD, "%s.", pacing_text(line, pacing));
	if (!isnan(pacing->low_01_fps))
		text_append(more, sizeof(more), " 0.1%% low %.1f fps.", pacing->low_01_fps);
	if (!isnan(analysis->frames_per_joule))
		text_append(more, sizeof(more), " %.3g frames per joule.", analysis->frames_per_joule);
	if (analysis->frames->periods)
		sheet_paragraph(
			sheet, TONE_PLAIN,
			"The HUD gave %zu periods, not each frame, so there are no percentiles or slow frames.%s",
			analysis->frames->count, more);
	else
		sheet_paragraph(sheet, TONE_PLAIN,
				"Frame time in ms: mean %.2f, median %.2f, p90 %.2f, p99 %.2f, p99.9 %.2f.%s",
				pacing->mean_ms, pacing->p50_ms, pacing->p90_ms, pacing->p99_ms, pacing->p999_ms, more);
}

static void write_alignment(struct sheet *sheet, const struct frames *frames)
{
	char time[NUMBER_TEXT_MAX];

	sheet_paragraph(sheet, frames->error_ns > SECOND / 10 ? TONE_WARNING : TONE_PLAIN, "Aligned %s%s%s.",
			align_describe(frames->method), frames->error_ns ? ", to within " : "",
			frames->error_ns ? number_format_duration(time, frames->error_ns) : "");
}

static void write_slow_frames(struct sheet *sheet, const struct findings *findings)
{
	const struct frame_analysis *analysis = findings->analysis;
	char number[FIGURE_MAX], at[FIGURE_MAX], took[FIGURE_MAX], mark[SENTENCE_MAX];
	bool given[VERDICT_COUNT] = { 0 }, caused[SLOW_CAUSE_COUNT] = { 0 };
	size_t count = analysis->slow_count;

	if (!findings->lists_all && analysis->pacing.hitches > 0)
		count = MIN(count, (size_t)analysis->pacing.hitches);
	sheet_heading(sheet, "Slowest frames");
	sheet_table_begin(sheet, "rrrll", (const char *[]){ "Frame", "Ends at", "Took", "Verdict", "Evidence" });
	for (const struct slow_frame *slow = analysis->slow; slow < analysis->slow + count; slow++) {
		text_format(number, sizeof(number), "%zu", findings->dropped_before + slow->index + 1);
		figure_text(at, seconds_of(slow->end_ns - findings->log->start_ns), 3, false, "s");
		figure_text(took, frame_time_ms(&analysis->frames->frame[slow->index]), 1, false, "ms");
		sheet_table_row(sheet, slow->verdict == VERDICT_UNKNOWN ? TONE_QUIET : TONE_PLAIN,
				(const char *[]){ number, at, took, slow_frame_words(slow), slow->evidence });
		given[slow->verdict] |= !slow->cause;
		caused[slow->cause] = true;
	}
	sheet_table_end(sheet);
	for (size_t verdict = 0; verdict < VERDICT_COUNT; verdict++)
		if (given[verdict])
			sheet_paragraph(sheet, TONE_QUIET, "%s", next_steps[verdict]);
	for (size_t cause = SLOW_CAUSE_NONE + 1; cause < SLOW_CAUSE_COUNT; cause++)
		if (caused[cause])
			sheet_paragraph(sheet, TONE_QUIET, "%s", next_steps_by_cause[cause]);
	for (size_t i = 0; sheet->style == SHEET_HTML && i < count; i++) {
		const struct slow_frame *slow = &analysis->slow[i];

		page_mark(sheet->stream, slow->end_ns - findings->log->start_ns,
			  text_format(mark, sizeof(mark), "frame %zu: %s", findings->dropped_before + slow->index + 1,
				      slow_frame_words(slow)));
	}
}

static void write_correlations(struct sheet *sheet, const struct frame_analysis *analysis)
{
	size_t shown = 0, details = 0;
	char r[FIGURE_MAX];

	sheet_heading(sheet, "Correlation with frame time");
	for (size_t i = 0; i < analysis->correlation_count && shown < CORRELATIONS_SHOWN; i++) {
		const struct correlation *correlation = &analysis->correlation[i];
		const struct metric *metric = correlation->metric;

		/* Dozens of register bits move together, and would push everything else off the list. */
		if (!correlation_is_notable(correlation) ||
		    (metric_is_detail(metric) && details++ >= CORRELATIONS_SHOWN / 2))
			continue;
		if (!shown++)
			sheet_table_begin(sheet, "rlL", (const char *[]){ "r", "Metric", "Key" });
		sheet_table_row(
			sheet, TONE_PLAIN,
			(const char *[]){ figure_text(r, correlation->r, 2, true, ""), metric->label, metric->key });
	}
	if (shown)
		sheet_table_end(sheet);
	sheet_paragraph(sheet, TONE_QUIET, "%s",
			shown ? "Each may be a cause, or only an effect." : "No metric is clearly correlated.");
}

static void write_warnings(struct sheet *sheet, const struct notes *notes)
{
	for (size_t i = 0; i < notes->count; i++)
		sheet_paragraph(sheet, TONE_WARNING, "%s", notes->text[i]);
}

void findings_print(FILE *stream, const struct findings *findings, const struct frame_charts *charts)
{
	struct sheet sheet = { .stream = stream, .style = charts ? SHEET_HTML : SHEET_TEXT };
	const struct frame_analysis *analysis = findings->analysis;
	bool several = findings->log->card_count > 1;
	char title[1024];

	text_format(title, sizeof(title), "Frames of %s%s%s", findings->log->name, several ? " on " : "",
		    several ? findings->gpu : "");
	sheet_begin(&sheet, title, findings->log->simulated);
	write_pacing(&sheet, analysis);
	write_alignment(&sheet, analysis->frames);
	/* In a terminal, the warnings are on standard error. */
	if (charts) {
		write_warnings(&sheet, &findings->log->warnings);
		write_warnings(&sheet, &analysis->frames->notes);
	}
	if (charts)
		distribution_draw(stream, &(struct distribution_run){ "Frames", 0, &analysis->pacing }, 1);
	if (analysis->slow_count)
		write_slow_frames(&sheet, findings);
	if (charts) {
		sheet_heading(&sheet, "Timeline");
		frame_charts_draw(stream, charts, analysis->frames);
	}
	write_correlations(&sheet, analysis);
	sheet_end(&sheet);
}
