/* Records from the screen. All that touches the disk is on a task of its own, so a slow one freezes no key. */
#pragma once
#include "ui/app/tui.h"

#define ALL_CARDS (-1)

struct recorder_setup {
	const struct tui *tui; /* Woken when there is news. */
	const struct machine *machine;
	const struct monitor *monitor;
	struct monitor_config config;
	int card; /* Whose rows it will be given: an index, or ALL_CARDS. */
};

struct recorder_news {
	bool ended, failed;
	char path[64]; /* In the current folder; empty until the file is open. */
	char message[1024]; /* For the user; empty if nothing is new. */
};

struct recorder;

/* NULL if there is no thread to be had. */
struct recorder *recorder_start(const struct recorder_setup *setup);
/* Copies the row. */
void recorder_add(struct recorder *recorder, const struct row *row);
/* Asks for the end, which recorder_news() then tells of. */
void recorder_stop(struct recorder *recorder);
void recorder_news(struct recorder *recorder, struct recorder_news *news);
/* Waits until the log is complete, and gives the last news. */
void recorder_free(struct recorder *recorder, struct recorder_news *news);
