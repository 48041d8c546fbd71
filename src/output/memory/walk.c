/* A page-table walk, in words. */
#include <inttypes.h>

#include "base/display.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "output/memory/memory.h"

#define WIDTH 80
#define SENTENCE_MAX 256
#define OVERRUN_BYTES (64 * 1024) /* This near a mapping, an address probably belongs to it. */
#define NEAR_BYTES (1 << 30)

static const char *const space_words[] = { [VM_VRAM] = "VRAM", [VM_SYSTEM] = "system memory" };
static const char *const space_keys[] = { [VM_VRAM] = "vram", [VM_SYSTEM] = "system" };

static char *size_text(char out[NUMBER_TEXT_MAX], uint64_t bytes)
{
	static const char *const units[] = { "bytes", "KiB", "MiB", "GiB", "TiB", "PiB" };
	char number[NUMBER_TEXT_MAX];
	double size = (double)bytes;
	size_t unit = 0;

	for (; size >= 1024 && unit + 1 < ARRAY_SIZE(units); unit++)
		size /= 1024;
	number_format(number, size, 1);
	return text_format(out, NUMBER_TEXT_MAX, "%s %s", number, bytes == 1 ? "byte" : units[unit]);
}

static char *describe_access(char out[SENTENCE_MAX], unsigned access)
{
	static const char *const verbs[] = { "A read", "A write", "Executing it" };

	*out = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (!(access >> i & 1))
			text_append(out, SENTENCE_MAX, "%s faults. ", verbs[i]);
	if (!*out)
		text_copy(out, SENTENCE_MAX, "It may be read, written and executed. ");
	if (access & VM_ENCRYPTED)
		text_append(out, SENTENCE_MAX, "It is encrypted (TMZ): only secure jobs see its contents.");
	return text_trim(out);
}

static const char *describe_invalid(char out[SENTENCE_MAX], const struct vm_path *path)
{
	if (!path->level_count)
		return "The VMID has no page tables: no process has used it yet.";

	const struct vm_level *last = &path->level[path->level_count - 1];
	char span[NUMBER_TEXT_MAX];

	return text_format(out, SENTENCE_MAX, "Its %s is not valid, so none of the %s that it covers is mapped.%s",
			   last->name, size_text(span, last->span),
			   path->address < OVERRUN_BYTES ? " This looks like a null pointer." : "");
}

/* NULL if it is unknown. */
static const char *reason(char out[SENTENCE_MAX], const struct vm_report *report)
{
	struct vm_range range = report->vm.mapped;

	switch (report->path.outcome) {
	case VM_MAPPED:
		return describe_access(out, report->path.access);
	case VM_OUT_OF_RANGE:
		return text_format(out, SENTENCE_MAX, "It is outside the VMID's range, 0x%" PRIx64 " to 0x%" PRIx64 ".",
				   range.start, range.start + range.size - 1);
	case VM_INVALID:
		return describe_invalid(out, &report->path);
	case VM_SPARSE:
		return "It is a page of a sparse resource (PRT) that has no memory bound to it.";
	case VM_FAULTED:
		return "It has faulted before: the driver marked its entry, and gave it no memory.";
	case VM_DUMMY:
		return "It has faulted before: the driver pointed its entry at the dummy page, so that the job could go on.";
	case VM_FOREIGN:
		return "Its entry points outside this card's VRAM, as for another card's memory over XGMI.";
	default:
		return NULL;
	}
}

static void print_nearest(FILE *out, const struct vm_report *report)
{
	uint64_t address = report->path.address, end = report->nearest[0].address + 1;
	char size[NUMBER_TEXT_MAX], text[SENTENCE_MAX];

	if (report->nearest[0].found && address - end < NEAR_BYTES)
		display_wrap(out, WIDTH, "",
			     text_format(text, sizeof(text), "It is %s past the mapping that ends at 0x%" PRIx64 "%s",
					 size_text(size, address - end), end,
					 address - end < OVERRUN_BYTES ? ": suspect an overrun." : "."));
	if (report->nearest[1].found && report->nearest[1].address - address < NEAR_BYTES)
		fprintf(out, "The next mapping begins %s later, at 0x%" PRIx64 ".\n",
			size_text(size, report->nearest[1].address - address), report->nearest[1].address);
}

static void print_levels(FILE *out, const struct vm_path *path)
{
	char span[NUMBER_TEXT_MAX];

	fprintf(out, "\n%-5s  %-22s  %6s  %-18s  %s\n", "LEVEL", "TABLE", "INDEX", "ENTRY", "COVERS");
	for (const struct vm_level *level = path->level; level < path->level + path->level_count; level++)
		fprintf(out, "%-5s  %-6s 0x%-13" PRIx64 "  %6" PRIu64 "  0x%016" PRIx64 "  %s\n", level->name,
			space_keys[level->table.space], level->table.address, level->index, level->entry,
			size_text(span, level->span));
}

void walk_print(FILE *out, const struct vm_report *report)
{
	const struct vm_path *path = &report->path;
	char text[SENTENCE_MAX];
	const char *why = reason(text, report);

	fprintf(out, "%u@0x%" PRIx64 " ", report->vm.vmid, path->address);
	if (path->outcome == VM_MAPPED)
		fprintf(out, "is mapped to %s at 0x%" PRIx64 "%s.\n", space_words[path->place.space],
			path->place.address, path->level_count ? "" : ", without page tables");
	else if (path->outcome == VM_FOREIGN)
		fputs("is mapped, but not to this card.\n", out);
	else
		fputs(why ? "is not mapped.\n" : "could not be followed to its page.\n", out);
	if (why)
		display_wrap(out, WIDTH, "", why);
	print_nearest(out, report);
	if (path->level_count)
		print_levels(out, path);
}

static struct json_object *place_json(struct vm_place place)
{
	struct json_object *object = json_object_new_object();

	json_set(object, "space", json_new_text(space_keys[place.space]));
	json_set(object, "address", json_new_hex(place.address));
	return object;
}

void walk_add_json(struct json_object *document, const struct vm_report *report)
{
	static const char *const access_keys[] = { "readable", "writeable", "executable", "encrypted" };
	static const char *const nearest_keys[] = { "mapped_below", "mapped_above" };
	const struct vm_path *path = &report->path;
	bool here = path->outcome == VM_MAPPED;
	char text[SENTENCE_MAX];

	json_set(document, "mapped",
		 path->outcome == VM_UNKNOWN ? NULL : json_object_new_boolean(here || path->outcome == VM_FOREIGN));
	json_set(document, "reason", json_new_text(reason(text, report)));
	json_set(document, "physical", here ? place_json(path->place) : NULL);
	for (size_t i = 0; i < ARRAY_SIZE(access_keys); i++)
		json_set(document, access_keys[i], here ? json_object_new_boolean((path->access >> i & 1) != 0) : NULL);
	for (size_t i = 0; i < ARRAY_SIZE(nearest_keys); i++)
		json_set(document, nearest_keys[i],
			 report->nearest[i].found ? json_new_hex(report->nearest[i].address) : NULL);

	struct json_object *levels = json_set(document, "levels", json_object_new_array());

	for (const struct vm_level *level = path->level; level < path->level + path->level_count; level++) {
		struct json_object *item = json_push(levels, json_object_new_object());

		json_set(item, "name", json_new_text(level->name));
		json_set(item, "table", place_json(level->table));
		json_set(item, "index", json_new_number((double)level->index));
		json_set(item, "entry", json_new_hex(level->entry));
		json_set(item, "covers_bytes", json_new_number((double)level->span));
	}
}
