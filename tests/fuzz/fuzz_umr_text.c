#include "decode/waves/umr_text.h"
#include "fuzz.h"
#include "output/waves/print.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	struct wave_capture capture;

	if (umr_text_recognise(text) && umr_text_read(text, NULL, &capture, NULL) == 0) {
		waves_print(stdout, &capture,
			    &(struct wave_format){
				    .regs = REGS_ALL, .bits = size & 1, .whole_shaders = size & 2, .width = 0 });
		wave_capture_clear(&capture);
	}
	return 0;
}
