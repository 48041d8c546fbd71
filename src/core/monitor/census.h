/* The task that scans the machine's processes for all cards: for the rows, and to see work come to a resting card.
 * It does nothing while neither needs it. */
#pragma once
#include "core/monitor/probe.h"
#include "core/processes/rocm.h"

struct census;

/* `probes` has one for each card, by the start. Readings are made over `columns`. All three must outlive it. */
struct census *census_new(const struct gpu_list *gpus, struct probe *const *probes, const struct columns *columns,
			  const struct monitor_config *config, struct occupancy_guard guard);
void census_free(struct census *census);
int census_start(struct census *census, struct cadence cadence, struct error *err);
void census_stop(struct census *census);
/* For probe_setup.on_needs_processes. */
void census_wake(void *census);
