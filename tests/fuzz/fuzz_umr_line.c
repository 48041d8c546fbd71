/* umr's command line, one word a line. Each word is also read as a GPU address range. */
#include "cli/umr.h"
#include "decode/vm/span.h"
#include "fuzz.h"

#define WORDS_MAX 12

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *rest = fuzz_text(data, size), *words[WORDS_MAX + 1] = { 0 };
	struct umr_line line = { 0 };
	struct vm_span span;
	struct error err;
	int count = 0;

	for (; rest && count < WORDS_MAX; count++) {
		words[count] = strsep(&rest, "\n");
		if (!vm_span_parse(words[count], &span, &err))
			FAIL_IF(span.vmid >= VMID_COUNT || span.bytes > VM_SPAN_BYTES_MAX);
	}
	if (umr_is_spoken(words, count) && !umr_translate(words, count, &line, &err))
		FAIL_IF(!line.count || !cli_find_command(line.word[0]));
	umr_line_clear(&line);
	return 0;
}
