/* The metrics that can be named without a GPU. */
#pragma once
#include "asicdb/asicdb.h"
#include "metric/columns.h"

/* The metric table, then with `bits` the sampled bits, by register, of the chip `only` or else of every chip. */
struct columns *known_metrics_list(bool bits, const struct asic_chip *only);
