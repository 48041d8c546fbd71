#include "ui/panels/processes.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define PID_RIGHT 8
#define NAME_X (PID_RIGHT + 2)
#define NAME_WIDTH_MAX 28
#define COMMAND_WIDTH_MIN 20
#define USER_WIDTH 10
#define DETAIL_LABEL_WIDTH 14
#define DETAIL_BAR_MAX 30

enum field { BY_GPU, BY_GFX, BY_COMPUTE, BY_DMA, BY_VIDEO, BY_VRAM, BY_GTT, BY_PID, BY_NAME, FIELD_COUNT };
#define FIGURE_COUNT BY_PID

static const struct {
	const char *key; /* Stored in the settings. */
	const char *heading;
	int width, decimals;
	int from_width; /* Of the table; a narrower one leaves the column out. */
} fields[FIELD_COUNT] = {
	[BY_GPU] = { "gpu", "GPU%", 7, 1, 0 },
	[BY_GFX] = { "gfx", "GFX%", 7, 1, 87 },
	[BY_COMPUTE] = { "compute", "COMPUTE%", 10, 1, 50 },
	[BY_DMA] = { "dma", "DMA%", 7, 1, 76 },
	[BY_VIDEO] = { "video", "VIDEO%", 8, 1, 58 },
	[BY_VRAM] = { "vram", "VRAM MiB", 10, 0, 40 },
	[BY_GTT] = { "gtt", "GTT MiB", 9, 0, 68 },
	[BY_PID] = { "pid", "PID", 0, 0, 0 },
	[BY_NAME] = { "name", "COMMAND", 0, 0, 0 },
};

struct order {
	enum field field;
	bool reversed;
	const struct row *row;
};

static struct order order_of(const struct preferences *preferences)
{
	struct order order = { .field = BY_GPU, .reversed = preferences->reversed };

	for (enum field field = 0; field < FIELD_COUNT; field++)
		if (!strcmp(fields[field].key, preferences->sort))
			order.field = field;
	return order;
}

void processes_sort_by_next(struct preferences *preferences)
{
	text_copy(preferences->sort, sizeof(preferences->sort),
		  fields[(order_of(preferences).field + 1) % FIELD_COUNT].key);
	preferences->changed = true;
}

/* Graphics and compute together. */
static struct process_figure gpu_share(const struct row *row, const struct process *process)
{
	struct process_figure gfx = process_share(row, process, ENGINE_GFX);
	struct process_figure compute = process_share(row, process, ENGINE_COMPUTE);
	bool estimated = gfx.estimated || compute.estimated;
	double pct = estimated ? fmax(gfx.value, 0) + fmax(compute.value, 0) : gfx.value + compute.value;

	/* A game that also has a ROCm queue still has its own figure. */
	if (isnan(pct) && gfx.value > 0)
		return (struct process_figure){ gfx.value, true };
	return (struct process_figure){ pct > 100 ? 100 : pct, estimated };
}

static struct process_figure figure_of(const struct row *row, const struct process *process, enum field field)
{
	switch (field) {
	case BY_GPU:
		return gpu_share(row, process);
	case BY_GFX:
		return process_share(row, process, ENGINE_GFX);
	case BY_COMPUTE:
		return process_share(row, process, ENGINE_COMPUTE);
	case BY_DMA:
		return process_share(row, process, ENGINE_DMA);
	case BY_VIDEO:
		return (struct process_figure){ process_video_pct(process), false };
	default:
		return (struct process_figure){ field == BY_VRAM ? process->vram_mib : process->gtt_mib, false };
	}
}

/* Unknown values sort last, unless the process may be the cause of the unaccounted load. */
static double rank_of(const struct row *row, const struct process *process, enum field field)
{
	double figure = figure_of(row, process, field).value;

	if (isnan(figure) && field <= BY_COMPUTE && process_is_unaccounted(process))
		return fmin(process_unaccounted_pct(row, process), 100);
	return fmax(figure, -1);
}

static int larger_first(const struct row *row, const struct process *a, const struct process *b, enum field field)
{
	double first = rank_of(row, a, field), second = rank_of(row, b, field);

	return (first < second) - (first > second);
}

static int compare(const void *first, const void *second, void *context)
{
	const struct process *a = *(const struct process *const *)first, *b = *(const struct process *const *)second;
	const struct order *order = context;
	int result = order->field == BY_NAME ? strcasecmp(a->name, b->name) : 0;

	if (order->field < FIGURE_COUNT)
		result = larger_first(order->row, a, b, order->field) ?: larger_first(order->row, a, b, BY_GPU) ?: larger_first(order->row, a, b, BY_VRAM);
	result = result ?: (a->pid > b->pid) - (a->pid < b->pid);
	return order->reversed ? -result : result;
}

static bool passes(const struct process *process, const char *filter)
{
	char pid[16];

	return strcasestr(process->name, filter) || strcasestr(process->command, filter) ||
	       !strcmp(process->user, filter) || text_after(text_format(pid, sizeof(pid), "%d", process->pid), filter);
}

static int name_width(int width)
{
	int room = width - NAME_X - 1;

	for (enum field field = 0; field < FIGURE_COUNT; field++)
		room -= width >= fields[field].from_width ? fields[field].width : 0;
	return room >= NAME_WIDTH_MAX + COMMAND_WIDTH_MIN ? NAME_WIDTH_MAX : MAX(room, 1);
}

static void draw_heading(struct canvas *canvas, int right, enum field field, const struct order *order)
{
	bool sorted = order->field == field, falling = (field < FIGURE_COUNT) != order->reversed;

	canvas_text_right(canvas, right, 0, sorted ? STYLE_STRONG : STYLE_DIM, "%s", fields[field].heading);
	if (sorted)
		canvas_put(canvas, right, 0, STYLE_STRONG, falling ? U'▼' : U'▲');
}

static void draw_figure(struct canvas *canvas, int right, int y, struct process_figure figure, int decimals)
{
	enum style style = figure.value >= 0.05 ? STYLE_PLAIN : STYLE_DIM;

	if (isnan(figure.value))
		canvas_text_right(canvas, right, y, style, "n/a");
	else if (figure.estimated)
		canvas_text_right(canvas, right, y, style, "~%.0f", figure.value);
	else
		canvas_text_right(canvas, right, y, style, "%.*f", decimals, figure.value);
}

/* The headings if `process` is NULL. */
static void draw_line(struct canvas *canvas, int y, const struct process *process, const struct order *order)
{
	int x = NAME_X + name_width(canvas->width);
	char name[96];

	if (process) {
		text_copy(name, sizeof(name), process->name);
		if (process_tag(process))
			text_append(name, sizeof(name), " [%s]", process_tag(process));
		canvas_text_right(canvas, PID_RIGHT, y, STYLE_DIM, "%d", process->pid);
		canvas_field(canvas, NAME_X, y, x - NAME_X, STYLE_PLAIN, name);
	} else {
		draw_heading(canvas, PID_RIGHT, BY_PID, order);
		draw_heading(canvas, NAME_X + (int)strlen(fields[BY_NAME].heading), BY_NAME, order);
	}
	for (enum field field = 0; field < FIGURE_COUNT; field++) {
		if (canvas->width < fields[field].from_width)
			continue;
		x += fields[field].width;
		if (!process)
			draw_heading(canvas, x, field, order);
		else
			draw_figure(canvas, x, y, figure_of(order->row, process, field), fields[field].decimals);
	}
	if (x + COMMAND_WIDTH_MIN > canvas->width)
		return;
	canvas_field(canvas, x + 3, y, USER_WIDTH, STYLE_DIM, process ? process->user : "USER");
	x += USER_WIDTH + 1;
	if (x + COMMAND_WIDTH_MIN <= canvas->width)
		canvas_text(canvas, x + 3, y, STYLE_DIM, "%s", process ? process->command : "COMMAND LINE");
}

static void draw_title(struct canvas *canvas, const struct process_list *all, const struct process_table *table)
{
	char title[96] = "Processes", note[64];

	if (*table->filter)
		text_append(title, sizeof(title), " matching \"%s\"", table->filter);
	text_format(note, sizeof(note), "%d of %zu", list_end(&table->list) - table->list.top, all->count);
	if (all->unreadable)
		text_append(note, sizeof(note), ", %d unreadable", all->unreadable);
	canvas_rule(canvas, 0, title, note);
}

static void draw_why_empty(struct canvas *canvas, const struct process_list *all)
{
	char text[sizeof(all->problem)] = "No process uses this GPU.";

	if (all->count)
		text_copy(text, sizeof(text), "No process matches the filter; Esc clears it.");
	else if (*all->problem)
		text_copy(text, sizeof(text), all->problem);
	else if (all->unreadable)
		text_format(text, sizeof(text), "No readable process uses this GPU. Some cannot be read; %s.",
			    process_list_hint(all));
	canvas_paragraph(canvas, 1, 0, STYLE_DIM, text);
}

static const char *footnote_of(const struct process_list *all)
{
	if (*all->problem && all->count)
		return all->problem;
	for (size_t i = 0; i < all->count; i++)
		if (process_is_unaccounted(&all->process[i]))
			return PROCESS_UNACCOUNTED_NOTE;
	return "";
}

static void follow_selection(struct process_table *table, const struct process **shown, int count, int height)
{
	for (int i = 0; table->pid && i < count; i++)
		if (shown[i]->pid == table->pid)
			table->list.selected = i;
	list_fit(&table->list, count, height);
	table->pid = count ? shown[table->list.selected]->pid : 0;
}

void processes_draw(struct canvas *canvas, const struct view *view, const struct preferences *preferences,
		    struct process_table *table, bool focused)
{
	const struct process_list *all = view->now->processes;
	struct canvas body = *canvas, rule = canvas_take_top(&body, 1);
	struct order order = order_of(preferences);
	int count = 0;

	order.row = view->now;
	if (!all) {
		canvas_rule(&rule, 0, "Processes", NULL);
		canvas_text(&body, 1, 0, STYLE_DIM, "n/a (%s)",
			    view->replayed ? "only JSON Lines logs hold processes" : "no reading yet");
		return;
	}

	const struct process **shown = memory_new(all->count + 1, sizeof(*shown));
	struct canvas headings = canvas_take_top(&body, 1);
	const char *note = footnote_of(all);
	struct canvas footnote = canvas_take_bottom(&body, *note && body.height > 2);

	for (size_t i = 0; i < all->count; i++)
		if (passes(&all->process[i], table->filter))
			shown[count++] = &all->process[i];
	qsort_r(shown, (size_t)count, sizeof(*shown), compare, &order);
	if (!focused)
		table->pid = table->list.selected = 0;
	follow_selection(table, shown, count, body.height);
	draw_title(&rule, all, table);
	draw_line(&headings, 0, NULL, &order);
	for (int i = table->list.top; i < list_end(&table->list); i++)
		draw_line(&body, i - table->list.top, shown[i], &order);
	if (focused)
		list_mark(&table->list, &body);
	if (!count)
		draw_why_empty(&body, all);
	canvas_text(&footnote, 1, 0, STYLE_DIM, "%s", note);
	free(shown);
}

bool processes_act(struct process_table *table, int action)
{
	bool moved = list_act(&table->list, action);

	if (moved)
		table->pid = 0;
	return moved;
}

static int draw_detail_figure(struct canvas *canvas, int y, const char *label, double value, double out_of,
			      const char *unit)
{
	int right = DETAIL_LABEL_WIDTH + 12;

	canvas_text(canvas, 1, y, STYLE_DIM, "%s", label);
	if (isnan(value))
		canvas_text_right(canvas, right, y, STYLE_DIM, "n/a");
	else
		canvas_text_right(canvas, right, y, STYLE_STRONG, "%.1f%s", value, unit);
	canvas_bar(canvas, right + 2, y, MIN(canvas->width - right - 3, DETAIL_BAR_MAX), STYLE_ACCENT, value / out_of);
	return y + 1;
}

void process_draw_detail(struct canvas *canvas, const struct view *view, int pid)
{
	const struct process_list *all = view->now->processes;
	const struct process *process = NULL;
	char text[512];

	for (size_t i = 0; all && i < all->count; i++)
		if (all->process[i].pid == pid)
			process = &all->process[i];
	text_format(text, sizeof(text), "Process %d  %s", pid, process ? process->name : "");
	canvas_rule(canvas, 0, text_trim(text), "Esc goes back");
	if (!process) {
		canvas_paragraph(canvas, 1, 1, STYLE_DIM, "It has exited, or closed this GPU.");
		return;
	}

	int y = canvas_paragraph(canvas, 1, 1, STYLE_PLAIN, process->command);

	for (size_t i = 0; i < ENGINE_COUNT; i++)
		y = draw_detail_figure(canvas, y, engine_names[i], process->engine_pct[i], 100, "%");
	y = draw_detail_figure(canvas, y, "VRAM", process->vram_mib, row_get(view->now, METRIC_VRAM_TOTAL), " MiB");
	y = draw_detail_figure(canvas, y, "GTT", process->gtt_mib, row_get(view->now, METRIC_GTT_TOTAL), " MiB");
	y = draw_detail_figure(canvas, y, "evicted", process->evicted_mib, NAN, " MiB");
	if (process->rocm)
		y = draw_detail_figure(canvas, y, "compute units", process->compute_units, NAN, "");
	text[0] = '\0';
	if (!view->replayed)
		text_format(text, sizeof(text),
			    "User %s. DRM clients counted here: %d; other processes that share one: %d. ",
			    *process->user ? process->user : "unknown", process->clients, process->sharers);
	if (process_is_unaccounted(process))
		text_append(text, sizeof(text), "The engine figures leave out the work of its %s queues.",
			    process->rocm ? "ROCm" : "user");
	canvas_paragraph(canvas, 1, y + 1, STYLE_DIM, text);
}
