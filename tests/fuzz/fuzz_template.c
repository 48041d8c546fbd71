/* The template of `wavetop get`. */
#include "fuzz.h"
#include "output/template.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = fuzz_text(data, size);
	struct columns *columns = columns_new();
	struct line_template line;
	struct error err;

	columns_add(columns, "gpu.busy_pct");

	struct row *row = row_new(columns);

	row->value[0] = 12.5;
	if (template_parse(&line, text, &err) == 0)
		template_print(stdout, &line, row);
	template_clear(&line);
	row_free(row);
	columns_free(columns);
	return 0;
}
