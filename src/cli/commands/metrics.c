/* wavetop metrics: what each metric means, and where it comes from. */
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/options.h"
#include "metric/columns.h"

static int run(struct invocation *call)
{
	const struct option_group groups[] = { { 0 } };
	int status = options_parse(call, groups, 0, 0);

	for (size_t i = 0; status == OPTIONS_PARSED && i < METRIC_COUNT; i++)
		printf("%-28s %s\n", metrics[i].key, metrics[i].help);
	return status == OPTIONS_PARSED ? EXIT_DONE : status;
}

const struct command metrics_command = {
	.name = "metrics",
	.rank = 140,
	.summary = "Explain the metrics",
	.usage = "",
	.run = run,
};
