/* Looks after the folder beside a log while the HUD writes into it, and records when its lines arrive. */
#pragma once
#include "log/frames/anchors.h"
#include "record/hud/mangohud_link.h"

/* The subfolder that the HUD is told to write in. */
#define DUMP_WATCH_INBOX "new"

struct dump_watch;

/* Fails unless `folder` is absent, or is an earlier collection and `replace` is set. Changes nothing. */
int dump_watch_check_folder(const char *folder, bool replace, struct error *err);
/* Makes the folder afresh. Takes over `link`, which is NULL for GALLIUM_HUD. */
int dump_watch_start(const char *folder, struct mangohud_link *link, struct timebase *time, struct dump_watch **out,
		     struct error *err);
/* Frees the watch. Fails if the anchors could not all be written. */
int dump_watch_stop(struct dump_watch *watch, struct error *err);
void dump_watch_remove_folder(const char *folder);
