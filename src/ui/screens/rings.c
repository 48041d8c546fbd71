/* The Rings screen: each ring and user queue, and the packets of its unfinished jobs. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/queues/user_queues.h"
#include "core/rings/rings.h"
#include "output/ring/listing.h"
#include "ui/app/inspection.h"
#include "ui/text_page.h"

#define NAME_COLUMNS 14
#define PACKET_ROWS_MIN 6

enum { ACTION_READ = ACTION_OWN, ACTION_DETAIL };

static const struct key_binding keys[] = {
	{ PRESS_ENTER, ACTION_OPEN, "Packets", "Scroll through the packets of the selected ring, until Esc" },
	{ 's', ACTION_READ, "Read", "Read the rings again" },
	{ 'v', ACTION_DETAIL, "Detail", "Show each packet's words and registers, or one line a packet" },
	{ 0 },
};

/* A ring or a queue, as text, since a queue's packets can be walked only while the card is open. */
struct entry {
	char *name, *state;
	char *packets[2]; /* Brief, and in detail. */
	bool has_work;
};

struct entries {
	struct entry *entry;
	size_t count, capacity;
};

struct state {
	struct inspection inspection;
	struct entries entries;
	bool shown, opened, detailed;
	struct list list;
	struct text_page page;
	struct entries taken; /* Owned by the job while it runs. */
};

static void clear_entries(struct entries *entries)
{
	for (struct entry *entry = entries->entry; entry < entries->entry + entries->count; entry++) {
		free(entry->name);
		free(entry->state);
		free(entry->packets[0]);
		free(entry->packets[1]);
	}
	free(entries->entry);
	*entries = (struct entries){ 0 };
}

static void add_ring(struct entries *entries, const struct ring_capture *ring, const struct asic *asic)
{
	struct entry *entry = ARRAY_APPEND(entries->entry, entries->count, entries->capacity);
	size_t size;
	FILE *out = memory_stream(&entry->state, &size);

	ring_print_state(out, ring);
	fclose(out);
	text_trim(entry->state);
	entry->name = memory_strdup(ring->fences.name);
	entry->has_work = ring->word_count && ring_has_work(ring);
	for (int detailed = 0; detailed < 2 && entry->has_work; detailed++) {
		out = memory_stream(&entry->packets[detailed], &size);
		ring_print_packets(out, ring, asic, RING_PENDING, !detailed);
		fclose(out);
	}
}

static void add_queue(struct entries *entries, const struct live_queue *live)
{
	const struct packet_source source = { &live->gpu->asic, live_queue_walk, live };
	const struct user_queue *queue = live->queue;
	struct entry *entry = ARRAY_APPEND(entries->entry, entries->count, entries->capacity);
	char name[QUEUE_NAME_MAX];
	size_t size;

	entry->has_work = user_queue_has_work(queue);
	entry->name = memory_printf("%s %s", queue_driver_names[queue->driver], queue_engine_names[queue->engine]);
	entry->state = memory_printf("%s: %s",
				     entry->has_work		      ? "busy"
				     : user_queue_pending(queue) == 0 ? "idle"
								      : "position unknown",
				     user_queue_name(name, queue));
	for (int detailed = 0; detailed < 2 && entry->has_work; detailed++) {
		FILE *out = memory_stream(&entry->packets[detailed], &size);

		if (queue->aql)
			fputs(" Its packets are ROCm's dispatches: the Waves screen shows them.\n", out);
		else
			packet_source_print(out, &source, !detailed);
		fclose(out);
	}
}

static int take(const struct tui *tui, void *context, const struct gpu *gpu, struct error *err)
{
	struct entries *entries = &((struct state *)context)->taken;
	struct user_queues queues = { 0 };
	struct registers *registers;
	struct ring_list rings;

	(void)tui;
	*entries = (struct entries){ 0 };
	if (gpu_presence(gpu) == GPU_ASLEEP)
		return error_set(err, -EAGAIN, "The card is asleep, so no ring has a job.");

	int ret = registers_open(gpu, ACCESS_AUTO, false, &registers, err);

	if (ret < 0)
		return ret;
	ret = rings_capture(gpu, registers, &(struct ring_request){ NULL, RING_WATCH_NS }, &rings, err);
	for (size_t i = 0; i < rings.count; i++)
		add_ring(entries, &rings.ring[i], &gpu->asic);
	if (!ret && user_queues_list(gpu, registers, &queues, err))
		*ARRAY_APPEND(entries->entry, entries->count, entries->capacity) =
			(struct entry){ .name = memory_strdup("user queues"), .state = memory_strdup(err->text) };
	for (size_t i = 0; i < queues.count; i++)
		add_queue(entries, &(struct live_queue){ gpu, registers, &queues.queue[i] });
	user_queues_clear(&queues);
	ring_list_clear(&rings);
	registers_close(registers);
	return ret;
}

/* Selects the first that has work. */
static void adopt(struct tui *tui, void *context)
{
	struct state *state = context;

	(void)tui;
	clear_entries(&state->entries);
	state->entries = state->taken;
	state->opened = false;
	state->list = (struct list){ 0 };
	for (size_t i = state->entries.count; i--;)
		if (state->entries.entry[i].has_work)
			state->list.selected = (int)i;
}

static void show(void *context, bool shown)
{
	((struct state *)context)->shown = shown;
}

static void enter(struct tui *tui, void *state)
{
	static const struct inspector reader = { "Reading the rings", "The rings have not been read yet.", take, adopt,
						 show };

	inspection_enter(tui, state, &reader);
}

static bool act(struct tui *tui, void *context, int action)
{
	struct state *state = context;

	if (action == ACTION_READ) {
		if (inspection_may_start(tui, &state->inspection))
			inspection_start(tui, &state->inspection);
		return true;
	}
	if (!state->shown)
		return false;
	if (action == ACTION_DETAIL)
		state->detailed = !state->detailed;
	else if (action == (state->opened ? ACTION_BACK : ACTION_OPEN))
		state->opened = !state->opened;
	else
		return state->opened ? text_page_act(&state->page, action) : list_act(&state->list, action);
	state->page = (struct text_page){ 0 };
	return true;
}

static void draw_list(struct state *state, struct canvas *canvas)
{
	const struct entries *entries = &state->entries;
	struct canvas rule = canvas_take_top(canvas, 1);
	int rows = MIN((int)entries->count, MAX(canvas->height / 2, canvas->height - 2 * PACKET_ROWS_MIN));
	struct canvas area = canvas_take_top(canvas, rows);
	size_t busy = 0;
	char note[64];

	for (size_t i = 0; i < entries->count; i++)
		busy += entries->entry[i].has_work;
	canvas_rule(&rule, 0, "Rings and user queues",
		    text_format(note, sizeof(note), "%zu of %zu had work", busy, entries->count));
	list_fit(&state->list, (int)entries->count, area.height);
	for (int i = state->list.top; i < list_end(&state->list); i++) {
		const struct entry *entry = &entries->entry[i];

		canvas_text(&area, 2, i - state->list.top, entry->has_work ? STYLE_STRONG : STYLE_DIM, "%-*s %s",
			    NAME_COLUMNS, entry->name, entry->state);
	}
	list_mark(&state->list, &area);
}

static void draw(struct tui *tui, void *context, struct canvas *canvas)
{
	struct state *state = context;
	struct canvas rest = *canvas;

	if (!state->shown) {
		inspection_draw_absent(tui, &state->inspection, canvas);
		return;
	}
	if (!state->opened)
		draw_list(state, &rest);

	const struct entry *entry = &state->entries.entry[state->list.selected];

	text_page_draw(&state->page, entry->name, entry->packets[state->detailed] ?: " No unfinished job is known.\n",
		       &rest);
}

static void clear(void *context)
{
	clear_entries(&((struct state *)context)->entries);
}

const struct screen rings_screen = {
	.title = "Rings",
	.rank = 110,
	.help = "The driver's rings and the programs' own queues at the last reading, with the packets of their unfinished "
		"jobs. A job that stands may be a long one: the Waves screen tells. It needs root, and halts nothing.",
	.keys = keys,
	.needs_gpu = true,
	.state_size = sizeof(struct state),
	.draw = draw,
	.act = act,
	.enter = enter,
	.clear = clear,
};
