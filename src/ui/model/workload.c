#include "ui/model/workload.h"

#include "base/memory.h"
#include "base/text.h"

#define RECENT_POINTS 60
#define WORKING_PCT 5.0
/* A desktop beside a compute job keeps the pixel blocks busy for a little of the time. */
#define PIXELS_TO_SHADERS 0.1

/* NAN if it is unknown throughout. */
static double recent_mean(const struct view *view, int column)
{
	double sum = 0;
	int count = 0;

	for (int age = 0; age < MIN(view->history.count, RECENT_POINTS); age++) {
		double value = history_value(&view->history, age, column);

		sum += isnan(value) ? 0 : value;
		count += !isnan(value);
	}
	return count ? sum / count : NAN;
}

static double recent_mean_of(const struct view *view, const char *key)
{
	return recent_mean(view, columns_find(view->columns, key));
}

/* The CDNA chips have no graphics pipeline. */
static bool is_accelerator(const struct card *card)
{
	static const char *const targets[] = { "gfx908", "gfx90a", "gfx94", "gfx95" };

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		if (text_after(card->gfx, targets[i]))
			return true;
	return false;
}

/* From the firmware, or up to gfx8 from the busy bits. */
static double recent_video_pct(const struct view *view)
{
	static const char *const keys[] = { "video.busy_pct", "srbm_status.uvd_busy_pct", "srbm_status2.vce_busy_pct",
					    "srbm_status2.vce0_busy_pct" };
	double pct = NAN;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		pct = fmax(pct, recent_mean_of(view, keys[i]));
	return pct;
}

enum workload workload_of(const struct view *view)
{
	double video = recent_video_pct(view), shaders = recent_mean_of(view, "grbm_status.spi_busy_pct");
	double pixels =
		recent_mean_of(view, "grbm_status.db_busy_pct") + recent_mean_of(view, "grbm_status.cb_busy_pct");

	if (video >= WORKING_PCT && !(recent_mean_of(view, "gpu.busy_pct") > video))
		return WORKLOAD_VIDEO;
	if (is_accelerator(view->card) || (shaders >= WORKING_PCT && pixels < PIXELS_TO_SHADERS * shaders))
		return WORKLOAD_COMPUTE;
	return WORKLOAD_GRAPHICS;
}
