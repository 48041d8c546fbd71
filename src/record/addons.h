/* Extra work for a recording, besides writing rows. Its state is `state_size` zeroed bytes, new each time. */
#pragma once
#include "base/dict.h"
#include "base/message.h"
#include "core/device/machine.h"
#include "core/monitor/monitor.h"

struct json_object;

/* The add-ons that the user asked for. NULL or false leaves one out. */
struct addon_settings {
	const char *hud_queries;
	bool mangohud, prometheus_processes;
	const char *hang_dir, *prometheus_path;
};

/* What a recording is about to do. */
struct recording_plan {
	const struct addon_settings *settings;
	const struct machine *machine;
	const char *log_path; /* NULL for standard output. */
	bool replace; /* --force */
	bool interval_given;
	bool unattended; /* It is one of many runs, so hints would repeat. */
	struct monitor_config *config; /* An add-on may ask for more, or for shorter rows. */
	char **command; /* NULL if there is none. An add-on may point this at a longer list of its own. */
	struct dict *environment; /* Variables to set for the command. */
};

struct addon {
	size_t state_size;
	/* If this is false, nothing more is called. */
	bool (*wanted)(const struct addon_settings *settings);
	/* Before the monitor is created. If it succeeds, finish() is always called. */
	int (*prepare)(void *state, struct recording_plan *plan, struct error *err);
	/* When the monitor runs, before the command starts. */
	int (*start)(void *state, struct monitor *monitor, struct error *err);
	/* Before the row is written, so it may add an event. It must not block. May be NULL. */
	void (*see_row)(void *state, struct row *row);
	/* After the last row. `meta` is the log's metadata, to add to; NULL if the recording never began. */
	void (*finish)(void *state, struct json_object *meta);
};

extern const struct addon hud_addon, on_hang_addon, prometheus_addon;

/* The add-ons of one recording, driven together. Zero it first. */
#define ADDON_COUNT 3
struct addons {
	void *state[ADDON_COUNT]; /* NULL unless it is prepared. */
};

/* addons_finish() must follow addons_prepare(), even if that fails. */
int addons_prepare(struct addons *addons, struct recording_plan *plan, struct error *err);
int addons_start(struct addons *addons, struct monitor *monitor, struct error *err);
void addons_see_row(struct addons *addons, struct row *row);
void addons_finish(struct addons *addons, struct json_object *meta);
