/* A helper process that halts the waves and guarantees that they resume: on request, when its owner dies or is stopped,
 * or on a timeout. It does both steps itself, because an owner that did the halt could be stopped just before it, and
 * then halt after the guardian had timed out. If the guardian dies, the owner resumes the waves. */
#pragma once
#include <sys/types.h>

#include "base/host.h"

struct guardian_duty {
	/* These run in a fork of a multithreaded process, so they must take no lock. leave() runs even after a failed
	 * enter(), and may run more than once. */
	int (*enter)(void *context);
	int (*leave)(void *context);
	void *context;
	int64_t limit_ns;
	int lock_fd; /* A host fd. Guardians serialize by locking it. */
	int64_t lock_timeout_ns; /* How long to wait for the lock. */
	/* Repeats leave() for a while, for what was out of its reach. It runs once after leave(); may be NULL. */
	int (*follow_up)(void *context);
};

struct guardian {
	struct host *host;
	struct guardian_duty duty;
	pid_t pid;
	int socket;
	int64_t entered_ns; /* On CLOCK_MONOTONIC, just before enter(). */
};

struct guardian_outcome {
	int enter_status; /* -EBUSY if the lock timed out; -ECHILD if the guardian did not start. */
	int leave_status;
	int64_t held_ns;
};

/* True once enter() has succeeded. Call guardian_finish() either way. */
bool guardian_start(struct guardian *guardian, struct host *host, const struct guardian_duty *duty);
/* True if the state has held continuously since guardian_start(). */
bool guardian_holds(const struct guardian *guardian);
/* Returns once leave() and follow_up() have run, or were not needed. */
struct guardian_outcome guardian_finish(struct guardian *guardian);

/* Takes the guardians' lock, held until the fd is closed. False on timeout. */
bool guardian_lock(struct host *host, int lock_fd, int64_t lock_timeout_ns);
