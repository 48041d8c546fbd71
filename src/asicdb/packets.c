#include "asicdb/tables.h"

bool asic_find_packet(const struct asic_chip *chip, enum asic_packet_format format, uint32_t header,
		      struct asic_packet *packet)
{
	const struct table_chip *owner = table_chip_of(chip);

	for (size_t i = 0; owner && i < owner->packets[format].count; i++) {
		const struct table_packet *row = &table_packets[owner->packets[format].first + i];

		if ((header & row->header_mask) != row->header_value)
			continue;
		*packet = (struct asic_packet){
			.name = table_packet_texts + row->name,
			.labels = table_packet_texts + row->labels,
			.words = row->words,
			.count_word = row->count_word,
			.count_mask = row->count_mask,
		};
		return true;
	}
	return false;
}
