#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "generator.h"

static const char *text(json_object *object, const char *key)
{
	return json_object_get_string(need(object, key));
}

static int set_index(json_object *sets, const char *name)
{
	struct json_object_iter it;
	int index = 0;

	json_object_object_foreachC(sets, it)
	{
		if (!strcmp(it.key, name))
			return index;
		index++;
	}
	fail("chips.json names the set %s, which sets.json lacks", name);
}

static void write_identity(json_object *chip)
{
	unsigned long version[3];
	const char *part = text(chip, "gc");

	for (int i = 0; i < 3; i++) {
		char *end;

		version[i] = strtoul(part, &end, 10);
		if (*end != (i < 2 ? '.' : '\0'))
			fail("%s: \"gc\" must be like 10.3.0", text(chip, "name"));
		part = end + 1;
	}
	printf(".chip = {.name = \"%s\", .isa = \"%s\", .gc_version = ASIC_VERSION(%lu, %lu, %lu), .gfx_major = %lu,\n",
	       text(chip, "name"), text(chip, "isa"), version[0], version[1], version[2], version[0]);
	printf(".apu = %s, .compute_only = %s, .sdma_engines = %s, .register_bar = %s},\n",
	       text_or(chip, "apu", "false"), text_or(chip, "compute_only", "false"), text(chip, "sdma_engines"),
	       text_or(chip, "register_bar", "5"));
	printf(".alias = \"%s\",\n", text_or(chip, "alias", ""));
	if (text_or(chip, "family", NULL))
		printf(".family = %s, .first_revision = %d, .last_revision = %d,\n", text(chip, "family"),
		       int_at(need(chip, "revisions"), 0), int_at(need(chip, "revisions"), 1));
}

static void write_bases(json_object *chip, json_object *tables)
{
	const char *all = text_or(chip, "bases", NULL), *name = text_or(chip, "gc_bases", all);
	struct json_object_iter it;

	if (!name) {
		puts(".bases = {[ASIC_IP_GC] = {1, {0}}},"); /* Before gfx9 offsets are absolute. */
		return;
	}
	puts(".bases = {");
	json_object_object_foreachC(need(tables, name), it)
	{
		if (!all && strcmp(it.key, "GC") != 0)
			continue;
		printf("[ASIC_IP_%s] = {%zu, {", it.key, json_object_array_length(it.val));
		for (size_t i = 0; i < json_object_array_length(it.val); i++)
			printf("%#x,", int_at(it.val, i));
		puts("}},");
	}
	puts("},");
}

static void write_pci_ids(json_object *chips)
{
	json_object *ids = load_imported("pci_ids");

	puts("const struct table_pci_id table_pci_ids[] = {");
	for (size_t i = 0; i < json_object_array_length(chips); i++) {
		json_object *chip = json_object_array_get_idx(chips, i);
		const char *list = text_or(ids, text(chip, "name"), text_or(ids, text_or(chip, "alias", ""), ""));

		for (char *end; *list; list = end)
			printf("{%#lx,%zu},\n", strtoul(list, &end, 16), i);
	}
	puts("};\nconst size_t table_pci_id_count = sizeof table_pci_ids / sizeof *table_pci_ids;");
}

void write_chips(json_object *sets)
{
	json_object *chips = load("chips.json"), *bases = load_imported("bases"), *lists = load_imported("ioctl_lists");

	puts("const struct table_chip table_chips[] = {");
	for (size_t i = 0; i < json_object_array_length(chips); i++) {
		json_object *chip = json_object_array_get_idx(chips, i);
		json_object *list = need(lists, text(chip, "driver")), *names = need(chip, "sets");

		puts("{");
		write_identity(chip);
		printf(".amdgpu_list = \" %s \",\n.radeon_list = \" %s \",\n", text(list, "amdgpu"),
		       text_or(list, "radeon", ""));
		printf(".packets = PACKETS_%s,\n", text(chip, "driver"));
		printf(".set_count = %zu, .sets = {", json_object_array_length(names));
		for (size_t k = 0; k < json_object_array_length(names); k++)
			printf("%d,", set_index(sets, json_object_get_string(json_object_array_get_idx(names, k))));
		puts("},");
		write_bases(chip, bases);
		puts("},");
	}
	puts("};\nconst size_t table_chip_count = sizeof table_chips / sizeof *table_chips;");
	write_pci_ids(chips);
}
