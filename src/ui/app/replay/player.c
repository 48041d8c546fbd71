#include "ui/app/replay/player.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "ui/app/replay/merge.h"
#include "ui/app/replay/prescan.h"
#include "ui/panels/timeline.h"

/* Reading stops after this long, to look at the keys. */
#define SLICE_NS (10 * MILLISECOND)
#define ROWS_BETWEEN_CLOCK_READS 32
#define PRESCAN_FRAME_NS (200 * MILLISECOND)
#define WAKE_PERIOD_MIN_NS (20 * MILLISECOND)
#define GAP_SKIPPED_FROM_NS (2 * SECOND)
#define SKIP_ROWS 10
#define LEAPS_IN_LOG 20
#define MERGED_FROM_SPEED 0.1
/* Merged rows that a seek reads before its target, for the graphs. */
#define SPANS_BEFORE_SEEK 60
#define DAY_SECONDS (24 * 3600)

static const double speeds[] = { 0.01, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60, 300, 1800, 7200 };
#define DEFAULT_SPEED 4

struct player {
	struct tui_source tui_source;
	struct row_source *source;
	struct merger *merger;
	struct prescan prescan;
	struct error err;

	/* Times count from the start of the log. Every row that ends by the position is shown. */
	int64_t position_ns, shown_ns;
	int64_t shown_before_ns; /* Where the interval before the shown one ended. */
	const struct row *next; /* Read, but not due yet; NULL at the end. */
	bool paused, seeking;
	bool through_position; /* The seek goes on to the end of the row that holds the position. */
	size_t speed;
	int64_t advanced_at_ns, prescan_drawn_at_ns; /* On the real clock. */
	bool wants_event; /* The next one, as soon as the prescan finds it. */
	int64_t hitch_ns; /* The length of the slow frame that is sought; else 0. */
};

enum {
	PAUSE = ACTION_OWN,
	FASTER,
	SLOWER,
	SKIP_BACK,
	SKIP_ON,
	STEP_BACK,
	STEP_ON,
	LEAP_BACK,
	LEAP_ON,
	NEXT_EVENT,
	PREVIOUS_EVENT,
	GO_TO
};

const struct key_binding replay_keys[] = {
	{ ' ', PAUSE, "Pause", "Pause or play; at the end, play again from the start" },
	{ PRESS_RIGHT, SKIP_ON, "Seek", "Seek forward or back by 10 rows" },
	{ PRESS_LEFT, SKIP_BACK, NULL, NULL },
	{ '+', FASTER, "Faster", "Play faster" },
	{ '=', FASTER, NULL, NULL },
	{ '-', SLOWER, NULL,
	  "Play slower. Short rows are merged to what plays in a second; the slowest speed shows each" },
	{ 'n', NEXT_EVENT, "Event", "Pause at the next event or slow frame" },
	{ 'N', PREVIOUS_EVENT, NULL, "Pause at the one before" },
	{ 't', GO_TO, "Time", "Go to a time from the start (90s, 2h, 1:30:00), or back from the end (-5m)" },
	{ '.', STEP_ON, NULL, "Pause, and step forward or back by one row" },
	{ ',', STEP_BACK, NULL, NULL },
	{ ']', LEAP_ON, NULL, "Seek forward or back by a twentieth of the log" },
	{ '[', LEAP_BACK, NULL, NULL },
	{ 0 },
};

static struct player *player_of(const struct tui *tui)
{
	return (struct player *)tui->source;
}

static int64_t end_of(const struct player *player, const struct row *row)
{
	return row->mono_ns - player->source->info->start_ns;
}

/* About a row a second, down to the slowest speed, which shows every row as it was logged. */
static int64_t span_of(const struct player *player)
{
	double speed = speeds[player->speed];

	return speed < MERGED_FROM_SPEED ? 0 : llround(fmin(speed, 1) * (double)SECOND);
}

static void read_next(struct tui *tui, struct player *player)
{
	const struct row *row;
	int ret = merger_next(player->merger, span_of(player), &row, &player->err);

	player->next = ret > 0 ? row : NULL;
	if (ret < 0)
		tui_say(tui, "%s", player->err.text);
}

/* A card can first appear in the middle of a log. */
static void add_new_cards(struct tui *tui, const struct row_source *source)
{
	while ((size_t)tui->card_count < source->info->card_count)
		tui_add_card(tui, &source->info->card[tui->card_count], source->columns, NULL)->replayed = true;
	tui->simulated |= source->info->simulated;
}

static void show_next(struct tui *tui, struct player *player)
{
	const struct run_info *info = player->source->info;
	const struct row *row = player->next;
	const struct card *card = run_info_card(info, row->gpu);

	add_new_cards(tui, player->source);
	tui_add_row(tui, card ? (int)(card - info->card) : 0, row);
	if (end_of(player, row) > player->shown_ns)
		player->shown_before_ns = player->shown_ns;
	player->shown_ns = end_of(player, row);
	player->position_ns = MAX(player->position_ns, player->shown_ns);
	if (row->events.count && (!player->seeking || player->shown_ns == player->position_ns)) {
		char events[sizeof(tui->message)] = "";

		for (size_t i = 0; i < row->events.count; i++)
			text_append(events, sizeof(events), "%s%s", i ? "; " : "", row->events.event[i].text);
		tui_say(tui, "Event: %s", events);
	}
	read_next(tui, player);
}

static bool is_due(const struct player *player)
{
	return player->next && (end_of(player, player->next) <= player->position_ns ||
				(player->through_position && player->shown_ns < player->position_ns));
}

/* The first row is always shown, so that the screen is never empty. */
static void show_at_least_one_row(struct player *player)
{
	if (player->next)
		player->position_ns = MAX(player->position_ns, end_of(player, player->next));
}

static const struct bookmark *bookmark_for_position(const struct tui *tui, const struct player *player)
{
	return prescan_bookmark_before(&player->prescan, player->position_ns - SPANS_BEFORE_SEEK * span_of(player),
				       HISTORY_POINTS * tui->card_count);
}

static void read_again(struct tui *tui, struct player *player)
{
	const struct bookmark *bookmark = bookmark_for_position(tui, player);

	if (merger_seek(player->merger, bookmark ? &bookmark->mark : NULL, &player->err) < 0) {
		tui_say(tui, "%s", player->err.text);
		player->next = NULL;
		return;
	}
	for (int i = 0; i < tui->card_count; i++)
		view_forget(tui->card[i].view);
	player->shown_ns = 0;
	read_next(tui, player);
	show_at_least_one_row(player);
}

static void seek(struct tui *tui, struct player *player, int64_t to_ns)
{
	player->position_ns = CLAMP(to_ns, 0, player->prescan.complete ? player->prescan.length_ns : INT64_MAX / 2);
	player->seeking = true;
	player->through_position = false;
	player->hitch_ns = 0;
	for (int i = 0; i < tui->card_count; i++)
		baseline_restart(&tui->card[i]);

	const struct bookmark *bookmark = bookmark_for_position(tui, player);

	if (player->position_ns < player->shown_ns || (bookmark && bookmark->at_ns > player->shown_ns))
		read_again(tui, player);
}

static void pause_at(struct tui *tui, struct player *player, int64_t at_ns)
{
	player->paused = true;
	seek(tui, player, at_ns);
	player->through_position = true;
}

/* The screen then shows that frame alone. */
static void pause_at_hitch(struct tui *tui, struct player *player, const struct slow_span *hitch, int64_t at_ns)
{
	merger_keep_apart(player->merger, hitch->start_ns, hitch->end_ns);
	pause_at(tui, player, at_ns);
	player->hitch_ns = hitch->end_ns - hitch->start_ns;
	read_again(tui, player);
	tui_say(tui, "Slow frame: %.0f ms", (double)(hitch->end_ns - hitch->start_ns) / 1e6);
}

static void seek_event(struct tui *tui, struct player *player, int direction)
{
	/* An event can be anywhere within the merged row that is shown. */
	int64_t from_ns = direction > 0 ? player->shown_ns : player->shown_before_ns + 1;
	int64_t at_ns =
		prescan_event_near(&player->prescan, player->seeking ? player->position_ns : from_ns, direction);
	const struct slow_span *hitch = prescan_hitch_at(&player->prescan, at_ns);

	player->wants_event = at_ns < 0 && direction > 0 && !player->prescan.complete;
	if (hitch)
		pause_at_hitch(tui, player, hitch, at_ns);
	else if (at_ns >= 0)
		pause_at(tui, player, at_ns);
	else if (!player->wants_event)
		tui_say(tui, "There is no %s event or slow frame.", direction > 0 ? "later" : "earlier");
}

static void run_clock(struct player *player, int64_t now)
{
	int64_t elapsed_ns = now - player->advanced_at_ns;

	player->advanced_at_ns = now;
	if (player->paused || player->seeking || !player->next || is_due(player))
		return;
	player->position_ns += (int64_t)((double)MIN(elapsed_ns, DAY_SECONDS * SECOND) * speeds[player->speed]);

	int64_t next_start_ns = end_of(player, player->next) - player->next->interval_ns;

	if (next_start_ns - player->position_ns > GAP_SKIPPED_FROM_NS)
		player->position_ns = next_start_ns;
}

/* False if it ran out of time. */
static bool show_due_rows(struct tui *tui, struct player *player, int64_t until_ns)
{
	while (is_due(player)) {
		show_next(tui, player);
		if (timebase_now(tui->time) > until_ns)
			return false;
	}
	if (!player->next)
		player->position_ns = player->shown_ns;
	/* The rows that a seek passed over were not played. */
	for (int i = 0; player->seeking && i < tui->card_count; i++)
		baseline_restart(&tui->card[i]);
	/* Unless the log's rows are too long to show one frame. */
	for (int i = 0; player->seeking && i < tui->card_count; i++)
		if (tui->card[i].view->now->interval_ns < 3 * player->hitch_ns / 2)
			tui->card[i].view->slow_frame_ns = player->hitch_ns;
	tui->dirty |= player->seeking;
	player->seeking = player->through_position = false;
	return true;
}

static void look_ahead(struct tui *tui, struct player *player, int64_t now)
{
	struct prescan *prescan = &player->prescan;

	while (!prescan->complete && timebase_now(tui->time) < now + SLICE_NS)
		prescan_step(prescan, ROWS_BETWEEN_CLOCK_READS);
	if (prescan->complete || now - player->prescan_drawn_at_ns > PRESCAN_FRAME_NS) {
		player->prescan_drawn_at_ns = now;
		tui->dirty = true;
	}
	if (prescan->err.code)
		tui_say(tui, "%s", prescan->err.text);
	else if (prescan->complete && prescan->source->info->warnings.count)
		tui_say(tui, "%s", prescan->source->info->warnings.text[0]);
	if (player->wants_event)
		seek_event(tui, player, 1);
}

static int64_t advance(struct tui *tui)
{
	struct player *player = player_of(tui);
	int64_t now = timebase_now(tui->time);

	run_clock(player, now);

	bool caught_up = show_due_rows(tui, player, now + SLICE_NS);

	if (!player->prescan.complete) {
		look_ahead(tui, player, timebase_now(tui->time));
		return now;
	}
	if (!caught_up)
		return now;
	if (player->paused || !player->next)
		return NEVER;

	int64_t ahead_ns = MIN(end_of(player, player->next) - player->position_ns, player->next->interval_ns);

	return now + (int64_t)CLAMP((double)ahead_ns / speeds[player->speed], WAKE_PERIOD_MIN_NS, 60 * SECOND);
}

/* A duration, or [[hours:]minutes:]seconds. */
static bool parse_time(const char *text, int64_t *ns)
{
	char copy[64], *rest = text_trim(text_copy(copy, sizeof(copy), text));
	double seconds = 0, part;

	if (!strchr(rest, ':'))
		return number_parse_duration(rest, ns);
	for (const char *field; (field = strsep(&rest, ":")); seconds = seconds * 60 + part)
		if (*field == '-' || !number_parse(field, &part))
			return false;
	*ns = (int64_t)(fmin(seconds, 1e9) * 1e9);
	return true;
}

static void go_to(struct tui *tui, void *state, const char *text)
{
	struct player *player = player_of(tui);
	int64_t ns;

	(void)state;
	if (!parse_time(text, &ns))
		tui_say(tui, "'%s' is not a time: give one such as 90s, 2h, 1:30:00 or -5m.", text);
	else if (ns < 0 && !player->prescan.complete)
		tui_say(tui, "The end of the log is not known yet: try again in a moment.");
	else
		seek(tui, player, ns < 0 ? player->prescan.length_ns + ns : ns);
}

static void go_to_row(struct tui *tui, int64_t mono_ns)
{
	pause_at(tui, player_of(tui), mono_ns - player_of(tui)->source->info->start_ns);
}

static void step(struct tui *tui, struct player *player, int direction)
{
	player->paused = true;
	if (direction < 0) {
		seek(tui, player, player->shown_ns - 1);
	} else {
		player->position_ns = player->shown_ns;
		show_at_least_one_row(player);
	}
}

static void change_speed(struct tui *tui, struct player *player, int steps)
{
	int64_t span_ns = span_of(player), at_ns = player->seeking ? player->position_ns : player->shown_ns;

	player->speed = (size_t)CLAMP((int)player->speed + steps, 0, (int)ARRAY_SIZE(speeds) - 1);
	if (span_of(player) != span_ns && player->prescan.shortest_row_ns <= MAX(span_ns, span_of(player)) / 2) {
		seek(tui, player, at_ns);
		read_again(tui, player);
	}
}

static void act(struct tui *tui, int action)
{
	struct player *player = player_of(tui);
	int64_t skip_ns =
		SKIP_ROWS * MAX(tui_view(tui)->now->interval_ns, player->next ? player->next->interval_ns : 0);
	int64_t leap_ns = player->prescan.length_ns / LEAPS_IN_LOG;

	run_clock(player, timebase_now(tui->time));
	player->wants_event = false;
	if (action == PAUSE && !player->next) {
		player->paused = false;
		seek(tui, player, 0);
	} else if (action == PAUSE) {
		player->paused = !player->paused;
	} else if (action == FASTER || action == SLOWER) {
		change_speed(tui, player, action == FASTER ? 1 : -1);
	} else if (action == SKIP_ON || action == SKIP_BACK) {
		seek(tui, player, player->position_ns + (action == SKIP_ON ? skip_ns : -skip_ns));
	} else if (action == LEAP_ON || action == LEAP_BACK) {
		seek(tui, player, player->position_ns + (action == LEAP_ON ? leap_ns : -leap_ns));
	} else if (action == STEP_ON || action == STEP_BACK) {
		step(tui, player, action == STEP_ON ? 1 : -1);
	} else if (action == GO_TO) {
		tui_ask(tui, "Go to (90s, 2h, 1:30:00, -5m):", NULL, go_to);
	} else {
		seek_event(tui, player, action == NEXT_EVENT ? 1 : -1);
	}
	show_due_rows(tui, player, timebase_now(tui->time) + SLICE_NS);
}

static void describe(const struct tui *tui, struct top_row *row)
{
	const struct player *player = player_of(tui);
	const char *name = player->source->info->name;

	row->mode = !player->next ? "REPLAY END" : player->paused ? "REPLAY PAUSED" : "REPLAY";
	text_format(row->pace, sizeof(row->pace), "×%g", speeds[player->speed]);
	text_clean(row->file, sizeof(row->file), basename(name));
	if (player->seeking || player->wants_event)
		text_copy(row->activity, sizeof(row->activity), "Seeking…");
}

static void draw_strip(const struct tui *tui, struct canvas *canvas)
{
	const struct player *player = player_of(tui);
	const struct prescan *prescan = &player->prescan;

	timeline_draw(canvas, &(struct timeline){ prescan->outline, prescan->event_ns, prescan->event_count,
						  player->shown_ns, MAX(prescan->length_ns, player->shown_ns),
						  !prescan->complete, tui_view(tui)->now->time_ns });
}

struct player *player_new(struct tui *tui, struct row_source *playing, struct row_source *scanning)
{
	struct player *player = memory_new(1, sizeof(*player));

	player->tui_source =
		(struct tui_source){ replay_keys,	-1, advance, act, describe, .draw_strip = draw_strip,
				     .go_to = go_to_row };
	player->source = playing;
	player->merger = merger_new(playing);
	player->speed = DEFAULT_SPEED;
	player->paused = tui->two_logs != NULL;
	player->advanced_at_ns = timebase_now(tui->time);
	prescan_init(&player->prescan, scanning, &tui->events);
	tui->source = &player->tui_source;
	add_new_cards(tui, playing);
	read_next(tui, player);
	show_at_least_one_row(player);
	return player;
}

int player_close(struct player *player, struct error *err)
{
	const struct notes *warnings = &player->prescan.source->info->warnings;
	const struct error *failure = player->prescan.err.code ? &player->prescan.err : &player->err;
	int ret = failure->code ? error_set(err, failure->code, "%s", failure->text) : 0;

	notes_say(warnings, "");
	prescan_clear(&player->prescan);
	merger_free(player->merger);
	source_free(player->source);
	free(player);
	return ret;
}
