#include "output/ring/listing.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define WORDS_A_LINE 8
#define FAULT_WORDS_SHOWN 32

struct listing {
	FILE *stream;
	const struct ring_capture *ring; /* NULL for a struct packet_source. */
	const struct asic *asic;
	bool brief, found_job;
	struct ring_position position;
	int indent; /* Of the lines under a packet. */
};

void ring_print_state(FILE *stream, const struct ring_capture *ring)
{
	uint32_t pending = ring->has_fences ? fence_ring_pending(&ring->fences) : 0;
	char time[NUMBER_TEXT_MAX];

	if (*ring->problem)
		text_print(stream, ring->problem);
	else if (pending)
		fprintf(stream, "%u pending", pending);
	else
		fputs(ring_has_work(ring) ? "fetching" : ring->has_fences ? "idle" : "all fetched", stream);
	if (ring->stood_ns)
		fprintf(stream, ", none ended in %s", number_format_duration(time, ring->stood_ns));
	fputc('\n', stream);
}

void ring_print_table(FILE *stream, const struct ring_capture *rings, size_t count)
{
	fprintf(stream, "%-14s %6s %6s %10s %10s  %s\n", "RING", "READ", "WRITE", "SIGNALLED", "EMITTED", "JOBS");
	for (const struct ring_capture *ring = rings; ring < rings + count; ring++) {
		fprintf(stream, "%-14s ", ring->fences.name);
		if (ring->word_count)
			fprintf(stream, "%6u %6u ", ring->rptr, ring->wptr);
		else
			fprintf(stream, "%6s %6s ", "n/a", "n/a");
		if (ring->has_fences)
			fprintf(stream, "0x%08x 0x%08x  ", ring->fences.signaled, ring->fences.emitted);
		else
			fprintf(stream, "%10s %10s  ", "n/a", "n/a");
		ring_print_state(stream, ring);
	}
}

static void print_job(const struct listing *listing)
{
	const struct ring_position *position = &listing->position;
	const struct ring_capture *ring = listing->ring;

	if (position->job == JOB_FINISHED)
		fputs("-- finished work; its buffers may be gone, and are not read\n", listing->stream);
	else if (position->job == JOB_UNKNOWN)
		fputs("-- no fence shows the running job, which may lie before this\n", listing->stream);
	else if (position->job == JOB_QUEUED)
		fprintf(listing->stream, "-- queued: job 0x%x\n", position->fence);
	else if (ring->moved)
		fprintf(listing->stream,
			"== job 0x%x was running, and ended meanwhile: its buffers may have been reused\n",
			position->fence);
	else
		fprintf(listing->stream, "== THE GPU IS HERE: job 0x%x, the oldest unfinished one\n", position->fence);
}

static void print_words(const struct listing *listing, const uint32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		bool ends_line = i % WORDS_A_LINE == WORDS_A_LINE - 1 || i + 1 == count;

		fprintf(listing->stream, "%*s%08x%s", i % WORDS_A_LINE ? 1 : listing->indent, "", words[i],
			ends_line ? "\n" : "");
	}
}

static void print_body(const struct listing *listing, const struct packet *packet)
{
	const char *label = packet->labels;
	size_t at = 1;

	for (; *label && at < packet->count; at++) {
		int length = (int)strcspn(label, " ");

		fprintf(listing->stream, "%*s%.*s 0x%x\n", listing->indent, "", length, label, packet->words[at]);
		label += length + (label[length] == ' ');
	}
	print_words(listing, packet->words + at, packet->count - at);
}

static void print_title(struct listing *listing, const struct packet *packet)
{
	FILE *stream = listing->stream;
	int width = packet->depth ? fprintf(stream, "%*s%u@0x%" PRIx64 "  ",
					    2 * (int)packet->depth + (listing->ring ? 6 : -2), "", packet->vmid,
					    packet->address)
				  : fprintf(stream, "%6" PRIu64 "  ", packet->address);

	listing->indent = width + 2;
	fputs(packet->name, stream);
	if (*packet->summary)
		fputs("  ", stream);
	text_print(stream, packet->summary);
	if (packet->role == PACKET_CALL && !packet->depth)
		fprintf(stream, " in VMID %u", packet->target.vmid);
	if (listing->position.skips_buffer && listing->position.job == JOB_QUEUED)
		fputs(" (not read: that VMID may not be this job's yet)", stream);
	if ((packet->role == PACKET_PADDING || packet->role == PACKET_FAULT) && packet->count > 1)
		fprintf(stream, "  (%zu words)", packet->count);
	if (listing->ring && listing->position.at_rptr)
		fprintf(stream, "  <- read pointer (%u)", listing->ring->rptr);
	fputc('\n', stream);
}

static enum walk_step print_packet(void *context, const struct packet *packet)
{
	struct listing *listing = context;

	if (listing->position.starts_job)
		print_job(listing);
	listing->found_job |= listing->position.job != JOB_FINISHED;
	print_title(listing, packet);
	if (listing->brief || packet->role == PACKET_PADDING || packet->writes.first_word)
		return WALK_ON;
	if (packet->role == PACKET_FAULT)
		print_words(listing, packet->words, MIN(packet->count, FAULT_WORDS_SHOWN));
	else if (!strcmp(packet->name, "WORDS"))
		print_words(listing, packet->words, packet->count);
	else
		print_body(listing, packet);
	return WALK_ON;
}

static void print_write(void *context, const struct packet *packet, const struct register_write *write)
{
	const struct listing *listing = context;
	char name[ASIC_NAME_MAX];

	(void)packet;
	fprintf(listing->stream, "%*s%s = 0x%08x\n", listing->indent, "",
		packet_register_name(name, listing->asic, write->offset), write->value);
}

void ring_print_packets(FILE *stream, const struct ring_capture *ring, const struct asic *asic, enum ring_extent extent,
			bool brief)
{
	struct listing listing = { stream, ring, asic, .brief = brief };
	const struct packet_visitor visitor = { print_packet, brief ? NULL : print_write, &listing };

	fprintf(stream, "\n%s, %zu words\n", ring->fences.name, ring->word_count);
	ring_walk(ring, asic, extent, &visitor, &listing.position);
	fprintf(stream, "%6u  <- write pointer%s\n", ring->wptr, ring->rptr == ring->wptr ? ", and read pointer" : "");
	if (!listing.found_job && ring->has_fences && fence_ring_pending(&ring->fences))
		fprintf(stream, "The ring does not show job 0x%x: it may not be committed yet, or be overwritten.\n",
			ring->fences.signaled + 1);
}

void packet_source_print(FILE *stream, const struct packet_source *source, bool brief)
{
	struct listing listing = { stream, NULL, source->asic, .brief = brief };

	source->walk(source->context, &(struct packet_visitor){ print_packet, brief ? NULL : print_write, &listing });
}
