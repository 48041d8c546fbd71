/* Four bytes choose the chip, the ring and its fences. The rest is the ring's file, and also all of GPU memory. */
#include "fuzz.h"
#include "output/ring/listing.h"

/* Unlike fuzz_read_memory(), every address has bytes, so that any buffer is followed. */
static size_t read_input(void *context, unsigned vmid, uint64_t address, void *out, size_t size, struct error *err)
{
	const struct fuzz_memory *input = context;
	size_t start = (size_t)(address % input->size), got = MIN(size, input->size - start);

	memcpy(out, input->data + start, got);
	error_format(err, -1, "VMID %u ends here", vmid);
	return got;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const names[] = { "gfx", "sdma0", "vcn_dec" };

	if (size <= 4)
		return 0;

	struct fuzz_memory input = { data + 4, size - 4 };
	struct ring_capture ring = { { .signaled = data[2], .emitted = data[2] + data[3] },
				     .has_fences = data[1] < 128 };
	size_t budget = 1 << 16;
	struct asic asic;

	asic_init(&asic, asic_chip_at(data[0] % 64));
	text_copy(ring.fences.name, sizeof(ring.fences.name), names[data[1] % ARRAY_SIZE(names)]);
	if (ring_parse(&ring, input.data, input.size)) {
		ring_save_buffers(&ring, &asic, &(struct vm_reader){ read_input, &input }, &budget);
		ring_print_packets(stdout, &ring, &asic, RING_WHOLE, false);
		json_print(stdout, ring_to_json(&ring, &asic, RING_PENDING));
	}
	ring_clear(&ring);
	return 0;
}
