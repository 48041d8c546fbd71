/* A live card's ROCm queues, through KFD's debugfs and sysfs. Needs root. */
#pragma once
#include "core/memory/gpu_memory.h"
#include "decode/shaders/aql.h"

/* Zeroed, it matches all queues. */
struct queue_choice {
	int pid;
	char name[16]; /* As in /proc/PID/comm. */
	bool by_id;
	unsigned id;
};

/* umr's form: kfd,comm=NAME,queue=N or kfd,pid=PID,queue=N */
int queue_choice_parse(const char *text, struct queue_choice *choice, struct error *err);

/* Lists the card's matching AQL queues without touching the hardware. If none match, `queues` is empty and the error
 * lists the existing ones, or names the missing kernel interface. */
int user_queues_find(const struct gpu *gpu, const struct queue_choice *choice, struct kfd_queues *queues,
		     struct error *err);
/* Finds which queues are mapped to the hardware now, and their VMIDs. */
int user_queues_locate(const struct gpu *gpu, struct registers *registers, struct kfd_queues *queues,
		       struct error *err);
/* aql_add_queue() for a queue that has a VMID. */
int user_queue_read(const struct gpu *gpu, struct gpu_memory *memory, const struct kfd_queue *queue,
		    struct shader_map *map, int64_t *head, struct error *err);

#define QUEUE_NAME_MAX 96
/* "queue 0 of python3, pid 41870". Returns `out`. */
char *user_queue_name(char out[QUEUE_NAME_MAX], const struct kfd_queue *queue);
