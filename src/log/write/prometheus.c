#include "log/write/prometheus.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "log/processes/usage.h"
#include "metric/bits.h"
#include "metric/rest.h"

#define NAME_SIZE (METRIC_KEY_MAX + 48)
#define LABELS_SIZE 512
/* Each process is four series, and each new pid four more in the database. */
#define PROCESSES_MAX 32

static const struct base_unit {
	const char *suffix;
	double scale;
} base_units[UNIT_COUNT] = {
	[UNIT_NONE] = { "", 1 },
	[UNIT_PERCENT] = { "_ratio", 0.01 },
	[UNIT_MHZ] = { "_hertz", 1e6 },
	[UNIT_WATT] = { "_watts", 1 },
	[UNIT_JOULE] = { "_joules", 1 },
	[UNIT_CELSIUS] = { "_celsius", 1 },
	[UNIT_RPM] = { "_rpm", 1 }, /* As node_exporter has it. */
	[UNIT_MIB] = { "_bytes", MIB },
	[UNIT_GTS] = { "_transfers_per_second", 1e9 },
	[UNIT_MILLIVOLT] = { "_volts", 1e-3 },
	[UNIT_AMPERE] = { "_amperes", 1 },
	[UNIT_PER_SECOND] = { "_per_second", 1 },
	[UNIT_MIB_PER_SECOND] = { "_bytes_per_second", MIB },
	[UNIT_SECOND] = { "_seconds", 1 },
	[UNIT_MILLISECOND] = { "_seconds", 1e-3 },
	[UNIT_FPS] = { "_frames_per_second", 1 },
	[UNIT_HZ] = { "_hertz", 1 },
	[UNIT_PER_JOULE] = { "_per_joule", 1 },
	[UNIT_MB_PER_SECOND] = { "_bytes_per_second", 1e6 },
};

/* A fixed list, so that each counter exists at 0 before the event that an alert waits for. */
static const enum event_kind event_kinds[] = { EVENT_RESET,   EVENT_LOST,	EVENT_HANG, EVENT_THROTTLE,
					       EVENT_SUSPEND, EVENT_CLOCK_STEP, EVENT_GAP,  EVENT_MARKER };

struct reading {
	double latest, total; /* NAN until there is a value. The total is in seconds for a sampled share. */
	int64_t mono_ns;
};

struct exported_card {
	const struct card *card;
	struct reading *reading; /* By column. */
	int64_t mono_ns, time_ns; /* Of the last row; 0 before it. */
	enum row_state state;
	double sampled_s, events[ARRAY_SIZE(event_kinds)];
	struct rest *rest;
	struct usage_meter meter;
	struct usage_table usage; /* Of the processes in the last list. */
};

struct prometheus {
	const struct columns *columns;
	struct exported_card *card;
	size_t card_count, card_capacity;
	bool with_processes;
};

struct prometheus *prometheus_new(const struct columns *columns)
{
	return memory_copy(&(struct prometheus){ .columns = columns }, sizeof(struct prometheus));
}

void prometheus_free(struct prometheus *exporter)
{
	if (!exporter)
		return;
	for (size_t i = 0; i < exporter->card_count; i++) {
		free(exporter->card[i].reading);
		rest_free(exporter->card[i].rest);
		process_list_free(exporter->card[i].meter.list);
		usage_table_clear(&exporter->card[i].usage);
	}
	free(exporter->card);
	free(exporter);
}

void prometheus_add_card(struct prometheus *exporter, const struct card *card)
{
	struct exported_card *exported = ARRAY_APPEND(exporter->card, exporter->card_count, exporter->card_capacity);

	exported->card = card;
	exported->rest = rest_new(exporter->columns, card);
	exported->reading = memory_new(exporter->columns->count, sizeof(*exported->reading));
	for (size_t i = 0; i < exporter->columns->count; i++)
		exported->reading[i].latest = exported->reading[i].total = NAN;
}

void prometheus_export_processes(struct prometheus *exporter)
{
	exporter->with_processes = true;
}

static void add_values(struct exported_card *card, const struct row *row)
{
	const struct rest_cell *cell = rest_count(card->rest, row);
	double sampled_s = 0;

	for (size_t i = 0; i < row->columns->count; i++, cell++) {
		bool sampled = row->columns->metric[i]->flags & METRIC_SAMPLED;
		struct reading *reading = &card->reading[i];
		double before = isnan(reading->total) ? 0 : reading->total;

		if (isnan(cell->value)) {
			if (row->state > STATE_IDLE || row->mono_ns - reading->mono_ns > READING_HOLDS_NS)
				reading->latest = NAN;
			continue;
		}
		*reading = (struct reading){ cell->value, before + cell->value * (sampled ? cell->weight_s / 100 : 1),
					     row->mono_ns };
		if (sampled && sampled_s == 0)
			sampled_s = cell->weight_s;
	}
	card->sampled_s += sampled_s;
}

void prometheus_add_row(struct prometheus *exporter, const struct row *row)
{
	for (size_t i = 0; i < exporter->card_count; i++) {
		struct exported_card *card = &exporter->card[i];

		if (strcmp(card->card->gpu, row->gpu))
			continue;
		card->mono_ns = row->mono_ns;
		card->time_ns = row->time_ns;
		card->state = row->state;
		add_values(card, row);
		if (exporter->with_processes)
			usage_meter_add(&card->meter, row, &card->usage);
		if (exporter->with_processes && row->processes)
			usage_table_keep_listed(&card->usage, row->processes);
		for (size_t kind = 0; kind < ARRAY_SIZE(event_kinds); kind++)
			card->events[kind] += (double)events_count(&row->events, event_kinds[kind]);
	}
}

/* Its heading is printed with its first sample, if it gets one. */
struct family {
	FILE *stream;
	const char *name, *help;
	bool begun;
};

static char *add_label(char labels[LABELS_SIZE], const char *name, const char *value)
{
	char clean[METRIC_KEY_MAX];

	text_append(labels, LABELS_SIZE, "%s%s=\"", *labels ? "," : "", name);
	for (const char *at = text_clean(clean, sizeof(clean), value); *at; at++)
		text_append(labels, LABELS_SIZE, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
	return text_append(labels, LABELS_SIZE, "\"");
}

/* `more` is names and values of labels in turn, and ends with NULL. */
static void print_sample(struct family *family, const struct exported_card *card, const char *const *more, double value)
{
	char labels[LABELS_SIZE] = "", number[NUMBER_TEXT_MAX];

	if (!card->mono_ns || !number_format(number, value, fabs(value) < 1e6 ? 6 : 3))
		return;
	if (!family->begun)
		fprintf(family->stream, "# HELP %s %s\n# TYPE %s %s\n", family->name, family->help, family->name,
			text_ends_with(family->name, "_total") ? "counter" : "gauge");
	family->begun = true;
	add_label(labels, "gpu", card->card->gpu);
	for (; more && *more; more += 2)
		add_label(labels, more[0], more[1]);
	fprintf(family->stream, "%s{%s} %s\n", family->name, labels, number);
}

#define LABELS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void print_cards(const struct prometheus *exporter, FILE *stream)
{
	const struct exported_card *card, *end = exporter->card + exporter->card_count;
	struct family info = { stream, "wavetop_gpu_info", "What the card is, and whether it is simulated.", false },
		      state = { stream, "wavetop_gpu_state", "1 for the state that the card is in.", false },
		      updated = { stream, "wavetop_last_row_timestamp_seconds", "When the last interval ended.",
				  false },
		      sampled = { stream, "wavetop_sampled_seconds_total", "Time for which the load is known.", false },
		      events = { stream, "wavetop_events_total", "Events of the log, by kind.", false };

	for (card = exporter->card; card < end; card++)
		print_sample(&info, card,
			     LABELS("name", card->card->name, "gfx", card->card->gfx, "simulated",
				    text_after(card->card->gpu, "sim:") ? "true" : "false"),
			     1);
	for (card = exporter->card; card < end; card++)
		for (enum row_state each = 0; each < STATE_COUNT; each++)
			print_sample(&state, card, LABELS("state", row_state_names[each]), card->state == each);
	for (card = exporter->card; card < end; card++)
		print_sample(&updated, card, NULL, seconds_of(card->time_ns));
	for (card = exporter->card; card < end; card++)
		print_sample(&sampled, card, NULL, card->sampled_s);
	for (card = exporter->card; card < end; card++)
		for (size_t i = 0; i < ARRAY_SIZE(event_kinds); i++)
			print_sample(&events, card, LABELS("kind", event_kind_names[event_kinds[i]]), card->events[i]);
}

/* "clock.gfx" of "clock.gfx_mhz". */
static char *without_unit(char stem[METRIC_KEY_MAX], const struct metric *metric)
{
	const char *suffix = units[metric->unit].suffix;
	size_t length = strlen(metric->key) - (text_ends_with(metric->key, suffix) ? strlen(suffix) : 0);

	return text_format(stem, METRIC_KEY_MAX, "%.*s", (int)length, metric->key);
}

static void print_column(const struct prometheus *exporter, FILE *stream, size_t column, bool total)
{
	const struct metric *metric = exporter->columns->metric[column];
	struct base_unit unit = base_units[metric->unit].suffix ? base_units[metric->unit] : base_units[UNIT_NONE];
	char stem[METRIC_KEY_MAX], name[NAME_SIZE], help[NAME_SIZE * 2];
	struct family family = { stream, name, help, false };

	if (total && metric->flags & METRIC_SAMPLED)
		unit = base_units[UNIT_SECOND];
	text_format(name, sizeof(name), "wavetop_%s%s%s", without_unit(stem, metric), unit.suffix,
		    total ? "_total" : "");
	for (char *at = text_lower(name); *at; at++)
		if (!strchr("abcdefghijklmnopqrstuvwxyz0123456789", *at))
			*at = '_';
	text_format(help, sizeof(help), "%s %s, from %s.", total ? "The running total of" : "The latest", metric->key,
		    metric->source);
	text_clean(help, sizeof(help), help);
	for (size_t i = 0; i < exporter->card_count; i++) {
		const struct reading *reading = &exporter->card[i].reading[column];

		print_sample(&family, &exporter->card[i], NULL,
			     (total ? reading->total : reading->latest) * unit.scale);
	}
}

static void print_bit(const struct prometheus *exporter, struct family *family, size_t column)
{
	char stem[METRIC_KEY_MAX], *field = without_unit(stem, exporter->columns->metric[column]);
	const char *reg = strsep(&field, ".");

	for (size_t i = 0; field && i < exporter->card_count; i++)
		print_sample(family, &exporter->card[i], LABELS("register", reg, "field", field),
			     exporter->card[i].reading[column].total);
}

static bool is_bit(const struct metric *metric)
{
	struct bit_description bit;

	return bit_describe(metric->key, &bit);
}

enum process_series { PROCESS_GPU, PROCESS_ENERGY, PROCESS_VRAM, PROCESS_ESTIMATED, PROCESS_SERIES };

/* Two samples with the same labels would make the whole file invalid. */
static bool repeats_a_pid(const struct process_list *list, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (list->process[i].pid == list->process[index].pid)
			return true;
	return false;
}

static void print_process(struct family *family, const struct exported_card *card, const struct process *process,
			  enum process_series series)
{
	const struct process_usage *usage = usage_table_find(&card->usage, process);
	char pid[NUMBER_TEXT_MAX];

	if (!usage || (series != PROCESS_VRAM && !usage_is_timed(usage)))
		return;

	const double values[] = { usage->gpu_s, usage->energy_j, process->vram_mib * MIB, usage->estimated };

	print_sample(family, card,
		     LABELS("pid", text_format(pid, sizeof(pid), "%d", process->pid), "name", process->name,
			    "container", process->container),
		     values[series]);
}

static void print_processes(const struct prometheus *exporter, FILE *stream)
{
	const struct exported_card *card, *end = exporter->card + exporter->card_count;
	struct family count = { stream, "wavetop_processes", "Processes seen on the card, exported or not.", false };
	struct family families[PROCESS_SERIES] = {
		{ stream, "wavetop_process_gpu_seconds_total", "GPU time of a process.", false },
		{ stream, "wavetop_process_energy_joules_total", "An estimate: its share of the card's energy.",
		  false },
		{ stream, "wavetop_process_vram_bytes", "Video memory that a process holds.", false },
		{ stream, "wavetop_process_estimated", "1 if its GPU time is estimated from the card's load.", false },
	};

	for (card = exporter->card; card < end; card++)
		if (card->meter.list)
			print_sample(&count, card, NULL, (double)card->meter.list->count);
	for (enum process_series series = 0; series < PROCESS_SERIES; series++)
		for (card = exporter->card; card < end; card++)
			for (size_t i = 0; card->meter.list && i < MIN(card->meter.list->count, PROCESSES_MAX); i++)
				if (!repeats_a_pid(card->meter.list, i))
					print_process(&families[series], card, &card->meter.list->process[i], series);
}

void prometheus_print(const struct prometheus *exporter, FILE *stream)
{
	const struct columns *columns = exporter->columns;
	struct family bits = { stream, "wavetop_bit_set_seconds_total", "Time for which a status bit was set.", false };

	print_cards(exporter, stream);
	print_processes(exporter, stream);
	for (size_t i = 0; i < columns->count; i++) {
		const struct metric *metric = columns->metric[i];

		if (is_bit(metric))
			continue;
		if (metric->fold != FOLD_SUM)
			print_column(exporter, stream, i, false);
		if (metric->fold == FOLD_SUM || metric->flags & METRIC_SAMPLED)
			print_column(exporter, stream, i, true);
	}
	for (size_t i = 0; i < columns->count; i++)
		if (is_bit(columns->metric[i]))
			print_bit(exporter, &bits, i);
}
