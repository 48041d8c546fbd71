/* The text of an amdgpu devcoredump (amdgpu_dev_coredump.c). Every part is optional, as older kernels have fewer. */
#pragma once
#include "decode/hang/status.h"
#include "decode/packets/ring.h"

#define DUMP_BUFFERS_MAX 192 /* amdgpu_ring_max_ibs() */

/* One of the job's indirect buffers. */
struct dump_buffer {
	uint64_t address;
	size_t size, count, capacity; /* In words; `count` of them are in the dump. */
	uint32_t *words;
};

struct coredump {
	char kernel[96], time[32];
	const struct asic_chip *chip; /* NULL if unknown. */
	int64_t device_id;
	struct culprit
		culprit; /* With no tid, its pid is that of the last thread to submit (amdgpu_vm_set_task_info). */
	int64_t pasid, vmid; /* The job's, from Linux 7.3. With a PASID of 0 there is no program's job, and no VMID. */

	bool has_fault; /* The card's last one, which may be older than the hang. */
	struct page_fault fault;
	struct status_values registers; /* Of the graphics block at the timeout, without those of each queue. */

	/* The one that timed out. Linux 6.12 gives its pointers and words as they are when the file is read. */
	struct ring_capture ring;
	bool has_pointers;
	bool vram_lost;
	struct dump_buffer buffer[DUMP_BUFFERS_MAX];
	size_t buffer_count;

	size_t lines;
	char cut_in[64]; /* The section in which the text is truncated; empty if it is complete. */
	size_t damaged_line; /* The first bad or out-of-sequence line of a ring's or buffer's words; 0 if none. */
};

bool coredump_recognise(const char *text);
/* `chip` is the fallback if the dump names none, and may be NULL. Of several dumps, it reads the first. */
void coredump_parse(const char *text, const struct asic_chip *chip, struct coredump *dump);
void coredump_clear(struct coredump *dump);
/* The job's buffer that holds the address, or NULL. */
const struct dump_buffer *coredump_buffer_at(const struct coredump *dump, uint64_t address);
/* The buffer that the graphics ring last fetched from, by the registers; 0 if unknown. */
uint64_t coredump_fetched_buffer(const struct coredump *dump);
/* Sets its keys in `object`. */
void coredump_to_json(struct json_object *object, const struct coredump *dump);
