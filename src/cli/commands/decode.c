/* wavetop decode: explains a saved file, whatever kind it is. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/charset.h"
#include "base/file.h"
#include "cli/options.h"
#include "decode/waves/files.h"
#include "decode/waves/umr_text.h"
#include "log/read/reader.h"
#include "output/gpu_metrics.h"
#include "output/hang/explain.h"
#include "output/waves/print.h"

#define FILE_SIZE_MAX ((size_t)128 << 20)

#define FIELD(name) .offset = offsetof(struct saved_file, name)
static const struct cli_option options[] = {
	{ "gfx", 0, "CHIP", option_chip, FIELD(chip),
	  "The chip that the file came from, such as gfx900, where the file does not say" },
	{ "json", 0, NULL, option_flag, FIELD(json), "Print JSON" },
	{ 0 },
};

static bool has_kernel_events(const char *text)
{
	struct kernel_log log;

	kernel_log_parse(text, &log);

	bool found = log.count;

	kernel_log_clear(&log);
	return found;
}

static int print_waves(const struct saved_file *input, struct error *err)
{
	struct wave_capture capture;

	if (waves_read(input, &capture, err))
		return err->code;
	waves_show(stdout, &capture, &(struct wave_format){ .regs = REGS_ALL }, input->json);
	wave_capture_clear(&capture);
	return 0;
}

/* Waves come before the kernel's log: a wave dump is often pasted with the timeout that led to it, and says more. */
static int explain(const struct saved_file *input, struct error *err)
{
	const char *text = input->data;

	if (text && coredump_recognise(text))
		explain_coredump(stdout, input);
	else if (gpu_metrics_file_recognise(input))
		return gpu_metrics_file_print(stdout, input, err);
	else if (explain_recognises_dir(input))
		return explain_dir(stdout, input, err);
	else if (text && (umr_text_recognise(text) || wave_capture_json_recognise(text)))
		return print_waves(input, err);
	else if (text && has_kernel_events(text))
		explain_kernel_log(stdout, input);
	else
		return error_set(
			err, -EBADMSG,
			"%s: this %s is none of: an amdgpu devcoredump; a copy or a hex dump of sysfs gpu_metrics or xcp_metrics; "
			"a directory from `wavetop log --on-hang`; a kernel log with a GPU page fault, timeout or reset in it; "
			"the text of `umr --waves`; a capture from `wavetop waves --save`. For a log, use `wavetop report`",
			input->path, text ? "file" : "directory");
	return 0;
}

static int explain_file(struct saved_file *input, struct error *err)
{
	char *raw;
	int ret = file_read(strcmp(input->path, "-") ? input->path : "/dev/stdin", FILE_SIZE_MAX, &raw,
			    &input->raw_size, err);

	if (ret)
		return ret;

	char *text = charset_text(raw, input->raw_size, &input->size);

	input->raw = raw;
	input->data = text ?: "";
	ret = input->size || !text ? explain(input, err)
				   : error_set(err, -ENODATA, "%s: the file is empty: save it again", input->path);
	free(text);
	free(raw);
	return ret;
}

static int run(struct invocation *call)
{
	struct saved_file input = { 0 };
	int status = options_parse(call, &input);
	struct error err;

	if (status != OPTIONS_PARSED)
		return status;
	input.path = call->operands[0];

	int ret = path_is_dir(input.path) ? explain(&input, &err) : explain_file(&input, &err);

	return ret ? cli_fail(&err) : EXIT_DONE;
}

const struct command decode_command = {
	.name = "decode",
	.rank = 120,
	.summary = "Explain a saved gpu_metrics file, wave dump or crash report",
	.usage = "FILE [--gfx CHIP] [--json]\n"
		 "FILE may be a directory, or - for standard input. It may have up to 128 MiB.",
	.groups = OPTION_GROUPS({ options, 0 }),
	.operands = { .min = 1, .max = 1, .form = "FILE" },
	.run = run,
};
