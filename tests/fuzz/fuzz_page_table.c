/* Four bytes shape the tables; then come the address, and the entries in the order in which they are read. */
#include <errno.h>

#include "decode/vm/page_table.h"
#include "fuzz.h"

static int take(void *context, struct vm_place place, void *buffer, size_t size, struct error *err)
{
	struct fuzz_memory *bytes = context;

	(void)place, (void)err;
	if (bytes->size < size)
		return -ENXIO;
	memcpy(buffer, bytes->data, size);
	*bytes = (struct fuzz_memory){ bytes->data + size, bytes->size - size };
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct vm_path path;
	uint64_t address;

	if (size < 4)
		return 0;

	struct fuzz_memory bytes = { data + 4, size - 4 };
	struct vm_context vm = { .gfx_major = data[0],
				 .wide = data[3] >> 7,
				 .depth = data[1],
				 .block_size = data[2],
				 .vmid = data[3] % VMID_COUNT,
				 .root = 0x1001,
				 .mapped = { 0, UINT64_C(1) << 48 } };

	if (take(&bytes, (struct vm_place){ 0 }, &address, sizeof(address), NULL) == 0 &&
	    vm_walk(&vm, address, take, &bytes, &path, NULL))
		vm_nearest_mapped(&vm, &path, address & 1, take, &bytes, &address);
	return 0;
}
