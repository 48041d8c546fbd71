/* Watches the directory beside a log while the HUD writes into it, and timestamps its lines. */
#pragma once
#include "log/frames/anchors.h"
#include "record/hud/mangohud_link.h"

/* The subdirectory that the HUD is told to write in. */
#define DUMP_WATCH_INBOX "new"

struct dump_watch;

/* Fails unless `dir` is absent, or is an earlier collection and `replace` is set. Changes nothing. */
int dump_watch_check_dir(const char *dir, bool replace, struct error *err);
/* Makes the directory afresh. Takes over `link`, which is NULL for GALLIUM_HUD. */
int dump_watch_start(const char *dir, struct mangohud_link *link, struct timebase *time, struct dump_watch **out,
		     struct error *err);
/* Frees the watch. Fails if the anchors incomplete write. */
int dump_watch_stop(struct dump_watch *watch, struct error *err);
void dump_watch_remove_dir(const char *dir);
