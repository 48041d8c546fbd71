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
#define JOURNAL_MAGIC "LPKSHHRH"

#define FIELD(name) .offset = offsetof(struct saved_file, name)
static const struct cli_option options[] = {
	{ "gfx", 0, "CHIP", option_chip, FIELD(chip),
	  "the chip that the file came from, such as gfx900, where the file does not say" },
	{ "json", 0, NULL, option_flag, FIELD(json), "print JSON" },
	{ "markdown", 0, NULL, option_flag, FIELD(markdown),
	  "print a short summary of a hang in Markdown, for a bug report" },
	{ 0 },
};

static int print_waves(const struct saved_file *input, struct error *err)
{
	struct wave_capture capture;

	if (waves_read(input, &capture, err))
		return err->code;
	waves_show(stdout, &capture, &(struct wave_format){ .regs = REGS_ALL }, input->json);
	wave_capture_clear(&capture);
	return 0;
}

static int refuse(const struct saved_file *input, struct error *err)
{
	return error_set(
		err, -EBADMSG,
		"%s: this %s is none of: an amdgpu devcoredump; a copy or a hex dump of sysfs gpu_metrics or xcp_metrics; "
		"a directory from `--on-hang` or `wavetop capture`; a kernel log with a GPU fault, hang or reset in it; "
		"the text of `umr --waves`; a capture from `wavetop waves --save`. For a log, use `wavetop report`",
		input->path, input->data ? "file" : "directory");
}

static int explain_log(const struct saved_file *input, struct error *err)
{
	struct kernel_log log;
	int ret = 0;

	kernel_log_parse(input->data, &log);
	if (log.count)
		explain_kernel_log(stdout, input, &log);
	else if (log.names_driver)
		ret = error_set(
			err, -ENODATA,
			"%s: none of this log's lines from the driver is about a fault, hang or reset: if the machine "
			"has restarted since, try `journalctl -k -b -1 | wavetop decode -`",
			input->path);
	else
		ret = refuse(input, err);
	kernel_log_clear(&log);
	return ret;
}

/* Waves come before the kernel's log: a wave dump is often pasted with the timeout that led to it, and says more. */
static int explain(const struct saved_file *input, struct error *err)
{
	const char *text = input->data;

	if (text && coredump_recognise(text)) {
		explain_coredump(stdout, input);
		return 0;
	}
	if (explain_recognises_dir(input))
		return explain_dir(stdout, input, err);
	if (!text)
		return refuse(input, err);
	if (input->raw_size >= strlen(JOURNAL_MAGIC) && !memcmp(input->raw, JOURNAL_MAGIC, strlen(JOURNAL_MAGIC)))
		return error_set(
			err, -EBADMSG,
			"%s: this is a binary journal: give the output of `journalctl --file FILE _TRANSPORT=kernel`",
			input->path);

	bool is_metrics = gpu_metrics_file_recognise(input);

	if (!is_metrics && !umr_text_recognise(text) && !wave_capture_json_recognise(text))
		return explain_log(input, err);
	if (input->markdown)
		return error_set(err, -EINVAL,
				 "%s: --markdown is for kernel logs, devcoredumps and hang directories: leave it out",
				 input->path);
	return is_metrics ? gpu_metrics_file_print(stdout, input, err) : print_waves(input, err);
}

static int explain_file(struct saved_file *input, struct error *err)
{
	char *raw;
	int ret = file_read(strcmp(input->path, "-") ? input->path : "/dev/stdin", FILE_SIZE_MAX, &raw,
			    &input->raw_size, err);

	if (ret == -EFBIG)
		return error_set(
			err, ret,
			"%s: larger than the limit of %zu MiB. Narrow a journal to one boot's kernel messages, with "
			"`journalctl -k -b -1` or --since, or a file with `zgrep -aE 'amdgpu|drm|kfd|radv' FILE | wavetop decode -`",
			input->path, FILE_SIZE_MAX >> 20);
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
	if (input.json && input.markdown)
		return cli_usage_error(call, "--json and --markdown: give one of them");
	input.path = call->operands[0];

	int ret = path_is_dir(input.path) ? explain(&input, &err) : explain_file(&input, &err);

	return ret ? cli_fail(&err) : EXIT_DONE;
}

const struct command decode_command = {
	.name = "decode",
	.rank = 120,
	.summary = "Explain a kernel log, crash dump, wave dump or gpu_metrics file",
	.usage = "FILE [--gfx CHIP] [--json | --markdown]\n"
		 "FILE may be a directory of hangs, or - for standard input, of up to 128 MiB.",
	.groups = OPTION_GROUPS({ options, 0 }),
	.operands = { .min = 1, .max = 1, .form = "FILE" },
	.run = run,
};
