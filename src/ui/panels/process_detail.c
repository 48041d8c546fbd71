/* Every figure of one process. */
#include "base/memory.h"
#include "base/text.h"
#include "ui/panels/processes.h"

#define DETAIL_LABEL_WIDTH 14
#define DETAIL_BAR_MAX 30

const struct process *process_in_view(const struct view *view, int pid)
{
	const struct process_list *all = view->now->processes;

	for (size_t i = 0; all && i < all->count; i++)
		if (all->process[i].pid == pid)
			return &all->process[i];
	return NULL;
}

static int draw_detail_figure(struct canvas *canvas, int y, const char *label, double value, double out_of,
			      const char *unit)
{
	int right = DETAIL_LABEL_WIDTH + 12;

	canvas_text(canvas, 1, y, STYLE_DIM, "%s", label);
	if (isnan(value))
		canvas_text_right(canvas, right, y, STYLE_DIM, "n/a");
	else
		canvas_text_right(canvas, right, y, STYLE_STRONG, "%.*f%s", *unit != '\0', value, unit);
	canvas_bar(canvas, right + 2, y, MIN(canvas->width - right - 3, DETAIL_BAR_MAX), STYLE_ACCENT, value / out_of);
	return y + 1;
}

void process_draw_detail(struct canvas *canvas, const struct view *view, int pid)
{
	const struct process *process = process_in_view(view, pid);
	char text[512];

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
	y = draw_detail_figure(canvas, y, "CPU", process->cpu_pct, NAN, "%");
	y = draw_detail_figure(canvas, y, "top thread", process->top_thread_pct, 100, "%");
	y = draw_detail_figure(canvas, y, "RAM", process->rss_mib, NAN, " MiB");
	text[0] = '\0';
	if (*process->user)
		text_append(text, sizeof(text), "User %s. ", process->user);
	if (*process->container)
		text_append(text, sizeof(text), "Container %s. ", process->container);
	if (*process->top_thread)
		text_append(text, sizeof(text), "Busiest thread: %s. ", process->top_thread);
	if (process->sharers)
		text_append(text, sizeof(text), "It shares a DRM client with %d other process%s. ", process->sharers,
			    process->sharers == 1 ? "" : "es");
	if (process_is_unaccounted(process))
		text_append(text, sizeof(text), "The engine figures leave out the work of its %s queues.",
			    process->rocm ? "ROCm" : "user");
	canvas_paragraph(canvas, 1, y + 1, STYLE_DIM, text);
}
