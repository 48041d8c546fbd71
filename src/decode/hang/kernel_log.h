/* What the driver says of faults, hangs, resets and lost cards, from dmesg or journalctl, and RADV's and ROCm's fault
 * reports. Lines may have any prefix, be wrapped once, have lost their newlines, and come newest first. */
#pragma once
#include "decode/hang/kernel/messages.h"

#define KERNEL_EVENTS_MAX 1000
#define EVENT_QUOTES_MAX 6
#define INCIDENT_GAP_S 120 /* Twice the longest default timeout. */

enum kernel_event_kind { KERNEL_FAULT, KERNEL_TIMEOUT, KERNEL_RESET, KERNEL_MESSAGE };
enum reset_result { RESET_BEGUN, RESET_RESUMING, RESET_SUCCEEDED, RESET_FAILED, RESET_DISABLED };
enum reset_scope { SCOPE_UNKNOWN, SCOPE_RING, SCOPE_BLOCK, SCOPE_GPU };

/* One report, or a run of repeats. The details are from the first. */
struct kernel_event {
	enum kernel_event_kind kind;
	size_t line, count;
	size_t order, boot; /* These count up with time. */
	size_t stage; /* How many timeouts and steps of a reset the card has had. */
	char gpu[LOG_GPU_MAX], time[LOG_TIME_MAX];
	double seconds, last_seconds; /* As in struct kernel_line. */
	struct culprit culprit;

	struct page_fault fault;
	uint64_t lowest, highest; /* Of the faults' addresses. */
	bool from_program; /* RADV or ROCm reported it. */

	char ring[32]; /* The ring that timed out, had a per-ring reset, or is named by the message. */
	int64_t signaled, emitted;
	bool soft_recovered;

	enum reset_result result;
	enum reset_scope scope;
	int64_t source; /* enum AMDGPU_RESET_SRCS */
	char block[32], method[8];
	bool vram_lost, wedged;

	const struct topic *topic; /* Of a KERNEL_MESSAGE. */
	char quote[EVENT_QUOTES_MAX][200]; /* The first of each of its different messages. */
	size_t quote_count;
};

struct kernel_log {
	struct kernel_event *event; /* Oldest first. */
	size_t count, capacity;
	size_t dropped; /* The oldest, beyond KERNEL_EVENTS_MAX. */
	size_t damaged_line; /* The first with a truncated number; 0 if none. */
	char kernel[96]; /* Its release, if the log has a boot and all its boots agree. */
	bool names_driver; /* Some line is from the driver. */
};

void kernel_log_parse(const char *text, struct kernel_log *log);
void kernel_log_clear(struct kernel_log *log);
/* The event's `kind` in JSON. */
const char *kernel_event_key(const struct kernel_event *event);
/* What asked for a reset: "a job's timeout". NULL if the log does not say. */
const char *kernel_reset_source(const struct kernel_event *event);
/* The `events` array. */
struct json_object *kernel_log_to_json(const struct kernel_log *log);
