/* wavetop decode: explains a saved file, in whichever of the formats in cli/formats it is. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/format.h"
#include "cli/options.h"
#include "decode/saved_text.h"
#include "log/read/reader.h"
#include "registry.h"

#define FILE_SIZE_MAX ((size_t)128 << 20)

#define DECLARE(name) extern const struct format name##_format;
#define ADDRESS(name) &name##_format,
EACH_FORMAT(DECLARE)
static const struct format *const formats[] = { EACH_FORMAT(ADDRESS) };

static const struct cli_option options[] = {
	{ "gfx", 0, "CHIP", option_chip, offsetof(struct format_input, chip),
	  "The chip that the file came from, such as gfx900, where the file does not say" },
	{ "json", 0, NULL, option_flag, offsetof(struct format_input, json), "Print JSON" },
	{ 0 },
};

static int print_in_its_format(const struct format_input *input)
{
	struct error err;
	char known[512] = "";

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (formats[i]->recognises(input))
			return formats[i]->print(input);
		text_append(known, sizeof(known), "%s%s", i ? "; " : "", formats[i]->description);
	}
	error_format(&err, -EBADMSG, "%s: this %s is none of: %s. For a log, use `wavetop report`", input->path,
		     input->data ? "file" : "folder", known);
	return cli_fail(&err);
}

static int read_input(const char *path, char **data, size_t *size, struct error *err)
{
	int ret = file_read(strcmp(path, "-") ? path : "/dev/stdin", FILE_SIZE_MAX, data, size, err);

	if (ret)
		return ret;

	char *text = saved_text_normalise(*data, *size, size);

	if (text) {
		free(*data);
		*data = text;
	}
	if (*size == 0)
		return error_set(err, -ENODATA, "%s: the file is empty: save it again", path);
	return 0;
}

static int run(struct invocation *call)
{
	struct format_input input = { 0 };
	const struct option_group groups[] = { { options, &input }, { 0 } };
	int status = options_parse(call, groups, 1, 1);
	struct error err;
	char *data = NULL;

	if (status != OPTIONS_PARSED)
		return status;
	input.path = call->operands[0];
	if (path_is_folder(input.path))
		return print_in_its_format(&input);

	int ret = read_input(input.path, &data, &input.size, &err);

	input.data = data;
	status = ret ? cli_fail(&err) : print_in_its_format(&input);
	free(data);
	return status;
}

const struct command decode_command = {
	.name = "decode",
	.rank = 120,
	.summary = "Explain a saved gpu_metrics file, wave dump or crash report",
	.usage = "FILE [--gfx CHIP] [--json]\n"
		 "FILE may be a folder, or - for standard input. It may have up to 128 MiB.",
	.run = run,
};
