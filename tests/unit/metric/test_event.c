#include "metric/row_queue.h"
#include "test.h"

static void check_cell_and_clear(struct events *events, const char *expected)
{
	char *cell = events_format(events);

	CHECK_TEXT(cell ?: "", expected);
	free(cell);
	events_clear(events);
}

TEST(an_events_kind_is_its_whole_name_and_any_cell_is_kept_as_it_came)
{
	const char *cell = "hang: saved in marker/; reset;;resets: 2;from the future: a:b";
	struct events events = { 0 };

	events_parse(&events, cell);
	CHECK_INT(events_count(&events, EVENT_MARKER), 0);
	CHECK_INT(events_count(&events, EVENT_RESET), 1);
	CHECK_INT(events_count(&events, EVENT_UNKNOWN), 3);
	CHECK_TEXT(events.event[4].words, "a:b");
	check_cell_and_clear(&events, cell);
	events_add(&events, EVENT_MARKER, "a;reset\n");
	events_add(&events, EVENT_NO_HANG, "%s", "");
	check_cell_and_clear(&events, "marker: a,reset?;no hang");
}

TEST(a_full_row_queue_tells_each_card_what_it_lost)
{
	static const char *const expected[] = { "marker: 3;gap: 1 dropped;marker: 1",
						"marker: 4;gap: 2 dropped;marker: 0;marker: 2", "marker: 5" };
	struct columns *columns = columns_new();
	struct row_queue queue = row_queue_new(3, "dropped");

	for (int i = 0; i < 6; i++) {
		struct row *row = row_new(columns);

		text_format(row->gpu, sizeof(row->gpu), "card %d", i % 2);
		events_add(&row->events, EVENT_MARKER, "%d", i);
		row_queue_put(&queue, row);
	}
	for (size_t i = 0; i < 3; i++) {
		struct row *row = row_queue_take(&queue);

		check_cell_and_clear(&row->events, expected[i]);
		row_free(row);
	}
	CHECK(!row_queue_take(&queue));
	row_queue_free(&queue);
	columns_free(columns);
}
