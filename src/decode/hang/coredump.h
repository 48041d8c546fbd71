/* The text of an amdgpu devcoredump (amdgpu_dev_coredump.c). Every part is optional, as older kernels have fewer. */
#pragma once
#include "decode/hang/status.h"
#include "decode/packets/ring.h"

struct coredump {
	char kernel[96], time[32];
	const struct asic_chip *chip; /* NULL if unknown. */
	int64_t device_id;
	struct culprit culprit; /* Its pid is that of the last thread to submit a job (amdgpu_vm_set_task_info). */

	bool has_fault; /* The card's last one, which may be older than the hang. */
	struct page_fault fault;
	struct status_values registers; /* Of the graphics block at the timeout, without those of each queue. */

	/* The one that timed out. The kernel gives its pointers and words as they are when the file is read. */
	struct ring_capture ring;
	bool has_pointers;
	bool vram_lost;

	size_t lines;
	char cut_in[64]; /* The section in which the text is truncated; empty if it is complete. */
	size_t damaged_line; /* The first bad or out-of-sequence line of ring words; 0 if none. */
};

bool coredump_recognise(const char *text);
/* `chip` is the fallback if the dump names none, and may be NULL. Of several dumps, it reads the first. */
void coredump_parse(const char *text, const struct asic_chip *chip, struct coredump *dump);
void coredump_clear(struct coredump *dump);
/* Sets its keys in `object`. */
void coredump_to_json(struct json_object *object, const struct coredump *dump);
