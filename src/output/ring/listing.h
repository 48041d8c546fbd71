/* Rings and packets as text. */
#pragma once
#include "decode/packets/ring.h"

/* A line for each ring, with its pointers, its fences and its state. */
void ring_print_table(FILE *stream, const struct ring_capture *rings, size_t count);
/* The end of such a line: "3 pending, none ended in 250 ms". */
void ring_print_state(FILE *stream, const struct ring_capture *ring);
/* Its packets. With `brief`, one line each; else also each register write and each word that has a name. */
void ring_print_packets(FILE *stream, const struct ring_capture *ring, const struct asic *asic, enum ring_extent extent,
			bool brief);

/* Packets that are in no ring: a command buffer's, or a user queue's. */
struct packet_source {
	const struct asic *asic;
	void (*walk)(const void *context, const struct packet_visitor *visitor);
	const void *context;
};

/* As ring_print_packets() and ring_to_json() give a ring's. */
void packet_source_print(FILE *stream, const struct packet_source *source, bool brief);
struct json_object *packet_source_to_json(const struct packet_source *source);
