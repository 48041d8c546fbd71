/* The live monitor as the screen's row source: pausing, recording, markers, and not polling hidden cards. */
#pragma once
#include "ui/app/tui.h"

struct live;

/* With `chosen`, the user selected the cards, and all are monitored as `config` says. Otherwise only the default card
 * is; the others are read while shown, and never woken. Starts the monitor and gives `tui` its cards. `hang_dir` is
 * that of --on-hang, or NULL. */
int live_open(struct tui *tui, struct machine *machine, const struct monitor_config *config, bool chosen,
	      const char *hang_dir, struct live **out, struct error *err);
/* After tui_clear(). Returns false if a recording failed, which has already been reported. */
bool live_close(struct live *live);
