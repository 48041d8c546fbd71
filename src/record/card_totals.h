/* The totals of each card of a recording, for the summary at its end. Zero it first. */
#pragma once
#include "analysis/totals.h"
#include "core/monitor/monitor.h"

struct card_totals {
	struct totals *card[GPU_MAX]; /* NULL before the card's first row. */
};

void card_totals_add(struct card_totals *totals, size_t card, const struct row *row);
void card_totals_clear(struct card_totals *totals);
/* A message for each card; with several, one more for all together. */
void card_totals_say(const struct card_totals *totals, const struct monitor *monitor, bool of_command, bool may_drop);
