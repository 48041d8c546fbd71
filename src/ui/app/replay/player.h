/* A log as the screen's row source: it plays at any speed, and seeks. */
#pragma once
#include "log/read/source.h"
#include "ui/app/tui.h"

struct player;

/* Takes over two sources on the same log, one to play and one to look ahead with, and gives `tui` its cards. */
struct player *player_new(struct tui *tui, struct row_source *playing, struct row_source *scanning);
/* Prints the log's warnings. After tui_clear(). Fails if there was a read error. */
int player_close(struct player *player, struct error *err);
