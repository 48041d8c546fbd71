/* A full wave capture: slot scan, GPRs and code. */
#pragma once
#include "core/memory/gpu_memory.h"
#include "core/waves/wave_probe.h"
#include "decode/waves/capture_json.h"

typedef void wave_hook(void *context, struct wave_probe *probe, struct gpu_memory *memory,
		       struct wave_capture *capture);

/* For reading other state of the card during the capture. Any may be NULL. */
struct wave_hooks {
	wave_hook *starting, *scanned; /* Just before and after the scan, within the halt. The capture has no groups. */
	wave_hook *gprs_read; /* Last within the halt. The capture is grouped. */
	wave_hook *listed; /* Once wave_inspect() has fetched the code. */
	void *context;
};

struct wave_request {
	bool halt;
	unsigned regs; /* A set of enum register_group: which GPRs to read from halted waves. 0 for none. */
	bool whole_shaders;
	int64_t scan_until_ns; /* Unless 0, the host time at which the scan is cut short. Code is still read. */
	/* May be NULL. Once it returns true, the waves are resumed and reading stops. */
	bool (*cancelled)(const void *context);
	const void *context;
	struct wave_hooks hooks;
};

/* For gpu_memory_choose_hub(): on a partitioned MI300, one VMID is another process on each XCC. */
static inline struct vm_hub wave_hub(const struct wave *wave)
{
	return (struct vm_hub){ .copy = wave->slot.xcc };
}

/* Gives each group without code a listing or an error, then regroups. */
void wave_fetch_code(struct wave_capture *capture, struct gpu_memory *memory, bool whole_shaders);

/* Scans and reads GPRs, halted if requested, and fetches the code after the resume. If the halt fails, the waves are
 * read while running, with a note. A sleeping card is not woken, and gives no waves and a note. The capture is grouped;
 * on failure it is empty except for `left_halted`. */
int wave_inspect(const struct gpu *gpu, const struct wave_request *request, struct wave_capture *capture,
		 struct error *err);
