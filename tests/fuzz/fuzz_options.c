/* The first line is a command, and each other is NAME=VALUE. A last --help ends the command before it does anything. */
#include "fuzz.h"

#define OPTIONS_MAX 4

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *rest = fuzz_text(data, size);
	char *argv[OPTIONS_MAX + 4] = { "wavetop", strsep(&rest, "\n") };
	int argc = 2;

	/* Without its "=", an option could take the --help for its value. */
	for (char *line; argc < 2 + OPTIONS_MAX && (line = strsep(&rest, "\n")) && strchr(line, '=');)
		argv[argc++] = memory_printf("--%s", line);
	argv[argc] = "--help";
	if (*argv[1] != '-') {
		int status = fuzz_run(NULL, argv);

		FAIL_IF(status != EXIT_DONE && status != EXIT_USAGE);
	}
	while (argc > 2)
		free(argv[--argc]);
	return 0;
}
