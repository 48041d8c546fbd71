#pragma once
#include "asicdb/asicdb.h"
#include "test.h"

/* Valid until the next call. */
static inline const struct asic *asic_named(const char *name)
{
	static struct asic asic;

	asic_init(&asic, asic_chip_by_name(name));
	CHECK_THAT(asic.chip, "no chip %s", name);
	return &asic;
}
