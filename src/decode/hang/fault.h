/* A GPU page fault, and the process behind a fault or a job, as the kernel reports them. Unknown numbers are NOT_GIVEN,
 * and unknown text is empty. */
#pragma once
#include "base/json.h"
#include "decode/hang/lines.h"

#define HANG_PHRASE_MAX 320

struct culprit {
	char name[64], thread[32];
	int64_t pid, tid;
};

#define CULPRIT_UNKNOWN ((struct culprit){ .pid = NOT_GIVEN, .tid = NOT_GIVEN })

enum fault_access { FAULT_ACCESS_UNKNOWN, FAULT_READ, FAULT_WRITE };

enum { PERMISSION_VALID = 1, PERMISSION_WRITE = 4 };

struct page_fault {
	char hub[16], client[32];
	bool has_address;
	uint64_t address; /* Of the page, in bytes. */
	int64_t vmid, pasid;
	int64_t status; /* 0 if an earlier fault still held the register; all ones if the card did not answer. */
	enum fault_access access;
	int64_t permissions; /* PERMISSION_FAULTS, from gfx9. */
};

#define PAGE_FAULT_UNKNOWN \
	((struct page_fault){ .vmid = NOT_GIVEN, .pasid = NOT_GIVEN, .status = NOT_GIVEN, .permissions = NOT_GIVEN })

/* The first chip with each layout of the status register. */
enum fault_layout { FAULT_GFX6, FAULT_GFX9, FAULT_GFX12_1 };

/* Fills the unknown fields from the status register. */
void fault_set_status(struct page_fault *fault, uint32_t status, enum fault_layout layout);
/* Names the graphics hub's client from the status, where the kernel has not. */
void fault_name_client(struct page_fault *fault, int gfx_major, enum fault_layout layout);

/* "a read at 0x1000 by TCP, a shader's ...: the page is not mapped". Returns `out`. */
char *fault_describe(char out[HANG_PHRASE_MAX], const struct page_fault *fault);
/* "game (pid 12), thread game:cs0 (13)"; NULL if nothing is known. */
const char *culprit_describe(char out[HANG_PHRASE_MAX], const struct culprit *culprit);

/* These set their keys in `object`. */
void fault_to_json(struct json_object *object, const struct page_fault *fault);
void culprit_to_json(struct json_object *object, const struct culprit *culprit);
