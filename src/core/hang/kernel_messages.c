/* The records are described in the kernel's Documentation/ABI/testing/dev-kmsg. */
#include "core/hang/kernel_messages.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define RECORD_BYTES_MAX 8192
#define RECORDS_AT_ONCE_MAX 65536 /* So that a flood cannot hold the caller. */
#define FIRST_USER_PRIORITY 8 /* What programs write there never has the kernel's facility. */

/* Some of the driver's lines name no device. */
static bool concerns(const struct gpu *gpu, const char *text)
{
	return strstr(text, gpu->slot) || text_after(text, "amdgpu: ") || text_after(text, "[drm");
}

/* amdgpu_job_timedout() and kfd_signal_reset_event(). The second comes once for each process that lost a queue. */
static void find_hang(const char *text, struct kernel_hangs *hangs)
{
	const char *ring = strstr(text, ": ring "), *end = ring ? strstr(ring, " timeout, ") : NULL;
	bool follows_queue = hangs->count && !*hangs->ring[hangs->count - 1];

	if (hangs->count == KERNEL_HANGS_MAX)
		return;
	if (end && end > (ring += strlen(": ring ")))
		text_format(hangs->ring[hangs->count++], sizeof(*hangs->ring), "%.*s", (int)(end - ring), ring);
	else if (strstr(text, ": Queues reset on process ") && !follows_queue)
		*hangs->ring[hangs->count++] = '\0';
}

/* The kernel writes a tab as \x09. Other control codes can stay as they are. */
static void restore_tabs(char *text)
{
	for (char *tab; (tab = strstr(text, "\\x09")); text = tab + 1) {
		*tab = '\t';
		memmove(tab + 1, tab + 4, strlen(tab + 4) + 1);
	}
}

static void add_record(struct kernel_messages *messages, char *record, int64_t read_ns, struct kernel_hangs *hangs)
{
	char *text = strchr(record, ';'), *field = record;
	uint64_t priority = strtoull(field, &field, 10);

	field = *field ? strchr(field + 1, ',') : NULL;
	if (!text || !field || priority >= FIRST_USER_PRIORITY)
		return;
	text++;
	text[strcspn(text, "\n")] = '\0';
	if (!concerns(messages->gpu, text))
		return;

	struct kernel_message *message = &messages->message[messages->total++ % KERNEL_MESSAGES_MAX];
	uint64_t us = strtoull(field + 1, NULL, 10);

	restore_tabs(text);
	free(message->line);
	message->line = memory_printf("[%5" PRIu64 ".%06" PRIu64 "] %s\n", us / 1000000, us % 1000000, text);
	message->read_ns = read_ns;
	if (strstr(text, messages->gpu->slot))
		find_hang(text, hangs);
}

static void read_records(struct kernel_messages *messages, int64_t read_ns, struct kernel_hangs *hangs)
{
	char record[RECORD_BYTES_MAX + 1];

	hangs->count = 0;
	for (int i = 0; messages->fd >= 0 && i < RECORDS_AT_ONCE_MAX; i++) {
		ssize_t got = HOST_CALL(messages->gpu->host, pread, messages->fd, record, RECORD_BYTES_MAX, 0);

		if (got == -EPIPE) /* Some were overwritten. */
			continue;
		if (got == -EAGAIN || got == -EINTR)
			return;
		/* The log never ends, but a container may have /dev/null or its console in that place. */
		if (got <= 0) {
			HOST_CALL(messages->gpu->host, close, messages->fd);
			messages->fd = got ? (int)got : -ENODATA;
			return;
		}
		record[got] = '\0';
		add_record(messages, record, read_ns, hangs);
	}
}

void kernel_messages_open(struct kernel_messages *messages, const struct gpu *gpu)
{
	struct kernel_hangs earlier;

	memset(messages, 0, sizeof(*messages));
	messages->gpu = gpu;
	messages->fd = HOST_CALL(gpu->host, open, "/dev/kmsg", O_RDONLY | O_NONBLOCK);
	read_records(messages, 0, &earlier);
}

void kernel_messages_close(struct kernel_messages *messages)
{
	if (messages->fd >= 0)
		HOST_CALL(messages->gpu->host, close, messages->fd);
	for (size_t i = 0; i < KERNEL_MESSAGES_MAX; i++)
		free(messages->message[i].line);
}

void kernel_messages_read(struct kernel_messages *messages, struct kernel_hangs *hangs)
{
	read_records(messages, host_now(messages->gpu->host), hangs);
}

char *kernel_messages_since(const struct kernel_messages *messages, int64_t from_ns)
{
	char *text = NULL;
	size_t size = 0;
	FILE *stream = open_memstream(&text, &size);

	if (!stream)
		return NULL;
	for (size_t i = messages->total - MIN(messages->total, KERNEL_MESSAGES_MAX); i < messages->total; i++)
		if (messages->message[i % KERNEL_MESSAGES_MAX].read_ns >= from_ns)
			fputs(messages->message[i % KERNEL_MESSAGES_MAX].line, stream);
	fclose(stream);
	if (size)
		return text;
	free(text);
	return NULL;
}

void kernel_messages_note_absence(const struct kernel_messages *messages, struct hang_record *record)
{
	if (messages->fd < 0)
		hang_record_note(record, "no kernel messages: /dev/kmsg: %s: save `sudo dmesg` too",
				 strerror(-messages->fd));
}
