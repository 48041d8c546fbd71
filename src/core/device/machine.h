/* A host, and the cards that were chosen on it. */
#pragma once
#include "core/device/gpu.h"

struct machine {
	struct host *host;
	bool owns_host;
	struct gpu_list gpus; /* The chosen cards: at least one. */
	size_t chosen_among; /* How many cards there were, if one was chosen without -d and another may be meant. */
};

void machine_close(struct machine *machine);

/* Indices into machine->gpus: of the card with that id, which must be among them, and of the default card. */
size_t machine_card_index(const struct machine *machine, const char *id);
size_t machine_default_card(const struct machine *machine);
