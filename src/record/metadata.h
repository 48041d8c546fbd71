/* What a log's metadata says of the machine and of the drivers' settings. */
#pragma once
#include "core/device/machine.h"
#include "core/monitor/monitor.h"
#include "log/meta.h"

/* `monitor` gives the cards, and may be NULL to leave them out; `command` may be NULL. Free with log_meta_free(). */
struct log_meta *metadata_of_run(const struct machine *machine, const struct monitor *monitor,
				 const struct monitor_config *config, char *const *command);

/* Replaces the settings with a process's environment, if readable, except wavetop's own additions in `left_out`. */
void metadata_add_settings_of(struct log_meta *meta, struct host *host, int pid, const struct dict *left_out);
