#include "analysis/frames/histogram.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

static struct frame_bin *octave_of(struct frame_histogram *histogram, int index)
{
	if (!histogram->octave[index])
		histogram->octave[index] = memory_new(histogram->bins_per_octave, sizeof(struct frame_bin));
	return histogram->octave[index];
}

void frame_histogram_add(struct frame_histogram *histogram, double ms)
{
	int exponent;
	double fraction = frexp(fmin(fmax(ms / HISTOGRAM_SHORTEST_MS, 1), ldexp(1, HISTOGRAM_OCTAVES) - 1), &exponent);
	struct frame_bin *bin =
		octave_of(histogram, exponent - 1) + (size_t)((2 * fraction - 1) * (double)histogram->bins_per_octave);

	bin->count++;
	bin->sum_ms += ms;
}

void frame_histogram_merge(struct frame_histogram *into, const struct frame_histogram *from)
{
	for (int octave = 0; octave < HISTOGRAM_OCTAVES; octave++) {
		for (size_t i = 0; from->octave[octave] && i < from->bins_per_octave; i++) {
			struct frame_bin *bin = octave_of(into, octave) + i;

			bin->count += from->octave[octave][i].count;
			bin->sum_ms += from->octave[octave][i].sum_ms;
		}
	}
}

struct frame_bin *frame_histogram_list(const struct frame_histogram *histogram, size_t *count)
{
	struct frame_bin *list = NULL;
	size_t capacity = 0;

	*count = 0;
	for (int octave = 0; octave < HISTOGRAM_OCTAVES; octave++)
		for (size_t i = 0; histogram->octave[octave] && i < histogram->bins_per_octave; i++)
			if (histogram->octave[octave][i].count > 0)
				*ARRAY_APPEND(list, *count, capacity) = histogram->octave[octave][i];
	return list;
}

void frame_histogram_clear(struct frame_histogram *histogram)
{
	for (int octave = 0; octave < HISTOGRAM_OCTAVES; octave++)
		free(histogram->octave[octave]);
	*histogram = (struct frame_histogram){ .bins_per_octave = histogram->bins_per_octave };
}
