#include "cli/known_metrics.h"

#include "metric/bits.h"

static void add_bits(struct columns *known, const struct status_register *status, const struct asic_chip *chip)
{
	char key[METRIC_KEY_MAX];
	struct asic_register reg;
	struct asic asic;

	asic_init(&asic, chip);
	if (!asic_find_register(&asic, status->name, &reg))
		return;
	for (size_t i = 0; i < reg.field_count; i++) {
		struct asic_field field = asic_field_at(&reg, i);

		if (bit_is_sampled(status, field.name, field.mask))
			columns_add(known, bit_key(key, status, field.name));
	}
}

struct columns *known_metrics_list(bool bits, const struct asic_chip *only)
{
	struct columns *known = columns_new();

	for (size_t id = 0; id < METRIC_COUNT; id++)
		columns_add(known, metrics[id].key);
	for (size_t i = 0; bits && i < status_register_count; i++)
		for (size_t n = 0; asic_chip_at(n); n++)
			if (!only || only == asic_chip_at(n))
				add_bits(known, &status_registers[i], asic_chip_at(n));
	return known;
}
