#include "record/finder.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"

#define KEEP_MAX_NS (60 * SECOND)
#define KEEP_MAX_ROWS 2000
/* Listing the devices, as Vulkan does, opens every card and takes a little memory on each. */
#define IN_USE_MIB 32

struct finder {
	struct monitor *monitor;
	enum power_mode power;
	struct finder_output output;
	size_t card_count, usual;
	bool used[GPU_MAX], any_used, keeping;
	struct row **row; /* Interval by interval, one for each card. While `keeping`, all since the start. */
	size_t row_count, row_capacity;
};

struct finder *finder_new(const struct machine *machine, struct monitor *monitor, enum power_mode power,
			  struct finder_output output)
{
	struct finder finder = { .monitor = monitor,
				 .power = power,
				 .output = output,
				 .card_count = machine->gpus.count,
				 .usual = machine_usual_card(machine),
				 .keeping = true };

	if (gpu_presence(&machine->gpus.gpu[finder.usual]) == GPU_AWAKE)
		monitor_set_power(monitor, finder.usual, power);
	return memory_copy(&finder, sizeof(finder));
}

static void drop_rows(struct finder *finder)
{
	while (finder->row_count)
		row_free(finder->row[--finder->row_count]);
}

void finder_free(struct finder *finder)
{
	if (!finder)
		return;
	drop_rows(finder);
	free(finder->row);
	free(finder);
}

enum power_mode finder_search_power(enum power_mode power)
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

const struct process *finder_user_in(const struct row *row)
{
	for (size_t i = 0; row->processes && i < row->processes->count; i++)
		if (row->processes->process[i].followed && uses_card(&row->processes->process[i]))
			return &row->processes->process[i];
	return NULL;
}

static bool is_logged(const struct finder *finder, size_t card)
{
	return finder->any_used ? finder->used[card] : card == finder->usual;
}

/* Returns the first of the kept rows that is still to go out. */
static size_t note_use(struct finder *finder, size_t present)
{
	bool was_logged[GPU_MAX], was_sought = !finder->any_used;

	for (size_t card = 0; card < finder->card_count; card++)
		was_logged[card] = is_logged(finder, card);
	for (size_t card = 0; card < finder->card_count; card++) {
		if (finder->used[card] || !finder_user_in(finder->row[present + card]))
			continue;
		finder->used[card] = finder->any_used = true;
		monitor_set_power(finder->monitor, card, finder->power);
	}
	for (size_t card = 0; was_sought && card < finder->card_count; card++)
		if (finder->any_used && !finder->used[card])
			monitor_set_power(finder->monitor, card, POWER_PASSIVE);
	if (finder->keeping &&
	    (!present || (!is_logged(finder, finder->usual) && finder->output.take_back(finder->output.context))))
		return 0;
	for (size_t card = 0; card < finder->card_count; card++)
		if (finder->used[card] && !was_logged[card])
			row_add_event(finder->row[present + card], "card: the command began to use this card");
	return present;
}

void finder_add(struct finder *finder, struct row *row)
{
	*ARRAY_APPEND(finder->row, finder->row_count, finder->row_capacity) = row;
	if (finder->row_count % finder->card_count)
		return;
	for (size_t i = note_use(finder, finder->row_count - finder->card_count); i < finder->row_count; i++)
		if (is_logged(finder, i % finder->card_count))
			finder->output.add(finder->output.context, i % finder->card_count, finder->row[i]);
	finder->keeping &= !finder->any_used && finder->row_count < KEEP_MAX_ROWS &&
			   row->mono_ns - finder->row[0]->mono_ns < KEEP_MAX_NS;
	if (!finder->keeping)
		drop_rows(finder);
}
