/* Turns one card's rows, as they come, into a row for each frame. */
#pragma once
#include "analysis/frames/source.h"

/* The row covers exactly that frame, and is valid during the call. A metric that no row in it has is unknown. */
typedef void join_receiver(void *context, size_t frame, const struct row *row);

struct join;

/* `added` must outlive the join. */
struct join *join_new(const struct frame_columns *added, const struct columns *of_log, join_receiver *receive,
		      void *context);
void join_add_row(struct join *join, const struct row *row);
/* Emits the remaining frames, and frees the join. */
void join_finish(struct join *join);
