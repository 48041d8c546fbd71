#include "cli/info/check.h"

#include <errno.h>
#include <stdlib.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "core/monitor/snapshot.h"

#define MEASURE_NS (4 * SECOND)
#define TIMED_READS 200
#define RATE_GOOD_PCT 95.0
/* The firmware averages over its own windows, and a live load moves meanwhile. */
#define AGREEMENT_POINTS 15.0
#define LOADED_PCT 5.0

enum outcome { OUTCOME_OK, OUTCOME_SKIPPED, OUTCOME_WARNING, OUTCOME_FAILED };
static const char *const outcome_names[] = { "ok", "skipped", "warning", "failed" };

struct checklist {
	struct finding {
		const struct gpu *gpu;
		const char *name;
		enum outcome outcome;
		char text[512];
	} * finding;
	size_t count, capacity;
};

__attribute__((format(printf, 5, 6))) static void note(struct checklist *list, const struct gpu *gpu, const char *name,
						       enum outcome outcome, const char *format, ...)
{
	struct finding *finding = ARRAY_APPEND(list->finding, list->count, list->capacity);

	*finding = (struct finding){ .gpu = gpu, .name = name, .outcome = outcome };
	TEXT_FORMAT_ARGS(finding->text, format);
	text_clean(finding->text, sizeof(finding->text), error_without_object(finding->text, gpu->id));
}

static int time_reads(const struct gpu *gpu, enum register_access method, double *read_us, struct error *err)
{
	struct asic_register status;
	struct registers *registers;
	uint32_t value = UINT32_MAX;
	int ret = registers_open(gpu, method, false, &registers, err);

	if (ret < 0)
		return ret;
	asic_find_register(&gpu->asic, "GRBM_STATUS", &status);

	int64_t begin_ns = host_now(gpu->host);

	for (int i = 0; i < TIMED_READS && ret == 0; i++)
		ret = registers_read(registers, &status, NULL, &value, err);
	*read_us = (double)(host_now(gpu->host) - begin_ns) / TIMED_READS / MICROSECOND;
	registers_close(registers);
	if (ret == 0 && value == UINT32_MAX)
		return error_set(err, -EIO, "GRBM_STATUS reads all ones, as from a card without power: see `dmesg`");
	return ret;
}

/* Only the ioctl, or the requested method, must work. */
static void check_method(struct checklist *list, const struct gpu *gpu, enum register_access method,
			 enum register_access asked)
{
	const char *name = register_access_names[method];
	bool needed = method == asked || (method == ACCESS_IOCTL && asked == ACCESS_AUTO);
	struct error err;
	double read_us;

	if (method == ACCESS_MMIO && !needed)
		note(list, gpu, name, OUTCOME_SKIPPED, "the BAR is read only with --access mmio");
	else if (time_reads(gpu, method, &read_us, &err) == 0)
		note(list, gpu, name, OUTCOME_OK, "a register read takes %.1f us", read_us);
	else if (needed)
		note(list, gpu, name, OUTCOME_FAILED, "%s", err.text);
	else
		note(list, gpu, name, err.code == -EACCES ? OUTCOME_SKIPPED : OUTCOME_WARNING,
		     "%s. Waves, rings and TA_STATUS need it", err.text);
}

static void check_access(struct checklist *list, const struct gpu *gpu, const struct monitor_config *config)
{
	struct register_routes routes;
	struct error err;

	if (register_routes_survey(&routes, gpu, ACCESS_IOCTL, &err) < 0) {
		note(list, gpu, "chip", OUTCOME_FAILED, "%s", err.text);
		return;
	}
	note(list, gpu, "chip", OUTCOME_OK, "%s (%s)", gpu->asic.chip->name, gpu->asic.chip->isa);
	for (enum register_access method = ACCESS_IOCTL; method <= ACCESS_MMIO && config->power != POWER_PASSIVE;
	     method++)
		check_method(list, gpu, method, config->access);
}

static void check_sampling(struct checklist *list, const struct gpu *gpu, const struct row *row, int rate_hz)
{
	double taken_pct = 100 * (double)row->samples / (double)MAX(row->samples_asked, 1);
	double ours = row_get(row, METRIC_GPU_BUSY), theirs = row_get(row, METRIC_DRIVER_BUSY);

	if (snapshot_sampler_starved(row)) {
		note(list, gpu, "rate", OUTCOME_FAILED, SAMPLER_STARVED);
		return;
	}
	if (!row->samples) {
		note(list, gpu, "rate", row->samples_asked ? OUTCOME_FAILED : OUTCOME_SKIPPED, "no sample was taken");
		return;
	}
	note(list, gpu, "rate", taken_pct >= RATE_GOOD_PCT ? OUTCOME_OK : OUTCOME_WARNING,
	     "%.1f%% of %d samples a second%s", taken_pct, rate_hz,
	     taken_pct >= RATE_GOOD_PCT ? "" : ": the CPUs are busy or slow to wake: lower --rate");
	if (isnan(theirs))
		note(list, gpu, "busy", OUTCOME_SKIPPED, "sampled %.1f%%; the firmware has no figure to compare", ours);
	else if (fabs(ours - theirs) > AGREEMENT_POINTS && fabs(ours - theirs) <= AGREEMENT_POINTS + 100 - taken_pct)
		note(list, gpu, "busy", OUTCOME_SKIPPED,
		     "sampled %.1f%%, the firmware says %.1f%%, but the samples that wavetop missed could explain that",
		     ours, theirs);
	else if (fabs(ours - theirs) > AGREEMENT_POINTS)
		note(list, gpu, "busy", OUTCOME_WARNING,
		     "sampled %.1f%%, but the firmware says %.1f%%: repeat under a steady load, and report it with --bundle if it persists",
		     ours, theirs);
	else
		note(list, gpu, "busy", OUTCOME_OK, "sampled %.1f%%, the firmware says %.1f%%%s", ours, theirs,
		     ours < LOADED_PCT ? "; repeat under load for a real test" : "");
}

static void check_readings(struct checklist *list, const struct gpu *gpu, const struct row *row)
{
	const struct process_list *processes = row->processes;
	size_t read = 0;

	for (size_t i = 0; i < row->columns->count; i++)
		read += !isnan(row->value[i]) && !(row->columns->metric[i]->flags & METRIC_SAMPLED);
	note(list, gpu, "sensors", read ? OUTCOME_OK : OUTCOME_FAILED, "%zu readings%s", read,
	     read && !row->absent.count ? "" : "; `wavetop info` says why others are missing");
	if (processes && *processes->problem)
		note(list, gpu, "processes", OUTCOME_WARNING, "%s", processes->problem);
	else if (processes)
		note(list, gpu, "processes", OUTCOME_OK, "%zu use the card; %d could not be read", processes->count,
		     processes->unreadable);
}

/* All cards at once, so that eight take no longer than one. */
static void check_monitoring(struct checklist *list, const struct gpu_list *gpus, struct monitor_config config)
{
	struct snapshot snapshot;
	struct error err;

	config.interval_ns = MEASURE_NS;
	config.power = config.power == POWER_AUTO ? POWER_ALWAYS : config.power;
	if (snapshot_take(&snapshot, gpus, &config, &err) < 0) {
		note(list, &gpus->gpu[0], "monitor", OUTCOME_FAILED, "%s", err.text);
		return;
	}
	for (size_t i = 0; i < gpus->count; i++) {
		const struct row *row = snapshot.row[i];

		if (row->state == STATE_LOST || row_saw_reset(row)) {
			note(list, &gpus->gpu[i], "card", OUTCOME_FAILED,
			     "it %s during the check: see `dmesg`, and report it with --bundle",
			     row->state == STATE_LOST ? "disappeared" : "was reset");
			continue;
		}
		check_sampling(list, &gpus->gpu[i], row, config.rate_hz);
		check_readings(list, &gpus->gpu[i], row);
	}
	snapshot_clear(&snapshot);
}

static void print_text(const struct checklist *list, const struct gpu_list *gpus, const size_t *tally)
{
	for (const struct gpu *gpu = gpus->gpu; gpu < gpus->gpu + gpus->count; gpu++) {
		printf("GPU %d  %s  %s%s\n", gpu->index, gpu->name, gpu->id, gpu->host->simulated ? "  SIMULATED" : "");
		for (size_t i = 0; i < list->count; i++)
			if (list->finding[i].gpu->index == gpu->index)
				printf("  %-8s %-10s %s\n", outcome_names[list->finding[i].outcome],
				       list->finding[i].name, list->finding[i].text);
	}
	printf("%zu ok, %zu skipped, %zu with a warning, %zu failed\n", tally[OUTCOME_OK], tally[OUTCOME_SKIPPED],
	       tally[OUTCOME_WARNING], tally[OUTCOME_FAILED]);
}

static void print_json(const struct checklist *list)
{
	struct json_object *document = json_new_document();
	struct json_object *checks = json_set(document, "checks", json_object_new_array());

	for (size_t i = 0; i < list->count; i++) {
		struct json_object *check = json_push(checks, json_object_new_object());

		json_set(check, "gpu", json_new_text(list->finding[i].gpu->id));
		json_set(check, "name", json_new_text(list->finding[i].name));
		json_set(check, "outcome", json_new_text(outcome_names[list->finding[i].outcome]));
		json_set(check, "text", json_new_text(list->finding[i].text));
	}
	json_print(stdout, document);
}

int check_machine(const struct gpu_list *gpus, const struct monitor_config *config, bool json)
{
	struct gpu_list awake = { .gpu = memory_new(gpus->count, sizeof(*awake.gpu)) };
	struct checklist list = { 0 };
	size_t tally[ARRAY_SIZE(outcome_names)] = { 0 };

	for (const struct gpu *gpu = gpus->gpu; gpu < gpus->gpu + gpus->count; gpu++) {
		if (config->power != POWER_ALWAYS && gpu_presence(gpu) == GPU_ASLEEP) {
			note(&list, gpu, "card", OUTCOME_SKIPPED,
			     "it is asleep; --power always wakes it for the check");
			continue;
		}
		check_access(&list, gpu, config);
		awake.gpu[awake.count++] = *gpu;
	}
	if (awake.count)
		check_monitoring(&list, &awake, *config);
	for (size_t i = 0; i < list.count; i++)
		tally[list.finding[i].outcome]++;
	if (json)
		print_json(&list);
	else
		print_text(&list, gpus, tally);
	free(list.finding);
	gpu_list_clear(&awake);
	return tally[OUTCOME_FAILED] ? EXIT_FAILED : EXIT_DONE;
}
