/* The one seam between wavetop and the machine, at the level of system calls. Behind it is Linux, a saved tree of
 * files, or the simulator. Paths are absolute, as on Linux. Every call is safe on any thread, and fails with a
 * negative errno. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/timebase.h"

#define HOST_PATH_MAX 256
#define PCI_SLOT_MAX 20

/* A display or compute device on the PCI bus, of any maker. */
struct host_device {
	char slot[PCI_SLOT_MAX]; /* 0000:03:00.0; its files are in /sys/bus/pci/devices/SLOT */
	uint16_t vendor_id, device_id;
	char card_node[32], render_node[32]; /* /dev/dri/..., or empty */
	char pci_name[96]; /* From the PCI id database, or empty. */
};

struct host_stat {
	mode_t mode;
	uid_t uid;
	dev_t rdev;
	ino_t inode;
	int64_t size;
};

struct host_bar {
	const volatile uint32_t *words;
	size_t size; /* In bytes. */
	void *handle;
};

/* Called for each directory entry except "." and "..". It may call the host. Returns false to stop. */
typedef bool host_visit(void *context, const char *name);

struct host {
	const struct host_ops *ops;
	struct timebase *time;
	bool simulated; /* All that comes from this host must be labelled so. */
	bool in_process; /* The machine lives in this process's memory, so a fork gets its own copy. */
	bool saved; /* A tree of files: nothing changes, and there are no device nodes. */
};

struct host_ops {
	/* Fills up to `capacity` and returns how many. Never wakes a sleeping card. */
	int (*list_devices)(struct host *host, struct host_device *devices, int capacity);
	/* `flags` is O_RDONLY or O_RDWR. The fd is valid only with this host. */
	int (*open)(struct host *host, const char *path, int flags);
	void (*close)(struct host *host, int fd);
	ssize_t (*pread)(struct host *host, int fd, void *buffer, size_t size, uint64_t offset);
	ssize_t (*pwrite)(struct host *host, int fd, const void *buffer, size_t size, uint64_t offset);
	int (*ioctl)(struct host *host, int fd, unsigned long request, void *argument);
	int (*list)(struct host *host, const char *dir, host_visit *visit, void *context);
	/* NUL-terminates the string, and returns its length. */
	ssize_t (*readlink)(struct host *host, const char *path, char *target, size_t size);
	/* Follows links. */
	int (*stat)(struct host *host, const char *path, struct host_stat *info);
	/* Read-only. This wakes a sleeping card. */
	int (*map_bar)(struct host *host, const char *slot, int index, struct host_bar *bar);
	void (*unmap_bar)(struct host *host, struct host_bar *bar);
	/* Takes or releases an exclusive flock() without waiting: -EWOULDBLOCK if another has it. Safe after a fork. */
	int (*lock)(struct host *host, int fd, bool take);
	bool (*is_root)(struct host *host);
	void (*free)(struct host *host);
};

/* HOST_CALL(host, open, path, O_RDONLY) */
#define HOST_CALL(host, operation, ...) ((host)->ops->operation(host, ##__VA_ARGS__))

static inline int64_t host_now(struct host *host)
{
	return timebase_now(host->time);
}

/* Reads up to `size` bytes from the start of a file, and returns how many. */
ssize_t host_read_file(struct host *host, const char *path, void *buffer, size_t size);
/* DIR/NAME as a string, without trailing white space. Returns its length. */
ssize_t host_read_text(struct host *host, const char *dir, const char *name, char *text, size_t size);
/* DIR/NAME as one number, decimal or 0x...; -EBADMSG if it is anything else. */
int host_read_unsigned(struct host *host, const char *dir, const char *name, uint64_t *value);
bool host_exists(struct host *host, const char *dir, const char *name);
/* As `uname -r` gives it; empty if it is unknown. */
void host_kernel_release(struct host *host, char *release, size_t size);
