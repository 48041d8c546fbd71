/* What one line of the kernel's log adds to the report of a page fault, a timeout or a reset (gmc_v6_0.c to
 * gmc_v12_1.c, amdgpu_job.c, amdgpu_device.c, amdgpu_ip.c). For kernel_log.c. */
#pragma once
#include "decode/hang/kernel_log.h"

/* The parts of a report, in the order that the kernel prints them. */
enum kernel_part {
	PART_FAULT,
	PART_TIMEOUT,
	PART_PROCESS,
	PART_ADDRESS,
	PART_STATUS,
	PART_CLIENT,
	PART_PERMISSIONS,
	PART_ACCESS,
	PART_RESET_BEGIN,
	PART_METHOD,
	PART_VRAM_LOST,
	PART_RESET_END,
	PART_WEDGED,
	PART_COUNT
};

/* Whether the line has that part. If so, fills in `event`, and sets *damaged if a number is truncated. */
bool kernel_line_read(const struct kernel_line *line, enum kernel_part part, struct kernel_event *event, bool *damaged);
