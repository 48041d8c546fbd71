/* The Waves screen. It scans when it is first opened and when asked, never by itself: a scan keeps the GPU awake. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/screen.h"
#include "cli/tui/save.h"
#include "cli/waves/browse.h"
#include "cli/waves/files.h"
#include "core/shaders/search.h"
#include "decode/shaders/words.h"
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
	struct wave_browser browser;
	struct wave_format format;
	struct wave_capture capture;
	const struct gpu *gpu; /* Whose capture or failure is shown. */
	struct error failure;

	/* The job's, until it is done. */
	struct scan {
		const struct gpu *gpu;
		bool halt;
		int status;
		struct wave_capture capture;
		struct error err;
	} scan;
};

static bool cancelled(const void *tui)
{
	return tui_job_cancelled(tui);
}

static void scan_work(const struct tui *tui, void *context)
{
	struct scan *scan = &((struct state *)context)->scan;
	struct wave_request request = {
		.halt = scan->halt, .regs = REGS_ALL, .whole_shaders = true, .cancelled = cancelled, .context = tui
	};

	scan->status = shader_inspect(scan->gpu, &request, &(struct shader_search){ 0 }, &scan->capture, &scan->err);
}

static void enter(struct tui *tui, void *context);

static void scan_done(struct tui *tui, void *context)
{
	struct state *state = context;

	wave_capture_clear(&state->capture);
	state->capture = state->scan.capture;
	state->failure = state->scan.err;
	state->gpu = state->scan.gpu;
	wave_browser_set_capture(&state->browser, state->scan.status ? NULL : &state->capture);
	if (state->gpu != tui_gpu(tui) && !tui_job_cancelled(tui))
		enter(tui, state);
}

static void start_scan(struct tui *tui, struct state *state, bool halt)
{
	static const struct tui_job job = { "Reading waves", scan_work, scan_done };

	if (tui_job_running(tui)) {
		tui_say(tui, "The last scan has not ended yet");
		return;
	}
	state->scan = (struct scan){ .gpu = tui_gpu(tui), .halt = halt };
	if (!tui_start_job(tui, &job))
		tui_say(tui, "Cannot start a thread to read the waves: check the limit on processes");
}

static void enter(struct tui *tui, void *context)
{
	struct state *state = context;

	if (state->gpu != tui_gpu(tui)) {
		wave_browser_set_capture(&state->browser, NULL);
		state->gpu = NULL;
	}
	if (!state->browser.capture && !tui_job_running(tui))
		start_scan(tui, state, false);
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
		start_scan(tui, state, action == ACTION_HALT);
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
	struct wave_format format = { state->format.regs ?: REGS_ALL, state->format.bits, state->format.whole_shaders,
				      width };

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
		bool failed = state->gpu && !tui_job_running(tui);

		canvas_paragraph(canvas, 1, 1, failed ? STYLE_WARNING : STYLE_DIM,
				 failed ? state->failure.text : "No waves have been read yet.");
		return;
	}

	FILE *out = open_memstream(&text, &size);

	if (out) {
		print_page(out, state, canvas->width - 1);
		fclose(out);
	}
	wave_browser_draw(&state->browser, text ?: "", canvas);
	free(text);
}

static void clear(void *context)
{
	struct state *state = context;

	wave_browser_clear(&state->browser);
	wave_capture_clear(&state->capture);
}

const struct screen waves_screen = {
	.title = "Waves",
	.rank = 70,
	.hot_key = 'w',
	.help = "Every wave on the GPU at the moment of the last scan, grouped by the instruction at which it stands. Enter opens "
		"a group and then a wave; Esc goes back. Reading a GPU's waves needs root, and their GPRs need a halt.",
	.keys = live_keys,
	.needs_gpu = true,
	.state_size = sizeof(struct state),
	.draw = draw,
	.act = act,
	.enter = enter,
	.clear = clear,
};

int waves_browse(const struct wave_capture *capture, const struct wave_format *format, const char *subject)
{
	struct screen screen = waves_screen;
	struct state state = { .format = *format };

	screen.keys = saved_keys;
	screen.needs_gpu = false;
	screen.enter = NULL;
	wave_browser_set_capture(&state.browser, capture);

	int status = tui_run_screen(&screen, &state, subject, capture->simulated);

	wave_browser_clear(&state.browser);
	return status;
}
