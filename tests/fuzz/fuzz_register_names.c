/* Lines: a chip, a register's name or a pattern, and a value. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *rest = fuzz_text(data, size);
	char *chip = strsep(&rest, "\n"), *name = strsep(&rest, "\n"), *value = strsep(&rest, "\n");

	if (name)
		FUZZ_RUN(NULL, "reg", value ? "decode" : "list", "--gfx", chip, "--", name, value);
	return 0;
}
