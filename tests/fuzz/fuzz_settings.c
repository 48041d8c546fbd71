/* The screen's settings: a file that loads can be saved and loaded again, and one that does not is never replaced. */
#include "fuzz.h"
#include "ui/app/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct preferences first = { 0 }, second = { 0 };
	char *path = memory_printf("%s/wavetop/screen.json", fuzz_folder());

	setenv("XDG_CONFIG_HOME", fuzz_folder(), 1);
	unsetenv("SUDO_UID");
	settings_save(&first, NULL);

	FILE *file = fopen(path, "w");

	FAIL_IF(!file || fwrite(data, 1, size, file) != size || fclose(file));

	bool loaded = settings_load(&first, NULL) == 0;

	FAIL_IF(loaded != (settings_save(&first, NULL) == 0));
	FAIL_IF(loaded && (settings_load(&second, NULL) < 0 || strcmp(first.sort, second.sort)));
	dict_clear(&first.hidden);
	dict_clear(&second.hidden);
	unlink(path);
	free(path);
	return 0;
}
