/* A simulated file is open under a real descriptor for /dev/null, which keeps its number taken. The calls that sampling
 * makes go to that as well, so that each costs a system call. */
#include "preload.h"

#include <amdgpu_drm.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

#define DESCRIPTORS_MAX 4096

static struct descriptor {
	char *path; /* NULL if it is not simulated. */
	int inner, flags;
	off_t position;
} descriptors[DESCRIPTORS_MAX];

static struct host_bar bars[SIM_CARDS_MAX];

#define LAST_ARGUMENT(type, after) \
	({ \
		va_list arguments; \
		va_start(arguments, after); \
		type value = va_arg(arguments, type); \
		va_end(arguments); \
		value; \
	})

static struct descriptor *find(int fd)
{
	return fd >= 0 && fd < DESCRIPTORS_MAX && descriptors[fd].path ? &descriptors[fd] : NULL;
}

EXPORT int open(const char *path, int flags, ...)
{
	if (!is_simulated(path))
		return REAL(open)(path, flags, flags & (O_CREAT | O_TMPFILE) ? LAST_ARGUMENT(mode_t, flags) : 0);

	int inner = HOST_CALL(machine, open, path, flags & O_ACCMODE);

	if (inner < 0)
		return (int)to_errno(inner);

	int fd = REAL(open)("/dev/null", O_RDWR | O_CLOEXEC);

	if (fd < 0 || fd >= DESCRIPTORS_MAX)
		abort();
	descriptors[fd] = (struct descriptor){ .path = memory_strdup(path), .inner = inner, .flags = flags };
	return fd;
}
ALIAS(open, open64);
ALIAS(open, __open_2);
ALIAS(open, __open64_2);

EXPORT int close(int fd)
{
	struct descriptor *descriptor = find(fd);

	if (descriptor) {
		HOST_CALL(machine, close, descriptor->inner);
		free(descriptor->path);
		descriptor->path = NULL;
	}
	return REAL(close)(fd);
}

EXPORT int fcntl(int fd, int command, ...)
{
	const struct descriptor *descriptor = find(fd);

	if (descriptor && (command == F_DUPFD || command == F_DUPFD_CLOEXEC))
		return open(descriptor->path, descriptor->flags);
	return REAL(fcntl)(fd, command, LAST_ARGUMENT(void *, command));
}
ALIAS(fcntl, fcntl64);

EXPORT ssize_t pread(int fd, void *buffer, size_t size, off_t offset)
{
	const struct descriptor *descriptor = find(fd);
	ssize_t got = REAL(pread)(fd, buffer, size, descriptor ? 0 : offset);

	if (!descriptor)
		return got;
	if (text_ends_with(descriptor->path, "/amdgpu_regs2"))
		note_register_read("debugfs", (uint32_t)offset / 4, (uint32_t)size / 4);
	return to_errno(HOST_CALL(machine, pread, descriptor->inner, buffer, size, (uint64_t)offset));
}
ALIAS(pread, pread64);
ALIAS(pread, __pread_chk);
ALIAS(pread, __pread64_chk);

EXPORT ssize_t read(int fd, void *buffer, size_t size)
{
	struct descriptor *descriptor = find(fd);

	if (!descriptor)
		return REAL(read)(fd, buffer, size);

	ssize_t got = pread(fd, buffer, size, descriptor->position);

	descriptor->position += MAX(got, 0);
	return got;
}
ALIAS(read, __read_chk);

EXPORT ssize_t pwrite(int fd, const void *buffer, size_t size, off_t offset)
{
	const struct descriptor *descriptor = find(fd);

	if (!descriptor)
		return REAL(pwrite)(fd, buffer, size, offset);
	return to_errno(HOST_CALL(machine, pwrite, descriptor->inner, buffer, size, (uint64_t)offset));
}
ALIAS(pwrite, pwrite64);

EXPORT ssize_t write(int fd, const void *buffer, size_t size)
{
	return find(fd) ? pwrite(fd, buffer, size, find(fd)->position) : REAL(write)(fd, buffer, size);
}

EXPORT int ioctl(int fd, unsigned long request, ...)
{
	void *argument = LAST_ARGUMENT(void *, request);
	const struct descriptor *descriptor = find(fd);
	const struct drm_amdgpu_info *info = argument;
	int ret = REAL(ioctl)(fd, request, argument);

	if (!descriptor)
		return ret;
	ret = HOST_CALL(machine, ioctl, descriptor->inner, request, argument);
	if (ret == 0 && request == DRM_IOCTL_AMDGPU_INFO && info->query == AMDGPU_INFO_READ_MMR_REG)
		note_register_read("ioctl", info->read_mmr_reg.dword_offset, info->read_mmr_reg.count);
	return (int)to_errno(ret);
}

EXPORT int fstat(int fd, struct stat *info)
{
	return find(fd) ? stat(find(fd)->path, info) : REAL(fstat)(fd, info);
}
ALIAS(fstat, fstat64);

/* Only /sys/bus/pci/devices/SLOT/resourceN can be mapped. */
EXPORT void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	if (!find(fd))
		return REAL(mmap)(address, size, protection, flags, fd, offset);

	const char *path = text_after(find(fd)->path, "/sys/bus/pci/devices/");
	const char *name = path ? strstr(path, "/resource") : NULL;
	struct host_bar *bar = bars;
	char slot[PCI_SLOT_MAX];

	while (bar < bars + ARRAY_SIZE(bars) && bar->words)
		bar++;
	if (!name || bar == bars + ARRAY_SIZE(bars) || protection & PROT_WRITE) {
		errno = ENODEV;
		return MAP_FAILED;
	}
	text_format(slot, sizeof(slot), "%.*s", (int)(name - path), path);
	if (to_errno(HOST_CALL(machine, map_bar, slot, name[strlen("/resource")] - '0', bar)))
		return MAP_FAILED;
	return (char *)bar->words + offset;
}
ALIAS(mmap, mmap64);

EXPORT int munmap(void *address, size_t size)
{
	for (struct host_bar *bar = bars; bar < bars + ARRAY_SIZE(bars); bar++) {
		if (address && address == bar->words) {
			HOST_CALL(machine, unmap_bar, bar);
			return 0;
		}
	}
	return REAL(munmap)(address, size);
}
