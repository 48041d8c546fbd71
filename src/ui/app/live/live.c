#include "ui/app/live/live.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "metric/bits.h"
#include "metric/row_queue.h"
#include "ui/app/live/hangs.h"
#include "ui/app/live/recorder.h"

#define FIRST_INTERVAL_NS (50 * MILLISECOND)
#define CAPTURE_POLL_NS (50 * MILLISECOND)
#define HELD_ROWS_MAX 4096
#define HUNG_BUSY_PCT 99.0

struct live {
	struct tui_source source;
	const struct machine *machine;
	struct monitor *monitor;
	struct monitor_config config;
	int main_card; /* The one that gets config.power; ALL_CARDS if the user chose them. */
	enum power_mode power[GPU_MAX];
	bool warned[GPU_MAX], hung[GPU_MAX];
	struct live_hangs *hangs;

	bool paused;
	struct row_queue held;
	int markers;

	struct recorder *recorder;
	int recorded_card;
	int64_t recording_since_ns;
	bool recording_ends, recording_failed;
	char recording_path[64];
};

enum { PAUSE = ACTION_OWN, RECORD, CAPTURE, MARK, MARK_WITH_LABEL, LONGER, SHORTER };

const struct key_binding monitor_keys[] = {
	{ ' ', PAUSE, "Pause", "Freeze or unfreeze the screen. Sampling and recording do not pause" },
	{ 'r', RECORD, "Record", "Start or stop recording to a new CSV file in the current directory" },
	{ 'C', CAPTURE, NULL,
	  "Save the waves, rings, registers and last 30 s now, as after a hang. It goes to the directory of --on-hang, or else the current one" },
	{ 'm', MARK, "Mark", "Set a marker in the graphs and the recording" },
	{ 'M', MARK_WITH_LABEL, NULL, "Set a marker with a label" },
	{ '+', LONGER, "Interval", "Make the interval longer, up to a minute" },
	{ '=', LONGER, NULL, NULL },
	{ '-', SHORTER, NULL, "Make the interval shorter, down to 100 ms" },
	{ 0 },
};

static struct live *live_of(const struct tui *tui)
{
	return (struct live *)tui->source;
}

static bool is_recorded(const struct live *live, int index)
{
	return live->recorder && !live->recording_ends &&
	       (live->recorded_card == ALL_CARDS || live->recorded_card == index);
}

static enum power_mode power_for(const struct tui *tui, const struct live *live, int index)
{
	bool wanted = index == tui->card_index || tui->all_cards_visible || is_recorded(live, index) ||
		      tui->card[index].baseline;

	if (live->main_card == ALL_CARDS || live->main_card == index)
		return live->config.power;
	return wanted && live->config.power != POWER_PASSIVE ? POWER_AUTO : POWER_PASSIVE;
}

static void update_power_modes(struct tui *tui, struct live *live)
{
	const char *warning = monitor_warning(live->monitor, (size_t)tui->card_index);

	for (int i = 0; i < tui->card_count; i++) {
		enum power_mode power = power_for(tui, live, i);

		if (power != live->power[i])
			monitor_set_power(live->monitor, (size_t)i, live->power[i] = power);
	}
	/* If this card's load always comes from the firmware, the panel says so: do not cover the advice. */
	if (warning && !live->warned[tui->card_index] &&
	    card_samples(monitor_card(live->monitor, (size_t)tui->card_index), &metrics[METRIC_GPU_BUSY]))
		tui_say(tui, "%s", warning);
	live->warned[tui->card_index] = true;
}

/* Work that bypasses the kernel's scheduler signals no fence however well it runs. */
static bool looks_hung(const struct view *view)
{
	const struct process_list *processes = view->now->processes;

	if (!(row_get(view->now, METRIC_GPU_BUSY) >= HUNG_BUSY_PCT))
		return false;
	for (size_t i = 0; processes && i < processes->count; i++)
		if (process_is_unaccounted(&processes->process[i]))
			return false;
	return !strcmp(view_advice(view).id ?: "", "no_job_ends");
}

static void show_row(struct tui *tui, struct live *live, const struct row *row)
{
	static const struct event hang = { EVENT_HANG, "hang?",
					   "the GPU is busy, but no job is finishing: a hang, or a very long job" };
	int index = (int)machine_card_index(live->machine, row->gpu);
	bool was_hung = live->hung[index];

	tui_add_row(tui, index, row);
	live->hung[index] = !live_hangs_watching(live->hangs) && looks_hung(tui->card[index].view);
	if (live->hung[index] && !was_hung)
		event_log_add(&tui->events, index, row, &hang);
	event_log_add_row(&tui->events, index, row);
}

static bool graphs_other_bits(const struct preferences *preferences)
{
	struct bit_description bit;

	for (size_t i = 0; i < GRAPHS_MAX; i++)
		if (bit_describe(preferences->graph[i], &bit) && !bit_group_is_light(bit.group))
			return true;
	return false;
}

static void update_sampling(const struct tui *tui, struct live *live)
{
	bool shown =
		(tui->screen_count && tui->current->screen->needs_all_bits) || graphs_other_bits(&tui->preferences);

	for (int i = 0; i < tui->card_count; i++)
		monitor_set_light(live->monitor, (size_t)i,
				  !(shown && i == tui->card_index) && !is_recorded(live, i) && !tui->card[i].baseline);
}

/* In the row during which `r` was pressed, the bits that light sampling skips cover only its end. */
static void record_row(struct live *live, const struct row *row)
{
	struct bit_description bit;

	if (row->mono_ns - row->interval_ns >= live->recording_since_ns) {
		recorder_add(live->recorder, row);
		return;
	}

	struct row *first = row_copy(row);

	for (size_t i = 0; i < row->columns->count; i++)
		if (bit_describe(row->columns->metric[i]->key, &bit) && !bit_group_is_light(bit.group))
			first->value[i] = NAN;
	recorder_add(live->recorder, first);
	row_free(first);
}

static void take_rows(struct tui *tui, struct live *live)
{
	for (struct row *row; !live->paused && (row = row_queue_take(&live->held)); row_free(row))
		show_row(tui, live, row);
	for (struct row *row; (row = monitor_take(live->monitor));) {
		int index = (int)machine_card_index(live->machine, row->gpu);

		live_hangs_see_row(live->hangs, row);
		if (is_recorded(live, index)) {
			record_row(live, row);
			tui->dirty = true;
		}
		if (live->paused) {
			row_queue_put(&live->held, row);
		} else {
			show_row(tui, live, row);
			row_free(row);
		}
	}
}

static void follow_recorder(struct tui *tui, struct live *live)
{
	struct recorder_status status;

	recorder_status(live->recorder, &status);
	text_copy(live->recording_path, sizeof(live->recording_path), status.path);
	if (*status.message)
		tui_say(tui, "%s", status.message);
	if (status.ended) {
		recorder_free(live->recorder, &status);
		live->recorder = NULL;
	}
}

static int64_t advance(struct tui *tui)
{
	struct live *live = live_of(tui);

	take_rows(tui, live);
	if (live->recorder)
		follow_recorder(tui, live);
	update_power_modes(tui, live);
	update_sampling(tui, live);
	return live_hangs_advance(live->hangs) ? timebase_now(tui->time) + CAPTURE_POLL_NS : NEVER;
}

static void toggle_recording(struct tui *tui, struct live *live)
{
	if (live->recorder) {
		live->recording_ends = true;
		recorder_stop(live->recorder);
		return;
	}
	live->recorded_card = live->main_card == ALL_CARDS || tui->all_cards_visible ? ALL_CARDS : tui->card_index;
	live->recorder = recorder_start(
		&(struct recorder_setup){ tui, live->machine, live->monitor, live->config, live->recorded_card });
	live->recording_since_ns = timebase_now(tui->time);
	live->recording_ends = false;
	if (!live->recorder)
		tui_say(tui, "Cannot record: cannot start a thread: raise `ulimit -u`.");
}

static void mark(struct tui *tui, const char *words)
{
	struct live *live = live_of(tui);
	char number[32];

	text_format(number, sizeof(number), "%d", ++live->markers);
	monitor_add_marker(live->monitor, *words ? words : number);
	tui_say(tui, "Set marker: %s", *words ? words : number);
}

static void mark_with_answer(struct tui *tui, void *state, const char *text)
{
	(void)state;
	mark(tui, text);
}

static void change_interval(struct tui *tui, struct live *live, bool longer)
{
	static const int64_t steps_ms[] = { 100, 250, 500, 1000, 2000, 5000, 10000, 30000, 60000 };
	int64_t *interval_ns = &live->config.interval_ns;
	char text[NUMBER_TEXT_MAX];

	if (live->recorder) {
		tui_say(tui, "A recording keeps its interval: r stops it.");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(steps_ms); i++) {
		int64_t step_ns = steps_ms[longer ? i : ARRAY_SIZE(steps_ms) - 1 - i] * MILLISECOND;

		if (longer ? step_ns > *interval_ns : step_ns < *interval_ns) {
			monitor_set_interval(live->monitor, *interval_ns = step_ns);
			tui_say(tui, "Interval: %s", number_format_duration(text, step_ns));
			return;
		}
	}
	tui_say(tui, "Interval: %s. For a %s one, start wavetop with -i.", number_format_duration(text, *interval_ns),
		longer ? "longer" : "shorter");
}

static void act(struct tui *tui, int action)
{
	struct live *live = live_of(tui);

	if (action == PAUSE)
		live->paused = !live->paused;
	else if (action == RECORD)
		toggle_recording(tui, live);
	else if (action == CAPTURE)
		live_hangs_capture(live->hangs);
	else if (action == LONGER || action == SHORTER)
		change_interval(tui, live, action == LONGER);
	else if (action == MARK)
		mark(tui, "");
	else
		tui_ask(tui, "Marker:", NULL, mark_with_answer);
}

static void describe(const struct tui *tui, struct top_row *row)
{
	const struct live *live = live_of(tui);
	long long seconds = (timebase_now(tui->time) - live->recording_since_ns) / SECOND;

	row->mode = live->paused ? "PAUSED" : "LIVE";
	number_format_duration(row->pace, live->config.interval_ns);
	if (!live->recorder)
		return;
	text_format(row->recording, sizeof(row->recording), "REC %02lld:%02lld", seconds / 60, seconds % 60);
	text_copy(row->file, sizeof(row->file), live->recording_path);
}

static void finish(struct tui *tui)
{
	struct live *live = live_of(tui);
	struct recorder_status status;

	monitor_stop(live->monitor, live->recorder != NULL);
	if (!live->recorder)
		return;
	take_rows(tui, live);
	recorder_free(live->recorder, &status);
	live->recorder = NULL;
	live->recording_failed = status.failed;
	if (*status.message)
		message_say("%s", status.message);
}

static int make_monitor(struct live *live, struct machine *machine, struct error *err)
{
	struct monitor_config config = live->config;

	config.processes = config.details = true;
	config.first_interval_ns = FIRST_INTERVAL_NS;
	if (live->main_card != ALL_CARDS && config.power == POWER_ALWAYS)
		config.power = POWER_AUTO;
	for (size_t i = 0; i < machine->gpus.count; i++)
		live->power[i] = config.power;

	int ret = monitor_new(&machine->gpus, &config, &live->monitor, err);

	if (ret == 0 || live->main_card == ALL_CARDS)
		return ret;
	/* A card that was not asked for must not cause a failure, as when --access does not suit it. */
	gpu_list_choose(&machine->gpus, NULL, NULL);
	return monitor_new(&machine->gpus, &config, &live->monitor, err);
}

int live_open(struct tui *tui, struct machine *machine, const struct monitor_config *config, bool chosen,
	      const char *hang_dir, struct live **out, struct error *err)
{
	struct live *live = *out = memory_new(1, sizeof(*live));
	int usual = (int)machine_default_card(machine);

	live->machine = machine;
	live->config = *config;
	live->main_card = chosen || machine->gpus.count == 1 ? ALL_CARDS : usual;
	live->held = row_queue_new(HELD_ROWS_MAX, "rows were dropped while the screen was paused");

	int ret = live_hangs_new(hang_dir, machine, &live->config, &live->hangs, err);

	if (ret < 0 || (ret = make_monitor(live, machine, err)) < 0)
		return ret;
	if (machine->gpus.count == 1)
		live->main_card = ALL_CARDS;
	for (size_t i = 0; i < machine->gpus.count; i++)
		tui_add_card(tui, monitor_card(live->monitor, i), monitor_columns(live->monitor),
			     &machine->gpus.gpu[i]);
	live->source = (struct tui_source){ monitor_keys, monitor_fd(live->monitor), advance, act, describe, NULL,
					    mark,	  .finish = finish };
	tui->source = &live->source;
	tui->card_index = machine->gpus.count > 1 ? usual : 0;
	tui->simulated = machine->host->simulated;
	tui->access = config->access;
	update_power_modes(tui, live);
	update_sampling(tui, live);
	ret = monitor_start(live->monitor, err);
	return ret < 0 ? ret : live_hangs_start(live->hangs, tui, err);
}

bool live_close(struct live *live)
{
	struct recorder_status status = { .failed = live->recording_failed };

	if (live->recorder)
		recorder_free(live->recorder, &status);
	row_queue_free(&live->held);
	if (live->monitor)
		monitor_stop(live->monitor, false);
	live_hangs_free(live->hangs);
	monitor_free(live->monitor);
	free(live);
	return !status.failed;
}
