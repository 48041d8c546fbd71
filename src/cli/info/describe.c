#include "cli/info/describe.h"

#include <string.h>

#include "analysis/advice.h"
#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "metric/bits.h"
#include "metric/partitions.h"

#define LINE_WIDTH 100
#define NODE_UNKNOWN "KFD does not list it here; a container sees only its own"

/* Bits are grouped under their register, as "REGISTER.*". */
static void list_absent(const struct snapshot *snapshot, size_t index, struct dict *absent)
{
	const struct row *row = snapshot->row[index];
	const struct dict *known = &monitor_card(snapshot->monitor, index)->absent;
	struct bit_description bit;
	char key[METRIC_KEY_MAX];

	for (size_t i = 0; i < row->columns->count; i++) {
		const char *name = row->columns->metric[i]->key;
		const char *reason = isnan(row->value[i]) ? snapshot_why_absent(snapshot, index, name) : NULL;

		if (reason && bit_describe(name, &bit))
			name = text_lower(text_format(key, sizeof(key), "%s%s.*", bit.first_xcc ? FIRST_XCC_PREFIX : "",
						      bit.reg->name));
		if (reason)
			dict_set(absent, name, "%s", reason);
	}
	for (size_t i = 0; i < known->count; i++)
		if (columns_find(row->columns, known->entry[i].key) < 0)
			dict_set(absent, known->entry[i].key, "%s", known->entry[i].value);
}

static void print_pair(FILE *out, const char *name, const char *value)
{
	char line[1024];

	text_format(line, sizeof(line), "  %-34s %s", name, value);
	fprintf(out, "%s\n", text_clean(line, sizeof(line), line));
}

/* The keys of one partition's figures have its number. */
static bool is_in_partition_table(const char *key)
{
	const char *rest = text_after(key, "partition");

	return rest && *rest != '.';
}

static void print_dict(FILE *out, const struct dict *dict)
{
	for (size_t i = 0; i < dict->count; i++)
		if (!is_in_partition_table(dict->entry[i].key))
			print_pair(out, dict->entry[i].key, dict->entry[i].value);
}

/* Of the bits, only GRBM_STATUS's blocks: the rest would fill pages, and are in the JSON. */
static void print_values(FILE *out, const struct row *row, const struct card *card)
{
	struct bit_description bit;
	char number[NUMBER_TEXT_MAX], text[128];

	for (size_t i = 0; i < row->columns->count; i++) {
		const struct metric *metric = row->columns->metric[i];

		if (isnan(row->value[i]) || metric->fold == FOLD_SUM || is_in_partition_table(metric->key) ||
		    (bit_describe(metric->key, &bit) &&
		     (bit.group != BITS_GRBM || !text_ends_with(metric->key, "_busy_pct"))))
			continue;
		number_format(number, row->value[i], fabs(row->value[i]) < 1000);
		text_format(text, sizeof(text), "%8s%s%s", number, metric->unit == UNIT_NONE ? "" : " ",
			    units[metric->unit].symbol);
		if (row->columns->column_of[METRIC_GPU_BUSY] == (int)i && !card_samples(card, metric))
			text_append(text, sizeof(text), "  (the firmware's figure for the whole card)");
		else if (row->columns->column_of[METRIC_GPU_BUSY] == (int)i)
			text_append(text, sizeof(text), "  (within %.1f points, from %lld samples)",
				    metric_sampling_error(row->value[i], (double)row->samples),
				    (long long)row->samples);
		print_pair(out, metric->key, text);
	}
}

static void print_figure(FILE *out, double value, int decimals)
{
	if (isnan(value))
		fprintf(out, " %9s", "n/a");
	else
		fprintf(out, " %9.*f", decimals, value);
}

/* If the count is unknown, the render nodes may still reveal some. */
static unsigned partitions_to_list(const struct row *row)
{
	unsigned count = PARTITIONS_MAX;

	while (count > partition_count(row) && !partition_node(row, NULL, count - 1))
		count--;
	return count;
}

static void print_partitions(FILE *out, const struct row *row, const struct card *card)
{
	unsigned count = partitions_to_list(row);

	if (count)
		fprintf(out, "\n  %9s %9s  %s\n", "PARTITION", "BUSY%", "NODE");
	for (unsigned i = 0; i < count; i++) {
		fprintf(out, "  %9u", i);
		print_figure(out, row_get(row, partition_busy_id(i)), 1);
		fprintf(out, "  %s\n", partition_node(row, card, i) ?: "n/a (" NODE_UNKNOWN ")");
	}
}

static void print_share(FILE *out, struct process_figure share)
{
	char text[16];

	if (share.estimated)
		fprintf(out, " %9s", text_format(text, sizeof(text), "~%.0f", share.value));
	else
		print_figure(out, share.value, 1);
}

static void print_processes(FILE *out, const struct row *row)
{
	const struct process_list *list = row->processes;
	bool unaccounted = false;

	if (list->count)
		fprintf(out, "\n  %8s %9s %9s %9s %9s %9s %9s  %s\n", "PID", "GFX%", "COMPUTE%", "VIDEO%", "VRAM MiB",
			"GTT MiB", "CPU%", "COMMAND");
	for (size_t i = 0; i < list->count; i++) {
		const struct process *process = &list->process[i];

		fprintf(out, "  %8d", process->pid);
		print_share(out, process_share(row, process, ENGINE_GFX));
		print_share(out, process_share(row, process, ENGINE_COMPUTE));
		print_figure(out, process_video_pct(process), 1);
		print_figure(out, process->vram_mib, 0);
		print_figure(out, process->gtt_mib, 0);
		print_figure(out, process->cpu_pct, 0);
		fprintf(out, "  %s", process->name);
		if (process_tag(process))
			fprintf(out, " (%s)", process_tag(process));
		fprintf(out, "%s%s\n", *process->container ? " in " : "", process->container);
		unaccounted |= process_is_unaccounted(process);
	}
	if (unaccounted)
		fprintf(out, "  %s\n", PROCESS_UNACCOUNTED_NOTE);
	if (list->unreadable)
		fprintf(out, "  %d process%s could not be read; %s.\n", list->unreadable,
			list->unreadable == 1 ? "" : "es", process_list_hint(list));
	if (*list->problem)
		fprintf(out, "  Processes: %s\n", list->problem);
}

/* Each reason once, with all that it explains. */
static void print_absent(FILE *out, struct dict *absent)
{
	char reason[1024];

	if (absent->count)
		fputs("\n  Not available:\n", out);
	while (absent->count) {
		int width = LINE_WIDTH;

		text_copy(reason, sizeof(reason), absent->entry[0].value);
		fputs("    ", out);
		text_print(out, reason);
		for (size_t i = 0; i < absent->count;) {
			const char *key = absent->entry[i].key;

			if (strncmp(absent->entry[i].value, reason, sizeof(reason) - 1)) {
				i++;
				continue;
			}
			if (width + (int)strlen(key) >= LINE_WIDTH)
				width = fprintf(out, "\n     ");
			width += fprintf(out, " %s", key);
			dict_remove(absent, key);
		}
		fputc('\n', out);
	}
}

void describe_as_text(FILE *out, const struct snapshot *snapshot, const struct gpu_list *gpus)
{
	for (size_t i = 0; i < snapshot->count; i++) {
		const struct card *card = monitor_card(snapshot->monitor, i);
		const struct row *row = snapshot->row[i];
		const struct host *host = gpus->gpu[i].host;
		struct advice advice = advice_for(row, card);
		struct dict absent = { 0 };

		fprintf(out, "%sGPU %d  %s  %s  %s  %s%s\n", i ? "\n" : "", gpus->gpu[i].index, card->name, card->gpu,
			*card->gfx ? card->gfx : "unknown chip", host->saved ? "saved" : row_state_names[row->state],
			host->simulated ? "  SIMULATED" : "");
		if (!host->saved)
			fprintf(out, "  %s: %s. %s\n", advice.verdict, advice.evidence, advice.next_step);
		fputc('\n', out);
		print_dict(out, &card->facts);
		print_dict(out, &row->details);
		fputc('\n', out);
		print_values(out, row, card);
		print_partitions(out, row, card);
		if (row->processes)
			print_processes(out, row);
		list_absent(snapshot, i, &absent);
		print_absent(out, &absent);
		dict_clear(&absent);
	}
}

static struct json_object *advice_json(struct advice advice)
{
	struct json_object *object = json_object_new_object();

	json_set(object, "id", json_new_text(advice.id));
	json_set(object, "cause", json_new_text(advice.cause));
	json_set(object, "verdict", json_new_text(advice.verdict));
	json_set(object, "evidence", json_new_text(advice.evidence));
	json_set(object, "next_step", json_new_text(advice.next_step));
	return object;
}

static void add_readings(struct json_object *gpu, const struct snapshot *snapshot, size_t index)
{
	const struct row *row = snapshot->row[index];
	struct json_object *values = json_set(gpu, "metrics", json_object_new_object());
	struct dict absent = { 0 };

	for (size_t i = 0; i < row->columns->count; i++)
		if (!isnan(row->value[i]))
			json_set(values, row->columns->metric[i]->key, json_new_number(row->value[i]));
	list_absent(snapshot, index, &absent);
	json_set(gpu, "absent", json_new_dict(&absent));
	dict_clear(&absent);
}

static struct json_object *partitions_json(const struct row *row, const struct card *card)
{
	struct json_object *list = json_object_new_array();

	for (unsigned i = 0; i < partitions_to_list(row); i++) {
		struct json_object *partition = json_push(list, json_object_new_object());

		json_set(partition, "index", json_object_new_int((int)i));
		json_set(partition, "node", json_new_text(partition_node(row, card, i)));
		json_set(partition, "busy_pct", json_new_number(row_get(row, partition_busy_id(i))));
	}
	return list;
}

void describe_as_json(FILE *out, const struct snapshot *snapshot, const struct gpu_list *gpus, bool processes)
{
	struct json_object *document = json_new_document();

	json_set(document, "simulated", json_object_new_boolean(gpus->gpu[0].host->simulated));

	struct json_object *list = json_set(document, "gpus", json_object_new_array());

	for (size_t i = 0; i < snapshot->count; i++) {
		struct json_object *gpu = json_push(list, json_object_new_object());
		const struct card *card = monitor_card(snapshot->monitor, i);
		const struct row *row = snapshot->row[i];
		const struct process_list *users = processes ? row->processes : NULL;
		bool live = !gpus->gpu[i].host->saved;

		json_set(gpu, "gpu", json_new_text(card->gpu));
		json_set(gpu, "index", json_object_new_int(gpus->gpu[i].index));
		json_set(gpu, "name", json_new_text(card->name));
		json_set(gpu, "gfx", json_new_text(*card->gfx ? card->gfx : NULL));
		json_set(gpu, "apu", json_object_new_boolean(card->apu));
		json_set(gpu, "state", json_new_text(live ? row_state_names[row->state] : NULL));
		json_set(gpu, "samples", json_object_new_int64(row->samples));
		json_set(gpu, "interval_s", json_new_number(live ? seconds_of(row->interval_ns) : NAN));
		json_set(gpu, "advice", live ? advice_json(advice_for(row, card)) : NULL);
		json_set(gpu, "facts", json_new_dict(&card->facts));
		json_set(gpu, "details", json_new_dict(&row->details));
		add_readings(gpu, snapshot, i);
		json_set(gpu, "partitions", partitions_json(row, card));
		json_set(gpu, "processes", users ? process_list_json(users) : json_object_new_array());
		json_set(gpu, "unreadable_processes",
			 users && !users->unlisted ? json_object_new_int(users->unreadable) : NULL);
		json_set(gpu, "processes_problem", json_new_text(users && *users->problem ? users->problem : NULL));
	}
	json_print(out, document);
}
