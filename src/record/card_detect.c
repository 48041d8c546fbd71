#include "record/card_detect.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"

#define KEEP_MAX_NS (60 * SECOND)
#define KEEP_MAX_ROWS 2000
/* Listing the devices, as Vulkan does, opens every card and takes a little memory on each. */
#define IN_USE_MIB 32

struct card_detect {
	struct monitor *monitor;
	enum power_mode power;
	struct card_detect_output output;
	size_t card_count, usual;
	bool used[GPU_MAX], any_used, keeping;
	struct row **row; /* Interval by interval, one for each card. While `keeping`, all since the start. */
	size_t row_count, row_capacity;
};

struct card_detect *card_detect_new(const struct machine *machine, struct monitor *monitor, enum power_mode power,
				    struct card_detect_output output)
{
	struct card_detect card_detect = { .monitor = monitor,
					   .power = power,
					   .output = output,
					   .card_count = machine->gpus.count,
					   .usual = machine_default_card(machine),
					   .keeping = true };

	if (gpu_presence(&machine->gpus.gpu[card_detect.usual]) == GPU_AWAKE)
		monitor_set_power(monitor, card_detect.usual, power);
	return memory_copy(&card_detect, sizeof(card_detect));
}

static void drop_rows(struct card_detect *card_detect)
{
	while (card_detect->row_count)
		row_free(card_detect->row[--card_detect->row_count]);
}

void card_detect_free(struct card_detect *card_detect)
{
	if (!card_detect)
		return;
	drop_rows(card_detect);
	free(card_detect->row);
	free(card_detect);
}

enum power_mode card_detect_search_power(enum power_mode power)
{
	return power == POWER_PASSIVE ? POWER_PASSIVE : POWER_AUTO;
}

static bool uses_card(const struct process *process)
{
	for (size_t engine = 0; engine < ENGINE_COUNT; engine++)
		if (engine != ENGINE_DMA && process->engine_pct[engine] > 0)
			return true;
	return process->rocm || process->vram_mib >= IN_USE_MIB || process->gtt_mib >= IN_USE_MIB;
}

const struct process *card_detect_user_in(const struct row *row)
{
	for (size_t i = 0; row->processes && i < row->processes->count; i++)
		if (row->processes->process[i].followed && uses_card(&row->processes->process[i]))
			return &row->processes->process[i];
	return NULL;
}

static bool is_logged(const struct card_detect *card_detect, size_t card)
{
	return card_detect->any_used ? card_detect->used[card] : card == card_detect->usual;
}

/* Returns the first of the kept rows that is still to go out. */
static size_t note_use(struct card_detect *card_detect, size_t present)
{
	bool was_logged[GPU_MAX], was_sought = !card_detect->any_used;

	for (size_t card = 0; card < card_detect->card_count; card++)
		was_logged[card] = is_logged(card_detect, card);
	for (size_t card = 0; card < card_detect->card_count; card++) {
		if (card_detect->used[card] || !card_detect_user_in(card_detect->row[present + card]))
			continue;
		card_detect->used[card] = card_detect->any_used = true;
		monitor_set_power(card_detect->monitor, card, card_detect->power);
	}
	for (size_t card = 0; was_sought && card < card_detect->card_count; card++)
		if (card_detect->any_used && !card_detect->used[card])
			monitor_set_power(card_detect->monitor, card, POWER_PASSIVE);
	if (card_detect->keeping && (!present || (!is_logged(card_detect, card_detect->usual) &&
						  card_detect->output.take_back(card_detect->output.context))))
		return 0;
	for (size_t card = 0; card < card_detect->card_count; card++)
		if (card_detect->used[card] && !was_logged[card])
			events_add(&card_detect->row[present + card]->events, EVENT_CARD,
				   "the command began to use this card");
	return present;
}

void card_detect_add(struct card_detect *card_detect, struct row *row)
{
	*ARRAY_APPEND(card_detect->row, card_detect->row_count, card_detect->row_capacity) = row;
	if (card_detect->row_count % card_detect->card_count)
		return;
	for (size_t i = note_use(card_detect, card_detect->row_count - card_detect->card_count);
	     i < card_detect->row_count; i++)
		if (is_logged(card_detect, i % card_detect->card_count))
			card_detect->output.add(card_detect->output.context, i % card_detect->card_count,
						card_detect->row[i]);
	card_detect->keeping &= !card_detect->any_used && card_detect->row_count < KEEP_MAX_ROWS &&
				row->mono_ns - card_detect->row[0]->mono_ns < KEEP_MAX_NS;
	if (!card_detect->keeping)
		drop_rows(card_detect);
}
