/* The rows around every screen. Each leaves out what matters least when it is short of room. */
#pragma once
#include "ui/canvas.h"
#include "ui/keys.h"

/* Any text may be empty. */
struct top_row {
	char place[24]; /* "GPU 0 of 2" */
	char subject[160], chip[16];
	bool simulated;
	const char *mode; /* LIVE, PAUSED, REPLAY or SAVED */
	char pace[48]; /* "1 s" */
	char state[16]; /* Of the card, unless it is active. */
	char recording[32], file[96]; /* What is recorded to, or replayed. */
	char activity[96]; /* A job's label, or that there is a baseline. */
	char alert[64]; /* An event that the user has not seen. */
	char alert_key; /* Opens the Events screen. */
	bool fault; /* The alert is worse than a warning. */
};

void top_row_draw(struct canvas *canvas, const struct top_row *row);

/* In the keyboard's order, so the tenth is 0. The eleventh is Rings. */
static inline char tab_key(int index)
{
	return "1234567890R"[index];
}

/* A title is never shortened: the digits go first, and then the tabs that are furthest from the open one. */
void tabs_draw(struct canvas *canvas, const char *const *titles, int count, int current);
/* The labelled keys of the tables, which end with NULL, between help and quit. */
void key_bar_draw(struct canvas *canvas, const struct key_binding *const *tables);
/* Takes its rows off the bottom of `canvas`. `answer` is NULL for a message, or a question of yes or no. */
void prompt_draw(struct canvas *canvas, enum style style, const char *question, const char *answer);

/* A titled list of keys in the help. Returns the y after it. */
int key_help_draw(struct canvas *canvas, int y, const char *title, const struct key_binding *table);
