/* The dump of `radeontop -d`:
 * 1683580703.217021: bus 74, gpu 0.00%, ee 0.00%, ..., vram 2.97% 242.41mb, sclk 18.18% 0.400ghz */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "log/read/cell.h"
#include "log/read/part.h"

#define DIGITS "0123456789"
#define ITEMS_MAX 64

/* An item that is not here keeps its name: "ee" and "sh", for two, are bits that mean something else since GCN. */
static const struct meaning {
	const char *name, *key;
	const char *unit; /* Of the figure after the percentage, if that is the one to keep. */
	double scale;
} meanings[] = {
	{ "gpu", "gpu.busy_pct", NULL, 1 },
	{ "vgt", "grbm_status.vgt_busy_pct", NULL, 1 },
	{ "ta", "grbm_status.ta_busy_pct", NULL, 1 },
	{ "sx", "grbm_status.sx_busy_pct", NULL, 1 },
	{ "spi", "grbm_status.spi_busy_pct", NULL, 1 },
	{ "sc", "grbm_status.sc_busy_pct", NULL, 1 },
	{ "pa", "grbm_status.pa_busy_pct", NULL, 1 },
	{ "db", "grbm_status.db_busy_pct", NULL, 1 },
	{ "cb", "grbm_status.cb_busy_pct", NULL, 1 },
	{ "vram", "mem.vram_used_mib", "mb", 1 },
	{ "gtt", "mem.gtt_used_mib", "mb", 1 },
	{ "mclk", "clock.mem_mhz", "ghz", 1000 },
	{ "sclk", "clock.gfx_mhz", "ghz", 1000 },
};

struct radeontop {
	struct item {
		char name[16];
		const struct meaning *meaning;
		int column;
	} item[ITEMS_MAX];
	size_t count;
};

/* Returns what follows the time, or NULL. The microseconds are not padded: ".84311" is 0.084311 s. */
static char *read_time(char *text, int64_t *unix_ns)
{
	size_t whole = strspn(text, DIGITS), fraction = text[whole] == '.' ? strspn(text + whole + 1, DIGITS) : 0;
	char *rest = text + whole + 1 + fraction;

	if (whole < 1 || whole > 10 || fraction < 1 || fraction > 6 || !text_after(rest, ": ") ||
	    strtoll(text, NULL, 10) > 4000000000)
		return NULL;
	*unix_ns = strtoll(text, NULL, 10) * SECOND + strtoll(text + whole + 1, NULL, 10) * MICROSECOND;
	return rest + 2;
}

/* Returns the next item's name and sets its figures. A comma without a space is a decimal mark. */
static const char *take_item(char **cursor, char **figures)
{
	char *end = strstr(*cursor, ", ");

	*figures = *cursor;
	*cursor = end ? end + 2 : NULL;
	if (end)
		*end = '\0';
	return strsep(figures, " ");
}

static int radeontop_open(struct part *part, const struct line *line, struct columns *columns, struct error *err)
{
	char key[METRIC_KEY_MAX], *figures;
	int64_t time_ns;
	char *cursor = read_time(line->text, &time_ns);

	if (!cursor || !strstr(cursor, "gpu "))
		return 0;

	struct radeontop *dump = part->state = memory_new(1, sizeof(*dump));

	while (cursor && dump->count < ITEMS_MAX) {
		struct item *item = &dump->item[dump->count++];

		text_copy(item->name, sizeof(item->name), take_item(&cursor, &figures));
		for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
			if (!strcmp(item->name, meanings[i].name))
				item->meaning = &meanings[i];
		text_format(key, sizeof(key), "radeontop.%s_pct", item->name);
		if (!strcmp(item->name, "bus"))
			item->column = FIELD_GPU;
		else if ((item->column =
				  part_add_column(part, columns, item->meaning ? item->meaning->key : key, err)) < 0)
			return item->column;
	}
	return 1;
}

static bool read_item(const struct item *item, char *figures, struct row *row)
{
	const char *unit = item->meaning ? item->meaning->unit : NULL;
	double value;

	if (item->column == FIELD_GPU)
		return text_format(row->gpu, sizeof(row->gpu), "bus %s", figures);
	if (unit)
		strsep(&figures, " ");
	if (!figures || !text_ends_with(text_trim(figures), unit ?: "%"))
		return false;
	if (cell_number(figures, strchr(figures, ',') ? MARK_COMMA : MARK_POINT, unit ?: "%", &value) == CELL_VALUE)
		row->value[item->column] = value * (unit ? item->meaning->scale : 1);
	return true;
}

static int radeontop_read(struct part *part, struct line *line, struct row *row, struct error *err)
{
	const struct radeontop *dump = part->state;
	char *cursor = read_time(line->text, &row->time_ns), *figures;

	(void)err;
	if (text_after(line->text, "Dumping to ")) {
		part->resumed = true;
		return LINE_SKIPPED;
	}
	for (const struct item *item = dump->item; item < dump->item + dump->count; item++)
		if (!cursor || strcmp(take_item(&cursor, &figures), item->name) || !figures ||
		    !read_item(item, figures, row))
			return part_skip(part, line, "it does not match the dump's first line");
	return LINE_ROW;
}

const struct log_format radeontop_format = { "radeontop", radeontop_open, radeontop_read, free, true };
