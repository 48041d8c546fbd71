/* Whatever MangoHud's reader accepts has frames whose ends rise. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "log/frames/mangohud.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("mangohud", 0);
	struct frames frames;
	char path[32];

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	if (mangohud_read(text_format(path, sizeof(path), "/proc/self/fd/%d", fd), &frames, NULL) == 0)
		for (size_t i = 0; i < frames.count; i++)
			if (frames_start_ns(&frames, i) >= frames.frame[i].end_ns ||
			    !(frame_time_ms(&frames.frame[i]) > 0))
				abort();
	frames_clear(&frames);
	close(fd);
	return 0;
}
