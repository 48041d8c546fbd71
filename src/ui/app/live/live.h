/* The live monitor as the screen's feed: pausing, recording, markers, and sparing the cards that are out of sight. */
#pragma once
#include "ui/app/tui.h"

struct live;

/* With `chosen`, the user named the machine's cards, and all are watched as `config` says. Without, the usual card is;
 * the others are read only while they are in sight, and never woken. Starts the monitor and gives `tui` its cards. */
int live_open(struct tui *tui, struct machine *machine, const struct monitor_config *config, bool chosen,
	      struct live **out, struct error *err);
/* After tui_clear(). Returns false if a recording could not be completed; that has been said. */
bool live_close(struct live *live);
