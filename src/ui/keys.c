#include "ui/keys.h"

#include "base/memory.h"
#include "base/text.h"

const struct key_binding navigation_keys[] = {
	{ PRESS_UP, ACTION_UP, NULL, "Move up" },
	{ 'k', ACTION_UP, NULL, NULL },
	{ PRESS_DOWN, ACTION_DOWN, NULL, "Move down" },
	{ 'j', ACTION_DOWN, NULL, NULL },
	{ PRESS_LEFT, ACTION_LEFT, NULL, "Move sideways" },
	{ PRESS_RIGHT, ACTION_RIGHT, NULL, NULL },
	{ PRESS_PAGE_UP, ACTION_PAGE_UP, NULL, "Move by a page" },
	{ PRESS_PAGE_DOWN, ACTION_PAGE_DOWN, NULL, NULL },
	{ PRESS_HOME, ACTION_FIRST, NULL, "Move to either end" },
	{ PRESS_END, ACTION_LAST, NULL, NULL },
	{ PRESS_ENTER, ACTION_OPEN, NULL, "Open what is selected" },
	{ PRESS_ESCAPE, ACTION_BACK, NULL, "Go back" },
	{ 0 },
};

const struct key_binding *keys_find(const struct key_binding *table, int key)
{
	for (; table && table->key; table++)
		if (table->key == key)
			return table;
	return NULL;
}

char *keys_name(char out[KEY_NAME_MAX], int key)
{
	static const struct {
		int key;
		const char *name;
	} names[] = {
		{ ' ', "Space" },
		{ PRESS_TAB, "Tab" },
		{ PRESS_ENTER, "Enter" },
		{ PRESS_ESCAPE, "Esc" },
		{ PRESS_UP, "Up" },
		{ PRESS_DOWN, "Down" },
		{ PRESS_LEFT, "Left" },
		{ PRESS_RIGHT, "Right" },
		{ PRESS_PAGE_UP, "PgUp" },
		{ PRESS_PAGE_DOWN, "PgDn" },
		{ PRESS_HOME, "Home" },
		{ PRESS_END, "End" },
		{ PRESS_BACK_TAB, "S-Tab" },
		{ PRESS_BACKSPACE, "Bksp" },
		{ PRESS_F1, "F1" },
		{ PRESS_F9, "F9" },
		{ PRESS_F10, "F10" },
		{ PRESS_DIGITS, "0-9" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i].key == key)
			return text_copy(out, KEY_NAME_MAX, names[i].name);
	if (key < ' ')
		return text_format(out, KEY_NAME_MAX, "Ctrl-%c", key + '@');
	out[keys_encode(out, (uint32_t)key)] = '\0';
	return out;
}

size_t keys_encode(char out[4], uint32_t character)
{
	static const uint32_t lead[] = { 0, 0xc0, 0xe0, 0xf0 };
	size_t following = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;

	for (size_t i = following; i > 0; i--, character >>= 6)
		out[i] = (char)(0x80 | (character & 0x3f));
	out[0] = (char)(lead[following] | character);
	return following + 1;
}
