#include "ui/model/graphs.h"

#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "ui/model/workload.h"

#define MINUTE_S 60
#define HOUR_S 3600
#define ANY_WORK (-1)

static const int windows_s[] = { MINUTE_S, 2 * MINUTE_S, 5 * MINUTE_S, 15 * MINUTE_S, HOUR_S, 4 * HOUR_S, 12 * HOUR_S };

/* A graph takes the first keys that the card has. */
static const struct preset {
	int workload;
	bool relative;
	const char *title, *keys[6];
} presets[] = {
	{ WORKLOAD_GRAPHICS, true, "Load", { "gpu.busy_pct", "power.gpu_w", "cpu.busy_pct" } },
	{ WORKLOAD_COMPUTE, true, "Load", { "gpu.busy_pct", "power.gpu_w", "driver.mem_busy_pct" } },
	{ WORKLOAD_VIDEO,
	  true,
	  "Load",
	  { "gpu.busy_pct", "power.gpu_w", "video.busy_pct", "srbm_status.uvd_busy_pct" } },
	{ ANY_WORK, false, NULL, { "frame.rate_fps" } },
	{ WORKLOAD_GRAPHICS,
	  false,
	  "Blocks",
	  { "grbm_status.spi_busy_pct", "grbm_status.ta_busy_pct", "grbm_status.db_busy_pct" } },
	{ WORKLOAD_COMPUTE,
	  false,
	  "Blocks",
	  { "grbm_status.spi_busy_pct", "grbm_status.ta_busy_pct", "xcc0.grbm_status.spi_busy_pct",
	    "xcc0.grbm_status.ta_busy_pct", "dma.busy_pct" } },
	{ ANY_WORK, false, "Heat", { "temp.junction_c", "temp.edge_c", "temp.mem_c", "temp.cpu_c" } },
	{ ANY_WORK, false, "Clocks", { "clock.gfx_mhz", "clock.mem_mhz" } },
	{ ANY_WORK, false, "Memory", { "mem.vram_used_mib", "mem.gtt_used_mib" } },
	{ ANY_WORK, false, "Power", { "power.gpu_w", "power.gfx_w", "power.cpu_w" } },
	{ ANY_WORK, false, "DRAM", { "dram.read_mb_per_s", "dram.write_mb_per_s" } },
	{ ANY_WORK, false, "XGMI", { "xgmi.read_mib_per_s", "xgmi.write_mib_per_s" } },
	{ ANY_WORK, false, "Transfers", { "driver.mem_busy_pct", "dma.busy_pct" } },
	{ ANY_WORK, false, NULL, { "cadence.rate_hz" } },
	{ ANY_WORK, false, NULL, { "fan.speed_rpm" } },
};

/* A metric that an active card has never given would only be an empty graph. */
static bool has_readings(const struct view *view, int column)
{
	return column >= 0 &&
	       (view->known_ns[column] != NEVER_KNOWN || view->history.count <= 1 || view->now->state != STATE_ACTIVE);
}

static struct graph graph_of(const struct view *view, const struct preset *preset)
{
	struct graph graph = { .title = preset->title, .relative = preset->relative };

	for (const char *const *key = preset->keys; *key && graph.count < GRAPH_SERIES_MAX; key++) {
		int column = columns_find(view->columns, *key);

		if (!strcmp(*key, "gpu.busy_pct") && !has_readings(view, column))
			column = view->columns->column_of[METRIC_DRIVER_BUSY];
		if (has_readings(view, column) &&
		    (!graph.relative || view->columns->metric[column]->unit == UNIT_PERCENT ||
		     !isnan(view_limit(view, column))))
			graph.column[graph.count++] = column;
	}
	if (graph.count == 1)
		graph = (struct graph){ .column = { graph.column[0] }, .count = 1 };
	return graph;
}

static int add_graph(struct graph *graphs, int count, struct graph graph)
{
	if (!graph.count || graph.column[0] < 0 || count == GRAPHS_MAX)
		return count;
	for (int i = 0; i < count; i++)
		if (graph.count == 1 && graphs[i].count == 1 && graphs[i].column[0] == graph.column[0])
			return count;
	graphs[count] = graph;
	return count + 1;
}

int graphs_choose(const struct view *view, const struct preferences *preferences, struct graph out[GRAPHS_MAX])
{
	int count = 0, workload = (int)workload_of(view);

	for (size_t i = 0; i < GRAPHS_MAX; i++)
		count = add_graph(
			out, count,
			(struct graph){ .column = { columns_find(view->columns, preferences->graph[i]) }, .count = 1 });
	for (const struct preset *preset = presets; preset < presets + ARRAY_SIZE(presets); preset++)
		if (preset->workload == ANY_WORK || preset->workload == workload)
			count = add_graph(out, count, graph_of(view, preset));
	if (!count && view->columns->count)
		count = add_graph(out, count, (struct graph){ .count = 1 });
	return count;
}

static int window_holding(int64_t seconds)
{
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(windows_s) && windows_s[i] < seconds)
		i++;
	return windows_s[i];
}

int graphs_window_s(const struct view *view, const struct preferences *preferences, int width)
{
	if (preferences->window_s > 0)
		return window_holding(preferences->window_s);

	/* It stops growing at about a row for each dot. */
	return window_holding(
		MIN(history_span_ns(&view->history) / SECOND, view->now->interval_ns / MILLISECOND * 2 * width / 1000));
}

void graphs_next_window(struct preferences *preferences)
{
	bool longest = preferences->window_s >= windows_s[ARRAY_SIZE(windows_s) - 1];

	preferences->window_s = longest ? 0 : window_holding(preferences->window_s + 1);
	preferences->changed = true;
}

char *graphs_window_name(char *out, size_t size, int window_s)
{
	if (window_s >= HOUR_S)
		return text_format(out, size, "%d h", window_s / HOUR_S);
	return text_format(out, size, "%d min", window_s / MINUTE_S);
}
