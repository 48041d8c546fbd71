/* The registered add-ons of cli/addon.h, driven together. */
#pragma once
#include "cli/addon.h"

struct addons;

struct addons *addons_new(bool for_ab);
void addons_free(struct addons *addons);

/* options_parse() with the add-ons' options after `groups`. */
int addons_parse_options(struct addons *addons, struct invocation *call, const struct option_group *groups,
			 int min_operands, int max_operands);

/* addons_finish() must follow addons_prepare(), even if that fails. */
int addons_prepare(struct addons *addons, struct recording_plan *plan, struct error *err);
int addons_start(struct addons *addons, struct monitor *monitor, struct error *err);
void addons_see_row(struct addons *addons, struct row *row);
void addons_finish(struct addons *addons, struct json_object *meta);
