/* The Registers screen. Reading some registers changes them, so only the one that the user opens is read. */
#include <errno.h>

#include "base/text.h"
#include "core/device/bank.h"
#include "decode/registers.h"
#include "ui/app/screen.h"
#include "ui/registers/browser.h"

enum { ACTION_FILTER = ACTION_OWN, ACTION_DECODE, ACTION_BANK, ACTION_QUEUE };

/* Owned by the job while it runs. */
struct read_job {
	const struct gpu *gpu;
	enum register_access access;
	struct asic_register reg;
	struct register_bank bank;
	unsigned generation;
	uint32_t value;
	int result;
	struct error err;
};

struct state {
	struct register_browser browser;
	struct register_bank bank;
	bool watching;
	unsigned generation; /* Incremented when the register, bank or card changes, to drop stale results. */
	struct read_job job;
};

static void start_read(struct tui *tui, struct state *state);

/* The handle is not kept, since closing it later would wake a card that had gone to sleep. */
static void read_register(const struct tui *tui, void *context)
{
	struct read_job *job = &((struct state *)context)->job;
	struct registers *registers;

	(void)tui;
	if (gpu_presence(job->gpu) == GPU_ASLEEP) {
		job->result = error_set(&job->err, -EAGAIN, "The card is asleep. It will be read when it wakes.");
		return;
	}
	job->result = registers_open(job->gpu, job->access, false, &registers, &job->err);
	if (job->result < 0)
		return;
	job->result = registers_read(registers, &job->reg, bank_if_chosen(&job->bank), &job->value, &job->err);
	registers_close(registers);
}

static void show_reading(struct tui *tui, void *context)
{
	struct state *state = context;
	const struct read_job *job = &state->job;
	char bank[BANK_TEXT_MAX];

	if (job->generation != state->generation) {
		start_read(tui, state);
	} else if (job->result < 0) {
		browser_show_message(&state->browser, job->err.text);
		state->watching = job->result == -EAGAIN; /* Other errors are not retried. */
	} else {
		browser_show_value(&state->browser, job->value, *bank_format(bank, &job->bank) ? bank : "live");
	}
}

static void start_read(struct tui *tui, struct state *state)
{
	static const struct tui_job job = { .work = read_register, .done = show_reading };

	if (!state->watching || tui_job_running(tui) || tui_job_cancelled(tui))
		return;
	state->job = (struct read_job){
		.gpu = tui_gpu(tui),
		.access = tui_access(tui),
		.bank = state->bank,
		.generation = state->generation,
	};
	if (browser_selected(&state->browser, &state->job.reg))
		tui_start_job(tui, &job);
}

static void set_watching(struct tui *tui, struct state *state, bool watching)
{
	state->generation++;
	state->watching = state->browser.opened = watching;
	state->browser.fields = (struct list){ 0 };
	browser_show_message(&state->browser, "Reading");
	start_read(tui, state);
}

static void take_filter(struct tui *tui, void *context, const char *text)
{
	struct state *state = context;

	browser_filter(&state->browser, &tui_gpu(tui)->asic, text);
	set_watching(tui, state, false);
}

static void take_value(struct tui *tui, void *context, const char *text)
{
	struct state *state = context;
	struct register_target target = { .field.mask = UINT32_MAX };
	struct error err;
	uint32_t value;

	if (!browser_selected(&state->browser, &target.reg))
		return;
	if (register_parse_value(&target, text, &value, &err) < 0) {
		tui_say(tui, "%s", err.text);
		return;
	}
	set_watching(tui, state, false);
	state->browser.opened = true;
	browser_show_value(&state->browser, value, "as typed, not read");
}

static void choose_bank(struct tui *tui, struct state *state, bank_parser *parse, const char *text)
{
	struct register_bank bank = { 0 };
	char name[BANK_TEXT_MAX];
	struct error err;

	if (*text && parse(text, &bank, &err) < 0) {
		tui_say(tui, "%s", err.text);
		return;
	}
	state->bank = bank;
	tui_say(tui, "Bank: %s", *bank_format(name, &bank) ? name : "none");
	if (state->browser.opened)
		set_watching(tui, state, true);
}

static void take_bank(struct tui *tui, void *state, const char *text)
{
	choose_bank(tui, state, bank_parse_grbm, text);
}

static void take_queue(struct tui *tui, void *state, const char *text)
{
	choose_bank(tui, state, bank_parse_srbm, text);
}

static bool go_back(struct tui *tui, struct state *state)
{
	if (state->browser.opened)
		set_watching(tui, state, false);
	else if (*state->browser.filter)
		take_filter(tui, state, "");
	else
		return false;
	return true;
}

static bool act(struct tui *tui, void *context, int action)
{
	struct state *state = context;
	struct register_browser *browser = &state->browser;

	switch (action) {
	case ACTION_FILTER:
		tui_ask(tui, "Register or field", browser->filter, take_filter);
		return true;
	case ACTION_DECODE:
		tui_ask(tui, "Value to decode", "0x", take_value);
		return true;
	case ACTION_BANK:
		tui_ask(tui, "SE,SH,INSTANCE (empty for none)", NULL, take_bank);
		return true;
	case ACTION_QUEUE:
		tui_ask(tui, "ME,PIPE,QUEUE[,VMID] (empty for none)", NULL, take_queue);
		return true;
	case ACTION_OPEN:
		set_watching(tui, state, browser->match_count);
		return true;
	case ACTION_BACK:
		return go_back(tui, state);
	default:
		return list_act(browser->opened ? &browser->fields : &browser->names, action);
	}
}

static void enter(struct tui *tui, void *context)
{
	struct state *state = context;

	if (state->browser.asic == &tui_gpu(tui)->asic)
		return;
	state->bank = (struct register_bank){ 0 };
	take_filter(tui, state, "");
}

static void tick(struct tui *tui, void *state)
{
	start_read(tui, state);
}

static void draw(struct tui *tui, void *state, struct canvas *canvas)
{
	(void)tui;
	browser_draw(&((struct state *)state)->browser, canvas);
}

static void clear(void *state)
{
	browser_clear(&((struct state *)state)->browser);
}

static const struct key_binding keys[] = {
	{ PRESS_ENTER, ACTION_OPEN, "Watch", "Read the register once an interval, until Esc" },
	{ '/', ACTION_FILTER, "Search", "Show only registers with this in their name or a field's" },
	{ 'v', ACTION_DECODE, "Decode", "Decode a value that you type" },
	{ 'e', ACTION_BANK, "Bank", "Choose a shader engine, array and instance" },
	{ 'u', ACTION_QUEUE, "Queue", "Choose a hardware queue and VMID" },
	{ 0 },
};

const struct screen registers_screen = {
	.title = "Registers",
	.rank = 80,
	.help = "The chip's registers by name; those at the top need no root. Only the one that you open is read, and * "
		"marks the fields that changed since the reading before. A sleeping card is not woken, but watching keeps "
		"one awake. Nothing here writes: that is `wavetop reg write`.",
	.keys = keys,
	.needs_gpu = true,
	.state_size = sizeof(struct state),
	.draw = draw,
	.act = act,
	.enter = enter,
	.tick = tick,
	.clear = clear,
};
