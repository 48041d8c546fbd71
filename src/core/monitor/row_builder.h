/* Makes one card's rows out of its samples and its readings. One thread at a time. */
#pragma once
#include "core/monitor/sensor_task.h"

struct row_builder_setup {
	const struct columns *columns; /* The readings' columns begin with these. */
	const struct gpu *gpu;
	const struct plan *plan;
	struct sampler *sampler; /* NULL if no register is read. */
	struct sensor_task *sensor_task;
	int rate_hz;
	bool averages_processes; /* Else a row has its last scan. */
};

struct row_builder;

struct row_builder *row_builder_new(const struct row_builder_setup *setup);
void row_builder_free(struct row_builder *builder);

/* Consumes the samples and readings of the interval that began at `begin_ns`, up to `until_ns`. */
void row_builder_gather(struct row_builder *builder, int64_t begin_ns, int64_t until_ns);
/* The interval's row, without its Unix time. `on_time` is false after the whole process was stalled. */
struct row *row_builder_finish(struct row_builder *builder, int64_t begin_ns, int64_t end_ns, bool on_time);
