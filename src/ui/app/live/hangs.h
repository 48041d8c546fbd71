/* The screen's hang recorder, and the captures that its key asks for. */
#pragma once
#include "record/hang/recorder.h"
#include "ui/app/tui.h"

struct live_hangs;

/* Before the monitor is made from `config`. With `dir` NULL no hang is watched for, and captures go to the current
 * directory. live_hangs_free() must follow, even if this fails. */
int live_hangs_new(const char *dir, const struct machine *machine, struct monitor_config *config,
		   struct live_hangs **out, struct error *err);
int live_hangs_start(struct live_hangs *hangs, struct tui *tui, struct error *err);
bool live_hangs_watching(const struct live_hangs *hangs);
/* Before the row is shown or recorded, since it may gain events. */
void live_hangs_see_row(struct live_hangs *hangs, struct row *row);

/* Captures the card in view, in the background. */
void live_hangs_capture(struct live_hangs *hangs);
/* Tells the user of a capture that is complete. Returns whether one is still being made. */
bool live_hangs_advance(struct live_hangs *hangs);
/* Once the monitor has stopped and the terminal is restored. Names the directories that were saved. */
void live_hangs_free(struct live_hangs *hangs);
