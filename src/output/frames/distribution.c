#include "output/frames/distribution.h"

#include "output/html/page.h"
#include "output/html/plot.h"

void distribution_draw(FILE *page, const struct distribution_run *runs, size_t count)
{
	double edge_ms[PACING_BINS + 1], frames[PAGE_COLOURS][PACING_BINS] = { 0 };
	struct plot_bins lines[PAGE_COLOURS];
	size_t line_count = 0;

	for (size_t bin = 0; bin <= PACING_BINS; bin++)
		edge_ms[bin] = pacing_bin_start_ms(bin);
	for (const struct distribution_run *run = runs; run < runs + count; run++) {
		int colour = run->colour % PAGE_COLOURS;
		size_t line = 0;

		if (!(run->pacing->max_ms > 0))
			continue;
		while (line < line_count && lines[line].colour != colour)
			line++;
		if (line == line_count)
			lines[line_count++] =
				(struct plot_bins){ run->label, colour, edge_ms, frames[line], PACING_BINS };
		for (size_t bin = 0; bin < PACING_BINS; bin++)
			frames[line][bin] += run->pacing->distribution[bin];
	}
	plot_histogram(page, "Share of frames by frame time", "ms", lines, line_count);
}
