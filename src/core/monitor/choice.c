#include "core/monitor/choice.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "metric/bits.h"

static bool matches_any(const struct columns *columns, const char *glob)
{
	for (size_t i = 0; i < columns->count; i++)
		if (metric_is_chosen(columns->metric[i], glob))
			return true;
	return false;
}

static bool is_in_table(const char *glob)
{
	for (size_t id = 0; id < METRIC_COUNT; id++)
		if (metric_is_chosen(&metrics[id], glob))
			return true;
	return false;
}

static bool could_match_elsewhere(const char *glob)
{
	char group[METRIC_KEY_MAX];

	text_format(group, sizeof(group), "%.*s", (int)strcspn(glob, "."), glob);
	for (size_t i = 0; i < status_register_count; i++)
		if (!strcasecmp(group, status_registers[i].name))
			return true;
	return metric_has_family(glob);
}

static int check_globs(const struct columns *offered, const char *globs, struct error *warning, struct error *err)
{
	char buffer[METRIC_KEY_MAX];

	while (globs) {
		const char *glob = text_next_item(buffer, sizeof(buffer), &globs);

		if (!*glob || matches_any(offered, glob))
			continue;

		const char *nearest = columns_nearest(offered, glob);

		if (is_in_table(glob) || could_match_elsewhere(glob))
			error_format(warning, -ENOENT,
				     "--metrics %s: not available on this machine: `wavetop info` says why", glob);
		else if (nearest)
			return error_usage(err, "--metrics %s: no such metric: did you mean %s?", glob, nearest);
		else
			return error_usage(err, "--metrics %s: no such metric: `wavetop metrics` lists them", glob);
	}
	return 0;
}

static void add_chosen(struct columns *chosen, const struct columns *offered, const char *globs, bool sampled)
{
	for (size_t i = 0; i < offered->count; i++) {
		const struct metric *metric = offered->metric[i];

		if (!!(metric->flags & METRIC_SAMPLED) == sampled && metric_is_chosen(metric, globs))
			columns_add(chosen, metric->key);
	}
}

int choose_columns(const struct columns *offered, const char *globs, struct columns *chosen, struct error *warning,
		   struct error *err)
{
	int ret = globs ? check_globs(offered, globs, warning, err) : 0;

	if (ret < 0)
		return ret;
	for (size_t id = 0; id < METRIC_COUNT; id++)
		if (offered->column_of[id] >= 0 && metric_is_chosen(&metrics[id], globs))
			columns_add(chosen, metrics[id].key);
	add_chosen(chosen, offered, globs, false);
	add_chosen(chosen, offered, globs, true);
	if (globs && !chosen->count)
		return error_set(err, -ENOENT,
				 "--metrics %s: none of these is available on this machine: `wavetop info` says why",
				 globs);
	return 0;
}
