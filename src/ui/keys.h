/* Keys map to actions through tables, which also give the key bar and the help. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* A key is a Unicode character or one of these. */
enum special_key {
	PRESS_TAB = '\t',
	PRESS_ENTER = '\n',
	PRESS_ESCAPE = 0x1b,
	PRESS_UP = 0x110000,
	PRESS_DOWN,
	PRESS_LEFT,
	PRESS_RIGHT,
	PRESS_PAGE_UP,
	PRESS_PAGE_DOWN,
	PRESS_HOME,
	PRESS_END,
	PRESS_BACK_TAB,
	PRESS_BACKSPACE,
	PRESS_F1,
	PRESS_F9,
	PRESS_F10,
	PRESS_CLICK,
	PRESS_WHEEL_UP,
	PRESS_WHEEL_DOWN,
	PRESS_DIGITS, /* Only a name in the key bar. */
};

/* Every screen is sent these without listing them. */
enum common_action {
	ACTION_NONE,
	ACTION_UP,
	ACTION_DOWN,
	ACTION_LEFT,
	ACTION_RIGHT,
	ACTION_PAGE_UP,
	ACTION_PAGE_DOWN,
	ACTION_FIRST,
	ACTION_LAST,
	ACTION_OPEN, /* Enter */
	ACTION_BACK, /* Esc */
	ACTION_OWN /* A table's own actions count from here. */
};

struct key_binding {
	int key; /* 0 ends a table. */
	int action;
	const char *label; /* One word for the key bar, which fills in the table's order; NULL for none. */
	const char *help; /* NULL makes this another key for the line before it. */
};

extern const struct key_binding navigation_keys[];

/* NULL if `table`, which may be NULL, does not have the key. */
const struct key_binding *keys_find(const struct key_binding *table, int key);

#define KEY_NAME_MAX 12
/* "q", "Space", "PgUp". Returns `out`. */
char *keys_name(char out[KEY_NAME_MAX], int key);
/* Writes a character as UTF-8, with no NUL, and returns the length. */
size_t keys_encode(char out[4], uint32_t character);
