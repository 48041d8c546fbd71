#include "cli/report/common.h"

#include <errno.h>

#include "base/json.h"

void say_warnings(const struct notes *warnings)
{
	for (size_t i = 0; i < warnings->count; i++)
		cli_say("warning: %s", warnings->text[i]);
}

struct json_object *json_new_notes(const struct notes *notes)
{
	struct json_object *array = json_object_new_array();

	for (size_t i = 0; i < notes->count; i++)
		json_push(array, json_new_text(notes->text[i]));
	return array;
}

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
