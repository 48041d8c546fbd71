/* Selects a run's columns from what the cards offer and what --metrics names. */
#pragma once
#include "base/error.h"
#include "metric/columns.h"

/* The table's metrics first, then the machine's own, then the bits. Fails with -EINVAL for a glob that can match on no
 * machine. Sets `warning` only for a glob that matches nothing on this one. */
int choose_columns(const struct columns *offered, const char *globs, struct columns *chosen, struct error *warning,
		   struct error *err);
