/* The input is the files of a dump, between '|': frame times, fps and another series. An empty one is absent. */
#include <limits.h>

#include "fuzz.h"
#include "log/frames/hud_dump.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const names[] = { "frametime_(ms)", "fps", "cpu" };
	const char *folder = fuzz_folder();
	char path[ARRAY_SIZE(names)][PATH_MAX];
	struct frames frames;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const uint8_t *bar = size ? memchr(data, '|', size) : NULL;
		size_t length = bar ? (size_t)(bar - data) : size;

		text_format(path[i], sizeof(path[i]), "%s/%s", folder, names[i]);

		FILE *file = length ? fopen(path[i], "w") : NULL;

		FAIL_IF(file && (fwrite(data, length, 1, file) != 1 || fclose(file)));
		data += length + (bar != NULL);
		size -= length + (bar != NULL);
	}
	if (hud_dump_read(folder, -1, &frames, NULL) == 0)
		for (size_t i = 0; i < frames.count; i++)
			FAIL_IF(frames_start_ns(&frames, i) >= frames.frame[i].end_ns);
	frames_clear(&frames);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		unlink(path[i]);
	return 0;
}
