/* A live card's virtual memory, read through its page tables and debugfs. Each page is fetched once and then kept, as
 * is each VMID's root. Reading wakes a sleeping card. One thread at a time. */
#pragma once
#include "core/device/registers.h"
#include "decode/vm/page_table.h"

struct gpu_memory;

/* Touches nothing yet: what is missing is reported by the read that needs it. `registers` must outlive the result. */
struct gpu_memory *gpu_memory_new(const struct gpu *gpu, struct registers *registers);
void gpu_memory_free(struct gpu_memory *memory);

/* Whose VMIDs the calls below mean. At first, the first graphics hub's. */
void gpu_memory_choose_hub(struct gpu_memory *memory, struct vm_hub hub);

/* Any address, size and VMID, 0 included. Returns how many bytes were read; if less than `size`, `err` says why. */
size_t gpu_memory_read(struct gpu_memory *memory, unsigned vmid, uint64_t address, void *buffer, size_t size,
		       struct error *err);
/* The same, for a decoder. */
struct vm_reader gpu_memory_reader(struct gpu_memory *memory);

/* A VMID passes to another process soon after its job ends. The first of these notes whose tables it has now, as its
 * first read would. The second tells whether it still has them; if not, what was read may be someone else's. */
int gpu_memory_note_owner(struct gpu_memory *memory, unsigned vmid, struct error *err);
bool gpu_memory_same_owner(struct gpu_memory *memory, unsigned vmid);
/* Notes the owner, and gives the root of its tables, which is the same under whichever VMID it has. */
int gpu_memory_owner(struct gpu_memory *memory, unsigned vmid, uint64_t *root, struct error *err);

/* Reads the one word at `address` again, if its page is kept, and drops all pages if it has changed. Roots stay. */
void gpu_memory_recheck(struct gpu_memory *memory, unsigned vmid, uint64_t address);
/* Since gpu_memory_new(). */
size_t gpu_memory_pages_fetched(const struct gpu_memory *memory);
