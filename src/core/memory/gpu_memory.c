#include "core/memory/gpu_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "core/device/blocks.h"

#define BUCKETS 1024
#define HUB_COPIES_MAX 8
#define PAGES_MAX 16384 /* 64 MiB */

static const struct {
	const char *file, *words;
} spaces[] = {
	[VM_VRAM] = { "amdgpu_vram", "VRAM" },
	[VM_SYSTEM] = { "amdgpu_iomem", "system memory" },
};

struct page {
	struct page *next;
	uint64_t root, address; /* Not the VMID, so that the XCCs that run one process share its pages. */
	uint8_t bytes[VM_PAGE_BYTES];
};

struct owner {
	bool known;
	struct vm_context context;
};

struct gpu_memory {
	const struct gpu *gpu;
	struct registers *registers;
	int fd[ARRAY_SIZE(spaces)];
	struct vm_hub hub;
	/* The last entry of each dimension catches out-of-range indices, and is never `known`. */
	struct owner owner[2][HUB_COPIES_MAX + 1][VMID_COUNT + 1];
	struct page *bucket[BUCKETS];
	size_t pages_cached, pages_fetched;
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
	memory->pages_cached = 0;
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

static uint64_t linear_address(const struct gpu_memory *memory, uint64_t pointer)
{
	const struct asic_chip *chip = memory->gpu->asic.chip;

	return vm_address_in(chip && asic_has_wide_addresses(chip->gc_version), pointer);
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

	/* amdgpu_vram neither resumes the card nor waits out a reset, and a pager can delay us for any time. */
	ssize_t got = place.space == VM_VRAM ? registers_hold_power(memory->registers) : 0;

	got = got ?: HOST_CALL(memory->gpu->host, pread, *fd, buffer, size, place.address);
	if (got == (ssize_t)size)
		return 0;

	/* amdgpu_iomem_read() refuses pages that the driver did not allocate, such as a program's own. */
	const char *why = got == -EPERM && place.space == VM_SYSTEM ? "the driver only exposes pages that it allocated"
			  : got >= 0 || got == -ENXIO		    ? "the address is out of range"
								    : strerror((int)-got);

	return error_set(err, got < 0 ? (int)got : -ENXIO, "%s at 0x%" PRIx64 " cannot be read: %s",
			 spaces[place.space].words, place.address, why);
}

void gpu_memory_choose_hub(struct gpu_memory *memory, struct vm_hub hub)
{
	memory->hub = hub;
}

/* The kernel's VMID has the same table in every hub. */
static struct vm_hub hub_of(const struct gpu_memory *memory, unsigned vmid)
{
	return vmid ? memory->hub : (struct vm_hub){ 0 };
}

static struct owner *owner_of(struct gpu_memory *memory, unsigned vmid)
{
	struct vm_hub hub = hub_of(memory, vmid);

	return &memory->owner[hub.multimedia][MIN(hub.copy, HUB_COPIES_MAX)][MIN(vmid, VMID_COUNT)];
}

static int read_context(struct gpu_memory *memory, unsigned vmid, struct vm_context *context, struct error *err)
{
	const struct gpu *gpu = memory->gpu;
	struct vm_hub hub = hub_of(memory, vmid);
	struct asic map = gpu->asic;

	if (hub.copy >= HUB_COPIES_MAX ||
	    (map.chip && asic_has_xccs(map.chip) &&
	     !block_choose(gpu, hub.multimedia ? ASIC_IP_MMHUB : ASIC_IP_GC, hub.copy, &map)))
		return error_set(err, -ENXIO, "VMID %u: ip_discovery does not say where %s %u is", vmid,
				 hub.multimedia ? "MMHUB" : "XCC", hub.copy);
	return vm_context_read(&map, hub, vmid, read_register, memory->registers, context, err);
}

int gpu_memory_note_owner(struct gpu_memory *memory, unsigned vmid, struct error *err)
{
	struct owner *owner = owner_of(memory, vmid);
	int ret = owner->known ? 0 : read_context(memory, vmid, &owner->context, err);

	owner->known = !ret;
	return ret;
}

int gpu_memory_owner(struct gpu_memory *memory, unsigned vmid, uint64_t *root, struct error *err)
{
	int ret = gpu_memory_note_owner(memory, vmid, err);

	if (!ret)
		*root = owner_of(memory, vmid)->context.root;
	return ret;
}

int gpu_memory_assume_root(struct gpu_memory *memory, unsigned vmid, uint64_t root, struct error *err)
{
	int ret = gpu_memory_note_owner(memory, vmid, err);

	if (!ret)
		owner_of(memory, vmid)->context.root = root;
	return ret;
}

bool gpu_memory_same_owner(struct gpu_memory *memory, unsigned vmid)
{
	const struct owner *owner = owner_of(memory, vmid);
	struct vm_context now = { 0 };

	return owner->known && !read_context(memory, vmid, &now, NULL) && now.root == owner->context.root;
}

static struct page **bucket_of(struct gpu_memory *memory, uint64_t root, uint64_t start)
{
	return &memory->bucket[(start + root) / VM_PAGE_BYTES % BUCKETS];
}

static const struct page *cached_page(struct gpu_memory *memory, uint64_t root, uint64_t start)
{
	const struct page *page = *bucket_of(memory, root, start);

	while (page && (page->root != root || page->address != start))
		page = page->next;
	return page;
}

void gpu_memory_recheck(struct gpu_memory *memory, unsigned vmid, uint64_t address)
{
	const struct owner *owner = owner_of(memory, vmid);
	uint64_t at = linear_address(memory, address) / 4 * 4, offset = at % VM_PAGE_BYTES;
	const struct page *page = owner->known ? cached_page(memory, owner->context.root, at - offset) : NULL;
	struct vm_place place;
	struct error err;
	uint32_t word;

	if (page && !vm_translate(&owner->context, at, read_physical, memory, &place, &err) &&
	    !read_physical(memory, place, &word, sizeof(word), &err) &&
	    memcmp(&word, page->bytes + offset, sizeof(word)) != 0)
		drop_pages(memory);
}

static const struct page *get_page(struct gpu_memory *memory, unsigned vmid, uint64_t address, struct error *err)
{
	if (gpu_memory_note_owner(memory, vmid, err))
		return NULL;

	const struct vm_context *context = &owner_of(memory, vmid)->context;
	uint64_t start = address - address % VM_PAGE_BYTES;
	struct page **bucket = bucket_of(memory, context->root, start);
	const struct page *cached = cached_page(memory, context->root, start);
	struct vm_place place;

	if (cached)
		return cached;
	if (vm_translate(context, address, read_physical, memory, &place, err))
		return NULL;

	struct page *page = memory_new(1, sizeof(*page));

	place.address -= address - start;
	if (read_physical(memory, place, page->bytes, VM_PAGE_BYTES, err)) {
		free(page);
		return NULL;
	}
	if (memory->pages_cached == PAGES_MAX)
		drop_pages(memory);
	page->root = context->root;
	page->address = start;
	page->next = *bucket;
	*bucket = page;
	memory->pages_cached++;
	memory->pages_fetched++;
	return page;
}

size_t gpu_memory_read(struct gpu_memory *memory, unsigned vmid, uint64_t address, void *buffer, size_t size,
		       struct error *err)
{
	size_t done = 0;

	while (done < size) {
		uint64_t at = linear_address(memory, address + done);
		const struct page *page = get_page(memory, vmid, at, err);
		size_t offset = at % VM_PAGE_BYTES, length = MIN(size - done, VM_PAGE_BYTES - offset);

		if (!page)
			break;
		memcpy((char *)buffer + done, page->bytes + offset, length);
		done += length;
	}
	return done;
}

int gpu_memory_walk(struct gpu_memory *memory, unsigned vmid, uint64_t address, struct vm_report *report,
		    struct error *err)
{
	int ret = gpu_memory_note_owner(memory, vmid, err);

	*report = (struct vm_report){ 0 };
	if (ret)
		return ret;
	report->vm = owner_of(memory, vmid)->context;
	ret = vm_walk(&report->vm, address, read_physical, memory, &report->path, err);
	if (report->path.outcome == VM_UNKNOWN)
		return ret;
	for (int above = 0; above < 2 && report->path.outcome != VM_MAPPED; above++)
		report->nearest[above].found = vm_nearest_mapped(&report->vm, &report->path, above, read_physical,
								 memory, &report->nearest[above].address);
	return 0;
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
