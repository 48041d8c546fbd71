#include "base/json.h"
#include "fuzz.h"
#include "output/waves/print.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	struct wave_capture capture;

	if (wave_capture_json_recognise(text) && wave_capture_from_json(text, size, &capture, NULL) == 0) {
		json_print(stdout, wave_capture_to_json(&capture, REGS_ALL));
		waves_print(stdout, &capture,
			    &(struct wave_format){
				    .regs = REGS_ALL, .bits = size & 1, .whole_shaders = size & 2, .width = 0 });
		wave_capture_clear(&capture);
	}
	return 0;
}
