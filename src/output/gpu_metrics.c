#include "output/gpu_metrics.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include "decode/hexdump.h"
#include "decode/sensors/gpu_metrics.h"

/* A copy may be padded to a page, and a page may have 64 KiB. */
#define DUMP_SIZE_MAX 65536
/* Far more than the dump of any table, with some words around it. */
#define DUMP_TEXT_MAX ((size_t)8 * DUMP_SIZE_MAX)

/* The file has no magic number, but a small size and a small revision are not how text or a dump begins. */
static bool has_header(const uint8_t *header, size_t size)
{
	if (size < LAYOUT_HEADER_BYTES)
		return false;

	unsigned claimed = header[0] | (unsigned)header[1] << 8;

	return claimed >= LAYOUT_HEADER_BYTES && claimed <= GPU_METRICS_SIZE_MAX && header[2] >= 1 && header[2] <= 8;
}

static bool is_hex_dump(const struct saved_file *input)
{
	uint8_t start[64];
	size_t size = 0;

	if (input->size <= DUMP_TEXT_MAX && !has_header(input->raw, input->raw_size))
		hexdump_parse(input->data, start, sizeof(start), &size, NULL);
	return has_header(start, size);
}

bool gpu_metrics_file_recognise(const struct saved_file *input)
{
	const char *name = basename(input->path);

	return input->data && (!strcmp(name, "gpu_metrics") || !strcmp(name, "xcp_metrics") ||
			       has_header(input->raw, input->raw_size) || is_hex_dump(input));
}

/* Status fields are sets of bits, but for the links', which has a state for each. */
static bool is_shown_in_hex(const struct layout_field *field)
{
	return field->name && text_ends_with(field->name, "_status") && field->count == 1;
}

static const char *field_name(char out[NUMBER_TEXT_MAX], const struct layout_cursor *cursor)
{
	return cursor->field.name ?: text_format(out, NUMBER_TEXT_MAX, "unknown_id_%u", cursor->id);
}

static struct json_object *field_number_json(const void *blob, const struct layout_cursor *cursor, size_t index)
{
	uint64_t number;

	if (!gpu_metrics_field(blob, cursor, index, &number))
		return NULL;
	if (is_shown_in_hex(&cursor->field))
		return json_new_hex(number);
	return cursor->is_signed ? json_object_new_int64((int64_t)number) : json_object_new_uint64(number);
}

static struct json_object *fields_json(const void *blob, const struct gpu_metrics *table)
{
	struct json_object *fields = json_object_new_object();
	char name[NUMBER_TEXT_MAX];

	for (struct layout_cursor cursor = { 0 }; layout_next_field(table->layout, blob, table->size, &cursor);) {
		if (cursor.field.count == 1) {
			json_set(fields, field_name(name, &cursor), field_number_json(blob, &cursor, 0));
			continue;
		}

		struct json_object *array = json_set(fields, field_name(name, &cursor), json_object_new_array());

		for (size_t i = 0; i < cursor.field.count; i++)
			json_push(array, field_number_json(blob, &cursor, i));
	}
	return fields;
}

static void print_json(FILE *out, const void *blob, const struct gpu_metrics *table)
{
	struct json_object *document = json_new_document();
	char text[THROTTLE_TEXT_MAX];

	json_set(document, "kind", json_new_text(layout_file(table->layout)));
	text_format(text, sizeof(text), "%u.%u", table->layout->format, table->layout->content);
	json_set(document, "layout", json_new_text(text));
	json_set(document, "fault", json_new_text(table->fault));

	struct json_object *values = json_set(document, "metrics", json_object_new_object());
	struct json_object *absent = json_set(document, "absent", json_object_new_object());

	for (size_t id = 0; id < METRIC_COUNT; id++) {
		if (!isnan(table->value[id]))
			json_set(values, metrics[id].key, json_new_number(table->value[id]));
		else if (table->why_absent[id])
			json_set(absent, metrics[id].key, json_new_text(table->why_absent[id]));
	}
	json_set(document, "throttle_reasons",
		 json_new_text(table->throttle_known ? throttle_describe(text, table->throttle) : NULL));

	struct json_object *loads = json_set(document, "xcc_busy_pct", json_object_new_array());

	for (size_t i = 0; i < table->xcc_count; i++)
		json_push(loads, json_new_number(table->xcc_busy_pct[i]));
	json_set(document, "fields", fields_json(blob, table));
	json_print(out, document);
}

static void print_fields(FILE *out, const void *blob, const struct gpu_metrics *table)
{
	char name[NUMBER_TEXT_MAX];
	uint64_t number;

	fputs("\nFields, by the kernel's names and in the firmware's units (- is not filled in):\n", out);
	for (struct layout_cursor cursor = { 0 }; layout_next_field(table->layout, blob, table->size, &cursor);) {
		fprintf(out, "  %-28s", field_name(name, &cursor));
		for (size_t i = 0; i < cursor.field.count; i++) {
			if (!gpu_metrics_field(blob, &cursor, i, &number))
				fputs(" -", out);
			else if (is_shown_in_hex(&cursor.field))
				fprintf(out, " 0x%" PRIx64, number);
			else if (cursor.is_signed)
				fprintf(out, " %" PRId64, (int64_t)number);
			else
				fprintf(out, " %" PRIu64, number);
		}
		fputc('\n', out);
	}
}

static void print_xcc_loads(FILE *out, const struct gpu_metrics *table)
{
	char number[NUMBER_TEXT_MAX];

	if (!table->xcc_count)
		return;
	fputs("\nLoad of each XCC, in percent:", out);
	for (size_t i = 0; i < table->xcc_count; i++)
		fprintf(out, " %s", number_format(number, table->xcc_busy_pct[i], 0) ? number : "n/a");
	fputc('\n', out);
}

static void print_text(FILE *out, const void *blob, const struct gpu_metrics *table)
{
	char number[NUMBER_TEXT_MAX], reasons[THROTTLE_TEXT_MAX];

	fprintf(out, "%s, layout %u.%u\n", layout_file(table->layout), table->layout->format, table->layout->content);
	if (table->fault)
		fprintf(out, "Partly decoded: %s.\n", table->fault);
	if (table->throttle)
		fprintf(out,
			"Throttle reasons: %s. Some chips report one at light load too, and RDNA 3 and 4 cards always report the hotspot.\n",
			throttle_describe(reasons, table->throttle));
	fputc('\n', out);
	for (size_t id = 0; id < METRIC_COUNT; id++) {
		const struct unit *unit = &units[metrics[id].unit];

		if (number_format(number, table->value[id], unit->decimals))
			fprintf(out, "  %-22s %8s%s%s\n", metrics[id].key, number, *unit->symbol ? " " : "",
				unit->symbol);
		else if (table->why_absent[id])
			fprintf(out, "  %-22s %8s (%s)\n", metrics[id].key, "n/a", table->why_absent[id]);
	}
	print_xcc_loads(out, table);
	print_fields(out, blob, table);
}

int gpu_metrics_file_print(FILE *out, const struct saved_file *input, struct error *err)
{
	const struct gpu_metrics_origin origin = { .chip = input->chip };
	struct gpu_metrics table;
	uint8_t dumped[DUMP_SIZE_MAX];
	bool dump = is_hex_dump(input);
	const void *blob = dump ? dumped : input->raw;
	size_t size = input->raw_size;

	if ((dump && hexdump_parse(input->data, dumped, sizeof(dumped), &size, err)) ||
	    gpu_metrics_decode(blob, size, &origin, &table, err))
		return error_set(err, err->code, "%s: %s", input->path, err->text);
	gpu_metrics_check_hotspot(&table, input->chip, NAN);
	(input->json ? print_json : print_text)(out, blob, &table);
	return 0;
}
