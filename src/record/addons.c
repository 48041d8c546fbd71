#include "record/addons.h"

#include <stdlib.h>

#include "base/memory.h"

static const struct addon *const all[ADDON_COUNT] = { &hud_addon, &on_hang_addon, &prometheus_addon };

int addons_prepare(struct addons *addons, struct recording_plan *plan, struct error *err)
{
	for (size_t i = 0; i < ADDON_COUNT; i++) {
		if (!all[i]->wanted(plan->settings))
			continue;

		void *state = memory_new(1, all[i]->state_size);
		int ret = all[i]->prepare(state, plan, err);

		if (ret < 0) {
			free(state);
			return ret;
		}
		addons->state[i] = state;
	}
	return 0;
}

int addons_start(struct addons *addons, struct monitor *monitor, struct error *err)
{
	int ret = 0;

	for (size_t i = 0; i < ADDON_COUNT && ret >= 0; i++)
		if (addons->state[i])
			ret = all[i]->start(addons->state[i], monitor, err);
	return ret;
}

void addons_see_row(struct addons *addons, struct row *row)
{
	for (size_t i = 0; i < ADDON_COUNT; i++)
		if (addons->state[i] && all[i]->see_row)
			all[i]->see_row(addons->state[i], row);
}

void addons_finish(struct addons *addons, struct json_object *meta)
{
	for (size_t i = 0; i < ADDON_COUNT; i++) {
		if (addons->state[i])
			all[i]->finish(addons->state[i], meta);
		free(addons->state[i]);
		addons->state[i] = NULL;
	}
}
