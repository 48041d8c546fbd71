/* One short measurement of the chosen cards, for the commands that print once. */
#pragma once
#include "core/monitor/monitor.h"

struct snapshot {
	struct monitor *monitor; /* Stopped. It owns the columns and the cards. */
	struct row **row; /* For each card: the first interval, with any readings that came too late for it. */
	size_t count;
};

int snapshot_take(struct snapshot *snapshot, const struct gpu_list *gpus, const struct monitor_config *config,
		  struct error *err);
void snapshot_clear(struct snapshot *snapshot);

/* Why the card has no value for the key; NULL if it has one. */
const char *snapshot_why_absent(const struct snapshot *snapshot, size_t index, const char *key);

#define SAMPLER_STARVED \
	"wavetop's sampler missed every slot: the CPUs are busy or slow to wake: try again, or lower --rate"
/* Whether the row lacks samples through no fault of the card. */
bool snapshot_sampler_starved(const struct row *row);
