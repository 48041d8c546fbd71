/* Lines: the queries of --hud, then the user's own GALLIUM_HUD and MANGOHUD_CONFIG. */
#include "fuzz.h"
#include "record/hud/environment.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *rest = fuzz_text(data, size), *queries = strsep(&rest, "\n");
	struct mangohud_setup setup = { "/frames", "socket", size & 1, size & 2 };
	struct dict environment = { 0 };

	/* Unlike setenv(), putenv() keeps no copy of each value for ever. */
	char *hud = memory_printf("GALLIUM_HUD=%s", strsep(&rest, "\n") ?: "");
	char *mangohud = memory_printf("MANGOHUD_CONFIG=%s", rest ?: "");

	putenv(hud);
	putenv(mangohud);
	environment_for_hud(&environment, queries, "/frames");
	environment_for_mangohud(&environment, &setup, NULL);
	unsetenv("GALLIUM_HUD");
	unsetenv("MANGOHUD_CONFIG");
	dict_clear(&environment);
	free(mangohud);
	free(hud);
	return 0;
}
