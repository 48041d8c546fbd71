/* Walks packets in execution order, through indirect buffers. A walk always ends within the limits below, even on
 * corrupt input; errors reach the visitor as a PACKET_FAULT where they occur. */
#pragma once
#include "decode/packets/packet.h"
#include "decode/vm/reader.h"

#define WALK_DEPTH_MAX 4
#define WALK_BUFFERS_MAX 4096
#define WALK_WORDS_MAX ((size_t)1 << 20) /* Of all buffers together. */

enum walk_step {
	WALK_ON,
	WALK_OVER, /* The same, but do not enter this packet's buffer. */
	WALK_STOP,
};

/* Either function may be NULL. A packet and its words are valid only during the call. */
struct packet_visitor {
	enum walk_step (*packet)(void *context, const struct packet *packet);
	/* After packet(), for each register that it writes. */
	void (*write)(void *context, const struct packet *packet, const struct register_write *write);
	void *context;
};

/* A ring's words, unwrapped. Word i is number (first + i) % ring_words in the ring. */
struct ring_span {
	const uint32_t *words;
	size_t count, first, ring_words;
};

/* With `memory` NULL, no buffer is entered. */
void packets_walk_ring(const struct packet_decoder *decoder, const struct ring_span *span,
		       const struct vm_reader *memory, const struct packet_visitor *visitor);
/* Starts in a buffer, at depth 1. */
void packets_walk_buffer(const struct packet_decoder *decoder, unsigned vmid, uint64_t address, uint32_t words,
			 const struct vm_reader *memory, const struct packet_visitor *visitor);
