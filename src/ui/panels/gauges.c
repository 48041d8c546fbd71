/* A line for each metric: label, bar, figure, sampling error and the change from the baseline. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "ui/model/time_classes.h"
#include "ui/panels/panels.h"

#define BAR_MIN 5
#define BAR_ROOMY 16
#define BAR_MAX 24
#define REASON_MIN 14
#define LABEL_MIN 9
#define BLOCK_NAME_MAX 5
#define ERROR_WIDTH 5
#define ENGINE_WIDTH_MIN 4
#define ENGINE_WIDTH_MAX 7
#define DELTA_WIDTH 7
#define FIGURE_TEXT_MAX 96
#define WHOLE_FROM 100
#define NEAR_LIMIT 0.85
#define AT_LIMIT 0.95

char *gauge_figure(char out[NUMBER_TEXT_MAX], const struct metric *metric, double value)
{
	double size = fabs(value);
	bool whole = metric->unit == UNIT_PERCENT || metric->unit == UNIT_CELSIUS || size >= WHOLE_FROM;

	if (size >= 1e9)
		return text_format(out, NUMBER_TEXT_MAX, "%.2e", value);
	number_format(out, value, whole ? 0 : size >= 1 ? 1 : size >= 0.1 ? 2 : 3);
	return out;
}

char *gauge_unit(char out[NUMBER_TEXT_MAX], const struct metric *metric)
{
	const char *symbol = units[metric->unit].symbol;

	return text_format(out, NUMBER_TEXT_MAX, "%s%s", *symbol && metric->unit != UNIT_PERCENT ? " " : "", symbol);
}

static char *describe(char out[FIGURE_TEXT_MAX], const struct view *view, const struct gauge *gauge, bool limits)
{
	double value = view_value(view, gauge->column), limit = view_limit(view, gauge->column);
	char figure[NUMBER_TEXT_MAX], unit[NUMBER_TEXT_MAX];

	if (limits && gauge->metric->unit == UNIT_MIB && limit >= 4096 && value >= 100)
		return text_format(out, FIGURE_TEXT_MAX, "%.1f / %.1f GiB", value / 1024, limit / 1024);
	text_copy(out, FIGURE_TEXT_MAX, gauge_figure(figure, gauge->metric, value));
	/* A clock boosts past its nominal maximum. */
	if (limits && !isnan(limit) && !(gauge->metric->unit == UNIT_MHZ && value > limit))
		text_append(out, FIGURE_TEXT_MAX, " / %s", gauge_figure(figure, gauge->metric, limit));
	return text_append(out, FIGURE_TEXT_MAX, "%s", gauge_unit(unit, gauge->metric));
}

/* A label such as "Shaders (SPI)" is drawn as two columns, without the brackets. */
struct label {
	char words[METRIC_KEY_MAX], block[METRIC_KEY_MAX];
};

static struct label split_label(const char *text)
{
	const char *bracket = text_ends_with(text, ")") ? strstr(text, " (") : NULL;
	struct label label = { 0 };

	text_format(label.words, sizeof(label.words), "%.*s", (int)(bracket ? (size_t)(bracket - text) : strlen(text)),
		    text);
	if (bracket)
		text_format(label.block, sizeof(label.block), "%.*s", (int)strlen(bracket) - 3, bracket + 2);
	return label;
}

/* Returns the x after it. */
static int draw_label(struct canvas *canvas, int y, const char *text, const struct gauge_layout *layout)
{
	struct label label = split_label(text);

	canvas_field(canvas, 1, y, layout->label, STYLE_PLAIN, label.words);
	if (*label.block && layout->block_x + canvas_text_width(label.block) <= 1 + layout->label)
		return canvas_text(canvas, layout->block_x, y, STYLE_DIM, "%s", label.block);
	return 1 + MIN(canvas_text_width(label.words), layout->label);
}

static void measure_labels(const struct view *view, const struct section *section, struct gauge_layout *layout)
{
	int block_width = 0;

	for (const struct gauge *gauge = section->gauge; gauge < section->gauge + section->count; gauge++) {
		struct label label = split_label(gauge->metric ? view_label(view, gauge->metric) : "");

		layout->label = MAX(layout->label, canvas_text_width(label.words));
		block_width = MAX(block_width, MIN(canvas_text_width(label.block), BLOCK_NAME_MAX));
		if (*label.block)
			layout->block_x = MAX(layout->block_x, canvas_text_width(label.words) + 2);
	}
	layout->label = MAX(layout->label, layout->block_x - 1 + block_width);
}

static struct gauge_layout measure(const struct view *view, const struct section *section, bool limits)
{
	struct gauge_layout layout = { .label = LABEL_MIN, .figure = (int)strlen("100%"), .limits = limits };
	char text[FIGURE_TEXT_MAX];

	measure_labels(view, section, &layout);
	for (const struct gauge *gauge = section->gauge; gauge < section->gauge + section->count; gauge++) {
		if (!gauge->metric || isnan(view_value(view, gauge->column)))
			continue;

		int figure = canvas_text_width(describe(text, view, gauge, limits));

		/* Room for the figure at its limit, so that the bars keep their length as it grows. */
		if (limits && !isnan(view_limit(view, gauge->column)))
			figure = MAX(figure, (int)strlen("2310 / 2500 MHz"));
		layout.figure = MAX(layout.figure, figure);
		if (card_samples(view->card, gauge->metric) && view->now->samples > 0)
			layout.error = ERROR_WIDTH;
	}
	layout.delta = view->baseline ? DELTA_WIDTH : 0;
	return layout;
}

/* Margins on both sides, and a space on each side of the bar. */
static int spare(const struct gauge_layout *layout, int width)
{
	return width - 4 - layout->label - layout->figure - layout->error - layout->delta;
}

struct gauge_layout gauge_layout(const struct view *view, const struct section *section, int width)
{
	struct gauge_layout layout = measure(view, section, true);

	if (section->count && section->gauge->engines > 1) {
		layout.label = CLAMP(width - 2 - section->gauge->engines * ENGINE_WIDTH_MIN, 1, layout.label);
		return layout;
	}
	if (spare(&layout, width) < BAR_ROOMY)
		layout.error = 0;
	if (spare(&layout, width) < BAR_MIN) {
		layout = measure(view, section, false);
		layout.error = 0;
	}

	int room = spare(&layout, width);

	layout.bar = room < BAR_MIN ? 0 : MIN(room, BAR_MAX);
	if (room < BAR_MIN)
		layout.label = MAX(layout.label + room + 1, 1);
	return layout;
}

static int words_column(const struct gauge *gauge, int width)
{
	int start = MAX(canvas_text_width(gauge->name), LABEL_MIN) + 3;

	return start + canvas_text_width(gauge->words) < width && !strchr(gauge->words, '\n') ? start : 0;
}

static int draw_words(struct canvas *canvas, int y, const struct gauge *gauge)
{
	char name[METRIC_KEY_MAX];

	text_copy(name, sizeof(name), gauge->name);
	for (char *at = name; !strchr(gauge->name, '.') && (at = strchr(at, '_'));)
		*at = ' ';
	canvas_text(canvas, 1, y, STYLE_DIM, "%s", name);
	if (!words_column(gauge, canvas->width))
		return canvas_paragraph(canvas, 3, y + 1, STYLE_PLAIN, gauge->words);
	canvas_text_right(canvas, canvas->width - 1, y, STYLE_PLAIN, "%s", gauge->words);
	return y + 1;
}

int gauge_height(const struct gauge *gauge, int width)
{
	struct canvas nowhere = { .width = width };

	return gauge->metric ? 1 : draw_words(&nowhere, 0, gauge);
}

/* For a line with no room for the whole reason, which the metric's explanation still gives. */
static const char *gist_of(const char *reason)
{
	static const char *const gists[][2] = {
		{ "only root", "needs root" },	       { "lockdown", "lockdown" },
		{ "virtual function", "virtual GPU" }, { "can sleep", "may sleep" },
		{ "--power passive", "passive" },      { "two readings", "no reading yet" },
		{ "not report", "not reported" },      { "leaves it out", "not reported" },
		{ "lacks this", "not reported" },      { "no such", "not reported" },
		{ "there is none", "not reported" },   { "not measure", "not measured" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(gists); i++)
		if (strstr(reason, gists[i][0]))
			return gists[i][1];
	return reason;
}

static void draw_absent(struct canvas *canvas, int x, int right, int y, const char *reason)
{
	char text[256];
	bool is_state = false;

	for (size_t i = 0; i < STATE_COUNT; i++)
		is_state |= reason == row_state_names[i];
	text_format(text, sizeof(text), is_state ? "%s" : "n/a (%s)", reason);
	if (canvas_text_width(text) > right - x)
		text_format(text, sizeof(text), "n/a (%s)", gist_of(reason));
	if (canvas_text_width(text) <= right - x)
		canvas_text_right(canvas, right, y, STYLE_DIM, "%s", text);
	else if (right - x >= REASON_MIN)
		canvas_field(canvas, x, y, canvas->width - 1 - x, STYLE_DIM, text);
	else
		canvas_text_right(canvas, right, y, STYLE_DIM, "n/a");
}

static void draw_delta(struct canvas *canvas, int right, int y, const struct view *view, const struct gauge *gauge)
{
	double value = view_value(view, gauge->column);
	double delta = value - view_shown(gauge->metric, view->baseline[gauge->column]);
	/* No finer than the figure beside it. */
	double size = fabs(value) >= WHOLE_FROM ? round(fabs(delta)) : fabs(delta);
	bool memory = gauge->metric->unit == UNIT_MIB;
	char text[NUMBER_TEXT_MAX];

	if (isnan(delta))
		return;
	if (memory && size >= 1024)
		text_format(text, sizeof(text), "%.*fG", size < 100 * 1024, size / 1024);
	else if (size >= 1e5)
		text_format(text, sizeof(text), "%.0e", size);
	else if (strcmp(gauge_figure(text, gauge->metric, size), "0") && memory)
		text_append(text, sizeof(text), "M");
	if (!strcmp(text, "0"))
		canvas_text_right(canvas, right, y, STYLE_DIM, "=");
	else
		canvas_text_right(canvas, right, y, STYLE_SECOND_ACCENT, "%c%s", delta < 0 ? '-' : '+', text);
}

/* A clock or a link at its maximum is good news, and an APU's carve-out is always full. */
static bool limit_hurts(const struct view *view, const struct metric *metric)
{
	if (metric->unit == UNIT_MIB)
		return !view->card->apu || text_after(metric->key, "mem.gtt");
	return metric->unit == UNIT_WATT || metric->unit == UNIT_CELSIUS || text_after(metric->key, "cpu.");
}

static enum style bar_style(const struct view *view, const struct metric *metric, double share)
{
	const struct time_class *class = time_class_find(metric->key);

	if (class)
		return class->style;
	if (limit_hurts(view, metric))
		return share >= AT_LIMIT ? STYLE_WARNING : share >= NEAR_LIMIT ? STYLE_THIRD_ACCENT : STYLE_GOOD;
	return metric->unit == UNIT_PERCENT && metric->flags & METRIC_LOWER_IS_BETTER ? STYLE_WARNING : STYLE_ACCENT;
}

static void draw_engines(struct canvas *canvas, int y, const struct view *view, const struct gauge *gauge, int x)
{
	int width = CLAMP((canvas->width - 1 - x) / gauge->engines, ENGINE_WIDTH_MIN, ENGINE_WIDTH_MAX);

	for (int i = 0; i < gauge->engines; i++) {
		double value = view_value(view, gauge->engine_column[i]);

		x += width;
		if (isnan(value))
			canvas_text_right(canvas, x, y, STYLE_DIM, "n/a");
		else
			canvas_text_right(canvas, x, y, STYLE_STRONG, "%.0f", value);
	}
}

void gauge_draw(struct canvas *canvas, int y, const struct view *view, const struct gauge *gauge,
		const struct gauge_layout *layout)
{
	if (!gauge->metric) {
		draw_words(canvas, y, gauge);
		return;
	}

	const struct metric *metric = gauge->metric;
	double value = view_value(view, gauge->column);
	double share = value / (metric->unit == UNIT_PERCENT ? 100 : view_limit(view, gauge->column));
	int bar_x = layout->label + 2, right = bar_x + layout->bar + (layout->bar > 0) + layout->figure;
	char text[FIGURE_TEXT_MAX];

	int label_end = draw_label(canvas, y, view_label(view, metric), layout);

	if (isnan(value)) {
		draw_absent(canvas, label_end + 1, right, y, view_why_absent(view, metric));
		return;
	}
	if (gauge->engines > 1) {
		draw_engines(canvas, y, view, gauge, 1 + layout->label);
		return;
	}
	canvas_bar(canvas, bar_x, y, layout->bar, bar_style(view, metric, share), share);
	canvas_text_right(canvas, right, y, STYLE_STRONG, "%s", describe(text, view, gauge, layout->limits));
	if (layout->error && card_samples(view->card, metric)) {
		double error = metric_sampling_error(value, (double)view->now->samples);

		canvas_text_right(canvas, right + layout->error, y, STYLE_DIM, "±%.*f", error < 9.95, error);
	}
	if (layout->delta)
		draw_delta(canvas, right + layout->error + layout->delta, y, view, gauge);
}

void gauges_draw(struct canvas *canvas, const struct view *view, const struct section *section, struct list *list)
{
	struct list unfocused = { .scroll_only = true };
	struct section shown = *section;

	list = list ?: &unfocused;
	list_fit(list, (int)section->count, canvas->height);
	if (!section->count) {
		canvas_text(canvas, 1, 0, STYLE_DIM, "n/a");
		return;
	}
	shown.gauge += list->top;
	shown.count = (size_t)(list_end(list) - list->top);

	struct gauge_layout layout = gauge_layout(view, &shown, canvas->width);

	for (int y = 0; y < (int)shown.count; y++)
		gauge_draw(canvas, y, view, &shown.gauge[y], &layout);
	list_mark(list, canvas);
}
