/* What one line of the kernel's log adds to a report. For kernel_log.c. */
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
	PART_RESET_BEGIN,
	PART_VRAM_LOST,
	PART_RESET_END,
	PART_COUNT
};

/* A line joined with the next, in case it was wrapped. A match must start in the first. */
struct kernel_line {
	char text[2 * HANG_LINE_MAX];
	size_t own;
};

void kernel_line_take(struct kernel_line *line, const char *text);
/* Whether the line has that part. If so, fills in `event`, and sets *damaged if a number is truncated. */
bool kernel_line_read(const struct kernel_line *line, enum kernel_part part, struct kernel_event *event, bool *damaged);
/* Sets the event's `gpu` and `time` from the line's prefix. */
void kernel_line_origin(const struct kernel_line *line, struct kernel_event *event);
