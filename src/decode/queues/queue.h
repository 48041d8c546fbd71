/* A queue that a program fills without the kernel: ROCm's, through KFD, or amdgpu's own. Numbers may be UNKNOWN. */
#pragma once
#include "decode/packets/walk.h"
#include "decode/waves/wave.h"

#define USER_QUEUES_MAX 4096
#define QUEUE_NAME_MAX 128

struct json_object;

enum queue_driver { QUEUE_KFD, QUEUE_KGD, QUEUE_DRIVER_COUNT };
/* As AMDGPU_HW_IP_*. */
enum queue_engine { QUEUE_GRAPHICS, QUEUE_COMPUTE, QUEUE_DMA, QUEUE_ENGINE_COUNT };
/* umr's: "kfd" and "kgd"; "gfx", "compute" and "sdma". */
extern const char *const queue_driver_names[QUEUE_DRIVER_COUNT], *const queue_engine_names[QUEUE_ENGINE_COUNT];

struct user_queue {
	enum queue_driver driver;
	enum queue_engine engine;
	int pid;
	char name[32];
	int64_t id;
	int64_t client; /* Of amdgpu's: fdinfo's drm-client-id. */
	uint64_t gpu_id; /* Of KFD's. */
	uint64_t root; /* Of its process's page tables; 0 if unknown. */

	uint64_t descriptor; /* The MQD's own address, in VMID 0. */
	bool described; /* The MQD is complete. */
	bool aql;
	uint64_t base, bytes;
	uint64_t read_index_at, write_index_at;
	uint64_t fence_at; /* Of amdgpu's, in VMID 0. */

	/* While it is on the hardware. Only KFD's have a pipe and a slot. */
	int64_t vmid, pipe, slot;
	unsigned xcc;

	/* From the queue's creation, in AQL packets or else in words. Fetching runs ahead of the finished jobs. */
	int64_t read_index, write_index, finished_index;
};

/* A zeroed one is empty. */
struct user_queues {
	struct user_queue *queue;
	size_t count, capacity;
};

/* Appends one, of which nothing else is known. */
struct user_queue *user_queues_add(struct user_queues *queues, enum queue_driver driver, enum queue_engine engine,
				   int pid);
void user_queues_clear(struct user_queues *queues);

/* "queue 0 of python3, pid 41870". Returns `out`. */
char *user_queue_name(char out[QUEUE_NAME_MAX], const struct user_queue *queue);
/* Packets or words that are not known to be finished. */
int64_t user_queue_pending(const struct user_queue *queue);

static inline bool user_queue_has_work(const struct user_queue *queue)
{
	return user_queue_pending(queue) > 0;
}

/* Sets the indices. For a queue without a VMID, `memory` is asked for the last. The message lacks the queue's name. */
int user_queue_read_position(struct user_queue *queue, const struct vm_reader *memory, struct error *err);
/* The unfinished packets of a PM4 or DMA queue whose position is read, at depth 1. */
void user_queue_walk_pending(const struct user_queue *queue, const struct asic *asic, const struct vm_reader *memory,
			     const struct packet_visitor *visitor);

static inline unsigned user_queue_vmid(const struct user_queue *queue)
{
	return queue->vmid == UNKNOWN ? VMID_COUNT - 1 : (unsigned)queue->vmid;
}

struct json_object *user_queue_to_json(const struct user_queue *queue);
void user_queues_add_json(struct user_queues *queues, struct json_object *object);
