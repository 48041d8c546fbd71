/* A process that puts the machine into a harmful state on its owner's behalf, and takes it out again whatever becomes
 * of the owner: when asked, when the owner dies or is stopped, and at the latest when a time limit is up.
 *
 * The guardian does both steps itself. Were the owner to do the first, it could be stopped just before, and go on after
 * its guardian had given up. If the guardian is the one that dies, the owner does the second. */
#pragma once
#include <sys/types.h>

#include "base/error.h"
#include "base/host.h"

struct guardian_duty {
	/* These run in a fork of a process that may have threads, so they must take no lock. leave() follows even an
	 * enter() that failed, and may run again. */
	int (*enter)(void *context);
	int (*leave)(void *context);
	void *context;
	int64_t limit_ns;
	int lock_file; /* Of the host. Guardians with the same file take turns, by locking it. */
	int64_t patience_ns; /* How long to wait for a turn. */
};

struct guardian {
	struct host *host;
	struct guardian_duty duty;
	pid_t pid;
	int socket;
	int64_t entered_ns; /* On CLOCK_MONOTONIC, just before enter(). */
};

struct guardian_outcome {
	int enter_status; /* -EBUSY if its turn did not come; -ECHILD if there was no guardian to try it. */
	int leave_status;
	int64_t held_ns;
};

/* True once enter() has succeeded. Call guardian_finish() either way. */
bool guardian_start(struct guardian *guardian, struct host *host, const struct guardian_duty *duty);
/* If this is true, the state has lasted without a break since guardian_start(). */
bool guardian_holds(const struct guardian *guardian);
/* Returns once leave() has run, or was not needed. */
struct guardian_outcome guardian_finish(struct guardian *guardian);

/* Waits for a turn as a guardian does, until the file is closed. False if it did not come. */
bool guardian_take_turn(struct host *host, int lock_file, int64_t patience_ns);
