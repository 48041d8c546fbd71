#include "log/frames/frames.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define SERIES_VALUES_MAX 200000000
#define TIME_ZONES_APART_MAX_NS (SECOND * 26 * 3600)
#define MEDIAN_SAMPLE 4095

void frames_clear(struct frames *frames)
{
	for (size_t i = 0; i < frames->series_count; i++)
		free(frames->series[i].value);
	free(frames->series);
	free(frames->frame);
	notes_clear(&frames->notes);
	*frames = (struct frames){ 0 };
}

void frames_add(struct frames *frames, struct frame frame)
{
	frame.length_ns = MAX(frame.length_ns, 1);
	if (frames->count)
		frame.end_ns = MAX(frame.end_ns, frames_end_ns(frames) + 1);
	*ARRAY_APPEND(frames->frame, frames->count, frames->capacity) = frame;
}

void frame_series_key(char key[METRIC_KEY_MAX], const char *name)
{
	text_lower(text_format(key, METRIC_KEY_MAX, "hud.%s", name));
	for (char *at = key; *(at += strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789_.-"));)
		*at = '_';
}

float *frames_series(struct frames *frames, const char *name)
{
	char key[METRIC_KEY_MAX];

	frame_series_key(key, name);
	for (size_t i = 0; i < frames->series_count; i++)
		if (!strcmp(frames->series[i].key, key))
			return frames->series[i].value;
	if (frames->series_count == FRAME_SERIES_MAX ||
	    (frames->series_count + 1) * frames->count > SERIES_VALUES_MAX) {
		notes_add(&frames->notes, "HUD series past the limit of %d, or of %d values in all, are left out",
			  FRAME_SERIES_MAX, SERIES_VALUES_MAX);
		return NULL;
	}

	struct frame_series *series = ARRAY_APPEND(frames->series, frames->series_count, frames->series_capacity);

	text_copy(series->key, sizeof(series->key), key);
	series->value = memory_new(frames->count, sizeof(*series->value));
	for (size_t i = 0; i < frames->count; i++)
		series->value[i] = NAN;
	return series->value;
}

void frames_concatenate(struct frames *frames, struct frames *parts, size_t count)
{
	size_t first = 0;

	/* The usual single part is moved, since a copy would double the memory. */
	if (count == 1) {
		struct notes notes = frames->notes;

		for (size_t i = 0; i < parts->notes.count; i++)
			notes_add(&notes, "%s", parts->notes.text[i]);
		*frames = (struct frames){ .frame = parts->frame,
					   .count = parts->count,
					   .capacity = parts->capacity,
					   .periods = parts->periods,
					   .series = parts->series,
					   .series_count = parts->series_count,
					   .series_capacity = parts->series_capacity,
					   .error_ns = parts->error_ns,
					   .notes = notes };
		*parts = (struct frames){ .notes = parts->notes };
		return;
	}
	for (const struct frames *part = parts; part < parts + count; part++)
		for (size_t i = 0; i < part->count; i++)
			frames_add(frames, part->frame[i]);
	for (const struct frames *part = parts; part < parts + count; first += part++->count) {
		for (size_t i = 0; i < part->series_count; i++) {
			float *value = frames_series(frames, text_after(part->series[i].key, "hud."));

			if (value)
				memcpy(value + first, part->series[i].value, part->count * sizeof(*value));
		}
		for (size_t i = 0; i < part->notes.count; i++)
			notes_add(&frames->notes, "%s", part->notes.text[i]);
		frames->error_ns = MAX(frames->error_ns, part->error_ns);
		frames->periods |= part->periods;
	}
}

void frames_keep(struct frames *frames, size_t first, size_t count)
{
	memmove(frames->frame, frames->frame + first, count * sizeof(*frames->frame));
	for (size_t i = 0; i < frames->series_count; i++)
		memmove(frames->series[i].value, frames->series[i].value + first, count * sizeof(float));
	frames->count = count;
	frames->lines_before += first;
}

void frames_shift(struct frames *frames, int64_t by_ns)
{
	for (size_t i = 0; i < frames->count; i++)
		frames->frame[i].end_ns += by_ns;
}

/* FAT and zip keep even seconds; tar and scp, whole ones. */
int64_t file_time_rounding_ns(int64_t time_ns)
{
	return time_ns % SECOND ? 0 : time_ns % (2 * SECOND) ? SECOND : 2 * SECOND;
}

bool time_zones_apart(int64_t apart_ns, int64_t margin_ns)
{
	return llabs(apart_ns) < TIME_ZONES_APART_MAX_NS &&
	       (llabs(apart_ns) + margin_ns) % TIME_ZONE_STEP_NS <= 2 * margin_ns;
}

int64_t frames_error_at_ns(const struct frames *frames, size_t index)
{
	const struct drift *drift = &frames->drift;
	double drift_ns = drift->rate * fabs((double)frames->frame[index].end_ns - (double)drift->none_at_ns);

	return drift->none_at_ns ? frames->error_ns - MAX(drift->most_ns - llround(drift_ns), 0) : frames->error_ns;
}

size_t frames_first_after(const struct frames *frames, int64_t time_ns)
{
	size_t low = 0, high = frames->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (frames->frame[middle].end_ns > time_ns)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

int64_t frames_median_length_ns(const struct frames *frames)
{
	int64_t length_ns[MEDIAN_SAMPLE];
	size_t count = MIN(frames->count, MEDIAN_SAMPLE);

	for (size_t i = 0; i < count; i++)
		length_ns[i] = frames->frame[(uint64_t)i * frames->count / count].length_ns;
	qsort(length_ns, count, sizeof(*length_ns), number_order_int64);
	return length_ns[(count - 1) / 2];
}
