/* Every process of the machine, and which of its descriptors are DRM nodes. Reading all descriptors each time would
 * cost more than the rest of wavetop together, so this looks where something has changed, and at the rest in turn. */
#pragma once
#include "core/device/gpu.h"

#define NO_CARD (-1)

/* A descriptor of a DRM node. */
struct handle {
	int fd;
	int node_card; /* The card that has a node of that name, or NO_CARD. */
	/* Left to the user of the roster; zero in a new handle. */
	enum { HANDLE_NEW, HANDLE_CLIENT, HANDLE_SILENT, HANDLE_FOREIGN } kind;
	size_t card;
	uint64_t client;
	int64_t read_ns;
};

struct member {
	int pid;
	int parent; /* -1 until it has been read. */
	bool gone, unreadable;
	bool hollow; /* A kernel thread or a zombie: it has no descriptors. */
	bool followed;
	bool holds_kfd;
	int64_t descriptors; /* At the last look. */
	int64_t born_ns, looked_ns, rests_until_ns;
	uint64_t current_in; /* The last update in which its handles were known to be complete. */
	bool was_current; /* They were so in the update before this one. */
	struct handle *handle;
	size_t handle_count;
};

struct roster {
	struct host *host;
	const struct gpu_list *gpus;
	struct member *member; /* By pid. */
	size_t count;
	uint64_t updates;
	int error; /* From listing /proc. */
	int followed_pid;

	int64_t now_ns;
	bool kernel_counts; /* From Linux 6.2, the size of /proc/PID/fd is the number of descriptors. */
	size_t next_to_count, next_to_sweep;
	double sweep_credit;
};

void roster_update(struct roster *roster);
void roster_follow(struct roster *roster, int pid);
/* Whether the descriptor is a DRM node now. If so, sets handle->node_card. */
bool roster_check_handle(const struct roster *roster, int pid, struct handle *handle);
/* NULL if there is no such process. */
const struct member *roster_find(const struct roster *roster, int pid);
void roster_clear(struct roster *roster);
