/* Looks after the folder beside a log while the HUD writes into it, and records when its lines arrive. */
#pragma once
#include "cli/frames/mangohud_link.h"
#include "log/frames/anchors.h"

/* The subfolder that the HUD is told to write in. */
#define COLLECTOR_INBOX "new"

struct collector;

/* Fails unless `folder` is absent, or is an earlier collection and `replace` is set. Changes nothing. */
int collector_check_folder(const char *folder, bool replace, struct error *err);
/* Makes the folder afresh. Takes over `link`, which is NULL for GALLIUM_HUD. */
int collector_start(const char *folder, struct mangohud_link *link, struct timebase *time, struct collector **out,
		    struct error *err);
/* Frees the collector. Fails if the anchors could not all be written. */
int collector_stop(struct collector *collector, struct error *err);
void collector_remove_folder(const char *folder);
