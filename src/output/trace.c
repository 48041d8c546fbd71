#include "output/trace.h"

#include <stdlib.h>

#include "analysis/figure.h"
#include "analysis/frames/source.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

/* Above the kernel's largest process id, so that they meet no real one in a merged trace. */
#define APPLICATION_PID 5000000
#define FIRST_CARD_PID 5000001
#define THREAD_SPACING 100
/* In short rows every register bit changes each time, and all of them would make a gigabyte in five minutes. */
#define SHORT_ROW_NS (50 * MILLISECOND)
#define MANY_COLUMNS 48

enum thread { THREAD_FRAMES = 1, THREAD_SLOW_FRAMES, THREAD_EVENTS, THREAD_STATE };

struct card_track {
	int pid;
	double *shown; /* By column. A counter is written only when it changes. */
	const char *pause; /* Why there are no samples at present; else NULL. */
	int64_t pause_start_ns, end_ns;
};

struct trace {
	FILE *stream;
	const struct row_source *source;
	const struct frames *frames;
	bool has_rows, without_bits;
	size_t next_frame;
	char **counter_prefix; /* By column: the JSON that is the same at each change; NULL if left out. */
	struct card_track card[RUN_CARDS_MAX];
	const char *separator;
};

static char *quoted(const char *text)
{
	struct json_object *string = json_new_text(text);
	char *json = memory_strdup(json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE));

	json_object_put(string);
	return json;
}

static void put_text(struct trace *trace, const char *key, const char *text)
{
	char *json = quoted(text);

	fprintf(trace->stream, "\"%s\":%s", key, json);
	free(json);
}

static void put_time(struct trace *trace, const char *key, int64_t ns)
{
	char text[NUMBER_TEXT_MAX];

	number_format(text, (double)ns / 1000, 0);
	fprintf(trace->stream, "\"%s\":%s,", key, text);
}

static void begin_event(struct trace *trace, char phase, int pid, enum thread thread)
{
	fprintf(trace->stream, "%s{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,", trace->separator, phase, pid,
		pid + (int)thread * THREAD_SPACING);
	trace->separator = ",\n";
}

static void put_name(struct trace *trace, int pid, enum thread thread, const char *kind, const char *name)
{
	begin_event(trace, 'M', pid, thread);
	fprintf(trace->stream, "\"name\":\"%s_name\",\"args\":{", kind);
	put_text(trace, "name", name);
	fputs("}}", trace->stream);
}

/* Leaves the event open after a comma. Both ends are rounded alike, so that neighbours never overlap. */
static void begin_slice(struct trace *trace, int pid, enum thread thread, int64_t start_ns, int64_t end_ns)
{
	begin_event(trace, 'X', pid, thread);
	put_time(trace, "ts", start_ns / 1000 * 1000);
	put_time(trace, "dur", end_ns / 1000 * 1000 - start_ns / 1000 * 1000);
}

struct trace *trace_new(FILE *stream, const struct row_source *source, const struct frames *frames)
{
	const struct columns *columns = source->columns;
	struct trace *trace = memory_new(1, sizeof(*trace));

	*trace = (struct trace){ .stream = stream, .source = source, .frames = frames, .separator = "\n" };
	trace->counter_prefix = memory_new(columns->count, sizeof(*trace->counter_prefix));
	fputs("{\"traceEvents\":[", stream);
	if (frames) {
		put_name(trace, APPLICATION_PID, THREAD_FRAMES, "process", "Application");
		put_name(trace, APPLICATION_PID, THREAD_FRAMES, "thread", frames->periods ? "HUD periods" : "Frames");
		put_name(trace, APPLICATION_PID, THREAD_SLOW_FRAMES, "thread", "Slow frames");
	}
	return trace;
}

bool trace_takes_bits(int64_t interval_ns, size_t columns)
{
	return interval_ns >= SHORT_ROW_NS || columns <= MANY_COLUMNS;
}

static void choose_counters(struct trace *trace, const struct row *first)
{
	const struct columns *columns = first->columns;
	bool with_bits = !trace->without_bits && trace_takes_bits(first->interval_ns, columns->count);

	for (size_t i = 0; i < columns->count; i++) {
		if (!with_bits && metric_is_detail(columns->metric[i]))
			continue;

		char *name = quoted(columns->metric[i]->key);

		trace->counter_prefix[i] = memory_printf("\"name\":%s,\"args\":{\"value\":", name);
		free(name);
	}
	trace->next_frame = trace->frames ? frames_first_after(trace->frames, first->mono_ns - first->interval_ns) : 0;
	trace->has_rows = true;
}

static struct card_track *track_of(struct trace *trace, const struct row *row)
{
	const struct run_info *info = trace->source->info;
	const struct card *card = run_info_card(info, row->gpu) ?: info->card;
	struct card_track *track = &trace->card[card - info->card];
	char name[256];

	if (track->pid)
		return track;
	track->pid = FIRST_CARD_PID + (int)(card - info->card);
	track->shown = memory_new(row->columns->count, sizeof(*track->shown));
	for (size_t i = 0; i < row->columns->count; i++)
		track->shown[i] = NAN;
	text_format(name, sizeof(name), "%sGPU %s %s", info->simulated ? "SIMULATED " : "", row->gpu, card->name);
	put_name(trace, track->pid, THREAD_EVENTS, "process", text_trim(name));
	put_name(trace, track->pid, THREAD_EVENTS, "thread", "Events");
	put_name(trace, track->pid, THREAD_STATE, "thread", "Not sampled");
	return track;
}

/* A counter cannot be unknown, so a slice marks where the counters only hold their last value. */
static void set_pause(struct trace *trace, struct card_track *track, const char *pause, int64_t at_ns)
{
	if (pause == track->pause)
		return;
	if (track->pause) {
		begin_slice(trace, track->pid, THREAD_STATE, track->pause_start_ns, at_ns);
		fprintf(trace->stream, "\"name\":\"%s\"}", track->pause);
	}
	track->pause = pause;
	track->pause_start_ns = at_ns;
}

static void put_counter(struct trace *trace, const struct card_track *track, size_t column, int64_t at_ns)
{
	char text[NUMBER_TEXT_MAX];

	number_format(text, track->shown[column], units[trace->source->columns->metric[column]->unit].decimals);
	begin_event(trace, 'C', track->pid, THREAD_EVENTS);
	put_time(trace, "ts", at_ns);
	fprintf(trace->stream, "%s%s}}", trace->counter_prefix[column], text);
}

static void put_events(struct trace *trace, const struct card_track *track, const struct row *row)
{
	for (size_t i = 0; i < row->events.count; i++) {
		begin_event(trace, 'i', track->pid, THREAD_EVENTS);
		put_time(trace, "ts", row->mono_ns);
		put_text(trace, "name", row->events.event[i].text);
		fputs(",\"s\":\"t\"}", trace->stream);
	}
}

static void put_frame_counter(struct trace *trace, const char *key, int64_t at_ns, const char *value)
{
	begin_event(trace, 'C', APPLICATION_PID, THREAD_FRAMES);
	put_time(trace, "ts", at_ns);
	fprintf(trace->stream, "\"name\":\"%s\",\"args\":{\"value\":%s}}", key, value);
}

static void put_frame(struct trace *trace, size_t index)
{
	const struct frames *frames = trace->frames;
	int64_t start_ns = frames_start_ns(frames, index);
	char text[NUMBER_TEXT_MAX];

	number_format(text, frame_time_ms(&frames->frame[index]), 3);
	begin_slice(trace, APPLICATION_PID, THREAD_FRAMES, start_ns, frames->frame[index].end_ns);
	fprintf(trace->stream, "\"name\":\"%s\",\"args\":{\"frametime_ms\":%s", frames->periods ? "period" : "frame",
		text);
	for (size_t i = 0; i < frames->series_count; i++) {
		char value[NUMBER_TEXT_MAX];

		/* The keys of series have only plain characters. */
		if (number_format(value, frames->series[i].value[index], 3))
			fprintf(trace->stream, ",\"%s\":%s", frames->series[i].key, value);
	}
	fputs("}}", trace->stream);
	if (trace->source->columns->column_of[METRIC_FRAME_TIME] >= 0)
		return;
	put_frame_counter(trace, metrics[METRIC_FRAME_TIME].key, start_ns, text);
	for (const struct frame_series *series = frames->series; series < frames->series + frames->series_count;
	     series++)
		if ((!index || series->value[index] != series->value[index - 1]) &&
		    number_format(text, series->value[index], 3))
			put_frame_counter(trace, series->key, start_ns, text);
}

void trace_add_row(struct trace *trace, const struct row *row)
{
	static const char no_rows[] = "no rows", no_samples[] = "no samples";
	struct card_track *track = track_of(trace, row);
	int64_t start_ns = MAX(row->mono_ns - row->interval_ns, track->end_ns);
	bool has_bits = row->columns->column_of[METRIC_GPU_BUSY] >= 0;

	if (!trace->has_rows)
		choose_counters(trace, row);
	if (track->end_ns && start_ns - track->end_ns > row->interval_ns / 2)
		set_pause(trace, track, no_rows, track->end_ns);
	if (row->state != STATE_ACTIVE)
		set_pause(trace, track, row_state_names[row->state], start_ns);
	else
		set_pause(trace, track, has_bits && isnan(row_get(row, METRIC_GPU_BUSY)) ? no_samples : NULL, start_ns);
	track->end_ns = row->mono_ns;
	for (size_t i = 0; i < row->columns->count; i++) {
		if (trace->counter_prefix[i] && isfinite(row->value[i]) &&
		    !(fabs(row->value[i] - track->shown[i]) <= 1e-9 * fabs(row->value[i]))) {
			track->shown[i] = row->value[i];
			put_counter(trace, track, i, start_ns);
		}
	}
	put_events(trace, track, row);
	while (trace->frames && trace->next_frame < trace->frames->count &&
	       frames_start_ns(trace->frames, trace->next_frame) < row->mono_ns)
		put_frame(trace, trace->next_frame++);
}

void trace_add_slow_frame(struct trace *trace, size_t index, const char *name, const char *evidence)
{
	begin_slice(trace, APPLICATION_PID, THREAD_SLOW_FRAMES, frames_start_ns(trace->frames, index),
		    trace->frames->frame[index].end_ns);
	put_text(trace, "name", name);
	fputs(",\"args\":{", trace->stream);
	put_text(trace, "evidence", evidence);
	fputs("}}", trace->stream);
}

void trace_finish(struct trace *trace)
{
	size_t columns = trace->source->columns->count;

	for (struct card_track *track = trace->card; track < trace->card + RUN_CARDS_MAX; track++) {
		set_pause(trace, track, NULL, track->end_ns);
		/* Or a viewer would end each counter at its last change. */
		for (size_t i = 0; track->shown && i < columns; i++)
			if (!isnan(track->shown[i]))
				put_counter(trace, track, i, track->end_ns);
		free(track->shown);
	}
	fputs("\n],\"displayTimeUnit\":\"ms\"}\n", trace->stream);
	for (size_t i = 0; i < columns; i++)
		free(trace->counter_prefix[i]);
	free(trace->counter_prefix);
	free(trace);
}

int trace_write_run(FILE *stream, struct row_source *source, bool with_bits, struct error *err)
{
	struct frames frames = { 0 };
	const struct row *row;
	int ret = source_seek(source, NULL, err);
	/* The run's warnings already say why frames cannot be used. */
	bool has_frames = ret == 0 && frames_of_source(source, NULL, &frames, NULL) == 0;
	struct trace *trace = trace_new(stream, source, has_frames ? &frames : NULL);

	trace->without_bits = !with_bits;
	while (ret >= 0 && (ret = source_next(source, &row, err)) > 0)
		trace_add_row(trace, row);
	trace_finish(trace);
	frames_clear(&frames);
	return ret;
}
