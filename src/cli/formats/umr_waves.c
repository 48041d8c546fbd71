#include "cli/waves/files.h"
#include "decode/waves/umr_text.h"

static bool recognises(const struct format_input *input)
{
	return input->data && umr_text_recognise(input->data);
}

const struct format umr_waves_format = { "the text of `umr --waves`", recognises, waves_decode };
