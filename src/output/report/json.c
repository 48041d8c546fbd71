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
		json_set(object, "gpu", json_given_text(event->card->gpu));
		json_set(object, "text", json_new_text(event->text));
	}
	for (size_t i = 0; i < events->kind_count; i++)
		json_set(counts, events->kind[i].name, json_object_new_int64(events->kind[i].count));
}

static void add_problems(struct json_object *document, const struct report *report)
{
	const struct problems *problems = &report->problems;
	struct json_object *array = json_set(document, "problems", json_object_new_array());
	struct json_object *counts = json_set(document, "problem_counts", json_object_new_object());

	for (size_t kind = 0; kind < PROBLEM_KINDS; kind++) {
		const struct problem_list *list = &problems->of[kind];

		json_set(counts, problem_kind_names[kind],
			 kind == PROBLEM_HANG && !problems->hangs_watched ? NULL : json_object_new_int64(list->count));
		for (size_t i = 0; i < list->kept; i++) {
			const struct problem *problem = &list->problem[i];
			struct json_object *object = json_push(array, json_object_new_object());

			json_set(object, "kind", json_new_text(problem_kind_names[kind]));
			json_set(object, "at_s", json_new_number(seconds_of(problem->at_ns)));
			json_set(object, "time", time_json(wall_clock_unix_ns(&report->clock, problem->at_ns)));
			json_set(object, "gpu", problem->card ? json_given_text(problem->card->gpu) : NULL);
			json_set(object, "text", json_given_text(problem->words));
			json_set(object, "duration_s", json_new_number(problem->seconds));
			json_set(object, "folder", json_given_text(problem->folder));
		}
	}
	json_set(document, "breaks_off", json_object_new_boolean(problems->ending.breaks_off));
	json_set(document, "exit_status", json_given_number(problems->ending.exit_status));
}

static struct json_object *process_json(const struct run_info *info, const struct process_usage *process)
{
	struct json_object *object = json_object_new_object();

	json_set(object, "pid", process->pid ? json_object_new_int(process->pid) : NULL);
	json_set(object, "name", json_given_text(process->name));
	json_set(object, "container", json_given_text(process->container));
	json_set(object, "gpu_s", json_new_number(process->gpu_s));
	json_set(object, "gpu_s_estimated", json_object_new_boolean(process->estimated));
	json_set(object, "untimed_s", json_new_number(process->untimed_s));
	json_set(object, "energy_j", json_new_number(process->energy_j));
	json_set(object, "energy_estimated", json_object_new_boolean(true));
	json_set(object, "peak_vram_mib", json_new_number(process->peak_vram_mib));

	struct json_object *gpus = json_set(object, "gpus", json_object_new_array());

	for (size_t i = 0; i < info->card_count; i++)
		if (process->cards >> i & 1)
			json_push(gpus, json_given_text(info->card[i].gpu));
	return object;
}

static void add_processes(struct json_object *document, const struct report *report)
{
	const struct usage_table *table = &report->who_ran.table;
	struct json_object *array =
		json_set(document, "processes", report->who_ran.recorded ? json_object_new_array() : NULL);

	for (size_t i = 0; array && i < table->count; i++)
		json_push(array, process_json(report->info, &table->process[i]));
	json_set(document, "other_processes", table->other_count ? process_json(report->info, &table->others) : NULL);
}

static struct json_object *frames_json(const struct pacing *pacing)
{
	struct json_object *object = json_object_new_object();

	json_set(object, "count", json_object_new_int64(llround(pacing->frames)));
	json_set(object, "mean_fps", json_new_number(pacing->mean_fps));
	json_set(object, "p50_ms", json_new_number(pacing->p50_ms));
	json_set(object, "p99_ms", json_new_number(pacing->p99_ms));
	json_set(object, "max_ms", json_new_number(pacing->max_ms));
	json_set(object, "low1_fps", json_new_number(pacing->low_1_fps));
	json_set(object, "hitches", isnan(pacing->hitches) ? NULL : json_object_new_int64(llround(pacing->hitches)));
	json_set(object, "hitches_per_min", json_new_number(pacing->hitches_per_min));
	return object;
}

static void add_limits(struct json_object *document, const struct limit_list *limits)
{
	struct json_object *array = json_set(document, "rules", json_object_new_array());

	for (const struct limit *limit = limits->limit; limit < limits->limit + limits->count; limit++) {
		struct json_object *object = json_push(array, json_object_new_object());

		json_set(object, "rule", json_new_text(limit->text));
		json_set(object, "met",
			 limit->outcome == RULE_UNDECIDED ? NULL : json_object_new_boolean(limit->outcome == RULE_MET));
		json_set(object, "text", json_new_text(limit->sentence));
	}
}

void report_print_json(FILE *out, const struct report *report, const struct limit_list *limits)
{
	struct json_object *document = json_new_document();

	json_set(document, "simulated", json_object_new_boolean(report->info->simulated));
	add_card(document, report->busiest);

	struct json_object *others = json_set(document, "other_gpus", json_object_new_array());

	for (size_t i = 0; i < report->card_count; i++)
		if (report->card[i] != report->busiest)
			add_card(json_push(others, json_object_new_object()), report->card[i]);

	bool is_whole;

	json_set(document, "total_energy_j", json_new_number(report_energy_j(report, &is_whole)));
	json_set(document, "total_energy_whole", json_object_new_boolean(is_whole));
	add_problems(document, report);
	json_set(document, "frames", report->pacing.frames > 0 ? frames_json(&report->pacing) : NULL);
	add_processes(document, report);
	add_limits(document, limits);
	add_events(document, &report->events);
	json_set(document, "warnings", json_new_notes(&report->info->warnings));
	json_print(out, document);
}
