#include "output/frames/findings.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/number.h"

static struct json_object *json_of_values(const struct row *row)
{
	struct json_object *values = json_object_new_object();

	for (size_t i = 0; i < row->columns->count; i++)
		json_set(values, row->columns->metric[i]->key, json_new_number(row->value[i]));
	return values;
}

static struct json_object *json_of_pacing(const struct frame_analysis *analysis)
{
	const struct pacing *pacing = &analysis->pacing;
	const struct {
		const char *key;
		double value;
	} figures[] = {
		{ "count", round(pacing->frames) },    { "duration_s", pacing->seconds },
		{ "mean_fps", pacing->mean_fps },      { "mean_ms", pacing->mean_ms },
		{ "p50_ms", pacing->p50_ms },	       { "p90_ms", pacing->p90_ms },
		{ "p99_ms", pacing->p99_ms },	       { "p99_9_ms", pacing->p999_ms },
		{ "max_ms", pacing->max_ms },	       { "low_1_fps", pacing->low_1_fps },
		{ "low_0_1_fps", pacing->low_01_fps }, { "per_joule", analysis->frames_per_joule },
		{ "hitches", pacing->hitches },	       { "hitches_per_min", pacing->hitches_per_min },
	};
	struct json_object *object = json_object_new_object();

	json_set(object, "source", json_new_text(frame_tool_names[analysis->frames->tool]));
	json_set(object, "per_frame", json_object_new_boolean(!analysis->frames->periods));
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		json_set(object, figures[i].key, json_new_number(figures[i].value));
	return object;
}

static struct json_object *json_of_slow_frame(const struct findings *findings, const struct slow_frame *slow)
{
	struct json_object *object = json_object_new_object();

	json_set(object, "frame", json_object_new_uint64(findings->dropped_before + slow->index + 1));
	json_set(object, "mono_s", json_new_number(seconds_of(slow->end_ns)));
	json_set(object, "at_s", json_new_number(seconds_of(slow->end_ns - findings->log->start_ns)));
	json_set(object, "frametime_ms",
		 json_new_number(frame_time_ms(&findings->analysis->frames->frame[slow->index])));
	json_set(object, "verdict", json_new_text(verdict_names[slow->verdict].id));
	json_set(object, "cause", json_new_text(slow_cause_names[slow->cause].id));
	json_set(object, "error_s", json_new_number(seconds_of(slow->error_ns)));
	json_set(object, "class", json_new_text(slow->busiest_class));
	json_set(object, "evidence", json_new_text(slow->evidence));
	json_set(object, "busy_low_pct", json_new_number(slow->busy_low_pct));
	json_set(object, "busy_high_pct", json_new_number(slow->busy_high_pct));

	char *events = events_format(&slow->row->events);

	json_set(object, "event", json_new_text(events));
	free(events);
	json_set(object, "metrics", json_of_values(slow->row));
	return object;
}

static void push_notes(struct json_object *array, const struct notes *notes)
{
	for (size_t i = 0; i < notes->count; i++)
		json_push(array, json_new_text(notes->text[i]));
}

void findings_print_json(FILE *stream, const struct findings *findings)
{
	const struct frame_analysis *analysis = findings->analysis;
	struct json_object *document = json_new_document();

	json_set(document, "gpu", json_new_text(findings->gpu));
	json_set(document, "simulated", json_object_new_boolean(findings->log->simulated));

	struct json_object *alignment = json_set(document, "alignment", json_object_new_object());

	json_set(alignment, "method", json_new_text(analysis->frames->method));
	json_set(alignment, "error_s", json_new_number(seconds_of(analysis->frames->error_ns)));
	json_set(document, "frames", json_of_pacing(analysis));
	json_set(document, "typical_frame", json_of_values(analysis->typical));

	struct json_object *list = json_set(document, "slow_frames", json_object_new_array());

	for (size_t i = 0; i < analysis->slow_count; i++)
		json_push(list, json_of_slow_frame(findings, &analysis->slow[i]));
	list = json_set(document, "correlations", json_object_new_array());
	for (size_t i = 0; i < analysis->correlation_count; i++) {
		struct json_object *entry = json_push(list, json_object_new_object());

		json_set(entry, "key", json_new_text(analysis->correlation[i].metric->key));
		json_set(entry, "r", json_new_number(analysis->correlation[i].r));
		json_set(entry, "frames", json_object_new_int64(analysis->correlation[i].frames));
	}
	list = json_set(document, "warnings", json_object_new_array());
	push_notes(list, &findings->log->warnings);
	push_notes(list, &analysis->frames->notes);
	json_print(stream, document);
}
