/* Whatever MangoHud's reader accepts has frames whose ends rise. */
#include "fuzz.h"
#include "log/frames/mangohud.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct frames frames;

	if (mangohud_read(fuzz_file(data, size), &frames, NULL) == 0)
		for (size_t i = 0; i < frames.count; i++)
			FAIL_IF(frames_start_ns(&frames, i) >= frames.frame[i].end_ns ||
				!(frame_time_ms(&frames.frame[i]) > 0));
	frames_clear(&frames);
	return 0;
}
