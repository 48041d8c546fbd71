/* A live card's user queues, ROCm's and amdgpu's. Needs root. */
#pragma once
#include "core/memory/gpu_memory.h"
#include "decode/queues/aql.h"

/* Zeroed, it matches all queues. */
struct queue_choice {
	unsigned drivers, engines; /* A bit for each enum queue_driver and enum queue_engine; 0 for any. */
	int pid;
	char name[16]; /* As in /proc/PID/comm. */
	bool by_id, by_client;
	unsigned id, client;
};

/* umr's form: any of kfd or kgd, comm=NAME, pid=PID, client=ID, type=TYPE and queue=N, between commas. */
int queue_choice_parse(const char *text, struct queue_choice *choice, struct error *err);

/* Lists the card's matching queues without touching the hardware. If none match, `queues` is empty and the error lists
 * the existing ones, or names the missing kernel interface. */
int user_queues_find(const struct gpu *gpu, const struct queue_choice *choice, struct user_queues *queues,
		     struct error *err);
/* Finds the queues' VMIDs, and reads the descriptors of amdgpu's. A process may be in several VMIDs: those in the mask
 * `preferred_vmids` are tried first. */
int user_queues_locate(const struct gpu *gpu, struct registers *registers, uint32_t preferred_vmids,
		       struct user_queues *queues, struct error *err);
/* All queues; having none is no error. With `registers` they are also located, and their positions read if possible. */
int user_queues_list(const struct gpu *gpu, struct registers *registers, struct user_queues *queues, struct error *err);

/* Reads a located queue's memory, whether or not the queue has a VMID. */
struct queue_memory {
	struct vm_reader reader; /* Refers to this struct, which must not move. */
	const struct gpu *gpu;
	const struct user_queue *queue;
	struct gpu_memory *memory;
	int fd;
};

void queue_memory_open(struct queue_memory *from, const struct gpu *gpu, struct registers *registers,
		       const struct user_queue *queue);
void queue_memory_close(struct queue_memory *from);

/* Reads a located queue's position and, if it has a VMID, adds the shaders that it starts. *head is as from
 * aql_add_queue(). The message lacks the queue's name. */
int user_queue_read(const struct gpu *gpu, struct registers *registers, struct user_queue *queue,
		    struct shader_map *map, int64_t *head, struct error *err);

/* A located PM4 or DMA queue. */
struct live_queue {
	const struct gpu *gpu;
	struct registers *registers;
	const struct user_queue *queue;
};

/* The unfinished packets of a struct live_queue, as it stands now. A failure is a PACKET_FAULT. */
void live_queue_walk(const void *live_queue, const struct packet_visitor *visitor);
