/* What the kernel logs about one card, from /dev/kmsg. It alone names the process of every hang, and shows the reset
 * of a ROCm queue. Usually needs root. */
#pragma once
#include "core/device/gpu.h"
#include "decode/hang/record.h"

#define KERNEL_MESSAGES_MAX 1024
#define KERNEL_HANGS_MAX 8

struct kernel_messages {
	const struct gpu *gpu;
	int fd; /* A negative errno if the log cannot be read. */
	struct kernel_message {
		int64_t read_ns; /* 0 for those from before the opening. */
		char *line; /* As dmesg prints it. */
	} message[KERNEL_MESSAGES_MAX]; /* A ring, which has the latest. */
	size_t total;
};

/* The hangs that the kernel has reported, each with its ring, which is empty for a ROCm queue. */
struct kernel_hangs {
	char ring[KERNEL_HANGS_MAX][32];
	size_t count;
};

void kernel_messages_open(struct kernel_messages *messages, const struct gpu *gpu);
void kernel_messages_close(struct kernel_messages *messages);

/* Takes what has been logged since the last call. Never waits. */
void kernel_messages_read(struct kernel_messages *messages, struct kernel_hangs *hangs);
/* The lines that were read at or after `from_ns`; NULL if there are none. Free the result. */
char *kernel_messages_since(const struct kernel_messages *messages, int64_t from_ns);
/* If the log cannot be read, tells the record why. */
void kernel_messages_note_absence(const struct kernel_messages *messages, struct hang_record *record);
