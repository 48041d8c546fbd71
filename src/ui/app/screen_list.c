/* Every screen in ui/screens, in the order of the tabs. */
#include <stdlib.h>

#include "base/memory.h"
#include "registry.h"
#include "ui/app/tui.h"

#define DECLARE(name) extern const struct screen name##_screen;
EACH_SCREEN(DECLARE)
#define ADDRESS(name) &name##_screen,
static const struct screen *const screens[] = { EACH_SCREEN(ADDRESS) };
_Static_assert(ARRAY_SIZE(screens) <= SCREENS_MAX, "each screen needs a key");

static int by_rank(const void *a, const void *b)
{
	return ((const struct open_screen *)a)->screen->rank - ((const struct open_screen *)b)->screen->rank;
}

void tui_add_screens(struct tui *tui, const struct screen *first)
{
	for (size_t i = 0; i < ARRAY_SIZE(screens); i++)
		if (!screens[i]->needs_gpu || tui_gpu(tui))
			tui->screen[tui->screen_count++] =
				(struct open_screen){ .screen = screens[i],
						      .state = memory_new(1, screens[i]->state_size + 1) };
	qsort(tui->screen, (size_t)tui->screen_count, sizeof(*tui->screen), by_rank);
	for (int i = 0; i < tui->screen_count; i++)
		if (tui->screen[i].screen == first)
			tui->current = &tui->screen[i];
}
