#include "decode/packets/ring.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define POINTER_WORDS 3
#define FIRST_HUB_DMA_ENGINES 5 /* Only MI100 has more. */

bool ring_parse(struct ring_capture *ring, const void *file, size_t size)
{
	uint32_t pointers[POINTER_WORDS];
	size_t count = size / 4 > POINTER_WORDS ? size / 4 - POINTER_WORDS : 0;

	if (!count || size > RING_FILE_MAX) {
		text_format(ring->problem, sizeof(ring->problem), "its file is too %s to be a ring",
			    count ? "long" : "short");
		return false;
	}
	memcpy(pointers, file, sizeof(pointers));
	if (pointers[0] >= count || pointers[1] >= count || pointers[2] >= count) {
		text_format(ring->problem, sizeof(ring->problem),
			    "its pointers (%u, %u, %u) are not all within its %zu words", pointers[0], pointers[1],
			    pointers[2], count);
		return false;
	}
	ring->rptr = pointers[0];
	ring->wptr = pointers[1];
	ring->driver_wptr = pointers[2];
	ring->word_count = count;
	ring->words = memory_copy((const char *)file + sizeof(pointers), 4 * count);
	return true;
}

void ring_clear(struct ring_capture *ring)
{
	for (size_t i = 0; i < ring->buffer_count; i++) {
		free(ring->buffers[i].data);
		free(ring->buffers[i].problem);
	}
	free(ring->buffers);
	free(ring->words);
	*ring = (struct ring_capture){ 0 };
}

bool ring_format(const struct ring_capture *ring, enum asic_packet_format *format)
{
	static const struct {
		const char *prefix;
		enum asic_packet_format format;
	} kinds[] = {
		{ "gfx", ASIC_PM4 },  { "comp", ASIC_PM4 }, { "kiq", ASIC_PM4 },
		{ "sdma", ASIC_DMA }, { "page", ASIC_DMA },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (text_after(ring->fences.name, kinds[i].prefix)) {
			*format = kinds[i].format;
			return true;
		}
	}
	return false;
}

/* As the drivers set ring->vm_hub. On an MI300 a name's first number is the XCC or the die: comp_3.1.0.0, sdma2.1. */
struct vm_hub ring_hub(const struct ring_capture *ring, const struct asic_chip *chip)
{
	const char *name = ring->fences.name;
	unsigned number = (unsigned)strtoul(name + strcspn(name, "0123456789"), NULL, 10);
	enum asic_packet_format format;

	if (!chip || chip->gfx_major != 9 || !ring_format(ring, &format))
		return (struct vm_hub){ 0 };
	if (asic_has_xccs(chip))
		return (struct vm_hub){ format == ASIC_DMA, number };
	return (struct vm_hub){ format == ASIC_DMA, format == ASIC_DMA && number >= FIRST_HUB_DMA_ENGINES };
}

bool ring_has_work(const struct ring_capture *ring)
{
	return ring->rptr != ring->wptr || (ring->has_fences && fence_ring_pending(&ring->fences));
}

const char *job_state_name(enum job_state state)
{
	static const char *const names[] = { "finished", "running", "queued", "unknown" };

	return names[state];
}
