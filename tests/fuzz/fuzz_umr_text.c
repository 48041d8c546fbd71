#include "decode/waves/umr_text.h"
#include "fuzz.h"
#include "output/waves/print.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static FILE *nowhere;
	char *text = fuzz_text(data, size);
	struct wave_capture capture;

	nowhere = nowhere ?: fopen("/dev/null", "w");
	if (umr_text_recognise(text) && umr_text_read(text, NULL, &capture, NULL) == 0) {
		waves_print(nowhere, &capture, &(struct wave_format){ REGS_ALL, size & 1, size & 2, 0 });
		wave_capture_clear(&capture);
	}
	free(text);
	return 0;
}
