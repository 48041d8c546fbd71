/* The hang recorder of a machine's cards, beside a monitor. */
#pragma once
#include "core/monitor/monitor.h"
#include "record/hang/setup.h"

struct hang_recorder;

/* Checks `parent`, which is borrowed, and sets the monitor's process listener. `gpus` may shrink until the start. */
int hang_recorder_new(const char *parent, const struct gpu_list *gpus, struct monitor_config *config,
		      struct hang_recorder **out, struct error *err);
/* One that never watches, and only keeps what snapshots need, from rows that carry their processes. */
struct hang_recorder *hang_recorder_new_idle(const char *parent, const struct gpu_list *gpus);
/* What the watch will miss, and why; NULL if nothing. */
const char *hang_recorder_warning(const struct hang_recorder *recorder);
/* Starts a watch for each card. With `quiet`, they report only through the rows' events. */
int hang_recorder_start(struct hang_recorder *recorder, bool quiet, struct error *err);
/* Keeps a copy of the row, and adds the recorder's events to it. Never blocks on I/O. */
void hang_recorder_see_row(struct hang_recorder *recorder, struct row *row);
const struct hang_setup *hang_recorder_card(const struct hang_recorder *recorder, size_t index);
/* Once the monitor has stopped, and before it is freed: the rows borrow its columns. Returns an array of the
 * directories that were kept. */
struct json_object *hang_recorder_finish(struct hang_recorder *recorder);
