/* Splits pasted text into the kernel's messages, also where its newlines were lost, and reads their prefixes. */
#pragma once
#include "decode/hang/fault.h"

#define LOG_GPU_MAX 20
#define LOG_TIME_MAX 48

/* One message of the text. */
struct log_span {
	const char *start, *end;
	size_t line;
};

/* Start with { .end = text, .line = 1 }. False after the last message. */
bool log_span_next(struct log_span *span);

/* A message joined with the next line, in case it was wrapped. A match must start in the first. */
struct kernel_line {
	char text[2 * HANG_LINE_MAX];
	size_t own, body; /* Where the first ends, and where its prefixes end. */
	bool from_driver; /* It names amdgpu, DRM, Mesa or ROCm. */
	bool from_other; /* It is from another driver's device, or from a program other than Mesa or ROCm. */
	char gpu[LOG_GPU_MAX], time[LOG_TIME_MAX]; /* As the text has them. */
	double seconds; /* From an arbitrary start; NAN if it has no time. */
	int day; /* Of the month, if `seconds` counts from the start of a month; else 0. */
};

void kernel_line_take(struct kernel_line *line, const struct log_span *span);
