/* Lines from plain, gzip or UTF-16 input. Going back to a place gives the same line again. */
#include "fuzz.h"
#include "log/read/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { .path = fuzz_file(data, size) };
	struct input_place place = { 0 }, last = { 0 };
	struct line line;
	char *copy = NULL;

	if (input_seek(&input, place, NULL) == 0) {
		for (; place = input_tell(&input), input_line(&input, &line, NULL) > 0; last = place) {
			FAIL_IF(line.text[line.length]);
			free(copy);
			copy = memory_strdup(line.text);
		}
		input_suspend(&input);
		FAIL_IF(copy && input_seek(&input, last, NULL) == 0 && input_line(&input, &line, NULL) > 0 &&
			strcmp(copy, line.text));
	}
	free(copy);
	input_clear(&input);
	return 0;
}
