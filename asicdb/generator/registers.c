#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "asicdb/tables.h"
#include "generator.h"

struct entry {
	const char *name, *fields;
	unsigned segment, offset;
	size_t place; /* In the set, by name. */
};

static struct array register_names, field_names, fields, registers, by_address, set_rows;

/* "3", "4-7" or "0xf0f" */
static uint32_t parse_mask(const char *text)
{
	char *end;
	unsigned long low = strtoul(text, &end, 0), high = *end == '-' ? strtoul(end + 1, &end, 10) : low;

	if (!strncmp(text, "0x", 2) && low)
		return (uint32_t)low;
	if (*end || low > high || high > 31)
		fail("\"%s\" is not a range of bits", text);
	return (uint32_t)((2ULL << high) - (1ULL << low));
}

static unsigned add_fields(const char *list)
{
	unsigned place;

	if (!array_place(&fields, list, &place))
		return place;

	char *copy = strdup(list), *rest = NULL;

	for (char *name = strtok_r(copy, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
		char *bits = strchr(name, ':');

		if (!bits)
			fail("the field %s has no bits", name);
		*bits++ = '\0';
		fprintf(fields.file, "{%u,%#x},\n", array_add_text(&field_names, name), parse_mask(bits));
		fields.count++;
	}
	free(copy);
	return place;
}

static unsigned count_fields(const char *list)
{
	unsigned count = 0;

	for (; *list; list++)
		count += *list == ':';
	return count;
}

static const char *fields_of(json_object *entry)
{
	return json_object_get_string(json_object_array_get_idx(entry, 2));
}

/* The whole set, as NAME: [segment, offset, fields], from its parent and the file of differences. */
static json_object *resolve(const char *set_name, json_object *parent)
{
	char path[128];
	json_object *set = json_object_new_object();
	struct json_object_iter it;

	snprintf(path, sizeof path, "%.*s/%s", (int)strcspn(set_name, "_0123456789"), set_name, set_name);
	json_object *changes = load_imported(path);

	if (parent)
		json_object_object_foreachC(parent, it) if (!json_object_object_get_ex(changes, it.key, NULL))
			json_object_object_add(set, it.key, it.val);
	json_object_object_foreachC(changes, it)
	{
		if (!it.val)
			continue;
		const char *own = fields_of(it.val);

		if (!own || *own == '=') {
			json_object *like = own ? need(set, own + 1) : need(parent, it.key);

			json_object_array_put_idx(it.val, 2, json_object_new_string(fields_of(like)));
		}
		json_object_object_add(set, it.key, it.val);
	}
	return set;
}

static int compare_names(const void *a, const void *b)
{
	return table_compare_names(((const struct entry *)a)->name, ((const struct entry *)b)->name);
}

static int compare_addresses(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (a->segment != b->segment)
		return a->segment < b->segment ? -1 : 1;
	if (a->offset != b->offset)
		return a->offset < b->offset ? -1 : 1;
	if (strlen(a->name) != strlen(b->name))
		return strlen(a->name) < strlen(b->name) ? -1 : 1;
	return compare_names(a, b);
}

static void add_set(json_object *set, const char *ip)
{
	static struct entry entries[UINT16_MAX];
	struct json_object_iter it;
	size_t count = 0;

	json_object_object_foreachC(set, it)
	{
		int segment = int_at(it.val, 0);

		if (segment >= TABLE_SEGMENT_INDEXED || count == UINT16_MAX || strlen(it.key) >= ASIC_NAME_MAX)
			fail("%s does not fit the tables", it.key);
		entries[count++] = (struct entry){
			.name = it.key,
			.fields = fields_of(it.val),
			.segment = segment < 0 ? TABLE_SEGMENT_INDEXED : (unsigned)segment,
			.offset = (unsigned)int_at(it.val, 1),
		};
	}
	fprintf(set_rows.file, "{%u,%zu,ASIC_IP_%s},\n", registers.count, count, ip);
	registers.count += (unsigned)count;
	qsort(entries, count, sizeof *entries, compare_names);
	for (size_t i = 0; i < count; i++) {
		struct entry *entry = &entries[i];
		unsigned name = array_add_text(&register_names, entry->name);

		entry->place = i;
		fprintf(registers.file, "{%u,%#x,%u,%u,%u},\n", name, entry->offset, add_fields(entry->fields),
			count_fields(entry->fields), entry->segment);
	}
	qsort(entries, count, sizeof *entries, compare_addresses);
	for (size_t i = 0; i < count; i++)
		fprintf(by_address.file, "%zu,%s", entries[i].place, i % 16 == 15 ? "\n" : "");
}

void write_registers(json_object *sets)
{
	json_object *resolved = json_object_new_object();
	struct json_object_iter it;

	array_open(&register_names, "char table_register_names");
	array_open(&field_names, "char table_field_names");
	array_open(&fields, "struct table_field table_fields");
	array_open(&registers, "struct table_register table_registers");
	array_open(&by_address, "uint16_t table_by_address");
	array_open(&set_rows, "struct table_set table_sets");
	json_object_object_foreachC(sets, it)
	{
		const char *parent = text_or(it.val, "parent", NULL);
		json_object *set = resolve(it.key, parent ? need(resolved, parent) : NULL);

		json_object_object_add(resolved, it.key, set);
		add_set(set, json_object_get_string(need(it.val, "ip")));
	}
	array_print(&register_names);
	array_print(&field_names);
	array_print(&fields);
	array_print(&registers);
	array_print(&by_address);
	array_print(&set_rows);
}
