/* A card's compute partitions, as seen in its rows. */
#pragma once
#include "metric/card.h"

#define PARTITIONS_MAX 8 /* MAX_XCP in the driver. */

/* Details of a reading, which a log keeps as facts. */
#define DETAIL_PARTITION_MODE "partition.mode"
#define DETAIL_PARTITION_MEMORY_MODE "partition.memory_mode"
#define DETAIL_PARTITION_NODE "partition%u.node"

static inline enum metric_id partition_busy_id(unsigned index)
{
	return (enum metric_id)(METRIC_PARTITION0_BUSY + index);
}

/* 0 for a card that cannot be partitioned, and if it is unknown. */
unsigned partition_count(const struct row *row);
/* The busiest partition's load, or the card's if higher. A limit of the card throttles each partition. */
double partition_highest_pct(const struct row *row, double card_pct);
/* These two are NULL if unknown, and `card` may be NULL. */
const char *partition_mode(const struct row *row, const struct card *card);
const char *partition_node(const struct row *row, const struct card *card, unsigned index);
