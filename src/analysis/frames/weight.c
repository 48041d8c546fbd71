#include "analysis/frames/weight.h"

#include "base/memory.h"

bool hud_series_is_per_frame(const char *key)
{
	/* Mesa's loads, levels and rates, and every column of MangoHud. */
	static const char *const of_time[] = { "cpu",  "load", "busy", "temp", "clock", "power", "sensors", "nic",
					       "disk", "ram",  "vram", "gtt",  "swap",	"rss",	 "per_s",   "volt" };

	for (size_t i = 0; i < ARRAY_SIZE(of_time); i++)
		for (const char *at = key; (at = strstr(at + 1, of_time[i]));)
			if (strchr("._-", at[-1]))
				return false;
	return true;
}
