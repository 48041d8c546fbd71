#include "ui/layout/layout.h"

#include "base/memory.h"
#include "ui/panels/frame_strip.h"

#define GAUGES_WIDTH_MIN 34
#define GAUGES_WIDTH_ROOMY 42
#define GRAPH_WIDTH_MIN 58
#define GRAPH_HEIGHT_ROOMY 8
#define GRAPH_COLUMNS_MAX 3

/* The height is cut into bands. */
enum band { BAND_GAUGES, BAND_STACKED_SENSORS, BAND_STRIP, BAND_FRAME, BAND_GRAPHS, BAND_PROCESSES, BAND_COUNT };

static struct rect column_of(struct rect area, int index, int count)
{
	int left = (area.width + 1) * index / count, right = (area.width + 1) * (index + 1) / count - 1;

	return (struct rect){ area.x + left, area.y, right - left, area.height };
}

/* Allocates rows in priority order. A request that does not fit is reduced, or skipped if below the band's minimum. */
static void share_height(const struct layout_request *request, const bool present[BAND_COUNT], int heights[BAND_COUNT])
{
	const int gauges = request->gauge_rows + 1, processes = MAX(request->process_rows, 1) + 2;
	const struct {
		enum band band;
		int height;
	} claims[] = {
		{ BAND_GAUGES, 2 },
		{ BAND_STACKED_SENSORS, 2 },
		{ BAND_GAUGES, MIN(gauges, 4) },
		{ BAND_STACKED_SENSORS, MIN(gauges, 5) },
		{ BAND_GRAPHS, 3 },
		{ BAND_PROCESSES, 4 },
		{ BAND_GAUGES, MIN(gauges, 7) },
		{ BAND_FRAME, FRAME_STRIP_HEIGHT },
		{ BAND_GRAPHS, 5 },
		{ BAND_STRIP, 2 },
		{ BAND_PROCESSES, MIN(processes + 1, 5) },
		{ BAND_GAUGES, MIN(gauges, 8) },
		{ BAND_STACKED_SENSORS, MIN(gauges, 8) },
		{ BAND_GRAPHS, 7 },
		{ BAND_PROCESSES, MIN(processes, 7) },
		{ BAND_GAUGES, MIN(gauges, request->height / 3) },
		{ BAND_GRAPHS, 2 * GRAPH_HEIGHT_ROOMY },
		{ BAND_PROCESSES, MIN(processes, request->height / 3) },
		{ BAND_GRAPHS, request->height },
		{ BAND_PROCESSES, request->height },
		{ BAND_GAUGES, request->height },
		{ BAND_STRIP, request->height },
	};
	bool claimed[BAND_COUNT] = { 0 };
	int left = request->height;

	for (size_t i = 0; i < ARRAY_SIZE(claims); i++) {
		enum band band = claims[i].band;
		int more = MAX(claims[i].height - heights[band], 0);

		if (present[band] && (heights[band] || (!claimed[band] && more <= left))) {
			heights[band] += MIN(more, left);
			left -= MIN(more, left);
		}
		claimed[band] = true;
	}
}

void layout_overview(const struct layout_request *request, struct rect out[PANEL_COUNT])
{
	enum panel beside[PANEL_GRAPHS];
	bool present[BAND_COUNT] = { [BAND_FRAME] = !request->hidden[PANEL_FRAME],
				     [BAND_GRAPHS] = !request->hidden[PANEL_GRAPHS],
				     [BAND_PROCESSES] = !request->hidden[PANEL_PROCESSES] };
	int heights[BAND_COUNT] = { 0 }, count = 0, y = 0;
	struct rect bands[BAND_COUNT];

	for (enum panel panel = 0; panel < PANEL_GRAPHS; panel++) {
		int needed = (count + 1) * ((count < 2 ? GAUGES_WIDTH_MIN : GAUGES_WIDTH_ROOMY) + 1) - 1;

		if (request->hidden[panel])
			continue;
		if (!count || needed <= request->width)
			beside[count++] = panel;
		else if (panel != PANEL_DRIVER)
			present[panel == PANEL_SENSORS ? BAND_STACKED_SENSORS : BAND_STRIP] = true;
	}
	present[BAND_GAUGES] = count > 0;
	share_height(request, present, heights);
	for (enum band band = 0; band < BAND_COUNT; y += heights[band++])
		bands[band] = (struct rect){ 0, y, heights[band] ? request->width : 0, heights[band] };
	out[PANEL_BLOCKS] = out[PANEL_DRIVER] = (struct rect){ 0 };
	out[PANEL_SENSORS] = bands[BAND_STACKED_SENSORS];
	out[PANEL_BREAKDOWN] = bands[BAND_STRIP];
	out[PANEL_FRAME] = bands[BAND_FRAME];
	out[PANEL_GRAPHS] = bands[BAND_GRAPHS];
	out[PANEL_PROCESSES] = bands[BAND_PROCESSES];
	for (int i = 0; i < count && heights[BAND_GAUGES]; i++)
		out[beside[i]] = column_of(bands[BAND_GAUGES], i, count);
}

int layout_graphs(struct rect area, int wanted, struct rect *out)
{
	if (wanted < 1 || area.height < 1)
		return 0;

	int columns = CLAMP((area.width + 1) / (GRAPH_WIDTH_MIN + 1), 1, MIN(GRAPH_COLUMNS_MAX, wanted));
	int rows = MAX(area.height / GRAPH_HEIGHT_ROOMY, 1), count = 0;
	/* With several rows, the first graph has one to itself, and shows its history in more detail. */
	int first_columns = rows > 1 ? 1 : columns;

	columns = CLAMP(wanted - first_columns, 1, columns);
	rows = MIN(rows, 1 + (wanted - first_columns) / columns);
	for (int row = 0; row < rows; row++) {
		int top = area.height * row / rows, bottom = area.height * (row + 1) / rows;
		int in_row = row ? columns : first_columns;

		for (int column = 0; column < in_row; column++)
			out[count++] = column_of((struct rect){ area.x, area.y + top, area.width, bottom - top },
						 column, in_row);
	}
	return count;
}
