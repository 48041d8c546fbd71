/* A live card's virtual memory, read through its page tables and debugfs. Pages and each VMID's root are cached.
 * Reading wakes a sleeping card. One thread at a time. */
#pragma once
#include "core/device/registers.h"
#include "decode/vm/page_table.h"

struct gpu_memory;

/* Opens nothing yet: errors are reported by the first read. `registers` must outlive the result. */
struct gpu_memory *gpu_memory_new(const struct gpu *gpu, struct registers *registers);
void gpu_memory_free(struct gpu_memory *memory);

/* Selects the hub for the calls below. The default is the first graphics hub. */
void gpu_memory_choose_hub(struct gpu_memory *memory, struct vm_hub hub);

/* Any address, size and VMID, 0 included. Returns how many bytes were read; if less than `size`, `err` says why. */
size_t gpu_memory_read(struct gpu_memory *memory, unsigned vmid, uint64_t address, void *buffer, size_t size,
		       struct error *err);
/* The same, for a decoder. */
struct vm_reader gpu_memory_reader(struct gpu_memory *memory);

/* An address that is not mapped is no failure. After one, `report` has the levels that could be read. */
int gpu_memory_walk(struct gpu_memory *memory, unsigned vmid, uint64_t address, struct vm_report *report,
		    struct error *err);

/* A VMID is reassigned soon after its job ends. note_owner() records its current page tables, as the first read would.
 * same_owner() checks that they are unchanged; if not, the data read may be another process's. */
int gpu_memory_note_owner(struct gpu_memory *memory, unsigned vmid, struct error *err);
bool gpu_memory_same_owner(struct gpu_memory *memory, unsigned vmid);
/* Records the owner and gives its page table root, which identifies it across VMIDs. */
int gpu_memory_owner(struct gpu_memory *memory, unsigned vmid, uint64_t *root, struct error *err);
/* Reads `vmid` through these page tables from now on, whoever has the VMID. For a process that has none now. */
int gpu_memory_assume_root(struct gpu_memory *memory, unsigned vmid, uint64_t root, struct error *err);

/* Rereads the word at `address`, if cached, and flushes the page cache if it has changed. Roots stay cached. */
void gpu_memory_recheck(struct gpu_memory *memory, unsigned vmid, uint64_t address);
/* Since gpu_memory_new(). */
size_t gpu_memory_pages_fetched(const struct gpu_memory *memory);
