/* Every process of the machine, and which of its fds are DRM nodes. Scanning all fds each time would cost more than the
 * rest of wavetop together, so changed processes are rescanned at once and the rest round-robin. */
#pragma once
#include "core/device/gpu.h"
#include "core/jobs/cgroup.h"

#define NO_CARD (-1)

/* An fd of a DRM node. */
struct handle {
	int fd;
	int node_card; /* The card that has a node of that name, or NO_CARD. */
	/* Set by the table's user; zero in a new handle. */
	enum { HANDLE_NEW, HANDLE_CLIENT, HANDLE_NO_FDINFO, HANDLE_FOREIGN } kind;
	size_t card;
	uint64_t client;
	int64_t read_ns;
};

struct pid_entry {
	int pid;
	int parent; /* -1 until it has been read. */
	bool gone, unreadable;
	bool has_no_fds; /* A kernel thread, a zombie, or one that is exiting. */
	bool followed;
	bool holds_kfd;
	int64_t fd_count; /* At the last fd scan. */
	int64_t first_seen_ns, fds_scanned_ns, next_scan_ns;
	uint64_t current_in; /* The last update in which its handles were known to be complete. */
	bool was_current; /* They were complete in the previous update. */
	struct handle *handle;
	size_t handle_count;
};

struct pid_table {
	struct host *host;
	const struct gpu_list *gpus;
	struct pid_entry *entry; /* By pid. */
	size_t count;
	uint64_t updates;
	int error; /* From listing /proc. */
	int followed_pid;
	struct cgroup followed_cgroup; /* If it has a path. */

	int64_t now_ns;
	bool kernel_counts; /* From Linux 6.2, the size of /proc/PID/fd is the number of fds. */
	size_t next_to_count, next_to_sweep;
	double sweep_credit;
};

void pid_table_update(struct pid_table *pid_table);
void pid_table_follow(struct pid_table *pid_table, int pid);
/* Whether the fd is a DRM node now. If so, sets handle->node_card. */
bool pid_table_check_handle(const struct pid_table *pid_table, int pid, struct handle *handle);
/* NULL if there is no such process. */
const struct pid_entry *pid_table_find(const struct pid_table *pid_table, int pid);
void pid_table_clear(struct pid_table *pid_table);
