/* The whole full-screen program but its terminal, on the virtual clock. */
#pragma once
#include "analysis/run.h"
#include "base/memory.h"
#include "cli/machine.h"
#include "support/drawn.h"
#include "support/sim_machine.h"
#include "ui/app/live/live.h"
#include "ui/app/replay/player.h"

static struct machine machine;
static struct live *live;
static struct player *player;
static struct tui tui;
static int width = 80, height = 24;
static bool ascii;

static inline const char *screen(void)
{
	struct canvas *canvas = blank(width, height, ascii);

	tui_draw(&tui, canvas);
	return text_of(canvas);
}

static inline void pass(double seconds)
{
	int64_t end_ns = timebase_now(virtual) + (int64_t)(seconds * 1e9);

	for (;;) {
		int64_t deadline_ns = tui.source->advance(&tui);

		tui_finish_jobs(&tui, false);
		if (timebase_now(virtual) >= end_ns)
			return;
		virtual->poll(virtual, &(struct pollfd){ tui.source->fd, POLLIN, 0 }, 1, MIN(deadline_ns, end_ns));
	}
}

static inline void press(int key)
{
	screen();
	tui_press(&tui, key);
	pass(0);
}

static inline void type(const char *keys)
{
	for (; *keys; keys++)
		press(*keys);
}

static inline void watch(enum power_mode power)
{
	const struct monitor_config config = { .rate_hz = 1000, .interval_ns = SECOND, .power = power };
	struct error err;

	CHECK_INT(machine_open(&machine, &(struct invocation){ .host = host },
			       &(struct machine_options){ .device = "all" }, &err),
		  0);
	tui_init(&tui, virtual);
	CHECK_THAT(live_open(&tui, &machine, &config, false, NULL, &live, &err) == 0, "%s", err.text);
	tui_add_screens(&tui, NULL);
	pass(2.5);
}

static inline void quit(void)
{
	if (tui.source->finish)
		tui.source->finish(&tui);
	tui_clear(&tui);
	CHECK(live ? live_close(live) : player_close(player, NULL) == 0);
	machine_close(&machine);
}

static inline void replay(const char *path)
{
	struct row_source *sources[2];
	struct error err;

	virtual = timebase_virtual_new();
	tui_init(&tui, virtual);
	for (int i = 0; i < 2; i++)
		CHECK_THAT(run_open(&path, 1, NULL, &sources[i], &err) == 0, "%s", err.text);
	player = player_new(&tui, sources[0], sources[1]);
	tui_add_screens(&tui, NULL);
	pass(0);
}
