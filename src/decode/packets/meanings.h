/* What the words of each format's packets mean; private to this directory. */
#pragma once
#include "decode/packets/packet.h"

struct packet_meaning {
	const char *pattern; /* A name, or a prefix and '*'. NULL ends a table; the first match wins. */
	enum packet_role role;
	size_t words; /* What `read` needs. A shorter packet stays PACKET_OTHER. */
	void (*read)(const struct asic *asic, struct packet *packet); /* May be NULL. */
	enum write_layout layout;
	uint32_t register_base;
};

extern const struct packet_meaning pm4_meanings[], sdma_meanings[], gfx6_dma_meanings[];

struct packet_poll {
	bool in_memory;
	uint64_t address; /* Or a register's offset. */
	uint32_t function, mask, reference;
};

/* A packet's pointer, without the sign extension that the chip's address space gives it. */
uint64_t packet_pointer(const struct asic *asic, uint64_t pointer);

/* These set the target and the summary. */
void packet_set_buffer(const struct asic *asic, struct packet *packet, uint64_t address, uint32_t words, unsigned vmid);
void packet_set_fence(const struct asic *asic, struct packet *packet, uint64_t address, uint32_t value,
		      bool interrupts);
void packet_set_poll(const struct asic *asic, struct packet *packet, struct packet_poll poll);

/* The address that is in word number `low` and the next. */
static inline uint64_t packet_address_at(const struct packet *packet, size_t low)
{
	return (uint64_t)packet->words[low + 1] << 32 | (packet->words[low] & ~3U);
}
