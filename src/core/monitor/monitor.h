/* The live monitor: a row for each card and interval, made by background tasks. Call these from one thread. */
#pragma once
#include "core/device/registers.h"
#include "metric/card.h"

#define RATE_MAX_HZ 20000

enum power_mode { POWER_AUTO, POWER_ALWAYS, POWER_PASSIVE };
extern const char *const power_mode_names[3];

/* Receives each card's processes after every scan, on the scan's thread, until the monitor stops. */
struct process_listener {
	void (*see)(void *context, size_t card, const struct process_list *list);
	void *context;
	int64_t period_ns; /* The longest time between two scans while a card is awake. */
};

struct monitor_config {
	int rate_hz;
	int64_t interval_ns;
	enum power_mode power;
	enum register_access access;
	const char *metrics; /* Globs, or NULL for all. */
	bool processes, details; /* Whether rows should carry them. */
	/* For a log: rows carry a list at least each second, with the means over the row. Sleeping cards cost no scans.
	 */
	bool process_usage;
	bool sensors_suffice; /* A card whose registers cannot be opened gets a warning, even if it is the only one. */
	int follow_pid; /* If not 0, its descendants give the cmd.* columns. */
	const char *follow_cgroup; /* Or else the processes in this directory's cgroup do. */
	struct process_listener listener; /* Zeroed for none. */
	int64_t first_interval_ns; /* If not 0, the first row is this short, so that a screen fills at once. */
};

static inline bool monitor_follows(const struct monitor_config *config)
{
	return config->follow_pid || config->follow_cgroup;
}

struct monitor;

/* Selects the columns and checks register access. `gpus` must outlive the monitor. -EINVAL means that a glob matches
 * nothing. */
int monitor_new(const struct gpu_list *gpus, const struct monitor_config *config, struct monitor **out,
		struct error *err);
void monitor_free(struct monitor *monitor);

/* The union over the cards. */
const struct columns *monitor_columns(const struct monitor *monitor);
const struct card *monitor_card(const struct monitor *monitor, size_t index);
/* A one-time warning about that card, such as an unknown chip; else NULL. */
const char *monitor_warning(const struct monitor *monitor, size_t index);

/* The first interval begins now. */
int monitor_start(struct monitor *monitor, struct error *err);
/* Ends the tasks. With `last_row`, the unfinished interval becomes a short row. Queued rows can still be taken. */
void monitor_stop(struct monitor *monitor, bool last_row);

/* Readable while rows are queued. Poll it through the host's timebase. */
int monitor_fd(const struct monitor *monitor);
/* The oldest row, to be freed; NULL if none waits. The cards of one interval come together, in the list's order. If
 * rows are not taken, the oldest are dropped and a "gap" event says so. */
struct row *monitor_take(struct monitor *monitor);

/* Puts a marker in the current row of every card. */
void monitor_add_marker(struct monitor *monitor, const char *words);
/* While it runs. The open interval ends that long from now. */
void monitor_set_interval(struct monitor *monitor, int64_t interval_ns);
/* Saves driver calls: the rows then lack the bits that are not of bit_group_is_light(). */
void monitor_set_light(struct monitor *monitor, size_t index, bool light);
void monitor_set_power(struct monitor *monitor, size_t index, enum power_mode mode);
