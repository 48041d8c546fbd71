#include "cli/waves/files.h"
#include "decode/waves/capture_json.h"

static bool recognises(const struct format_input *input)
{
	return input->data && wave_capture_json_recognise(input->data);
}

const struct format wave_capture_format = { "a capture from `wavetop waves --save`", recognises, waves_decode };
