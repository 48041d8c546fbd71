/* The Waves screen. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/shaders/search.h"
#include "decode/shaders/words.h"
#include "decode/waves/files.h"
#include "ui/app/inspection.h"
#include "ui/app/save.h"
#include "ui/app/screen.h"
#include "ui/screens/waves.h"
#include "ui/waves/browser.h"

enum {
	ACTION_SCAN = ACTION_OWN,
	ACTION_ASK_HALT,
	ACTION_HALT,
	ACTION_FILTER,
	ACTION_MAP,
	ACTION_BITS,
	ACTION_REGS,
	ACTION_WHOLE,
	ACTION_SAVE
};

#define VIEW_KEYS \
	{ '/', ACTION_FILTER, "Filter", "Show only waves with these words, such as: vmid=3 se0 !barrier" }, \
		{ 'o', ACTION_MAP, "Map", "Show or hide the map of occupancy, and the list of shaders" }, \
		{ 'x', ACTION_BITS, "Bits", "Show or hide the fields of a wave's registers" }, \
		{ 'v', ACTION_REGS, "Regs", "Show all, scalar, vector or system registers" }, \
		{ 'f', ACTION_WHOLE, "Shader", "Show a wave's whole program, or the lines around its PC" }, \
	{ \
		'S', ACTION_SAVE, "Save", "Save the capture in a file" \
	}

static const struct key_binding live_keys[] = {
	{ 's', ACTION_SCAN, "Scan", "Read the waves again, as they run" },
	{ 'H', ACTION_ASK_HALT, "Halt", "Halt the waves for at most 500 ms to read their GPRs; asks first" },
	VIEW_KEYS,
	{ 0 },
};

static const struct key_binding saved_keys[] = { VIEW_KEYS, { 0 } };

struct state {
	struct inspection inspection;
	struct wave_browser browser;
	struct wave_format format;
	struct wave_capture capture;
	char still_halted[GPU_MAX][128]; /* A warning for each card whose waves could not be resumed. */

	/* Owned by the job while it runs. */
	bool halt;
	struct wave_capture taken;
};

static int take(const struct tui *tui, void *context, const struct gpu *gpu, struct error *err)
{
	struct state *state = context;
	const struct wave_request request = { .halt = state->halt,
					      .regs = REGS_ALL,
					      .whole_shaders = true,
					      .cancelled = inspection_cancelled,
					      .context = tui };

	return shader_inspect(gpu, &request, &(struct shader_search){ 0 }, &state->taken, err);
}

static void adopt(struct tui *tui, void *context)
{
	struct state *state = context;
	const struct gpu *gpu = state->inspection.gpu;

	wave_capture_clear(&state->capture);
	state->capture = state->taken;
	state->halt = false;
	/* The capture has a note of it, but the user may have left the screen, the card or the program. */
	if (state->capture.left_halted)
		tui_say(tui, "%s",
			text_format(state->still_halted[gpu->index], sizeof(*state->still_halted),
				    "%s: the waves may still be halted: run `wavetop resume -d %s`", gpu->id,
				    gpu->slot));
}

static void show(void *context, bool shown)
{
	struct state *state = context;

	wave_browser_set_capture(&state->browser, shown ? &state->capture : NULL);
}

static void enter(struct tui *tui, void *state)
{
	static const struct inspector scanner = { "Reading waves", "No waves have been read yet.", take, adopt, show };

	inspection_enter(tui, state, &scanner);
}

static void scan(struct tui *tui, struct state *state, bool halt)
{
	if (!inspection_may_start(tui, &state->inspection))
		return;
	state->halt = halt;
	inspection_start(tui, &state->inspection);
	/* If the thread failed to start, the next scan must not halt without being asked. */
	if (!tui_job_running(tui))
		state->halt = false;
}

static void set_filter(struct tui *tui, void *context, const char *text)
{
	(void)tui;
	wave_browser_set_filter(&((struct state *)context)->browser, text);
}

static void save(struct tui *tui, void *context, const char *path)
{
	const struct wave_capture *capture = ((struct state *)context)->browser.capture;
	struct error err;

	if (tui_may_save(tui, capture, path))
		tui_say_saved(tui, path, waves_save(path, false, capture, &err) ? &err : NULL);
}

static void change_format(struct tui *tui, struct state *state, int action)
{
	static const char *const regs_names[] = {
		[0] = "all", [REGS_SCALAR] = "scalar", [REGS_VECTOR] = "vector", [REGS_SYSTEM] = "system"
	};
	struct wave_format *format = &state->format;

	if (action == ACTION_BITS) {
		format->bits = !format->bits;
		tui_say(tui, "A wave's registers are shown %s their fields", format->bits ? "with" : "without");
	} else if (action == ACTION_WHOLE) {
		format->whole_shaders = !format->whole_shaders;
		tui_say(tui, "A wave is shown with %s",
			format->whole_shaders ? "its whole program" : "the lines around its PC");
	} else {
		format->regs = format->regs == REGS_SCALAR   ? REGS_VECTOR
			       : format->regs == REGS_VECTOR ? REGS_SYSTEM
			       : format->regs == REGS_SYSTEM ? 0
							     : REGS_SCALAR;
		tui_say(tui, "A wave is shown with %s registers", regs_names[format->regs]);
	}
}

static bool act(struct tui *tui, void *context, int action)
{
	struct state *state = context;

	if (action == ACTION_SCAN || action == ACTION_HALT)
		scan(tui, state, action == ACTION_HALT);
	else if (action == ACTION_ASK_HALT)
		tui_confirm(tui,
			    "Halt every wave on this GPU for up to 500 ms? Its desktop and programs freeze meanwhile.",
			    ACTION_HALT);
	else if (!state->browser.capture)
		return false;
	else if (action == ACTION_FILTER)
		tui_ask(tui, "Filter", state->browser.filter, set_filter);
	else if (action == ACTION_SAVE)
		tui_ask(tui, "Save the capture as", "waves.json", save);
	else if (action == ACTION_MAP)
		wave_browser_toggle_map(&state->browser);
	else if (action == ACTION_BITS || action == ACTION_WHOLE || action == ACTION_REGS)
		change_format(tui, state, action);
	else
		return wave_browser_act(&state->browser, action);
	return true;
}

static void print_shader(FILE *out, const struct wave_capture *capture, const struct wave_group *group, bool bits)
{
	const struct shader *shader = shader_map_find(&capture->shaders, group->vmid, group->pc).shader;
	char title[SHADER_PHRASE_MAX];

	if (!shader)
		return;
	fprintf(out, "Shader\n  %s\n", shader_words_title(title, &capture->shaders, shader));
	waves_print_launch(out, &capture->model.asic, shader, bits);
}

static void print_page(FILE *out, const struct state *state, int width)
{
	const struct wave_browser *browser = &state->browser;
	const struct shown_group *shown = wave_browser_group(browser);
	const struct wave *wave = browser->level == LEVEL_WAVE ? wave_browser_wave(browser) : NULL;
	struct wave_format format = { .regs = state->format.regs ?: REGS_ALL,
				      .bits = state->format.bits,
				      .whole_shaders = state->format.whole_shaders,
				      .width = width };

	if (browser->level == LEVEL_MAP) {
		waves_print_occupancy(out, browser->capture);
		waves_print_shaders(out, browser->capture, format.bits);
		return;
	}
	if (!shown)
		return;
	if (!wave) {
		waves_print_code(out, shown->group, &(struct wave_format){ .width = width });
		return;
	}
	waves_print_wave_state(out, browser->capture, shown->group, wave);
	print_shader(out, browser->capture, shown->group, format.bits);
	fputs("Code\n", out);
	waves_print_code(out, shown->group, &format);
	fputs("Registers\n", out);
	waves_print_wave_registers(out, browser->capture, wave, &format);
}

static void draw(struct tui *tui, void *context, struct canvas *canvas)
{
	struct state *state = context;
	char *text = NULL;
	size_t size;

	if (!state->browser.capture) {
		inspection_draw_absent(tui, &state->inspection, canvas);
		return;
	}

	FILE *out = memory_stream(&text, &size);

	print_page(out, state, canvas->width - 1);
	fclose(out);
	wave_browser_draw(&state->browser, text, canvas);
	free(text);
}

static void clear(void *context)
{
	struct state *state = context;

	for (size_t i = 0; i < GPU_MAX; i++)
		if (*state->still_halted[i])
			message_say("%s", state->still_halted[i]);
	wave_browser_clear(&state->browser);
	wave_capture_clear(&state->capture);
}

const struct screen waves_screen = {
	.title = "Waves",
	.rank = 70,
	.hot_key = 'w',
	.help = "Every wave on the GPU at the moment of the last scan, grouped by its current instruction. Enter opens "
		"a group and then a wave; Esc goes back. Reading a GPU's waves needs root, and their GPRs need a halt.",
	.keys = live_keys,
	.needs_gpu = true,
	.state_size = sizeof(struct state),
	.draw = draw,
	.act = act,
	.enter = enter,
	.clear = clear,
};

int waves_browse(const struct wave_capture *capture, const struct wave_format *format, const char *subject,
		 struct error *err)
{
	struct screen screen = waves_screen;
	struct state state = { .format = *format };

	screen.keys = saved_keys;
	screen.needs_gpu = false;
	screen.enter = NULL;
	wave_browser_set_capture(&state.browser, capture);

	int ret = tui_run_screen(&screen, &state, subject, capture->simulated, err);

	wave_browser_clear(&state.browser);
	return ret;
}
