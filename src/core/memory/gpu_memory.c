#include "core/memory/gpu_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "decode/vm/page_table.h"

#define BUCKETS 1024
#define PAGES_MAX 16384 /* 64 MiB */

static const struct {
	const char *file, *words;
} spaces[] = {
	[VM_VRAM] = { "amdgpu_vram", "VRAM" },
	[VM_SYSTEM] = { "amdgpu_iomem", "system memory" },
};

struct page {
	struct page *next;
	unsigned vmid;
	uint64_t address;
	uint8_t bytes[VM_PAGE_BYTES];
};

struct gpu_memory {
	const struct gpu *gpu;
	struct registers *registers;
	int fd[ARRAY_SIZE(spaces)];
	struct vm_context context[VMID_COUNT];
	bool has_context[VMID_COUNT];
	struct page *bucket[BUCKETS];
	size_t pages_kept, pages_fetched;
};

struct gpu_memory *gpu_memory_new(const struct gpu *gpu, struct registers *registers)
{
	struct gpu_memory *memory = memory_new(1, sizeof(*memory));

	memory->gpu = gpu;
	memory->registers = registers;
	memory->fd[VM_VRAM] = memory->fd[VM_SYSTEM] = -1;
	return memory;
}

static void drop_pages(struct gpu_memory *memory)
{
	for (size_t i = 0; i < BUCKETS; i++)
		for (struct page *page; (page = memory->bucket[i]); free(page))
			memory->bucket[i] = page->next;
	memory->pages_kept = 0;
}

void gpu_memory_forget(struct gpu_memory *memory)
{
	drop_pages(memory);
	memset(memory->has_context, 0, sizeof(memory->has_context));
}

void gpu_memory_free(struct gpu_memory *memory)
{
	if (!memory)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(spaces); i++)
		if (memory->fd[i] >= 0)
			HOST_CALL(memory->gpu->host, close, memory->fd[i]);
	drop_pages(memory);
	free(memory);
}

static int read_register(void *context, const struct asic_register *reg, uint32_t *value, struct error *err)
{
	return registers_read(context, reg, NULL, value, err);
}

static int read_physical(void *context, struct vm_place place, void *buffer, size_t size, struct error *err)
{
	struct gpu_memory *memory = context;
	int *fd = &memory->fd[place.space];

	if (*fd < 0 && (*fd = driver_open_debugfs(memory->gpu, spaces[place.space].file, O_RDONLY, err)) < 0)
		return *fd;

	ssize_t got = HOST_CALL(memory->gpu->host, pread, *fd, buffer, size, place.address);

	if (got == (ssize_t)size)
		return 0;

	/* amdgpu_iomem_read() refuses pages that the driver did not allocate, such as a program's own. */
	const char *why = got == -EPERM && place.space == VM_SYSTEM ? "the driver shows only pages that it owns"
			  : got >= 0 || got == -ENXIO		    ? "it lies past the end"
								    : strerror((int)-got);

	return error_set(err, got < 0 ? (int)got : -ENXIO, "%s at 0x%" PRIx64 " cannot be read: %s",
			 spaces[place.space].words, place.address, why);
}

int gpu_memory_note_owner(struct gpu_memory *memory, unsigned vmid, struct error *err)
{
	struct vm_context context;

	if (vmid < VMID_COUNT && memory->has_context[vmid])
		return 0;

	int ret = vm_context_read(&memory->gpu->asic, vmid, read_register, memory->registers, &context, err);

	if (!ret) {
		memory->context[vmid] = context;
		memory->has_context[vmid] = true;
	}
	return ret;
}

bool gpu_memory_same_owner(struct gpu_memory *memory, unsigned vmid)
{
	struct vm_context now;

	return vmid < VMID_COUNT && memory->has_context[vmid] &&
	       !vm_context_read(&memory->gpu->asic, vmid, read_register, memory->registers, &now, NULL) &&
	       now.root == memory->context[vmid].root;
}

static const struct page *get_page(struct gpu_memory *memory, unsigned vmid, uint64_t address, struct error *err)
{
	uint64_t start = address - address % VM_PAGE_BYTES;
	struct page **bucket = &memory->bucket[(start / VM_PAGE_BYTES + vmid * (BUCKETS / VMID_COUNT)) % BUCKETS];
	struct vm_place place;

	for (const struct page *page = *bucket; page; page = page->next)
		if (page->vmid == vmid && page->address == start)
			return page;
	if (gpu_memory_note_owner(memory, vmid, err) ||
	    vm_translate(&memory->context[vmid], address, read_physical, memory, &place, err))
		return NULL;

	struct page *page = memory_new(1, sizeof(*page));

	place.address -= address - start;
	if (read_physical(memory, place, page->bytes, VM_PAGE_BYTES, err)) {
		free(page);
		return NULL;
	}
	if (memory->pages_kept == PAGES_MAX)
		drop_pages(memory);
	page->vmid = vmid;
	page->address = start;
	page->next = *bucket;
	*bucket = page;
	memory->pages_kept++;
	memory->pages_fetched++;
	return page;
}

size_t gpu_memory_read(struct gpu_memory *memory, unsigned vmid, uint64_t address, void *buffer, size_t size,
		       struct error *err)
{
	size_t done = 0;

	while (done < size) {
		uint64_t at = vm_address(address + done);
		const struct page *page = get_page(memory, vmid, at, err);
		size_t offset = at % VM_PAGE_BYTES, length = MIN(size - done, VM_PAGE_BYTES - offset);

		if (!page)
			break;
		memcpy((char *)buffer + done, page->bytes + offset, length);
		done += length;
	}
	return done;
}

static size_t read_for_decoder(void *context, unsigned vmid, uint64_t address, void *buffer, size_t size,
			       struct error *err)
{
	return gpu_memory_read(context, vmid, address, buffer, size, err);
}

struct vm_reader gpu_memory_reader(struct gpu_memory *memory)
{
	return (struct vm_reader){ read_for_decoder, memory };
}

size_t gpu_memory_pages_fetched(const struct gpu_memory *memory)
{
	return memory->pages_fetched;
}
