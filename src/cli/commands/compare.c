/* wavetop compare: whether two runs, or two sets of runs, differ. */
#include "cli/comparing.h"

#include <errno.h>

/* The position of --vs among the operands. */
struct divide {
	const struct invocation *call;
	int at; /* -1 without --vs. */
};

struct options {
	struct compare_options compare;
	struct divide divide;
};

static int option_vs(const char *text, void *field, struct error *err)
{
	struct divide *divide = field;

	(void)text;
	if (divide->at >= 0)
		return error_set(err, -EINVAL, "give it once, between A and B");
	divide->at = divide->call->operand_count;
	return 0;
}

#define FIELD(name) .offset = offsetof(struct options, name)
static const struct cli_option option_table[] = {
	{ "vs", 0, NULL, option_vs, FIELD(divide), "separates the runs of A from those of B" },
	{ "device", 'd', "GPU", option_cards, FIELD(compare.request.run.reader.gpu),
	  "the card in logs of several: an index or a PCI slot (default: the busiest)" },
	{ "force", 0, NULL, option_flag, FIELD(compare.force), "replace the HTML file if it exists" },
	{ 0 },
};

static int run(struct invocation *call)
{
	struct options options = { .divide = { call, -1 } };
	int status = options_parse(call, &options);

	if (status != OPTIONS_PARSED)
		return status;

	const char *const *logs = (const char *const *)call->operands;
	int divide = options.divide.at;

	if (divide < 0 && call->operand_count > 2)
		return cli_usage_error(call, "with more than two logs, put --vs between A and B");
	if (divide == 0 || divide == call->operand_count)
		return cli_usage_error(call, "--vs needs logs before it and after it");
	if ((status = compare_check_options(call, &options.compare)) != OPTIONS_PARSED)
		return status;
	if (divide < 0 && path_is_dir(logs[0]) && path_is_dir(logs[1]))
		return compare_dirs(logs[0], logs[1], &options.compare);
	if (divide < 0)
		divide = 1;
	return compare_logs(logs, (size_t)divide, logs + divide, (size_t)(call->operand_count - divide),
			    &options.compare);
}

const struct command compare_command = {
	.name = "compare",
	.rank = 50,
	.summary = "Say whether two runs differ, and by how much",
	.usage = "A B [OPTION...]\n"
		 "       wavetop compare A... --vs B... [OPTION...]\n"
		 "       wavetop compare DIR_A DIR_B [OPTION...]",
	.groups = OPTION_GROUPS({ option_table, 0 }, { compare_option_table, offsetof(struct options, compare) }),
	.operands = { .min = 2, .max = ANY_OPERANDS, .form = "LOG" },
	.run = run,
};
