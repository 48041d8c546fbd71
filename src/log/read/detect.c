/* Finds a file's format from its first lines. */
#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "log/mangohud/log_format.h"

#define TITLE_LINES_MAX 50

static const struct log_format *const formats[] = { &jsonl_format, &umr_format, &radeontop_format, &mangohud_format,
						    &csv_format };

/* Identifies, by its first bytes, a file that is commonly mistaken for a log. */
static const char *mistaken_kind(const char *start)
{
	static const char *const kinds[][2] = {
		{ "PK\3\4", "a spreadsheet or a zip archive: save the table as CSV" },
		{ "\xd0\xcf\x11\xe0", "a spreadsheet: save the table as CSV" },
		{ "\x28\xb5\x2f\xfd", "compressed with zstd: unpack it, or use gzip" },
		{ "\xfd\x37zXZ", "compressed with xz: unpack it, or use gzip" },
		{ "BZh9", "compressed with bzip2: unpack it, or use gzip" },
		{ "0.1% Min FPS", "MangoHud's summary, which has no frames: give the file without _summary" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (text_after(start, kinds[i][0]))
			return kinds[i][1];
	return NULL;
}

static bool is_binary(const struct line *line)
{
	return line->ending == ENDS_WITH_NULS || strpbrk(line->text, "\1\2\3\4\5\6\16\17\20\21\22\23\24\25");
}

/* Returns 1 if the line starts a log. */
static int try_formats(struct part *part, const struct line *line, struct input_place before, struct columns *columns,
		       struct error *err)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < ARRAY_SIZE(formats); i++) {
		part->format = formats[i];
		part->first_row = formats[i]->first_line_is_row ? before : input_tell(&part->input);
		ret = formats[i]->open(part, line, columns, err);
	}
	return ret;
}

int part_open(struct part *part, struct columns *columns, struct error *err)
{
	char first[48] = "";
	int64_t first_line = 0;
	struct line line;
	int ret = input_seek(&part->input, (struct input_place){ 0 }, err);

	while (ret >= 0 && part->input.line < TITLE_LINES_MAX) {
		struct input_place before = input_tell(&part->input);

		if ((ret = input_line(&part->input, &line, err)) <= 0)
			break;
		if (part->input.line == 1 && mistaken_kind(line.text))
			return error_set(err, -EBADMSG, "%s: this is %s", part->input.path, mistaken_kind(line.text));
		if ((ret = try_formats(part, &line, before, columns, err)))
			return MIN(ret, 0);
		if (is_binary(&line))
			return part_fail(part, err, "binary data, not a log: is it the right file?");
		if (!first_line && !line_is_blank(&line)) {
			first_line = part->input.line;
			text_clean(first, sizeof(first), line.text);
		}
	}
	if (ret < 0)
		return ret;
	if (!first_line)
		return error_set(err, -ENODATA, "%s: the file is empty%s", part->input.path,
				 part->input.cut_short ? ", or its gzip data is cut short" : "");
	part->input.line = first_line;
	if (text_after(first, "os,cpu,gpu,"))
		return part_fail(
			part, err,
			"a MangoHud log, but no header has fps, frametime and elapsed: it is cut short, or from a version that logs no frame times");
	return part_fail(part, err,
			 "\"%s\" does not start a log: wanted a header with time or mono_s and metrics such as "
			 "gpu.busy_pct, or JSON Lines, a MangoHud log, a umr.log or a radeontop dump",
			 first);
}
