#include "cli/window.h"

#include <errno.h>

int check_window(const struct invocation *call, const struct run_options *options)
{
	if (options->to_ns && (options->from_ns < 0) == (options->to_ns < 0) && options->to_ns <= options->from_ns)
		return cli_usage_error(call, "--to must come after --from");
	return OPTIONS_PARSED;
}

int option_end(const char *text, void *field, struct error *err)
{
	int ret = option_offset(text, field, err);

	return !ret && !*(int64_t *)field ? error_set(err, -EINVAL, "that leaves nothing: give a later time") : ret;
}
