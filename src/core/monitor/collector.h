/* The task that ends each interval: it finishes the rows, timestamps them, and keeps them in a bounded queue. */
#pragma once
#include "core/monitor/row_builder.h"

struct collector;

/* `builders` must outlive it. It gathers at least every `gather_period_ns`. */
int collector_new(struct timebase *time, struct row_builder *const *builders, size_t count, int64_t gather_period_ns,
		  struct collector **out, struct error *err);
void collector_free(struct collector *collector);

/* Intervals end at the times of `rows`; the first begins at `begin_ns`. */
int collector_start(struct collector *collector, int64_t begin_ns, struct ticks rows, struct error *err);
/* The open interval ends at the first time of `rows` after its origin. */
void collector_set_ticks(struct collector *collector, struct ticks rows);
void collector_stop(struct collector *collector);
/* After the stop: the rows up to `end_ns`; with `short_row`, also the unfinished one. */
void collector_finish(struct collector *collector, int64_t end_ns, bool short_row);

/* Like the functions of the same names in monitor.h. */
int collector_fd(const struct collector *collector);
struct row *collector_take(struct collector *collector);
void collector_add_marker(struct collector *collector, const char *words);
