/* `report --json`. The keys are stable: docs/reports.md lists them. */
#include "base/json.h"

#include "analysis/figure.h"
#include "base/number.h"
#include "output/report/show.h"

static struct json_object *time_json(int64_t unix_ns)
{
	char text[NUMBER_TEXT_MAX];

	return json_new_text(unix_ns ? number_format_time(text, unix_ns) : NULL);
}

static struct json_object *metrics_json(const struct card_report *card)
{
	const struct columns *columns = card->totals->columns;
	struct json_object *all = json_object_new_object();

	for (size_t i = 0; i < columns->count; i++) {
		const struct statistics *statistics = &card->statistics[i];
		struct json_object *object = json_set(all, columns->metric[i]->key, json_object_new_object());

		json_set(object, "mean", json_new_number(statistics->mean));
		json_set(object, "min", json_new_number(statistics->min));
		json_set(object, "max", json_new_number(statistics->max));
		json_set(object, "p1", json_new_number(statistics->p1));
		json_set(object, "p50", json_new_number(statistics->p50));
		json_set(object, "p99", json_new_number(statistics->p99));
		json_set(object, "unit", json_new_text(figure_symbol(columns->metric[i])));
		json_set(object, "coverage", json_new_number(statistics->coverage));
		if (metric_is_amount(columns->metric[i]))
			json_set(object, "total", json_new_number(totals_integral(card->totals, (int)i)));
	}
	return all;
}

static struct json_object *findings_json(const struct finding_list *findings)
{
	struct json_object *array = json_object_new_array();

	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = &findings->finding[i];
		struct json_object *object = json_push(array, json_object_new_object());

		json_set(object, "id", json_new_text(finding->id));
		json_set(object, "cause", json_new_text(finding->cause));
		json_set(object, "text", json_new_text(finding->text));
		json_set(object, "level", json_new_text(finding->level == ADVICE_WARNING ? "warning" : "note"));
		json_set(object, "duration_s", json_new_number(finding->seconds));
	}
	return array;
}

static struct json_object *throttling_json(const struct card_report *card)
{
	struct json_object *all = json_object_new_object();

	for (const struct throttling *kind = card->throttling; kind < card->throttling + THROTTLE_KINDS; kind++) {
		struct json_object *object = json_set(all, kind->reason, kind->known ? json_object_new_object() : NULL);

		if (!object)
			continue;
		json_set(object, "duration_s", json_new_number(kind->seconds));
		json_set(object, "busy_duration_s", json_new_number(kind->busy_seconds));
		json_set(object, "clock_mhz", json_new_number(kind->clock_mhz));
		json_set(object, "unthrottled_clock_mhz", json_new_number(kind->free_clock_mhz));
	}
	return all;
}

static void add_card(struct json_object *object, const struct card_report *card)
{
	const struct totals *totals = card->totals;
	double energy_coverage;

	json_set(object, "gpu", json_given_text(card->card->gpu));
	json_set(object, "name", json_given_text(card->card->name));
	json_set(object, "rows", json_object_new_int64(totals->rows));
	json_set(object, "duration_s", json_new_number(seconds_of(totals->duration_ns)));
	json_set(object, "start", time_json(card->start_time_ns));
	json_set(object, "end", time_json(card->end_time_ns));
	json_set(object, "energy_j", json_new_number(totals_of_run(totals, METRIC_RUN_ENERGY)));
	totals_energy(totals, &energy_coverage);
	json_set(object, "energy_coverage", json_new_number(energy_coverage));

	struct json_object *states = json_set(object, "states_s", json_object_new_object());

	for (size_t state = 0; state < STATE_COUNT; state++)
		json_set(states, row_state_names[state], json_new_number(seconds_of(totals->state_ns[state])));
	json_set(object, "metrics", metrics_json(card));
	json_set(object, "throttling", throttling_json(card));
	json_set(object, "findings", findings_json(&card->findings));
}

static void add_events(struct json_object *document, const struct report_events *events)
{
	struct json_object *array = json_set(document, "events", json_object_new_array());
	struct json_object *counts = json_set(document, "event_counts", json_object_new_object());

	for (size_t i = 0; i < events->count; i++) {
		const struct report_event *event = &events->event[i];
		struct json_object *object = json_push(array, json_object_new_object());

		json_set(object, "at_s", json_new_number(seconds_of(event->at_ns)));
		json_set(object, "time", time_json(event->time_ns));
		json_set(object, "gpu", json_given_text(event->gpu));
		json_set(object, "text", json_new_text(event->text));
	}
	for (size_t i = 0; i < events->kind_count; i++)
		json_set(counts, events->kind[i].name, json_object_new_int64(events->kind[i].count));
}

void report_print_json(FILE *out, const struct report *report)
{
	struct json_object *document = json_new_document();

	json_set(document, "simulated", json_object_new_boolean(report->info->simulated));
	add_card(document, report->card[0]);

	struct json_object *others = json_set(document, "other_gpus", json_object_new_array());

	for (size_t i = 1; i < report->card_count; i++)
		add_card(json_push(others, json_object_new_object()), report->card[i]);
	add_events(document, &report->events);
	json_set(document, "warnings", json_new_notes(&report->info->warnings));
	json_print(out, document);
}
