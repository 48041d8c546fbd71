/* Detects the cards that a recorded command uses from their process lists, without waking any. Until then, the default
 * card is logged. The other cards' first rows are buffered to replace those, so that any card's log starts when the
 * command does. */
#pragma once
#include "core/device/machine.h"
#include "core/monitor/monitor.h"

struct card_detect;

struct card_detect_output {
	void (*add)(void *context, size_t card, const struct row *row);
	bool (*take_back)(void *context); /* All rows so far; false if that cannot be done. */
	void *context;
};

/* `power` is for the detected cards. Create the monitor with card_detect_search_power(power). */
struct card_detect *card_detect_new(const struct machine *machine, struct monitor *monitor, enum power_mode power,
				    struct card_detect_output output);
void card_detect_free(struct card_detect *card_detect);
enum power_mode card_detect_search_power(enum power_mode power);

/* Takes ownership of the row. Rows are written once the interval's last has arrived. */
void card_detect_add(struct card_detect *card_detect, struct row *row);

/* The busiest process of the command that really uses the row's card; NULL if there is none. */
const struct process *card_detect_user_in(const struct row *row);
