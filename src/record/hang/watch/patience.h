/* How old a job must be before its evidence is read: early enough to beat the kernel's timeout, and late enough to
 * leave alone the jobs of a program that has just shown how long its healthy ones are. */
#pragma once
#include "core/hang/timeouts.h"

/* Beside enum ring_kind: work that is seen only in the status registers. */
#define WORK_UNFENCED RING_KINDS

struct patience {
	struct job_timeouts timeouts;
	bool only_rocm; /* All unfenced work is ROCm's, which has no timeout. */
	struct healthy_job {
		int64_t length_ns, ended_ns;
	} healthy[WORK_UNFENCED + 1];
};

/* For that ring, or "" for unfenced work. */
unsigned patience_kind(const char *ring);
/* The shortest that the timeout can be; NEVER for none. */
int64_t patience_timeout(const struct patience *patience, unsigned kind, int64_t now_ns);
int64_t patience_read_after(const struct patience *patience, unsigned kind, int64_t now_ns);
/* A job whose evidence was read has ended with no reset. */
void patience_learn(struct patience *patience, unsigned kind, int64_t length_ns, int64_t now_ns);
