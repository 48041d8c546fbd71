/* The DRM clients behind the pid table's handles: each is read once per scan, however many fds share it. */
#pragma once
#include "core/processes/pid_table.h"
#include "decode/fdinfo.h"

struct client {
	size_t card;
	struct fdinfo info;
	double engine_pct[ENGINE_COUNT]; /* Since the previous scan; NAN if unknown. */
	uint64_t read_in; /* pid_table->updates at its last read. */
	int64_t read_ns;
	struct high_water {
		uint64_t ns;
		int64_t at_ns;
	} highest[ENGINE_COUNT];
};

struct clients {
	struct client *client;
	size_t count, capacity;
	int64_t scanned_ns;
};

/* Classifies each handle, drops those that were closed, and reads the clients. */
void clients_update(struct clients *clients, struct pid_table *pid_table);
/* Like an update in which no counter has changed. */
void clients_pass(struct clients *clients, int64_t now_ns);
/* NULL unless the handle is of the kind HANDLE_CLIENT. */
const struct client *clients_find(const struct clients *clients, const struct handle *handle);
void clients_clear(struct clients *clients);
