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
#define CARD_WIDTH 5
#define CONTAINER_WIDTH_MIN 10
#define CONTAINER_WIDTH_MAX 24
#define NAME_WIDTH_MIN 15 /* The kernel's longest. */

/* In the order of `s`, and the figures in that of the columns. */
enum field {
	BY_GPU,
	BY_GFX,
	BY_COMPUTE,
	BY_DMA,
	BY_VIDEO,
	BY_VRAM,
	BY_GTT,
	BY_CPU,
	BY_RAM,
	BY_PID,
	BY_NAME,
	BY_CARD,
	BY_CONTAINER,
	FIELD_COUNT
};
#define FIGURE_COUNT BY_PID

static const struct {
	const char *key; /* Stored in the settings. */
	const char *heading;
	int width, decimals;
} fields[FIELD_COUNT] = {
	[BY_GPU] = { "gpu", "GPU%", 7, 1 },
	[BY_GFX] = { "gfx", "GFX%", 7, 1 },
	[BY_COMPUTE] = { "compute", "COMPUTE%", 10, 1 },
	[BY_DMA] = { "dma", "DMA%", 7, 1 },
	[BY_VIDEO] = { "video", "VIDEO%", 8, 1 },
	[BY_VRAM] = { "vram", "VRAM MiB", 10, 0 },
	[BY_GTT] = { "gtt", "GTT MiB", 9, 0 },
	[BY_CPU] = { "cpu", "CPU%", 7, 0 },
	[BY_RAM] = { "ram", "RAM MiB", 9, 0 },
	[BY_PID] = { "pid", "PID", 0, 0 },
	[BY_NAME] = { "name", "COMMAND", 0, 0 },
	[BY_CARD] = { "card", "GPU", CARD_WIDTH, 0 },
	[BY_CONTAINER] = { "container", "CONTAINER", 0, 0 },
};

struct order {
	enum field field;
	bool reversed;
};

/* A process on one card. */
struct line {
	const struct process *process;
	const struct row *row;
	int card;
};

/* What the lists of the cards hold together. */
struct lines {
	struct line *line; /* Those that pass the filter. */
	int count, unfiltered;
	bool several_cards;
	const struct process_list *first; /* NULL if no card has a list. */
	const char *problem, *note;
	int container_width; /* Of the longest name. */
};

static struct order order_of(const struct preferences *preferences)
{
	struct order order = { .field = BY_GPU, .reversed = preferences->reversed };

	for (enum field field = 0; field < FIELD_COUNT; field++)
		if (!strcmp(fields[field].key, preferences->sort))
			order.field = field;
	return order;
}

void processes_sort_by(struct preferences *preferences, int column)
{
	preferences->reversed = (int)order_of(preferences).field == column && !preferences->reversed;
	text_copy(preferences->sort, sizeof(preferences->sort), fields[column].key);
	preferences->changed = true;
}

void processes_sort_by_next(struct preferences *preferences, const struct process_table *table)
{
	enum field field = order_of(preferences).field;

	do
		field = (field + 1) % FIELD_COUNT;
	while (table->empty_columns & 1u << field);
	text_copy(preferences->sort, sizeof(preferences->sort), fields[field].key);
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
	case BY_CPU:
		return (struct process_figure){ process->cpu_pct, false };
	case BY_RAM:
		return (struct process_figure){ process->rss_mib, false };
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

static int larger_first(const struct line *a, const struct line *b, enum field field)
{
	double first = rank_of(a->row, a->process, field), second = rank_of(b->row, b->process, field);

	return (first < second) - (first > second);
}

static int compare_by(const struct line *a, const struct line *b, enum field field)
{
	switch (field) {
	case BY_PID:
		return (a->process->pid > b->process->pid) - (a->process->pid < b->process->pid);
	case BY_NAME:
		return strcasecmp(a->process->name, b->process->name);
	case BY_CARD:
		return a->card - b->card;
	case BY_CONTAINER:
		if (!*a->process->container != !*b->process->container)
			return *a->process->container ? -1 : 1;
		return strcmp(a->process->container, b->process->container);
	default:
		return larger_first(a, b, field);
	}
}

static int compare(const void *a, const void *b, void *context)
{
	static const enum field tie_breaks[] = { BY_GPU, BY_VRAM, BY_PID, BY_CARD };
	const struct order *order = context;
	int result = compare_by(a, b, order->field);

	/* Lines in the order of their names or pids do not move with the load. */
	for (size_t i = order->field == BY_NAME || order->field == BY_PID ? 2 : 0;
	     !result && i < ARRAY_SIZE(tie_breaks); i++)
		result = compare_by(a, b, tie_breaks[i]);
	return order->reversed ? -result : result;
}

static bool passes(const struct process *process, const char *filter)
{
	char pid[16];

	return strcasestr(process->name, filter) || strcasestr(process->command, filter) ||
	       strcasestr(process->container, filter) || !strcmp(process->user, filter) ||
	       text_after(text_format(pid, sizeof(pid), "%d", process->pid), filter);
}

static void add_lines(struct lines *lines, const struct row *row, int card, const char *filter)
{
	const struct process_list *list = row->processes;

	lines->first = lines->first ?: list;
	lines->unfiltered += (int)list->count;
	lines->line = memory_resize(lines->line, (size_t)lines->unfiltered + 1, sizeof(*lines->line));
	if (*list->problem)
		lines->problem = list->problem;
	for (const struct process *process = list->process; process < list->process + list->count; process++) {
		lines->container_width = MAX(lines->container_width, canvas_text_width(process->container));
		if (process_is_unaccounted(process))
			lines->note = PROCESS_UNACCOUNTED_NOTE;
		if (passes(process, filter))
			lines->line[lines->count++] = (struct line){ process, row, card };
	}
}

/* The width of each column; 0 for one that is left out. */
static void fit_columns(int width[FIELD_COUNT], int room, const struct lines *lines, enum field sorted)
{
	static const enum field by_need[] = { BY_VRAM, BY_CPU, BY_CONTAINER, BY_VIDEO, BY_COMPUTE,
					      BY_GTT,  BY_DMA, BY_GFX,	     BY_RAM };
	int container = lines->container_width
				? 2 + CLAMP(lines->container_width, CONTAINER_WIDTH_MIN, CONTAINER_WIDTH_MAX)
				: 0;

	memset(width, 0, FIELD_COUNT * sizeof(*width));
	width[sorted] = sorted == BY_CONTAINER ? container : fields[sorted].width;
	width[BY_GPU] = fields[BY_GPU].width;
	width[BY_CARD] = lines->several_cards ? CARD_WIDTH : 0;
	room -= NAME_X + 1;
	for (enum field field = 0; field < FIELD_COUNT; field++)
		room -= width[field];
	for (size_t i = 0; i < ARRAY_SIZE(by_need); i++) {
		int wanted = by_need[i] == BY_CONTAINER ? container : fields[by_need[i]].width;

		if (width[by_need[i]])
			continue;
		if (room - wanted < NAME_WIDTH_MIN)
			break;
		room -= width[by_need[i]] = wanted;
	}
	width[BY_NAME] = room >= NAME_WIDTH_MAX + COMMAND_WIDTH_MIN ? NAME_WIDTH_MAX : MAX(room, 1);
}

static void draw_heading(struct canvas *canvas, int right, enum field field, const struct order *order)
{
	bool sorted = order->field == field, falling = (field < FIGURE_COUNT) != order->reversed;
	int left = canvas_text_right(canvas, right, 0, sorted ? STYLE_STRONG : STYLE_DIM, "%s", fields[field].heading);

	if (sorted)
		canvas_put(canvas, right, 0, STYLE_STRONG, falling ? U'▼' : U'▲');
	canvas_on_click(canvas, left, right + 1, 0, (struct click){ CLICK_COLUMN, (int)field });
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

/* The heading if `text` is NULL. */
static void draw_words(struct canvas *canvas, struct rect place, enum field field, const char *text,
		       const struct order *order)
{
	if (text)
		canvas_field(canvas, place.x, place.y, place.width, STYLE_PLAIN, text);
	else
		draw_heading(canvas, place.x + (int)strlen(fields[field].heading), field, order);
}

/* The headings if `line` is NULL. */
static void draw_line(struct canvas *canvas, int y, const struct line *line, const struct order *order,
		      const int width[FIELD_COUNT])
{
	const struct process *process = line ? line->process : NULL;
	int x = NAME_X + width[BY_CARD], card_right = PID_RIGHT + CARD_WIDTH;
	char name[96] = "";

	if (process) {
		text_copy(name, sizeof(name), process->name);
		if (process_tag(process))
			text_append(name, sizeof(name), " [%s]", process_tag(process));
		canvas_text_right(canvas, PID_RIGHT, y, STYLE_DIM, "%d", process->pid);
	} else {
		draw_heading(canvas, PID_RIGHT, BY_PID, order);
	}
	if (width[BY_CARD] && line)
		canvas_text_right(canvas, card_right, y, STYLE_TITLE, "%d", line->card);
	else if (width[BY_CARD])
		draw_heading(canvas, card_right, BY_CARD, order);
	draw_words(canvas, (struct rect){ x, y, width[BY_NAME], 1 }, BY_NAME, process ? name : NULL, order);
	x += width[BY_NAME];
	for (enum field field = 0; field < FIGURE_COUNT; field++) {
		x += width[field];
		if (width[field] && process)
			draw_figure(canvas, x, y, figure_of(line->row, process, field), fields[field].decimals);
		else if (width[field])
			draw_heading(canvas, x, field, order);
	}
	if (width[BY_CONTAINER])
		draw_words(canvas, (struct rect){ x + 2, y, width[BY_CONTAINER] - 2, 1 }, BY_CONTAINER,
			   process ? process->container : NULL, order);
	x += width[BY_CONTAINER];
	if (x + COMMAND_WIDTH_MIN > canvas->width)
		return;
	canvas_field(canvas, x + 3, y, USER_WIDTH, STYLE_DIM, process ? process->user : "USER");
	x += USER_WIDTH + 1;
	if (x + COMMAND_WIDTH_MIN <= canvas->width)
		canvas_text(canvas, x + 3, y, STYLE_DIM, "%s", process ? process->command : "COMMAND LINE");
}

static void draw_title(struct canvas *canvas, const struct lines *lines, const struct process_table *table)
{
	char title[96] = "Processes", note[64];

	if (*table->filter)
		text_append(title, sizeof(title), " matching \"%s\"", table->filter);
	text_format(note, sizeof(note), "%d of %d", list_end(&table->list) - table->list.top, lines->unfiltered);
	if (lines->first->unreadable)
		text_append(note, sizeof(note), ", %d unreadable", lines->first->unreadable);
	canvas_rule(canvas, 0, title, note);
}

static void draw_why_empty(struct canvas *canvas, const struct lines *lines)
{
	const char *cards = lines->several_cards ? "these GPUs" : "this GPU";
	char text[sizeof(lines->first->problem)];

	if (lines->unfiltered)
		text_copy(text, sizeof(text), "No process matches the filter; Esc clears it.");
	else if (lines->problem)
		text_copy(text, sizeof(text), lines->problem);
	else if (lines->first->unreadable)
		text_format(text, sizeof(text), "No readable process uses %s. Some cannot be read; %s.", cards,
			    process_list_hint(lines->first));
	else
		text_format(text, sizeof(text), "No process uses %s.", cards);
	canvas_paragraph(canvas, 1, 0, STYLE_DIM, text);
}

static void follow_selection(struct process_table *table, const struct lines *lines, int height)
{
	for (int i = 0; table->pid && i < lines->count; i++)
		if (lines->line[i].process->pid == table->pid && lines->line[i].card == table->card)
			table->list.selected = i;
	list_fit(&table->list, lines->count, height);
	table->pid = lines->count ? lines->line[table->list.selected].process->pid : 0;
	table->card = lines->count ? lines->line[table->list.selected].card : 0;
}

/* In the rows that the table leaves empty. */
static void draw_command_line(struct canvas *canvas, const struct process *process)
{
	struct canvas nowhere = { .width = canvas->width };
	int height = 1 + canvas_paragraph(&nowhere, 1, 0, STYLE_DIM, process->command);

	if (!*process->command || height >= canvas->height)
		return;
	canvas_rule(canvas, canvas->height - height, "Command line", process->user);
	canvas_paragraph(canvas, 1, canvas->height - height + 1, STYLE_DIM, process->command);
}

static void draw_table(struct canvas *canvas, struct lines *lines, struct order order, struct process_table *table,
		       bool focused)
{
	struct canvas body = *canvas, rule = canvas_take_top(&body, 1), headings = canvas_take_top(&body, 1);
	const char *note = lines->problem && lines->unfiltered ? lines->problem : lines->note;
	struct canvas footnote = canvas_take_bottom(&body, note && body.height > 2);
	struct list *list = &table->list;
	int width[FIELD_COUNT];

	qsort_r(lines->line, (size_t)lines->count, sizeof(*lines->line), compare, &order);
	if (!focused)
		table->pid = list->selected = 0;
	follow_selection(table, lines, body.height);
	table->empty_columns =
		(lines->several_cards ? 0 : 1u << BY_CARD) | (lines->container_width ? 0 : 1u << BY_CONTAINER);
	fit_columns(width, canvas->width, lines, order.field);
	draw_title(&rule, lines, table);
	draw_line(&headings, 0, NULL, &order, width);
	for (int i = list->top; i < list_end(list); i++)
		draw_line(&body, i - list->top, &lines->line[i], &order, width);
	if (focused)
		list_mark(list, &body);
	list_on_click(list, &body, CLICK_PROCESS);
	canvas_take_top(&body, lines->count);
	if (!lines->count)
		draw_why_empty(&body, lines);
	else if (focused)
		draw_command_line(&body, lines->line[list->selected].process);
	canvas_text(&footnote, 1, 0, STYLE_DIM, "%s", note ?: "");
}

void processes_draw_all(struct canvas *canvas, const struct view *const *views, int count,
			const struct preferences *preferences, struct process_table *table, bool focused)
{
	struct lines lines = { .several_cards = count > 1 };

	for (int card = 0; card < count; card++)
		if (views[card]->now->processes)
			add_lines(&lines, views[card]->now, card, table->filter);
	if (lines.first) {
		draw_table(canvas, &lines, order_of(preferences), table, focused);
	} else {
		table->pid = 0;
		canvas_rule(canvas, 0, "Processes", NULL);
		canvas_text(canvas, 1, 1, STYLE_DIM, "n/a (%s)",
			    views[0]->replayed ? "a CSV log has them only for `wavetop report`" : "no reading yet");
	}
	free(lines.line);
}

void processes_draw(struct canvas *canvas, const struct view *view, const struct preferences *preferences,
		    struct process_table *table, bool focused)
{
	processes_draw_all(canvas, &view, 1, preferences, table, focused);
}

bool processes_act(struct process_table *table, int action)
{
	bool moved = list_act(&table->list, action);

	if (moved)
		table->pid = 0;
	return moved;
}
