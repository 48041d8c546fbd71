/* Finds the cards that a recorded command uses, from the process lists in the rows of all of them, and wakes none to do
 * so. Until one is found, the usual card is logged. The others' first rows are kept, so that they can take the place of
 * those, and the log of any card begins with the command. */
#pragma once
#include "core/device/machine.h"
#include "core/monitor/monitor.h"

struct card_detect;

struct card_detect_output {
	void (*add)(void *context, size_t card, const struct row *row);
	bool (*take_back)(void *context); /* All rows so far; false if that cannot be done. */
	void *context;
};

/* `power` is for the cards that are found. The monitor must have been made with finder_search_power(power). */
struct card_detect *card_detect_new(const struct machine *machine, struct monitor *monitor, enum power_mode power,
				    struct card_detect_output output);
void card_detect_free(struct card_detect *card_detect);
enum power_mode card_detect_search_power(enum power_mode power);

/* Takes the row over. The rows that belong in the log go out with the interval's last. */
void card_detect_add(struct card_detect *card_detect, struct row *row);

/* The busiest process of the command that really uses the row's card; NULL if there is none. */
const struct process *card_detect_user_in(const struct row *row);
