/* Records from the screen. Disk I/O is on its own thread, so a slow disk does not block the keys. */
#pragma once
#include "ui/app/tui.h"

#define ALL_CARDS (-1)

struct recorder_setup {
	const struct tui *tui; /* Woken when the status changes. */
	const struct machine *machine;
	const struct monitor *monitor;
	struct monitor_config config;
	int card; /* The card to record: an index, or ALL_CARDS. */
};

struct recorder_status {
	bool ended, failed;
	char path[64]; /* In the current directory; empty until the file is open. */
	char message[1024]; /* For the user; empty if nothing is new. */
};

struct recorder;

/* NULL if the thread cannot be started. */
struct recorder *recorder_start(const struct recorder_setup *setup);
/* Copies the row. */
void recorder_add(struct recorder *recorder, const struct row *row);
/* Requests a stop; recorder_status() reports when it is done. */
void recorder_stop(struct recorder *recorder);
void recorder_status(struct recorder *recorder, struct recorder_status *status);
/* Waits until the log is complete, and returns the final status. */
void recorder_free(struct recorder *recorder, struct recorder_status *status);
