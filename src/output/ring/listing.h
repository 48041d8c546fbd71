/* Rings and packets as text. */
#pragma once
#include "decode/packets/ring.h"

/* A line for each ring, with its pointers, its fences and its state. */
void ring_print_table(FILE *stream, const struct ring_capture *rings, size_t count);
/* Its packets. With `brief`, one line each; else also each register write and each word that has a name. */
void ring_print_packets(FILE *stream, const struct ring_capture *ring, const struct asic *asic, enum ring_extent extent,
			bool brief);
