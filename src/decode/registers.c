#include "decode/registers.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define SUGGESTIONS 3

struct nearest {
	char name[SUGGESTIONS][ASIC_NAME_MAX];
	size_t distance[SUGGESTIONS];
	size_t count;
};

static void nearest_offer(struct nearest *nearest, const char *typed, const char *name)
{
	size_t distance = text_distance(typed, name), at = nearest->count;

	/* A substring match counts as an edit distance of 2. */
	if (distance > 2 && strcasestr(name, typed))
		distance = 2;
	while (at && distance < nearest->distance[at - 1])
		at--;
	if (at == SUGGESTIONS)
		return;
	nearest->count = MIN(nearest->count + 1, SUGGESTIONS);
	for (size_t i = nearest->count - 1; i > at; i--) {
		memcpy(nearest->name[i], nearest->name[i - 1], ASIC_NAME_MAX);
		nearest->distance[i] = nearest->distance[i - 1];
	}
	text_copy(nearest->name[at], ASIC_NAME_MAX, name);
	nearest->distance[at] = distance;
}

static int nearest_append(const struct nearest *nearest, struct error *err)
{
	for (size_t i = 0; err && i < nearest->count; i++)
		text_append(err->text, sizeof(err->text), "%s%s", i ? ", " : ": the nearest are ", nearest->name[i]);
	return -ENOENT;
}

static int find_by_name(const struct asic *asic, const char *name, struct asic_register *reg, struct error *err)
{
	const char *bare = text_after(name, "mm") ?: text_after(name, "reg") ?: text_after(name, "ix");
	struct nearest nearest = { 0 };
	struct asic_register other;

	if (asic_find_register(asic, name, reg) || (bare && asic_find_register(asic, bare, reg)))
		return 0;
	for (size_t i = 0; asic_register_at(asic, i, &other); i++)
		nearest_offer(&nearest, name, other.name);
	error_format(err, -ENOENT, "%s: %s has no such register", name, asic->chip->isa);
	return nearest_append(&nearest, err);
}

static int find_register(const struct asic *asic, const char *name, struct asic_register *reg, struct error *err)
{
	uint64_t offset;

	if (!text_after(name, "0x") || !number_parse_unsigned(name, &offset))
		return find_by_name(asic, name, reg, err);
	if (offset <= UINT32_MAX && asic_register_by_offset(asic, (uint32_t)offset, reg))
		return 0;
	return error_set(err, -ENOENT, "%s: %s has no known register there: offsets count dwords, not bytes", name,
			 asic->chip->isa);
}

/* umr writes CHIP.BLOCK.mmNAME, as in navi21.gfx1030.mmGRBM_STATUS. Gives NAME and what follows, or NULL. */
static const char *name_in_path(const char *text)
{
	const char *block = strchr(text, '.'), *dot = block ? strchr(block + 1, '.') : NULL;
	const char *name = dot ? text_after(dot, ".mm") ?: text_after(dot, ".reg") : NULL;

	return name && isupper((unsigned char)*name) ? name : NULL;
}

/* From gfx9 one name can mean a register in each of several blocks, so the block must fit. */
static int find_by_path(const struct asic *asic, const char *path, const char *name, struct asic_register *reg,
			struct error *err)
{
	const char *block = strchr(path, '.') + 1;
	char word[2 * ASIC_NAME_MAX];
	const struct asic_chip *chip =
		asic_chip_by_name(text_format(word, sizeof(word), "%.*s", (int)(block - 1 - path), path));

	if (chip && strcmp(chip->isa, asic->chip->isa) != 0)
		return error_set(err, -ENOENT, "%.96s: the chip is %s, not %s: give %s alone", path, asic->chip->name,
				 chip->name, name);
	if (strchr(path, '{'))
		return error_set(err, -ENOENT, "%.96s: give %s, and choose its block with --xcc or --engine", path,
				 name);
	if (text_after(block, "mmhub") &&
	    asic_find_register(asic, text_format(word, sizeof(word), "MMHUB_%s", name), reg))
		return 0;
	if (find_by_name(asic, name, reg, err) < 0)
		return -ENOENT;
	if (asic->chip->gfx_major >= 9 && reg->ip == ASIC_IP_GC && *block != '*' && !text_after(block, "gfx"))
		return error_set(err, -ENOENT, "%.96s: wavetop knows only the graphics block's %s", path, name);
	return 0;
}

int register_resolve(const struct asic *asic, const char *text, struct register_target *target, struct error *err)
{
	const char *in_path = name_in_path(text), *bare = in_path ?: text, *dot = strchr(bare, '.');
	struct nearest nearest = { 0 };
	char name[2 * ASIC_NAME_MAX];

	if (!asic->chip)
		return error_set(err, -ENOTSUP, "%s: the registers of this chip are not known", text);
	if (*text == '.' || !*text)
		return error_set(err, -ENOENT, "'%.96s' names no register: want NAME or NAME.FIELD", text);
	text_format(name, sizeof(name), "%.*s", (int)strcspn(bare, "."), bare);
	if (in_path ? find_by_path(asic, text, name, &target->reg, err) : find_register(asic, name, &target->reg, err))
		return -ENOENT;
	target->field = (struct asic_field){ .mask = UINT32_MAX };
	if (!dot || asic_find_field(&target->reg, dot + 1, &target->field))
		return 0;
	for (size_t i = 0; i < target->reg.field_count; i++)
		nearest_offer(&nearest, dot + 1, asic_field_at(&target->reg, i).name);
	error_format(err, -ENOENT, "%s has no field '%.96s' on %s", target->reg.name, dot + 1, asic->chip->isa);
	return nearest_append(&nearest, err);
}

bool register_name_matches(const char *pattern, const char *name)
{
	if (strpbrk(pattern, "*?["))
		return !fnmatch(pattern, name, FNM_CASEFOLD);
	return strcasestr(name, pattern);
}

bool register_is_status(const struct asic_register *reg)
{
	static const char *const signs[] = { "STAT", "BUSY", "RPTR", "WPTR", "PNTR" };
	/* An idle video engine is powered off, a *_DATA port steps its index, and reading a semaphore takes it. */
	static const char *const risks[] = { "UVD", "VCE", "VCN", "JPEG", "DATA", "_SEM", "MUTEX" };
	bool found = false;

	for (size_t i = 0; i < ARRAY_SIZE(risks); i++)
		if (strstr(reg->name, risks[i]))
			return false;
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		found |= strstr(reg->name, signs[i]) != NULL;
	return found && reg->ip != ASIC_IP_UVD;
}

bool register_mentions(const struct asic_register *reg, const char *pattern)
{
	for (size_t i = 0; i < reg->field_count; i++)
		if (register_name_matches(pattern, asic_field_at(reg, i).name))
			return true;
	return register_name_matches(pattern, reg->name);
}

/* Eight digits as a dump prints them, unless they could as well be decimal. */
static bool is_dump_word(const char *text)
{
	return strlen(text) == 8 && strspn(text, "0123456789abcdefABCDEF") == 8 &&
	       (*text == '0' || strspn(text, "0123456789") < 8);
}

int register_parse_value(const struct register_target *target, const char *text, uint32_t *value, struct error *err)
{
	uint32_t room = target->field.mask >> target->field.shift;
	uint64_t number;

	if (is_dump_word(text))
		number = strtoull(text, NULL, 16);
	else if (!number_parse_unsigned(text, &number))
		return error_set(err, -EINVAL,
				 "'%.64s' is not a value: write it in decimal, or in hexadecimal after 0x", text);
	else if (text[0] == '0' && isdigit((unsigned char)text[1]) && number > 9)
		return error_set(err, -EINVAL,
				 "%.64s may be hexadecimal, as in a dump: put 0x before it, or drop the zeros", text);
	if (number & ~(uint64_t)room)
		return error_set(err, -ERANGE, "%.64s does not fit %s, which holds at most %#x", text,
				 target->field.name ?: target->reg.name, room);
	*value = (uint32_t)number;
	return 0;
}

uint32_t register_stray_bits(const struct asic_register *reg, uint32_t value)
{
	for (size_t i = 0; i < reg->field_count; i++)
		value &= ~asic_field_at(reg, i).mask;
	return reg->field_count ? value : 0;
}

char *register_format_bits(char out[REGISTER_BITS_MAX], struct asic_field field)
{
	unsigned high = 31 - (unsigned)__builtin_clz(field.mask);

	if (high == field.shift)
		return text_format(out, REGISTER_BITS_MAX, "%u", high);
	return text_format(out, REGISTER_BITS_MAX, "%u:%u", high, field.shift);
}

struct json_object *register_offset_json(const struct asic_register *reg)
{
	return reg->placement == ASIC_MAPPED ? json_new_hex(reg->offset) : NULL;
}

void register_to_json(struct json_object *object, const struct register_target *target, uint32_t value)
{
	json_set(object, "name", json_new_text(target->reg.name));
	json_set(object, "offset", register_offset_json(&target->reg));
	json_set(object, "value", json_new_hex(value));

	struct json_object *fields = json_set(object, "fields", json_object_new_object());

	for (size_t i = 0; i < target->reg.field_count; i++) {
		struct asic_field field = asic_field_at(&target->reg, i);

		if (!target->field.name || target->field.name == field.name)
			json_set(fields, field.name, json_object_new_int64(asic_field_value(field, value)));
	}
}
