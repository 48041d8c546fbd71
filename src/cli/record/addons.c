#include "cli/record/addons.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "registry.h"

#define DECLARE(name) extern const struct addon name##_addon;
EACH_ADDON(DECLARE)
#define ADDRESS(name) &name##_addon,
static const struct addon *const registered[] = { EACH_ADDON(ADDRESS) };

struct addons {
	struct addon_use {
		const struct addon *addon;
		void *state;
		bool prepared;
	} use[ARRAY_SIZE(registered)];
	size_t count;
};

struct addons *addons_new(bool for_ab)
{
	struct addons *addons = memory_new(1, sizeof(*addons));

	for (size_t i = 0; i < ARRAY_SIZE(registered); i++)
		if (!for_ab || registered[i]->in_ab)
			addons->use[addons->count++] =
				(struct addon_use){ .addon = registered[i],
						    .state = memory_new(1, registered[i]->state_size) };
	return addons;
}

void addons_free(struct addons *addons)
{
	for (size_t i = 0; i < addons->count; i++)
		free(addons->use[i].state);
	free(addons);
}

int addons_parse_options(struct addons *addons, struct invocation *call, const struct option_group *groups,
			 int min_operands, int max_operands)
{
	size_t count = 0;

	while (groups[count].options)
		count++;

	struct option_group *all = memory_new(count + addons->count + 1, sizeof(*all));

	memcpy(all, groups, count * sizeof(*all));
	for (size_t i = 0; i < addons->count; i++)
		if (addons->use[i].addon->options)
			all[count++] = (struct option_group){ addons->use[i].addon->options, addons->use[i].state };

	int status = options_parse(call, all, min_operands, max_operands);

	free(all);
	return status;
}

int addons_prepare(struct addons *addons, struct recording_plan *plan, struct error *err)
{
	int ret = 0;

	for (struct addon_use *use = addons->use; ret >= 0 && use < addons->use + addons->count; use++) {
		if (use->addon->wanted && !use->addon->wanted(use->state))
			continue;
		ret = use->addon->prepare ? use->addon->prepare(use->state, plan, err) : 0;
		use->prepared = ret >= 0;
	}
	return ret;
}

int addons_start(struct addons *addons, struct monitor *monitor, struct error *err)
{
	int ret = 0;

	for (struct addon_use *use = addons->use; ret >= 0 && use < addons->use + addons->count; use++)
		if (use->prepared && use->addon->start)
			ret = use->addon->start(use->state, monitor, err);
	return ret;
}

void addons_see_row(struct addons *addons, struct row *row)
{
	for (struct addon_use *use = addons->use; use < addons->use + addons->count; use++)
		if (use->prepared && use->addon->see_row)
			use->addon->see_row(use->state, row);
}

void addons_finish(struct addons *addons, struct json_object *meta)
{
	for (struct addon_use *use = addons->use; use < addons->use + addons->count; use++) {
		if (use->prepared && use->addon->finish)
			use->addon->finish(use->state, meta);
		use->prepared = false;
	}
}
