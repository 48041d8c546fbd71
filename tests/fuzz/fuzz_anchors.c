/* Any anchors that parse either refuse frames, or leave them in order. */
#include "base/number.h"
#include "fuzz.h"
#include "log/frames/anchor_fit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct anchors anchors;
	struct frames frames = { 0 };

	for (int64_t i = 1; i <= 50; i++)
		frames_add(&frames, (struct frame){ i * 10 * MILLISECOND, 10 * MILLISECOND, 1 });
	if (anchors_parse("input", fuzz_text(data, size), &anchors, NULL) == 0 && anchors.count &&
	    anchor_fit(&frames, anchors.track) == 0)
		for (size_t i = 0; i < frames.count; i++)
			FAIL_IF(frames_start_ns(&frames, i) >= frames.frame[i].end_ns || frames.error_ns <= 0);
	anchors_clear(&anchors);
	frames_clear(&frames);
	return 0;
}
