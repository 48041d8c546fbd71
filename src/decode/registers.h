/* Looks up registers by name, and decodes their values into fields. */
#pragma once
#include "asicdb/asicdb.h"
#include "base/error.h"
#include "base/json.h"

#define REGISTER_BITS_MAX 12

/* A register, or one field of it. */
struct register_target {
	struct asic_register reg;
	struct asic_field field; /* Without a field: no name, and every bit. */
};

/* NAME or NAME.FIELD, in any letter case. NAME may have the headers' prefix, be umr's CHIP.BLOCK.mmNAME, or be an
 * offset in dwords such as 0x2004. Fails with the nearest names. */
int register_resolve(const struct asic *asic, const char *text, struct register_target *target, struct error *err);

/* A pattern with * ? or [ must match the whole of `name`; any other is a substring. Case-insensitive. */
bool register_name_matches(const char *pattern, const char *name);
/* Whether its name marks it as a status or a pointer, which is safe to read without being asked for by name. */
bool register_is_status(const struct asic_register *reg);
/* Whether the pattern matches the register's name or that of one of its fields. */
bool register_mentions(const struct asic_register *reg, const char *pattern);

/* Decimal, or hexadecimal after 0x or as a dump's eight digits; fails if it does not fit the target. */
int register_parse_value(const struct register_target *target, const char *text, uint32_t *value, struct error *err);

static inline uint32_t register_with_field(uint32_t whole, struct asic_field field, uint32_t value)
{
	return (whole & ~field.mask) | (value << field.shift & field.mask);
}

/* The bits of `value` that belong to no field; none for a register without fields. */
uint32_t register_stray_bits(const struct asic_register *reg, uint32_t value);
/* "31" or "7:4". Returns `out`. */
char *register_format_bits(char out[REGISTER_BITS_MAX], struct asic_field field);
/* Sets "name", "offset", "value" and "fields" in `object`. */
void register_to_json(struct json_object *object, const struct register_target *target, uint32_t value);
/* null unless the register is mapped. */
struct json_object *register_offset_json(const struct asic_register *reg);
