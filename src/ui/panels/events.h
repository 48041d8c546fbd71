/* The event log as a table, the newest first, and its alert for the top row. */
#pragma once
#include "ui/layout/bars.h"
#include "ui/list.h"
#include "ui/model/event_log.h"

/* A zeroed one is ready for use. */
struct event_table {
	struct list list;
	int64_t total; /* Of the log at the last draw, so that the selection stays on its event. */
};

void events_draw(struct canvas *canvas, const struct event_log *log, bool several_cards, struct event_table *table);
/* NULL if the log is empty. */
const struct logged_event *events_selected(const struct event_log *log, const struct event_table *table);
void events_describe_alert(const struct event_log *log, bool several_cards, struct top_row *row);
