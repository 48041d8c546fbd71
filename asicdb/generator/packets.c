#include <stdlib.h>
#include <string.h>

#include "generator.h"

enum column { HEADER_MASK, HEADER_VALUE, WORDS, COUNT_WORD, COUNT_MASK, LABELS };

static struct array texts, packets;

static const char *cell(json_object *row, enum column column)
{
	json_object *value = json_object_array_get_idx(row, column);

	if (!value)
		fail("the packet %s lacks a column", json_object_to_json_string(row));
	return json_object_get_string(value);
}

/* The key is FORMAT:NAME, and then /VARIANT for a second form of the same packet. */
static void add_packet(const char *key, json_object *row)
{
	const char *start = strchr(key, ':') + 1;
	char name[64];

	if (int_at(row, COUNT_WORD) >= int_at(row, WORDS))
		fail("the packet %s ends before its count", key);
	snprintf(name, sizeof(name), "%.*s", (int)strcspn(start, "/"), start);
	fprintf(packets.file, "{%u,", array_add_text(&texts, name));
	fprintf(packets.file, "%u,%s,%s,%s,%s,%s},\n", array_add_text(&texts, cell(row, LABELS)),
		cell(row, HEADER_MASK), cell(row, HEADER_VALUE), cell(row, COUNT_MASK), cell(row, WORDS),
		cell(row, COUNT_WORD));
	packets.count++;
}

static void add_format(json_object *rows, const char *prefix)
{
	unsigned first = packets.count;
	struct json_object_iter it;

	for (int precision = 32; precision > 0; precision--)
		json_object_object_foreachC(
			rows, it) if (!strncmp(it.key, prefix, strlen(prefix)) &&
				      __builtin_popcountl(strtoul(cell(it.val, HEADER_MASK), NULL, 0)) == precision)
			add_packet(it.key, it.val);
	printf("{%u,%u},", first, packets.count - first);
}

void write_packets(void)
{
	json_object *drivers = need(load("packets.json"), "drivers");
	struct json_object_iter it;
	char name[64];

	array_open(&texts, "char table_packet_texts");
	array_open(&packets, "struct table_packet table_packets");
	json_object_object_foreachC(drivers, it)
	{
		snprintf(name, sizeof(name), "packets/%s", it.key);
		json_object *rows = load_imported(name);

		printf("#define PACKETS_%s {[ASIC_PM4] = ", it.key);
		add_format(rows, "pm4:");
		printf("[ASIC_DMA] = ");
		add_format(rows, "dma:");
		puts("}");
	}
	array_print(&texts);
	array_print(&packets);
}
