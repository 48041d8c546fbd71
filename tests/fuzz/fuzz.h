/* What fuzz targets share. docs/fuzzing.md describes them. */
#pragma once
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike a bare abort(), the finding names the promise that was broken. */
#define FAIL_IF(condition) ((condition) ? (fprintf(stderr, "%s: %s\n", __FILE__, #condition), abort()) : (void)0)

/* The input with a NUL added. Valid until the next call. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
	static char *text;

	free(text);
	return text = memcpy(memory_new(size + 1, 1), data, size);
}

/* The path of a file that holds these bytes until the next call. */
static inline char *fuzz_file(const void *data, size_t size)
{
	static char path[32];
	static int fd = -1;

	if (fd < 0)
		fd = memfd_create("input", MFD_CLOEXEC);
	FAIL_IF(ftruncate(fd, 0) || pwrite(fd, data, size, 0) != (ssize_t)size);
	return text_format(path, sizeof(path), "/proc/self/fd/%d", fd);
}

/* A folder in $TMPDIR that is the same for the life of the process. */
static inline char *fuzz_folder(void)
{
	static char *path;

	FAIL_IF(!path && !mkdtemp(path = memory_printf("%s/wavetop-fuzz-XXXXXX", getenv("TMPDIR") ?: "/tmp")));
	return path;
}

struct fuzz_memory {
	const uint8_t *data;
	size_t size;
};

/* For a struct vm_reader: every VMID has these bytes at address 0, and nothing else. */
static inline size_t fuzz_read_memory(void *context, unsigned vmid, uint64_t address, void *out, size_t size,
				      struct error *err)
{
	const struct fuzz_memory *memory = context;
	size_t got = address < memory->size ? MIN(size, memory->size - address) : 0;

	if (got)
		memcpy(out, memory->data + address, got);
	error_format(err, -1, "VMID %u ends here", vmid);
	return got;
}

static inline int fuzz_run(struct host *host, char **argv)
{
	int argc = 0;

	while (argv[argc])
		argc++;
	return cli_run(argc, argv, host);
}

/* Runs a command, and returns its exit status. */
#define FUZZ_RUN(host, ...) fuzz_run(host, (char *[]){ "wavetop", __VA_ARGS__, NULL })
