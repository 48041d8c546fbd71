/* The first byte picks a chip, the second the PC, and the rest is memory from address 0. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "decode/code/listing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct bytes {
	const uint8_t *data;
	size_t size;
};

static size_t read_bytes(void *context, unsigned vmid, uint64_t address, void *buffer, size_t size, struct error *err)
{
	const struct bytes *bytes = context;
	size_t got = address < bytes->size ? MIN(size, bytes->size - address) : 0;

	if (got)
		memcpy(buffer, bytes->data + address, got);
	error_format(err, -EFAULT, "VMID %u ends", vmid);
	return got;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const isas[] = { "gfx701", "gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1201" };
	static struct disassembler *disassemblers[ARRAY_SIZE(isas)];
	struct code_listing code;

	if (size < 2)
		return 0;

	size_t chip = data[0] % ARRAY_SIZE(isas);
	struct bytes bytes = { data + 2, size - 2 };
	uint64_t pc = data[1] * UINT64_C(4);

	if (!disassemblers[chip])
		disassembler_open(isas[chip], false, &disassemblers[chip], NULL);
	code_list_around(&(struct code_source){ { read_bytes, &bytes }, disassemblers[chip], 7 + (int)chip }, 1, pc,
			 data[0] & 0x80, &code);
	if (!code.problem && !code_listing_find(&code, pc))
		abort();
	code_listing_clear(&code);
	return 0;
}
