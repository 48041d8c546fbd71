#include "cli/hang/explain.h"

static bool recognises(const struct format_input *input)
{
	return input->data && coredump_recognise(input->data);
}

const struct format devcoredump_format = { "an amdgpu devcoredump", recognises, explain_coredump };
