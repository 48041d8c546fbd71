#include "cli/record/finder.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"

#define HOLD_MAX_NS (10 * SECOND)
#define HOLD_MAX_ROWS 2000
/* Listing the devices, as Vulkan does, opens every card and takes a little memory on each. */
#define IN_USE_MIB 32

struct finder {
	struct monitor *monitor;
	enum power_mode power;
	finder_output *output;
	void *context;
	size_t card_count, usual;
	bool used[GPU_MAX], any_used, holding;
	struct held_row {
		size_t card;
		struct row *row;
	} * held;
	size_t held_count, held_capacity;
};

static size_t usual_card(const struct machine *machine)
{
	struct gpu_list chosen = { 0 };
	size_t usual = 0;

	if (gpu_list_find(machine->host, &chosen, NULL) == 0 && gpu_list_choose(&chosen, NULL, NULL) == 0)
		for (size_t i = 0; i < machine->gpus.count; i++)
			if (!strcmp(machine->gpus.gpu[i].id, chosen.gpu[0].id))
				usual = i;
	gpu_list_clear(&chosen);
	return usual;
}

struct finder *finder_new(const struct machine *machine, struct monitor *monitor, enum power_mode power,
			  finder_output *output, void *context)
{
	struct finder finder = { .monitor = monitor,
				 .power = power,
				 .output = output,
				 .context = context,
				 .card_count = machine->gpus.count,
				 .usual = usual_card(machine),
				 .holding = true };

	if (gpu_presence(&machine->gpus.gpu[finder.usual]) == GPU_AWAKE)
		monitor_set_power(monitor, finder.usual, power);
	return memory_copy(&finder, sizeof(finder));
}

void finder_free(struct finder *finder)
{
	if (!finder)
		return;
	for (size_t i = 0; i < finder->held_count; i++)
		row_free(finder->held[i].row);
	free(finder->held);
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

static void pass_on(struct finder *finder, size_t card, struct row *row)
{
	if (finder->any_used ? finder->used[card] : card == finder->usual)
		finder->output(finder->context, card, row);
	else
		row_free(row);
}

void finder_give_up(struct finder *finder)
{
	for (size_t i = 0; i < finder->held_count; i++)
		pass_on(finder, finder->held[i].card, finder->held[i].row);
	finder->held_count = 0;
	finder->holding = false;
}

static void note_use(struct finder *finder, size_t card, struct row *row)
{
	if (!finder->holding && (finder->any_used || card != finder->usual))
		row_add_event(row, "card: the command began to use this card");
	for (size_t i = 0; i < finder->card_count; i++)
		if (i == card || !finder->any_used)
			monitor_set_power(finder->monitor, i, i == card ? finder->power : POWER_PASSIVE);
	finder->used[card] = finder->any_used = true;
}

void finder_add(struct finder *finder, size_t card, struct row *row)
{
	if (!finder->used[card] && finder_user_in(row))
		note_use(finder, card, row);
	if (!finder->holding) {
		pass_on(finder, card, row);
		return;
	}
	*ARRAY_APPEND(finder->held, finder->held_count, finder->held_capacity) = (struct held_row){ card, row };

	const struct row *first = finder->held[0].row;
	bool waited_enough = row->mono_ns - (first->mono_ns - first->interval_ns) >= HOLD_MAX_NS ||
			     finder->held_count >= HOLD_MAX_ROWS;

	if (card + 1 == finder->card_count && (finder->any_used || waited_enough))
		finder_give_up(finder);
}
