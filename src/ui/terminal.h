/* The terminal on standard input and output. This is the only file that talks to ncurses. It handles no signals: the
 * caller must have handlers for SIGINT, SIGTERM, SIGTSTP and SIGWINCH in place first, or ncurses adds its own. */
#pragma once
#include "base/error.h"
#include "ui/canvas.h"

/* Whether there is a terminal that can show a full screen. Changes nothing, so call it before any slow work. */
int terminal_check(struct error *err);
/* Sets LC_CTYPE, and takes the terminal over. */
int terminal_open(struct error *err);
void terminal_close(void);
/* Restores the terminal from a fatal signal's handler. */
void terminal_abandon(void);
/* Restores the terminal until terminal_resume(), which also redraws it in full. */
void terminal_suspend(void);
void terminal_resume(void);

/* A clear canvas of the terminal's present size, valid until the next call. */
struct canvas *terminal_begin_frame(void);
/* Sends the cells that changed. */
void terminal_end_frame(void);
/* The next key, as in ui/keys.h; 0 if none waits. For a click or the wheel, `under` is from the cell at the pointer in
 * the last frame. */
int terminal_next_key(struct click *under);
