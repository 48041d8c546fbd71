#include "core/device/machine.h"

#include <string.h>

#include "base/memory.h"

void machine_close(struct machine *machine)
{
	gpu_list_clear(&machine->gpus);
	if (machine->owns_host && machine->host)
		HOST_CALL(machine->host, free);
	*machine = (struct machine){ 0 };
}

size_t machine_card_index(const struct machine *machine, const char *id)
{
	size_t index = 0;

	while (index + 1 < machine->gpus.count && strcmp(machine->gpus.gpu[index].id, id))
		index++;
	return index;
}

size_t machine_default_card(const struct machine *machine)
{
	const struct gpu_list *all = &machine->gpus;
	struct gpu_list chosen = { memory_copy(all->gpu, all->count * sizeof(*all->gpu)), all->count };

	gpu_list_choose(&chosen, NULL, NULL);

	size_t index = machine_card_index(machine, chosen.gpu[0].id);

	gpu_list_clear(&chosen);
	return index;
}
