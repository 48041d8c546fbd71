/* Command packets: PM4 for the graphics and compute engines, and those of the DMA engines. Words in, structs out. */
#pragma once
#include "asicdb/asicdb.h"

enum packet_role {
	PACKET_OTHER,
	PACKET_PADDING, /* A walk merges consecutive ones. */
	PACKET_CALL, /* Runs the buffer `target`, and returns. */
	PACKET_CHAIN, /* Jumps to the buffer `target`. */
	PACKET_FENCE, /* Stores `target.value` at `target.address` once the work before it is done. */
	PACKET_WAIT,
	PACKET_DRAW,
	PACKET_DISPATCH,
	PACKET_FAULT, /* Not a packet: `summary` says what is wrong here. It may have no words. */
};

enum write_layout {
	WRITES_RUN, /* Each word goes to the next register. */
	WRITES_SAME, /* All to one. */
	WRITES_PAIRS, /* An offset, then its value. */
	WRITES_PACKED, /* Two offsets in a word, then their two values. */
};

struct packet {
	const char
		*name; /* The kernel's; "UNKNOWN" for a PM4 opcode that it lacks, "FAULT" for PACKET_FAULT. Static. */
	const char *labels; /* As in struct asic_packet. */
	enum packet_role role;
	const uint32_t *words; /* Borrowed from what was decoded. The header comes first. */
	size_t count;
	char summary[200]; /* A few words on what it does; may be empty. */

	/* Its location, set by a walk. */
	unsigned depth; /* 0 in the ring, 1 in a buffer that the ring calls. */
	unsigned vmid;
	uint64_t address; /* In the ring: the number of its first word. */

	struct {
		uint64_t address;
		uint32_t value; /* Of a buffer, its size in words. */
		unsigned vmid;
		bool interrupts; /* The driver's own fence, which signals the job's end. */
	} target;

	struct {
		enum write_layout layout;
		uint32_t base;
		size_t first_word; /* 0 if it writes no register. */
	} writes;
};

struct register_write {
	uint32_t offset, value; /* The offset is for asic_register_by_offset(). */
	size_t word; /* Which word of the packet holds the value. */
};

struct packet_decoder {
	const struct asic *asic;
	enum asic_packet_format format;
};

/* Decodes the first packet of `words`, which must not be empty. It consumes 1 to `available` words. */
void packet_decode(const struct packet_decoder *decoder, const uint32_t *words, size_t available,
		   struct packet *packet);
/* Only its length, which may be more than `available`; 0 if the word is no packet's header. */
size_t packet_length(const struct packet_decoder *decoder, const uint32_t *words, size_t available);

/* The register writes of a packet in turn; false past the last. */
bool packet_write_at(const struct packet *packet, size_t index, struct register_write *write);
/* The register's name, or its offset as text if it has none. Returns `out`. */
char *packet_register_name(char out[ASIC_NAME_MAX], const struct asic *asic, uint32_t offset);
/* "DISPATCH_DIRECT (8 x 1 x 1) at 3@0x1000", for a packet from a walk. */
void packet_describe(char *out, size_t size, const struct packet *packet);
/* "padding", "call", and so on. */
const char *packet_role_name(enum packet_role role);
