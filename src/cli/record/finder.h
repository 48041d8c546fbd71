/* Finds the cards that a recorded command uses, from the process lists in the rows of all of them. Rows are held back
 * until one is found, so that its log begins with the command. Meanwhile no sleeping card is woken. */
#pragma once
#include "cli/machine.h"

struct finder;

/* Takes over a row that belongs in the log. */
typedef void finder_output(void *context, size_t card, struct row *row);

/* `power` is for the cards that are found. The monitor must have been made with finder_search_power(power). */
struct finder *finder_new(const struct machine *machine, struct monitor *monitor, enum power_mode power,
			  finder_output *output, void *context);
void finder_free(struct finder *finder);
enum power_mode finder_search_power(enum power_mode power);

/* Takes the row over. */
void finder_add(struct finder *finder, size_t card, struct row *row);
/* Lets out the rows that are still held: those of the usual card. */
void finder_give_up(struct finder *finder);

/* The busiest process of the command that really uses the row's card; NULL if there is none. */
const struct process *finder_user_in(const struct row *row);
