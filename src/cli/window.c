#include "cli/window.h"

#include <errno.h>

#include "base/number.h"

int check_window(const struct invocation *call, const struct run_options *options)
{
	if (options->to_ns && (options->from_ns < 0) == (options->to_ns < 0) && options->to_ns <= options->from_ns)
		return cli_usage_error(call, "--to must come after --from");
	return OPTIONS_PARSED;
}

static int parse_end(const char *text, int64_t *offset_ns, struct given_time *time, struct error *err)
{
	*offset_ns = 0;
	*time = (struct given_time){ 0 };
	return number_parse_duration(text, offset_ns) ? 0 : given_time_parse(text, time, err);
}

int option_from(const char *text, void *field, struct error *err)
{
	struct run_options *options = field;

	return parse_end(text, &options->from_ns, &options->from_time, err);
}

int option_to(const char *text, void *field, struct error *err)
{
	struct run_options *options = field;
	int ret = parse_end(text, &options->to_ns, &options->to_time, err);

	if (!ret && !options->to_ns && !*options->to_time.text)
		return error_set(err, -EINVAL, "that leaves nothing: give a later time");
	return ret;
}
