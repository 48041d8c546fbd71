/* The first byte picks a chip, the second the PC, and the rest is memory from address 0. */
#include "decode/code/listing.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const isas[] = { "gfx701", "gfx803", "gfx900", "gfx1030", "gfx1100", "gfx1201" };
	static struct disassembler *disassemblers[ARRAY_SIZE(isas)];
	struct code_listing code;

	if (size < 2)
		return 0;

	size_t chip = data[0] % ARRAY_SIZE(isas);
	struct fuzz_memory memory = { data + 2, size - 2 };
	uint64_t pc = data[1] * UINT64_C(4);

	if (!disassemblers[chip])
		disassembler_open(isas[chip], false, &disassemblers[chip], NULL);
	code_list_around(&(struct code_source){ { fuzz_read_memory, &memory }, disassemblers[chip], 7 + (int)chip }, 1,
			 pc, data[0] & 0x80, &code);
	FAIL_IF(!code.problem && !code_listing_find(&code, pc));
	code_listing_clear(&code);
	return 0;
}
