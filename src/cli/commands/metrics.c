/* wavetop metrics: what each metric means, and where it comes from. It needs no GPU. */
#include <string.h>

#include "base/display.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/known_metrics.h"
#include "cli/options.h"

#define LINE_WIDTH 80
#define FOUND_IN_FULL_MAX 3

struct metrics_options {
	bool json, bits;
	const struct asic_chip *chip;
};

#define FIELD(name) .offset = offsetof(struct metrics_options, name)
static const struct cli_option option_table[] = {
	{ "json", 0, NULL, option_flag, FIELD(json), "print JSON" },
	{ "bits", 0, NULL, option_flag, FIELD(bits), "list the register bits too" },
	{ "gfx", 0, "CHIP", option_chip, FIELD(chip), "list the bits of this chip alone, such as gfx1030" },
	{ 0 },
};

static const char *const fold_names[] = {
	[FOLD_MEAN] = "mean", [FOLD_MAX] = "max", [FOLD_SUM] = "sum", [FOLD_LAST] = "last"
};

static struct columns *list_matching(const struct columns *known, const char *globs)
{
	struct columns *matching = columns_new();

	for (size_t i = 0; i < known->count; i++) {
		struct metric plain = *known->metric[i];

		plain.flags = 0;
		if (metric_is_chosen(&plain, globs))
			columns_add(matching, plain.key);
	}
	/* Rings, HUD series and hwmon labels are named by the machine; but a near miss of a known key is a typo. */
	if (!matching->count && metric_has_family(globs) && !strpbrk(globs, "*?[,") &&
	    text_distance(globs, columns_nearest(known, globs) ?: "") > 2)
		columns_add(matching, globs);
	return matching;
}

/* The metrics whose key or label has the word; failing that, those whose description has it. */
static struct columns *search(const struct columns *known, const char *word)
{
	struct columns *found = columns_new();

	for (enum relevance least = RELEVANCE_NAME; least > RELEVANCE_NONE && !found->count; least--)
		for (size_t i = 0; i < known->count; i++)
			if (metric_relevance(known->metric[i], word) >= least)
				columns_add(found, known->metric[i]->key);
	return found;
}

/* No row has these. */
static bool is_of_whole_run(const struct metric *metric)
{
	for (int id = METRIC_FRAME_P99; id <= METRIC_FRAME_HITCHES; id++)
		if (!strcmp(metric->key, metrics[id].key))
			return true;
	return false;
}

static void print_in_full(const struct metric *metric)
{
	text_print(stdout, metric->key);
	putchar('\n');
	display_wrap(stdout, LINE_WIDTH, "  ", metric->help);
	printf("  Unit:      %s\n", *units[metric->unit].symbol ? units[metric->unit].symbol : "none");
	printf("  Source:    %s\n", metric->source);
	printf("  Needs:     %s%s\n", metric->flags & METRIC_NEEDS_ROOT ? "root" : "no privilege",
	       metric->flags & METRIC_ON_REQUEST ? "; read only when --metrics names it" : "");
	if (!is_of_whole_run(metric))
		printf("  Intervals: combine by their %s\n", fold_names[metric->fold]);
	if (metric->flags & METRIC_SAMPLED)
		printf("  Error:     within %.1f points in 1000 samples, at 95%% confidence\n",
		       metric_sampling_error(50, 1000));
}

static void print_json(const struct columns *chosen)
{
	struct json_object *document = json_new_document();
	struct json_object *list = json_set(document, "metrics", json_object_new_array());

	for (size_t i = 0; i < chosen->count; i++) {
		const struct metric *metric = chosen->metric[i];
		struct json_object *entry = json_push(list, json_object_new_object());

		json_set(entry, "key", json_new_text(metric->key));
		json_set(entry, "label", json_new_text(metric->label));
		json_set(entry, "unit", json_new_text(units[metric->unit].symbol));
		json_set(entry, "fold", json_new_text(fold_names[metric->fold]));
		json_set(entry, "needs_root", json_object_new_boolean(!!(metric->flags & METRIC_NEEDS_ROOT)));
		json_set(entry, "sampled", json_object_new_boolean(!!(metric->flags & METRIC_SAMPLED)));
		json_set(entry, "source", json_new_text(metric->source));
		json_set(entry, "help", json_new_text(metric->help));
	}
	json_print(stdout, document);
}

static void print_table(const struct columns *chosen, bool bits)
{
	printf("%-36s %-18s %s\n", "KEY", "LABEL", "SOURCE");
	for (size_t i = 0; i < chosen->count; i++)
		printf("%-36s %-18s %s%s\n", chosen->metric[i]->key, chosen->metric[i]->label,
		       chosen->metric[i]->source, chosen->metric[i]->flags & METRIC_NEEDS_ROOT ? " (root)" : "");
	printf("\n`wavetop metrics KEY` explains one.%s\n",
	       bits ? "" : " --bits adds the register bits, such as grbm_status.ta_busy_pct.");
}

static int print_matching(const struct columns *known, const char *globs, bool json)
{
	struct columns *chosen = list_matching(known, globs);
	const char *nearest = columns_nearest(known, globs);
	bool searched = !chosen->count && !strchr(globs, '.');

	if (searched) {
		columns_free(chosen);
		chosen = search(known, globs);
	}

	bool in_full = !json && !(searched && chosen->count > FOUND_IN_FULL_MAX);
	int status = chosen->count ? EXIT_DONE : EXIT_FAILED;

	if (!chosen->count && nearest)
		message_say("%s: no such metric: did you mean %s?", globs, nearest);
	else if (!chosen->count)
		message_say("%s: no such metric: `wavetop metrics --bits` lists them", globs);
	else if (json)
		print_json(chosen);
	else if (!in_full)
		print_table(chosen, true);
	for (size_t i = 0; in_full && i < chosen->count; i++) {
		fputs(i ? "\n" : "", stdout);
		print_in_full(chosen->metric[i]);
	}
	columns_free(chosen);
	return status;
}

static int run(struct invocation *call)
{
	struct metrics_options options = { 0 };
	int status = options_parse(call, &options);

	if (status != OPTIONS_PARSED)
		return status;

	bool bits = options.bits || options.json || options.chip || call->operand_count;
	struct columns *known = known_metrics_list(bits, options.chip);

	status = EXIT_DONE;
	if (call->operand_count)
		status = print_matching(known, call->operands[0], options.json);
	else if (options.json)
		print_json(known);
	else
		print_table(known, bits);
	columns_free(known);
	return status;
}

const struct command metrics_command = {
	.name = "metrics",
	.rank = 140,
	.summary = "List the metrics, search them, or explain one",
	.usage =
		"[KEY|GLOB|WORD] [OPTION...]\n\nA WORD, such as hotspot or fps, is searched for in keys, labels and descriptions.",
	.groups = OPTION_GROUPS({ option_table, 0 }),
	.operands = { .max = 1, .form = "KEY" },
	.run = run,
};
