/* Draws the Registers screen: a list of names, and the fields of the selected one. */
#pragma once
#include "asicdb/asicdb.h"
#include "ui/list.h"

struct register_browser {
	const struct asic *asic;
	char filter[ASIC_NAME_MAX];
	uint32_t *matches; /* For asic_register_at(). */
	size_t match_count;
	struct list names, fields;

	bool opened; /* The keys move in the fields, and a narrow screen shows only them. */
	bool has_value;
	uint32_t value, changed_bits;
	char source[96]; /* Where the value is from. */
	char message[1024]; /* Shown when there is no value. */
};

/* Lists the registers whose name, or a field's, matches. With no filter, those that any user may read come first. */
void browser_filter(struct register_browser *browser, const struct asic *asic, const char *filter);
/* False if the list is empty. */
bool browser_selected(const struct register_browser *browser, struct asic_register *reg);
void browser_show_value(struct register_browser *browser, uint32_t value, const char *source);
void browser_show_message(struct register_browser *browser, const char *message);
void browser_draw(struct register_browser *browser, struct canvas *canvas);
void browser_clear(struct register_browser *browser);
