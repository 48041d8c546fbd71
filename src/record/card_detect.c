#include "record/card_detect.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"

#define KEEP_MAX_NS (60 * SECOND)
#define KEEP_MAX_ROWS 2000
/* Enumerating devices, as Vulkan does, opens every card and allocates a little memory on each. */
#define IN_USE_MIB 32

struct card_detect {
	struct monitor *monitor;
	enum power_mode power;
	struct card_detect_output output;
	size_t card_count, default_card;
	bool used[GPU_MAX], any_used, keeping;
	struct row **row; /* Interval by interval, one for each card. While `keeping`, all since the start. */
	size_t row_count, row_capacity;
};

struct card_detect *card_detect_new(const struct machine *machine, struct monitor *monitor, enum power_mode power,
				    struct card_detect_output output)
{
	struct card_detect detect = { .monitor = monitor,
				      .power = power,
				      .output = output,
				      .card_count = machine->gpus.count,
				      .default_card = machine_default_card(machine),
				      .keeping = true };

	if (gpu_presence(&machine->gpus.gpu[detect.default_card]) == GPU_AWAKE)
		monitor_set_power(monitor, detect.default_card, power);
	return memory_copy(&detect, sizeof(detect));
}

static void drop_rows(struct card_detect *detect)
{
	while (detect->row_count)
		row_free(detect->row[--detect->row_count]);
}

void card_detect_free(struct card_detect *detect)
{
	if (!detect)
		return;
	drop_rows(detect);
	free(detect->row);
	free(detect);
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

static bool is_logged(const struct card_detect *detect, size_t card)
{
	return detect->any_used ? detect->used[card] : card == detect->default_card;
}

/* Returns the first buffered row that is still to be written. */
static size_t note_use(struct card_detect *detect, size_t present)
{
	bool was_logged[GPU_MAX], was_sought = !detect->any_used;

	for (size_t card = 0; card < detect->card_count; card++)
		was_logged[card] = is_logged(detect, card);
	for (size_t card = 0; card < detect->card_count; card++) {
		if (detect->used[card] || !card_detect_user_in(detect->row[present + card]))
			continue;
		detect->used[card] = detect->any_used = true;
		monitor_set_power(detect->monitor, card, detect->power);
	}
	for (size_t card = 0; was_sought && card < detect->card_count; card++)
		if (detect->any_used && !detect->used[card])
			monitor_set_power(detect->monitor, card, POWER_PASSIVE);
	if (detect->keeping && (!present || (!is_logged(detect, detect->default_card) &&
					     detect->output.take_back(detect->output.context))))
		return 0;
	for (size_t card = 0; card < detect->card_count; card++)
		if (detect->used[card] && !was_logged[card])
			events_add(&detect->row[present + card]->events, EVENT_CARD,
				   "the command began to use this card");
	return present;
}

void card_detect_add(struct card_detect *detect, struct row *row)
{
	*ARRAY_APPEND(detect->row, detect->row_count, detect->row_capacity) = row;
	if (detect->row_count % detect->card_count)
		return;
	for (size_t i = note_use(detect, detect->row_count - detect->card_count); i < detect->row_count; i++)
		if (is_logged(detect, i % detect->card_count))
			detect->output.add(detect->output.context, i % detect->card_count, detect->row[i]);
	detect->keeping &= !detect->any_used && detect->row_count < KEEP_MAX_ROWS &&
			   row->mono_ns - detect->row[0]->mono_ns < KEEP_MAX_NS;
	if (!detect->keeping)
		drop_rows(detect);
}
