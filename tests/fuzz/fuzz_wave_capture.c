#include "base/json.h"
#include "fuzz.h"
#include "output/waves/print.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static FILE *nowhere;
	char *text = fuzz_text(data, size);
	struct wave_capture capture;

	nowhere = nowhere ?: fopen("/dev/null", "w");
	if (wave_capture_json_recognise(text) && wave_capture_from_json(text, size, &capture, NULL) == 0) {
		json_print(nowhere, wave_capture_to_json(&capture, REGS_ALL));
		waves_print(nowhere, &capture, &(struct wave_format){ REGS_ALL, size & 1, size & 2, 0 });
		wave_capture_clear(&capture);
	}
	free(text);
	return 0;
}
