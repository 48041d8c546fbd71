/* A stretch of GPU virtual memory, as people write it: VMID@ADDR or VMID@ADDR.SIZE. */
#pragma once
#include "decode/vm/reader.h"

#define VM_SPAN_BYTES_MAX (UINT64_C(4) << 20)

struct vm_span {
	unsigned vmid;
	uint64_t address; /* As it was written, so maybe sign-extended. */
	uint64_t bytes; /* 0 if no size was given. */
};

/* The address and the size are hexadecimal, with or without 0x, as in umr and the kernel's log. */
int vm_span_parse(const char *text, struct vm_span *span, struct error *err);
/* The same for words: both must be multiples of 4. */
int vm_span_parse_words(const char *text, bool needs_size, struct vm_span *span, struct error *err);
