/* Rings and packets as text. */
#pragma once
#include "decode/packets/ring.h"
#include "decode/vm/span.h"

/* A line for each ring, with its pointers, its fences and its state. */
void ring_print_table(FILE *stream, const struct ring_capture *rings, size_t count);
/* Its packets. With `brief`, one line each; else also each register write and each word that has a name. */
void ring_print_packets(FILE *stream, const struct ring_capture *ring, const struct asic *asic, enum ring_extent extent,
			bool brief);
/* The same for a command buffer, and those that it calls. */
void ring_print_buffer(FILE *stream, const struct packet_decoder *decoder, struct vm_span buffer,
		       const struct vm_reader *memory, bool brief);
/* Those packets as ring_to_json() gives them. */
struct json_object *ring_buffer_to_json(const struct packet_decoder *decoder, struct vm_span buffer,
					const struct vm_reader *memory);
