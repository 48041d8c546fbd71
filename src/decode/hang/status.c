#include "decode/hang/status.h"

#include <string.h>

#include "base/text.h"

#define STALLS_SHOWN 4

static const struct status_value *find(const struct status_values *values, const char *name)
{
	for (size_t i = 0; i < values->count; i++)
		if (!strcmp(values->value[i].name, name))
			return &values->value[i];
	return NULL;
}

void status_add(struct status_values *values, const char *name, uint32_t value)
{
	if (values->count == STATUS_VALUES_MAX || find(values, name))
		return;

	struct status_value *added = &values->value[values->count++];

	text_clean(added->name, sizeof(added->name), name);
	added->value = value;
}

int64_t status_get(const struct status_values *values, const char *name)
{
	const struct status_value *found = find(values, name);

	return found && found->value != UINT32_MAX ? found->value : NOT_GIVEN;
}

bool status_is_all_ones(const struct status_values *values)
{
	const struct status_value *found = find(values, "GRBM_STATUS");

	return found && found->value == UINT32_MAX;
}

struct json_object *status_to_json(const struct status_values *values)
{
	struct json_object *object = json_object_new_object();

	for (size_t i = 0; i < values->count; i++)
		json_set(object, values->value[i].name, json_new_hex(values->value[i].value));
	return object;
}

struct field_list {
	const char *const *registers; /* Ends with NULL. */
	const char *suffix; /* Only fields with this suffix are listed, without it. */
	size_t shown;
};

static const char *list_fields(char *out, const struct status_values *values, const struct asic_chip *chip,
			       struct field_list list)
{
	struct asic_register reg;
	struct asic asic;
	size_t count = 0;

	*out = '\0';
	asic_init(&asic, chip);
	for (const char *const *name = list.registers; *name; name++) {
		int64_t value = status_get(values, *name);

		if (value == NOT_GIVEN || !asic_find_register(&asic, *name, &reg))
			continue;
		for (size_t i = 0; i < reg.field_count; i++) {
			struct asic_field field = asic_field_at(&reg, i);

			if (value & field.mask && text_ends_with(field.name, list.suffix) && count++ < list.shown)
				text_append(out, HANG_PHRASE_MAX, "%s%.*s", *out ? ", " : "",
					    (int)(strlen(field.name) - strlen(list.suffix)), field.name);
		}
	}
	if (count > list.shown)
		text_append(out, HANG_PHRASE_MAX, " and %zu more", count - list.shown);
	return count ? out : NULL;
}

const char *status_busy_blocks(char out[HANG_PHRASE_MAX], const struct status_values *values,
			       const struct asic_chip *chip)
{
	static const char *const registers[] = { "GRBM_STATUS", "GRBM_STATUS2", NULL };

	return list_fields(out, values, chip, (struct field_list){ registers, "_BUSY", SIZE_MAX });
}

const char *status_stalls(char out[HANG_PHRASE_MAX], const struct status_values *values, const struct asic_chip *chip)
{
	static const char *const registers[] = { "CP_STALLED_STAT2",	 "CP_STALLED_STAT3",	 "CP_STALLED_STAT1",
						 "CP_CPC_STALLED_STAT1", "CP_CPF_STALLED_STAT1", NULL };

	return list_fields(out, values, chip, (struct field_list){ registers, "", STALLS_SHOWN });
}
