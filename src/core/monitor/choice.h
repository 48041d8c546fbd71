/* From what the cards offer and what --metrics names to a run's columns. */
#pragma once
#include "base/error.h"
#include "metric/columns.h"

/* The table's metrics first, then the machine's own, then the bits. Fails with -EINVAL for a glob that could match on
 * no machine. One that only this machine cannot match is told in `warning`, which is otherwise left alone. */
int choose_columns(const struct columns *offered, const char *globs, struct columns *chosen, struct error *warning,
		   struct error *err);
