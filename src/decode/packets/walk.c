#include "decode/packets/walk.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "decode/packets/meanings.h"

struct buffer {
	unsigned depth, vmid;
	uint64_t address;
	size_t words;
	size_t ring_words; /* Not 0 for a ring, whose `address` is a word's number. */
};

struct walk {
	const struct packet_decoder *decoder;
	const struct vm_reader *memory;
	const struct packet_visitor *visitor;
	size_t words_left, buffers_left;
	bool stopped, exhausted;
	/* The calls and chains that led here, to detect loops. */
	uint64_t *path;
	size_t path_count, path_capacity;
};

static void enter(struct walk *walk, struct buffer buffer);

static enum walk_step visit(struct walk *walk, const struct buffer *buffer, size_t at, struct packet *packet)
{
	const struct packet_visitor *visitor = walk->visitor;
	struct register_write write;

	packet->depth = buffer->depth;
	packet->vmid = buffer->vmid;
	packet->address = buffer->ring_words ? (buffer->address + at) % buffer->ring_words : buffer->address + 4 * at;
	if (buffer->depth) /* Only the ring may choose a VMID. */
		packet->target.vmid = buffer->vmid;

	enum walk_step step = visitor->packet ? visitor->packet(visitor->context, packet) : WALK_ON;

	walk->stopped |= step == WALK_STOP;
	for (size_t i = 0; visitor->write && !walk->stopped && packet_write_at(packet, i, &write); i++)
		visitor->write(visitor->context, packet, &write);
	return step;
}

static void report(struct walk *walk, const struct buffer *buffer, size_t at, const char *problem)
{
	struct packet fault = { .name = "FAULT", .labels = "", .role = PACKET_FAULT };

	text_copy(fault.summary, sizeof(fault.summary), problem);
	if (!walk->stopped)
		visit(walk, buffer, at, &fault);
}

/* Merges consecutive padding packets, and consecutive invalid words. */
static void decode_run(const struct walk *walk, const uint32_t *words, size_t available, struct packet *packet)
{
	struct packet next;

	packet_decode(walk->decoder, words, available, packet);
	while (packet->count < available && (packet->role == PACKET_PADDING || packet->role == PACKET_FAULT)) {
		const uint32_t *rest = words + packet->count;

		packet_decode(walk->decoder, rest, available - packet->count, &next);
		if (next.role != packet->role)
			break;
		/* Within invalid words, a header whose packet would run past the end is invalid too. */
		packet->count += packet->role == PACKET_FAULT ? 1 : next.count;
	}
}

/* Returns true, and replaces `buffer`, if it ends by chaining to another. */
static bool walk_words(struct walk *walk, struct buffer *buffer, const uint32_t *words, size_t count)
{
	struct packet packet;

	for (size_t at = 0; at < count && !walk->stopped; at += packet.count) {
		decode_run(walk, words + at, count - at, &packet);

		bool follow = visit(walk, buffer, at, &packet) == WALK_ON && walk->memory;
		struct buffer target = { buffer->depth, packet.target.vmid, packet.target.address, packet.target.value,
					 0 };

		if (packet.role == PACKET_CHAIN && buffer->depth) {
			buffer->words = at + packet.count; /* The GPU never executes the rest. */
			if (follow)
				*buffer = target;
			return follow;
		}
		target.depth++;
		if (follow && (packet.role == PACKET_CALL || packet.role == PACKET_CHAIN))
			enter(walk, target);
	}
	return false;
}

static bool may_enter(struct walk *walk, const struct buffer *buffer)
{
	const char *problem = NULL;

	if (walk->stopped || walk->exhausted || !buffer->words)
		return false;
	walk->exhausted = !walk->buffers_left || !walk->words_left;
	if (walk->exhausted)
		problem = "no more buffers are followed: the limit is 4096 of them, or 4 MiB";
	else if (buffer->depth > WALK_DEPTH_MAX)
		problem = "not followed: the calls nest deeper than the GPU allows";
	for (size_t i = 0; i < walk->path_count && !problem; i++)
		if (walk->path[i] == buffer->address)
			problem = "the buffers loop: this one is already being executed";
	if (problem)
		report(walk, buffer, 0, problem);
	return !problem;
}

static void enter(struct walk *walk, struct buffer buffer)
{
	size_t path_count = walk->path_count;

	for (bool chained = true; chained && may_enter(walk, &buffer);) {
		size_t wanted = MIN(buffer.words, walk->words_left);
		uint32_t *words = memory_new(wanted, sizeof(*words));
		struct error err = { .text = "not decoded from here: the limit for all buffers is 4 MiB" };
		size_t got = vm_read(walk->memory, buffer.vmid, buffer.address, words, 4 * wanted, &err) / 4;

		*ARRAY_APPEND(walk->path, walk->path_count, walk->path_capacity) = buffer.address;
		walk->buffers_left--;
		walk->words_left -= got;
		chained = walk_words(walk, &buffer, words, got);
		free(words);
		if (!chained && got < buffer.words)
			report(walk, &buffer, got, err.text);
	}
	walk->path_count = path_count;
}

static struct walk walk_new(const struct packet_decoder *decoder, const struct vm_reader *memory,
			    const struct packet_visitor *visitor)
{
	return (struct walk){ decoder, memory, visitor, .words_left = WALK_WORDS_MAX,
			      .buffers_left = WALK_BUFFERS_MAX };
}

void packets_walk_ring(const struct packet_decoder *decoder, const struct ring_span *span,
		       const struct vm_reader *memory, const struct packet_visitor *visitor)
{
	struct walk walk = walk_new(decoder, memory, visitor);
	struct buffer ring = { .address = span->first, .words = span->count, .ring_words = span->ring_words };

	walk_words(&walk, &ring, span->words, span->count);
	free(walk.path);
}

void packets_walk_buffer(const struct packet_decoder *decoder, unsigned vmid, uint64_t address, uint32_t words,
			 const struct vm_reader *memory, const struct packet_visitor *visitor)
{
	struct walk walk = walk_new(decoder, memory, visitor);

	address = packet_pointer(decoder->asic, address);
	enter(&walk, (struct buffer){ .depth = 1, .vmid = vmid, .address = address, .words = words });
	free(walk.path);
}
