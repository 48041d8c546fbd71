/* What to offer for a value or an operand. Its choices decide, or else its form, such as FILE or CHIP. */
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/complete/request.h"
#include "cli/known_metrics.h"
#include "sim/sim.h"

#define WORD_MAX 1024

void completion_offer(struct completion *completion, const char *text, const char *description)
{
	char word[WORD_MAX], clean[256];
	int kept = (int)(completion->rest - completion->word);

	if (strncasecmp(text, completion->rest, strlen(completion->rest)) ||
	    (size_t)kept + strlen(text) >= sizeof(word))
		return;
	text_format(word, sizeof(word), "%.*s%s", kept, completion->word, text);
	dict_set(&completion->offers, text_clean(word, sizeof(word), word), "%s",
		 text_clean(clean, sizeof(clean), description ?: ""));
}

static void skip_past_last(struct completion *completion, char separator)
{
	const char *last = strrchr(completion->rest, separator);

	if (last)
		completion->rest = last + 1;
}

static void offer_files(struct completion *completion)
{
	completion->answer = ANSWER_FILES;
}

static void offer_dirs(struct completion *completion)
{
	completion->answer = ANSWER_DIRS;
}

static void offer_scenarios(struct completion *completion)
{
	for (size_t i = 0; sim_demo_name(i); i++)
		completion_offer(completion, sim_demo_name(i), NULL);
}

static void offer_chips(struct completion *completion)
{
	const struct asic_chip *chip;

	for (size_t i = 0; (chip = asic_chip_at(i)); i++) {
		completion_offer(completion, chip->isa, NULL);
		completion_offer(completion, chip->name, chip->isa);
	}
}

static void offer_gpus(struct completion *completion)
{
	const struct machine_options every = { .device = "all", .demo = completion->machine.demo };
	struct machine machine;
	struct error err;
	char index[16];

	if (!completion->reads_gpu)
		return;
	skip_past_last(completion, ',');
	completion_offer(completion, "all", "every card");
	if (machine_open(&machine, &completion->call, &every, &err) < 0)
		return;
	for (const struct gpu *gpu = machine.gpus.gpu; gpu < machine.gpus.gpu + machine.gpus.count; gpu++) {
		completion_offer(completion, text_format(index, sizeof(index), "%d", gpu->index), gpu->name);
		completion_offer(completion, gpu->slot, gpu->name);
	}
	machine_close(&machine);
}

/* `ending` follows each whole key. */
static void offer_keys(struct completion *completion, const char *ending)
{
	struct columns *known = known_metrics_list(true, completion->gfx ? asic_chip_by_name(completion->gfx) : NULL);
	char word[METRIC_KEY_MAX + 1];

	for (size_t i = 0; i < known->count; i++) {
		const struct metric *metric = known->metric[i];
		int length = (int)strcspn(metric->key, ".");

		/* The groups first: all the keys would fill several screens. */
		if (*completion->rest || !metric->key[length])
			completion_offer(completion, text_format(word, sizeof(word), "%s%s", metric->key, ending),
					 metric->label);
		else
			completion_offer(completion, text_format(word, sizeof(word), "%.*s.", length, metric->key),
					 NULL);
	}
	columns_free(known);
}

static void offer_metrics(struct completion *completion)
{
	skip_past_last(completion, ',');
	offer_keys(completion, "");
}

static void offer_limits(struct completion *completion)
{
	static const char *const counts[] = { "hangs", "resets", "gaps", "hitches" };

	offer_metrics(completion);
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		completion_offer(completion, counts[i], "how many the run had");
}

static void offer_fields(struct completion *completion)
{
	skip_past_last(completion, '{');
	if (completion->rest == completion->word) {
		completion_offer(completion, "{gpu.busy_pct}", metrics[METRIC_GPU_BUSY].label);
		return;
	}
	offer_keys(completion, "}");
	completion_offer(completion, "gpu}", "the PCI slot");
	completion_offer(completion, "state}", "active, idle, asleep, reset or lost");
}

/* The chip that --gfx names, else that of the card. NULL if neither is known. */
static const struct asic_chip *find_chip(const struct completion *completion)
{
	struct machine machine;
	struct error err;

	if (completion->gfx)
		return asic_chip_by_name(completion->gfx);
	if (machine_open(&machine, &completion->call, &completion->machine, &err) < 0)
		return NULL;

	const struct asic_chip *chip = machine.gpus.gpu[0].asic.chip;

	machine_close(&machine);
	return chip;
}

static void offer_registers(struct completion *completion)
{
	int length = (int)strcspn(completion->rest, ".");
	char name[2 * ASIC_NAME_MAX];
	struct asic_register reg;
	struct asic asic;

	asic_init(&asic, find_chip(completion));
	if (!completion->rest[length]) {
		for (size_t i = 0; asic_register_at(&asic, i, &reg); i++)
			completion_offer(completion, reg.name, NULL);
	} else if (asic_find_register(&asic, text_format(name, sizeof(name), "%.*s", length, completion->rest), &reg)) {
		for (size_t i = 0; i < reg.field_count; i++)
			completion_offer(
				completion,
				text_format(name, sizeof(name), "%s.%s", reg.name, asic_field_at(&reg, i).name), NULL);
	}
}

static const struct kind {
	const char *placeholder;
	void (*offer)(struct completion *completion);
} kinds[] = {
	{ "FILE", offer_files },   { "LOG", offer_files },    { "REGISTER", offer_registers },
	{ "DIR", offer_dirs },	   { "CHIP", offer_chips },   { "SCENARIO", offer_scenarios },
	{ "GPU", offer_gpus },	   { "GLOB", offer_metrics }, { "KEY", offer_metrics },
	{ "RULE", offer_metrics }, { "LIMIT", offer_limits }, { "TEMPLATE", offer_fields },
};

/* For a form such as "FILE", "[KEY|GLOB]" or "[RING|none]". Lower case stands for itself. */
static void offer_form(struct completion *completion, const char *form)
{
	char copy[128], *rest = text_copy(copy, sizeof(copy), form);

	for (const char *word; (word = strsep(&rest, "[]|,."));) {
		if (*word >= 'a' && *word <= 'z')
			completion_offer(completion, word, NULL);
		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
			if (!strcmp(word, kinds[i].placeholder))
				kinds[i].offer(completion);
	}
}

void completion_offer_value(struct completion *completion, const struct cli_option *option)
{
	if (option->choices.count)
		skip_past_last(completion, ',');
	else
		offer_form(completion, option->value);
	for (size_t i = 0; i < option->choices.count; i++)
		completion_offer(completion, option->choices.names[i], NULL);
}

void completion_offer_operand(struct completion *completion, const struct operands *operands)
{
	if (operands->later_form && completion->operand_count)
		offer_form(completion, operands->later_form(completion->first_operand, completion->operand_count));
	else
		offer_form(completion, operands->form ?: "");
}
