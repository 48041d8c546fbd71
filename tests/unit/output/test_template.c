#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "output/template.h"
#include "test.h"

/* The line, or the error. */
static const char *filled(const char *source)
{
	static char out[2048];
	struct columns *columns = columns_new();
	struct line_template line;
	struct error err;

	columns_add(columns, "gpu.busy_pct");
	columns_add(columns, "temp.edge_c");
	columns_add(columns, "power.gpu_w");

	struct row *row = row_new(columns);
	FILE *stream = fmemopen(out, sizeof(out), "w");

	row_set(row, METRIC_GPU_BUSY, 71.6);
	row_set(row, METRIC_TEMP_EDGE, -0.2);
	text_copy(row->gpu, sizeof(row->gpu), "0000:03:00.0");
	if (template_parse(&line, source, &err) == 0)
		template_print(stream, &line, row);
	else
		fputs(err.text, stream);
	fclose(stream);
	template_clear(&line);
	row_free(row);
	columns_free(columns);
	return out;
}

TEST(a_template_field_is_a_bare_number)
{
	CHECK_TEXT(filled("{gpu.busy_pct}"), "71.6\n");
	CHECK_TEXT(filled("{GPU.busy_pct:.0}% {gpu.busy_pct:.2f}|{gpu.busy_pct:6.1}"), "72% 71.60|  71.6\n");
	CHECK_TEXT(filled("{temp.edge_c:.0} {temp.edge_c:.1}"), "0 -0.2\n");
	CHECK_TEXT(filled("{{{gpu}}} {state:7}|%s"), "{0000:03:00.0} active |%s\n");
}

TEST(a_template_never_gives_unknown_as_a_number)
{
	CHECK_TEXT(filled("{power.gpu_w:.0} {fan.speed_rpm:4}"), "n/a  n/a\n");
}

TEST(a_bad_template_names_the_column_in_characters)
{
	CHECK_CONTAINS(filled("°C {temp.edge_c"), "column 4: {temp.edge_c: the field is not closed");
	CHECK_CONTAINS(filled("{gpu.busy_pct {gpu}"), "column 1: {gpu.busy_pct : the field is not closed");
	CHECK_CONTAINS(filled("{gpu} }"), "column 7: }: no field is open");
	CHECK_CONTAINS(filled("a {}"), "column 3: {}: a field holds one key");
	CHECK_CONTAINS(filled("{temp.*}"), "one key");
	CHECK_CONTAINS(filled("{\"text\": 1}"), "write {{");
	CHECK_CONTAINS(filled("{gpu.busy_pct:.10}"), "as in :.1");
	CHECK_CONTAINS(filled("{gpu.busy_pct:100}"), "as in :.1");
	CHECK_CONTAINS(filled("{state:.1}"), "only a width");
	CHECK_CONTAINS(filled("gpu.busy_pct"), "no field");
	CHECK_CONTAINS(filled(""), "no field");
}

TEST(a_random_template_gives_what_its_pieces_give)
{
	static const char *const pieces[][2] = {
		{ "{{", "{" }, { "}}", "}" }, { "é", "é" }, { ":.1", ":.1" }, { "{gpu.busy_pct:.0}", "72" },
	};
	unsigned seed = 1;

	for (int trial = 0; trial < 500; trial++) {
		char source[256] = "{state}", want[256] = "active";

		for (int count = rand_r(&seed) % 10; count > 0; count--) {
			const char *const *piece = pieces[(size_t)rand_r(&seed) % ARRAY_SIZE(pieces)];

			text_append(source, sizeof(source), "%s", piece[0]);
			text_append(want, sizeof(want), "%s", piece[1]);
		}
		CHECK_TEXT(filled(source), text_append(want, sizeof(want), "\n"));
	}
}
