/* A leak raises minimum memory usage steadily, until the run or program ends or memory is full. Loading a level raises
 * it once, a cache levels off, and transient work does not raise it. */
#include "analysis/figure.h"
#include "analysis/report/findings.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define SLICES 24
#define RISING_SLICES_MIN 10
#define RISING_NS_MIN (45 * SECOND)
#define RISE_MIN_MIB 64.0
#define RISE_MIN_SHARE 0.02
/* Kendall's rank correlation with time. */
#define STEADINESS_MIN 0.8
/* The share of the rise that each third of the period must have. */
#define THIRD_SHARE_MIN 0.12
#define FULL 0.9

struct floor {
	double mib;
	int64_t start_ns, end_ns;
};

/* The minimum usage in each equal slice of the time for which it is known. */
static size_t find_floors(const struct series *series, size_t track, struct floor floors[SLICES])
{
	double total = 0, before = 0;
	size_t count = 0, last_slice = 0;

	for (size_t i = 0; i < series->count; i++)
		total += series_cell(series, i, track)->seconds;
	for (size_t i = 0; i < series->count; i++) {
		const struct series_cell *cell = series_cell(series, i, track);

		if (!(cell->seconds > 0))
			continue;

		size_t slice = MIN((size_t)(SLICES * before / total), SLICES - 1);

		if (!count || slice != last_slice)
			floors[count++] = (struct floor){ cell->min, series->span[i].start_ns, 0 };
		floors[count - 1].mib = fmin(floors[count - 1].mib, cell->min);
		floors[count - 1].end_ns = series->span[i].end_ns;
		last_slice = slice;
		before += cell->seconds;
	}
	return count;
}

static bool rises_steadily(const struct floor *floors, size_t count)
{
	double rise = floors[count - 1].mib - floors->mib, agreement = 0;

	if (rise < fmax(RISE_MIN_MIB, RISE_MIN_SHARE * floors->mib) ||
	    floors[count - 1].end_ns - floors->start_ns < RISING_NS_MIN)
		return false;
	for (size_t third = 0; third < 3; third++)
		if (floors[(third + 1) * (count - 1) / 3].mib - floors[third * (count - 1) / 3].mib <
		    THIRD_SHARE_MIN * rise)
			return false;
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < i; j++)
			agreement += (floors[i].mib > floors[j].mib) - (floors[i].mib < floors[j].mib);
	return 2 * agreement >= STEADINESS_MIN * (double)(count * (count - 1));
}

static void add_leak(const struct floor *first, const struct floor *last, bool goes_on, const struct wall_clock *clock,
		     double total_mib, struct finding_list *findings)
{
	struct finding *finding = ARRAY_APPEND(findings->finding, findings->count, findings->capacity);
	double mib_per_s = (last->mib - first->mib) / seconds_of(last->start_ns - first->start_ns);
	double left_s = (total_mib - last->mib) / mib_per_s;
	char from[FIGURE_MAX], to[FIGURE_MAX], left[FIGURE_MAX];

	*finding = (struct finding){ .id = "vram_leak",
				     .level = ADVICE_WARNING,
				     .seconds = seconds_of(last->end_ns - first->start_ns),
				     .verdict = "VRAM may be leaking" };
	text_format(
		finding->text, sizeof(finding->text),
		"VRAM may be leaking: minimum usage rose steadily from %.0f to %.0f MiB between %s and %s, by %.0f MiB an hour.",
		first->mib, last->mib, wall_clock_text(from, clock, first->start_ns),
		wall_clock_text(to, clock, last->end_ns), 3600 * mib_per_s);
	if (goes_on && left_s > 0 && left_s < 1e8)
		text_append(finding->text, sizeof(finding->text), " At that rate it is full in %s.",
			    figure_duration(left, left_s));
	text_append(finding->text, sizeof(finding->text), " `wavetop top` shows which process holds it.");
}

void find_leak(const struct series *series, size_t track, const struct wall_clock *clock, double total_mib,
	       struct finding_list *findings)
{
	struct floor floors[SLICES];
	size_t count = find_floors(series, track, floors);

	for (size_t length = count; length >= RISING_SLICES_MIN; length--) {
		for (size_t start = 0; start + length <= count; start++) {
			const struct floor *first = &floors[start], *last = first + length - 1;
			bool goes_on = start + length == count;
			bool was_freed = !goes_on && last[1].mib < (first->mib + last->mib) / 2;

			if ((goes_on || was_freed || last->mib >= FULL * total_mib) && rises_steadily(first, length)) {
				add_leak(first, last, goes_on, clock, total_mib, findings);
				return;
			}
		}
	}
}
