/* The task that scans the machine's processes for all cards: for the rows, for the listener, and to detect new work on
 * an idle card. It also reads the CPU's load. It does nothing while none of that is needed. */
#pragma once
#include "core/monitor/sensor_task.h"
#include "core/processes/rocm.h"

struct process_task;

/* `sensor_tasks` needs one per card before the start. Readings use `columns`. All three must outlive it. */
struct process_task *process_task_new(const struct gpu_list *gpus, struct sensor_task *const *sensor_tasks,
				      const struct columns *columns, const struct monitor_config *config,
				      struct occupancy_guard guard);
void process_task_free(struct process_task *self);
int process_task_start(struct process_task *self, struct ticks ticks, struct error *err);
void process_task_set_ticks(struct process_task *process_task, struct ticks ticks);
void process_task_stop(struct process_task *self);
/* For sensor_task_setup.on_needs_processes. */
void process_task_wake(void *self);
