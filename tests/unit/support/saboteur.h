/* Stands between a command and its host: lists the calls of one run, and fails a chosen one in the next. */
#pragma once
#include "base/host.h"

/* A call is known by what it does and by its turn among its like, so that it is found again if others come or go. */
struct host_call {
	char what[HOST_PATH_MAX + 32]; /* "read /sys/..." */
	unsigned turn; /* From 1. */
};

struct sabotage {
	struct host_call call;
	int error; /* A negative errno. With 0 a read finds nothing, and any other call gives EIO. */
	bool lasting; /* Its like fail from then on. */
};

/* For one host at a time. `sabotage` may be NULL. */
void saboteur_attach(struct host *host, const struct sabotage *sabotage);
bool saboteur_has_struck(void);
/* Each kind of call since saboteur_attach(), with its last turn. Free the result. */
struct host_call *saboteur_calls(size_t *count);
