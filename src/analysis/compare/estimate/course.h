/* Two runs' courses side by side. What both runs do at the same position, such as a scene or a warm-up, is not noise.
 */
#pragma once
#include <stdbool.h>

#include "analysis/compare/estimate/noise.h"

/* Each takes the batches of A and B at the same positions. */

/* If the runs rise and fall together: true, and the uncertainty of the change from what is left. */
bool courses_pair(const struct batches pair[2], struct uncertainty *out);
/* If one run is steady and the other leaves it for long, as in a leak or in throttling: true, and the same. */
bool courses_part(const struct batches pair[2], struct uncertainty *out);
/* If both have scenes, and B's levels are A's times one ratio, wherever they lie in the run: true, and the same. */
bool courses_share_levels(const struct batches pair[2], struct uncertainty *out);
/* Whether both have scenes: large, sudden steps. */
bool courses_have_scenes(const struct batches pair[2]);
