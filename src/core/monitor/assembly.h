/* Makes one card's rows out of its samples and its readings. One thread at a time. */
#pragma once
#include "core/monitor/probe.h"

struct assembly_setup {
	const struct columns *columns; /* The readings' columns begin with these. */
	const struct gpu *gpu;
	const struct plan *plan;
	struct sampler *sampler; /* NULL if no register is read. */
	struct probe *probe;
	int rate_hz;
};

struct assembly;

struct assembly *assembly_new(const struct assembly_setup *setup);
void assembly_free(struct assembly *assembly);

/* Takes in what has come for the interval that began at `begin_ns`, up to `until_ns`. */
void assembly_gather(struct assembly *assembly, int64_t begin_ns, int64_t until_ns);
/* The interval's row, without its Unix time. `on_time` is false after the whole process was held up. */
struct row *assembly_finish(struct assembly *assembly, int64_t begin_ns, int64_t end_ns, bool on_time);
