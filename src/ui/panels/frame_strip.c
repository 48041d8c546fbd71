#include "ui/panels/frame_strip.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "ui/model/time_classes.h"

#define WANTED_FOR_NS (5 * SECOND)
/* Stands for work of any class: a log has the busy time of a period, but not its order. */
#define ANY_WORK METRIC_GPU_BUSY

/* Cells side by side that show one class. */
struct stretch {
	enum metric_id id;
	int x, width;
};

struct strip {
	const struct average_frame *frame; /* May be NULL. */
	double period_ms, busy_ms;
	int width;
};

bool frame_strip_is_wanted(const struct view *view)
{
	int column = view->columns->column_of[METRIC_CADENCE_RATE];

	return column >= 0 && view->known_ns[column] > view->now->mono_ns - WANTED_FOR_NS;
}

static enum style style_of(enum metric_id id)
{
	return id == ANY_WORK ? STYLE_ACCENT : time_class_find(metrics[id].key)->style;
}

/* The class that has most of the cell's time. Copies keep their own rhythm, so they count as idle here. */
static enum metric_id class_at(const struct strip *strip, int x)
{
	if (!strip->frame)
		return (x + 0.5) / strip->width < strip->busy_ms / strip->period_ms ? ANY_WORK : METRIC_BREAKDOWN_IDLE;

	int first = x * FRAME_PHASES / strip->width, end = MAX((x + 1) * FRAME_PHASES / strip->width, first + 1);
	enum metric_id most = METRIC_BREAKDOWN_IDLE;
	float most_share = 0, busy = 0;

	for (enum metric_id id = METRIC_BREAKDOWN_COMMAND; id < METRIC_BREAKDOWN_COPY; id++) {
		float share = 0;

		for (int phase = first; phase < end; phase++)
			share += strip->frame->share[phase][id - METRIC_BREAKDOWN_IDLE] / (float)(end - first);
		busy += share;
		if (share > most_share) {
			most = id;
			most_share = share;
		}
	}
	return busy < 0.5f ? METRIC_BREAKDOWN_IDLE : most;
}

static struct stretch stretch_at(const struct strip *strip, int x)
{
	struct stretch stretch = { class_at(strip, x), x, 1 };

	while (x + stretch.width < strip->width && class_at(strip, x + stretch.width) == stretch.id)
		stretch.width++;
	return stretch;
}

static bool is_widest_of_class(const struct strip *strip, struct stretch stretch)
{
	for (struct stretch other = { 0 }; other.x + other.width < strip->width;) {
		other = stretch_at(strip, other.x + other.width);
		if (other.id == stretch.id && other.width + (other.x < stretch.x) > stretch.width)
			return false;
	}
	return true;
}

/* The longest name that leaves a space before the next. */
static void draw_label(struct canvas *canvas, const struct strip *strip, struct stretch stretch)
{
	static const char *const short_names[][2] = {
		[METRIC_BREAKDOWN_COMMAND] = { "Cmds", "Cmd" },	   [METRIC_BREAKDOWN_GEOMETRY] = { "Geom", "Geo" },
		[METRIC_BREAKDOWN_TEXTURE] = { "Texture", "Tex" }, [METRIC_BREAKDOWN_SHADER] = { "Shade", "Shd" },
		[METRIC_BREAKDOWN_BACKEND] = { "Output", "Out" },
	};
	bool idle = stretch.id == METRIC_BREAKDOWN_IDLE;
	int room = stretch.width - (stretch.x + stretch.width < strip->width);
	const char *name = stretch.id == ANY_WORK ? "Busy" : metrics[stretch.id].label;
	char timed[64];

	text_format(timed, sizeof(timed), "%s %.1f ms", name,
		    idle ? strip->period_ms - strip->busy_ms : strip->busy_ms);

	const char *labels[] = { idle || stretch.id == ANY_WORK ? timed : NULL, name, short_names[stretch.id][0],
				 short_names[stretch.id][1] };

	for (size_t i = 0; i < ARRAY_SIZE(labels); i++) {
		if (labels[i] && canvas_text_width(labels[i]) <= room) {
			canvas_text(canvas, 1 + stretch.x, 2, style_of(stretch.id), "%s", labels[i]);
			return;
		}
	}
}

static void draw_cell(struct canvas *canvas, int x, enum metric_id id)
{
	if (id == ANY_WORK)
		canvas_put(canvas, x, 1, style_of(id), U'■');
	else
		time_class_put(canvas, x, 1, time_class_find(metrics[id].key));
}

/* Compute work has periods, but no frames. */
static bool draws_nothing(const struct view *view)
{
	return row_get(view->now, METRIC_BREAKDOWN_GEOMETRY) + row_get(view->now, METRIC_BREAKDOWN_BACKEND) == 0;
}

void frame_strip_draw(struct canvas *canvas, const struct view *view)
{
	double rate_hz = row_get(view->now, METRIC_CADENCE_RATE);
	struct strip strip = { view->now->average_frame, 1000 / rate_hz, row_get(view->now, METRIC_CADENCE_BUSY),
			       canvas->width - 2 };
	const char *name = draws_nothing(view) ? "One period" : "One frame";
	char title[64], note[64];

	if (!(rate_hz > 0 && strip.busy_ms >= 0)) {
		canvas_rule(canvas, 0, name, NULL);
		canvas_text(canvas, 1, 1, STYLE_DIM, "The work has no clear rhythm");
		return;
	}
	strip.busy_ms = fmin(strip.busy_ms, strip.period_ms);
	canvas_rule(canvas, 0, text_format(title, sizeof(title), "%s, %.1f ms", name, strip.period_ms),
		    text_format(note, sizeof(note), "the work repeats at %.1f Hz", rate_hz));
	for (struct stretch stretch = { 0 }; stretch.x + stretch.width < strip.width;) {
		stretch = stretch_at(&strip, stretch.x + stretch.width);
		for (int x = stretch.x; x < stretch.x + stretch.width; x++)
			draw_cell(canvas, 1 + x, stretch.id);
		if (is_widest_of_class(&strip, stretch))
			draw_label(canvas, &strip, stretch);
	}
}
