#include "analysis/report/tracks.h"

#include "base/memory.h"

#define OUTLINE_SPANS 1024

const struct track_chart track_charts[] = {
	{ "Frame time", "frame.time_ms" },
	{ "Frame rate", "frame.rate_fps" },
	{ "Busy", "gpu.busy_pct,dma.busy_pct,driver.busy_pct,cmd.gfx_pct,cmd.compute_pct" },
	{ "Partitions", "partition*.busy_pct" },
	{ "Where the time went", TIME_SPLIT_GLOB },
	{ "Blocks", "grbm_status.ta_busy_pct,grbm_status.spi_busy_pct,grbm_status.pa_busy_pct,grbm_status.db_busy_pct,"
		    "grbm_status.cb_busy_pct" },
	{ "Power", "power.gpu_w,power.cap_w" },
	{ "Clocks", "clock.gfx_mhz,clock.mem_mhz" },
	{ "Temperatures", "temp.edge_c,temp.junction_c,temp.mem_c" },
	{ "Throttling", "throttle.*_pct" },
	{ "Fan", "fan.speed_rpm" },
	{ "Memory in use", "mem.vram_used_mib,mem.gtt_used_mib,cmd.vram_mib" },
	{ "Evictions", "driver.evictions_per_s" },
	{ "XGMI traffic", "xgmi.*_mib_per_s" },
	{ NULL, "hud.*,umr.*,radeontop.*" },
	{ 0 },
};

static const enum metric_id outline[] = { METRIC_FRAME_RATE, METRIC_GPU_BUSY,  METRIC_DRIVER_BUSY,   METRIC_POWER_GPU,
					  METRIC_CLOCK_GFX,  METRIC_TEMP_EDGE, METRIC_TEMP_JUNCTION, METRIC_VRAM_USED };

void tracks_open_outline(struct tracks *tracks, const struct columns *columns)
{
	size_t count = 0;

	tracks->columns = columns;
	for (size_t i = 0; i < ARRAY_SIZE(outline); i++)
		if (columns->column_of[outline[i]] >= 0)
			tracks->column[count++] = (size_t)columns->column_of[outline[i]];
	tracks->series = series_new(count, OUTLINE_SPANS);
}

void tracks_open_charts(struct tracks *tracks, const struct columns *columns)
{
	size_t count = 0;

	tracks->columns = columns;
	for (const struct track_chart *chart = track_charts; chart->globs; chart++)
		for (size_t column = 0; column < columns->count && count < TRACKS_MAX; column++)
			if (metric_is_chosen(columns->metric[column], chart->globs))
				tracks->column[count++] = column;
	/* So few columns were chosen with --metrics: chart them all. */
	if (columns->count <= 2 * CHART_LINES_MAX)
		for (count = 0; count < columns->count; count++)
			tracks->column[count] = count;
	tracks->series = series_new(count, CHART_SPANS);
}

void tracks_add(struct tracks *tracks, const struct totals *totals, int64_t start_ns, int64_t end_ns)
{
	double values[TRACKS_MAX], weights[TRACKS_MAX];

	for (size_t i = 0; i < tracks->series->tracks; i++) {
		values[i] = totals->value[tracks->column[i]];
		weights[i] = totals->weight[tracks->column[i]];
	}
	series_add_weighted(tracks->series, start_ns, end_ns, values, weights);
}

void tracks_close(struct tracks *tracks)
{
	series_free(tracks->series);
	tracks->series = NULL;
}

int tracks_find(const struct tracks *tracks, enum metric_id id)
{
	for (size_t i = 0; i < tracks->series->tracks; i++)
		if ((int)tracks->column[i] == tracks->columns->column_of[id])
			return (int)i;
	return -1;
}
