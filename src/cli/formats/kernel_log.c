#include "cli/hang/explain.h"
#include "decode/waves/capture_json.h"
#include "decode/waves/umr_text.h"

/* A wave dump is often pasted together with the timeout that led to it, and says more. */
static bool recognises(const struct format_input *input)
{
	struct kernel_log log;

	if (!input->data || wave_capture_json_recognise(input->data) || umr_text_recognise(input->data))
		return false;
	kernel_log_parse(input->data, &log);

	bool found = log.count;

	kernel_log_clear(&log);
	return found;
}

const struct format kernel_log_format = { "a kernel log with a GPU page fault, timeout or reset in it", recognises,
					  explain_kernel_log };
