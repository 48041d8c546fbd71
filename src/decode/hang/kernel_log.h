/* The driver's page faults, ring timeouts and resets, from dmesg or journalctl (gmc_v6_0.c to gmc_v12_0.c,
 * amdgpu_job.c, amdgpu_device.c). Lines may have any prefix, be wrapped once, and come newest first. */
#pragma once
#include "decode/hang/fault.h"

#define KERNEL_EVENTS_MAX 1000

enum kernel_event_kind { KERNEL_FAULT, KERNEL_TIMEOUT, KERNEL_RESET };
enum reset_result { RESET_BEGUN, RESET_RESUMING, RESET_SUCCEEDED, RESET_FAILED, RESET_DISABLED };

/* One report, or a run of repeats. The details are from the first. */
struct kernel_event {
	enum kernel_event_kind kind;
	size_t line, count;
	char gpu[20], time[48]; /* As the text has them. */
	struct culprit culprit;

	struct page_fault fault;
	uint64_t lowest, highest; /* Of the faults' addresses. */

	char ring[32]; /* The ring that timed out, or had a per-ring reset. */
	int64_t signaled, emitted;
	bool soft_recovered;

	enum reset_result result;
	bool vram_lost;
};

struct kernel_log {
	struct kernel_event *event; /* Oldest first. */
	size_t count, capacity;
	size_t dropped; /* Past KERNEL_EVENTS_MAX. */
	size_t damaged_line; /* The first with a truncated number; 0 if none. */
	bool newest_first; /* The text's order. */
};

void kernel_log_parse(const char *text, struct kernel_log *log);
void kernel_log_clear(struct kernel_log *log);
/* The `events` array. */
struct json_object *kernel_log_to_json(const struct kernel_log *log);
