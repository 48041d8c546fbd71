/* Queue descriptors (MQDs): ROCm's from the text of debugfs kfd/mqds, and amdgpu's from memory. */
#pragma once
#include "decode/queues/queue.h"

#define MQD_WORDS 512

/* Appends each process's queues together, the newest first, without ids or names. The descriptors are read as those of
 * generation `gfx_major`. Malformed lines are skipped. */
void kfd_parse_mqds(const char *text, int gfx_major, struct user_queues *queues);
/* For a queue of amdgpu's whose engine is known. */
void kgd_parse_mqd(const uint32_t words[MQD_WORDS], const struct asic_chip *chip, struct user_queue *queue);
