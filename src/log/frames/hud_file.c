#include "log/frames/hud_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "log/read/cell.h"
#include "log/read/input.h"

/* Mesa prints NaN as the 64-bit integer that lround() makes of it. */
#define MESA_NAN_FROM 9e18
#define ROUNDED_DIGITS 4

struct digit_stats {
	bool has_fraction, has_more_than_rounded;
};

static bool parse_value(char *text, double *value, struct digit_stats *stats)
{
	size_t length = strlen(text);

	/* A spreadsheet may end each row with its separator. */
	while (length > 1 && strchr(",;", text[length - 1]))
		text[--length] = '\0';
	if (length > 2 && text[0] == '"' && text[length - 1] == '"') {
		text[--length] = '\0';
		text++, length--;
	}

	size_t whole = strspn(text, "0123456789");
	char mark = text[whole] == ',' ? ',' : '.';
	const char *end = cell_plain_number(text, mark, value);

	/* Leading zeros are the tail of a line that another context overwrote. */
	if (whole > 1 && text[0] == '0')
		return false;
	if ((!end || *end) && !number_parse(text, value))
		return false;
	if (text[whole] == mark) {
		stats->has_fraction = true;
		stats->has_more_than_rounded |= length - 1 - (text[0] == '0') > ROUNDED_DIGITS;
	}
	if (fabs(*value) >= MESA_NAN_FROM)
		*value = NAN;
	return true;
}

static int garbled(const struct input *input, const char *text, struct error *err)
{
	return error_set(
		err, -EBADMSG,
		"%s:%" PRId64
		": \"%.24s\" is not a number. Two GL contexts that share a dump directory corrupt it like this, and `wavetop log --hud` keeps them apart; or is it not a HUD dump?",
		input->path, input->line, text);
}

static int read_values(struct input *input, struct hud_file *out, struct error *err)
{
	struct digit_stats stats = { 0 };
	struct line line;
	bool cut = false;
	int ret;

	while ((ret = input_line(input, &line, err)) > 0) {
		char *text = text_trim(line.text);
		double value = 0;

		/* NULs before more values are a hole: the file was truncated while a context kept writing. */
		if (cut && *text)
			return garbled(input, "\\0", err);
		cut |= line.ending != ENDS_WITH_NEWLINE;
		if (!*text)
			continue;
		if (cut && !text[strspn(text, "0123456789.,")] && line.length < NUMBER_TEXT_MAX) {
			out->torn = true;
			continue;
		}
		if (!parse_value(text, &value, &stats))
			return garbled(input, text, err);
		if (out->count == FRAMES_MAX)
			return error_set(err, -EFBIG, "%s: more lines than the limit of %d: use a part of it",
					 input->path, FRAMES_MAX);
		*ARRAY_APPEND(out->value, out->count, out->capacity) = value;
	}
	out->rounded = stats.has_fraction && !stats.has_more_than_rounded;
	return ret;
}

int hud_file_read(const char *path, struct hud_file *out, struct error *err)
{
	struct input input = { .path = path };

	*out = (struct hud_file){ 0 };

	int ret = input_seek(&input, (struct input_place){ 0 }, err);

	if (!ret)
		ret = read_values(&input, out, err);

	input_clear(&input);
	return ret;
}
