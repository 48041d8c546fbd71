/* The read pointer shows only how far the GPU has fetched. The job that it is running is the one that ends in the first
 * fence not yet signalled, and so starts after the last that was. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "decode/packets/ring.h"

#define NOWHERE SIZE_MAX

/* A ring rotated so that it starts at its oldest word and ends at the write pointer. Positions count from there. */
struct jobs {
	const struct ring_capture *ring;
	struct packet_decoder decoder;
	uint32_t *words;
	size_t count, rptr;
	uint64_t fence_address;
	size_t pending; /* Where the unfinished work starts. */
	bool by_fence; /* Else `pending` is a guess from the read pointer. */

	const struct packet_visitor *visitor;
	struct ring_position *position;
	size_t at; /* Of the next packet of the ring. */
	bool job_ended;
	unsigned own_vmids; /* A bit for each VMID known to be assigned to the jobs that name it. */
};

/* On a PM4 ring the driver's fences interrupt. Those that do not are a program's own, or the repeat of the last one
 * that gfx7 and gfx8 put before each (gfx_v7_0_ring_emit_fence_gfx). */
static bool is_ring_fence(const struct jobs *jobs, const struct packet *packet)
{
	return packet->role == PACKET_FENCE && (packet->target.interrupts || jobs->decoder.format == ASIC_DMA) &&
	       (!jobs->by_fence || packet->target.address == jobs->fence_address);
}

/* The last fence that ends by `end` and stores a value from `first` to `first + span`. Searches word by word, not
 * packet by packet, so that corruption elsewhere in the ring cannot hide it. */
static size_t find_fence(const struct jobs *jobs, size_t end, uint32_t first, uint32_t span, struct packet *fence)
{
	for (size_t at = end; at--;) {
		packet_decode(&jobs->decoder, jobs->words + at, end - at, fence);
		if (is_ring_fence(jobs, fence) && fence->target.value - first <= span)
			return at;
	}
	return NOWHERE;
}

/* The earliest word from which whole packets lead exactly to `end`. The oldest job may be half overwritten. */
static size_t earliest_start(const struct jobs *jobs, size_t end)
{
	bool *leads_there = memory_new(end + 1, sizeof(*leads_there));
	size_t start = end;

	leads_there[end] = true;
	for (size_t at = end; at--;) {
		size_t length = packet_length(&jobs->decoder, jobs->words + at, end - at);

		leads_there[at] = length && length <= end - at && leads_there[at + length];
		if (leads_there[at])
			start = at;
	}
	free(leads_there);
	return start;
}

static bool find_running_job(struct jobs *jobs)
{
	const struct fence_ring *fences = &jobs->ring->fences;
	uint32_t pending = fence_ring_pending(fences);
	struct packet fence;
	size_t at = pending ? find_fence(jobs, jobs->count, fences->signaled + 1, pending - 1, &fence) : NOWHERE;

	if (at == NOWHERE)
		return false;
	jobs->fence_address = fence.target.address;
	jobs->by_fence = true;
	at = find_fence(jobs, at + fence.count, fences->signaled + 1, 0, &fence);
	if (at == NOWHERE) {
		jobs->by_fence = false;
		return false;
	}

	size_t before = find_fence(jobs, at, 0, UINT32_MAX, &fence);

	jobs->pending = before == NOWHERE ? earliest_start(jobs, at) : before + fence.count;
	return true;
}

/* Whether the read pointer has reached a call of the job that starts at `at`, and so is past its wait for the last. */
static bool has_reached_call(const struct jobs *jobs, size_t at)
{
	struct packet packet;

	for (; at <= jobs->rptr && at < jobs->count; at += packet.count) {
		packet_decode(&jobs->decoder, jobs->words + at, jobs->count - at, &packet);
		if (packet.role == PACKET_CALL)
			return true;
	}
	return false;
}

static void find_pending(struct jobs *jobs)
{
	struct packet fence;

	jobs->pending = jobs->count;
	if (!ring_has_work(jobs->ring) || (jobs->ring->has_fences && find_running_job(jobs)))
		return;

	/* The read pointer may be inside a packet, so start after the fence before it, or from the oldest packet. */
	size_t before = find_fence(jobs, jobs->rptr, 0, UINT32_MAX, &fence);

	/* This fence is not known to be signalled, and a stuck job has usually been fetched to its end. */
	if (before != NOWHERE && !jobs->ring->has_fences && !has_reached_call(jobs, before + fence.count))
		before = find_fence(jobs, before, 0, UINT32_MAX, &fence);
	jobs->pending = before != NOWHERE ? before + fence.count : MIN(earliest_start(jobs, jobs->count), jobs->rptr);
}

/* Packets between a fence and the next job's first real packet still belong to the job that ended. */
static bool is_tail(const struct packet *packet)
{
	return packet->role == PACKET_PADDING || !strcmp(packet->name, "TRAP") ||
	       !strcmp(packet->name, "SWITCH_BUFFER");
}

static void advance(struct jobs *jobs, const struct packet *packet)
{
	struct ring_position *position = jobs->position;

	if (jobs->at >= jobs->pending && jobs->job_ended && !is_tail(packet)) {
		bool first = position->job == JOB_FINISHED;

		position->job = !jobs->by_fence ? JOB_UNKNOWN : first ? JOB_RUNNING : JOB_QUEUED;
		position->fence++;
		position->starts_job = true;
		jobs->job_ended = false;
	}
	if (jobs->by_fence && jobs->at >= jobs->pending && is_ring_fence(jobs, packet))
		jobs->job_ended = true;
	position->at_rptr = jobs->rptr - jobs->at < packet->count;
	jobs->at += packet->count;
}

static bool may_follow(struct jobs *jobs, const struct packet *call)
{
	enum job_state job = jobs->position->job;

	if (job == JOB_FINISHED || jobs->at <= jobs->pending)
		return false;
	if (job != JOB_QUEUED)
		jobs->own_vmids |= 1U << call->target.vmid;
	return jobs->own_vmids >> call->target.vmid & 1;
}

static enum walk_step visit_packet(void *context, const struct packet *packet)
{
	struct jobs *jobs = context;
	const struct packet_visitor *visitor = jobs->visitor;
	bool calls = packet->role == PACKET_CALL || packet->role == PACKET_CHAIN;

	if (!packet->depth)
		advance(jobs, packet);
	jobs->position->skips_buffer = calls && !may_follow(jobs, packet);

	enum walk_step step = visitor->packet ? visitor->packet(visitor->context, packet) : WALK_ON;

	jobs->position->starts_job = jobs->position->at_rptr = false;
	return jobs->position->skips_buffer && step == WALK_ON ? WALK_OVER : step;
}

static void visit_write(void *context, const struct packet *packet, const struct register_write *write)
{
	const struct packet_visitor *visitor = ((struct jobs *)context)->visitor;

	visitor->write(visitor->context, packet, write);
}

static void walk_from(struct jobs *jobs, size_t start, const struct vm_reader *memory)
{
	const struct packet_visitor visitor = { visit_packet, jobs->visitor->write ? visit_write : NULL, jobs };
	const struct ring_span span = { jobs->words + start, jobs->count - start, jobs->ring->wptr + start,
					jobs->count };

	jobs->at = start;
	packets_walk_ring(&jobs->decoder, &span, memory, &visitor);
}

/* Past the last job's tail, unless the read pointer is still in it. */
static size_t skip_tail(const struct jobs *jobs)
{
	struct packet packet;
	size_t at = jobs->pending;

	for (; at < jobs->count; at += packet.count) {
		packet_decode(&jobs->decoder, jobs->words + at, jobs->count - at, &packet);
		if (!is_tail(&packet) || jobs->rptr - at < packet.count)
			break;
	}
	return at;
}

static void show_words(const struct jobs *jobs, enum ring_extent extent)
{
	size_t start = extent == RING_WHOLE ? 0 : jobs->rptr;
	struct packet words = { "WORDS", "", .words = jobs->words + start, .count = jobs->count - start,
				.address = (jobs->ring->wptr + start) % jobs->count };

	*jobs->position = (struct ring_position){ .job = JOB_UNKNOWN, .at_rptr = jobs->rptr < jobs->count };
	if (words.count && jobs->visitor->packet)
		jobs->visitor->packet(jobs->visitor->context, &words);
}

static void jobs_walk(const struct ring_capture *ring, const struct asic *asic, enum ring_extent extent,
		      const struct vm_reader *memory, const struct packet_visitor *visitor,
		      struct ring_position *position)
{
	struct jobs jobs = { ring,
			     { .asic = asic },
			     .count = ring->word_count,
			     .visitor = visitor,
			     .position = position,
			     .job_ended = true,
			     .own_vmids = 1 };

	if (!jobs.count)
		return;
	jobs.words = memory_new(jobs.count, sizeof(*jobs.words));
	for (size_t i = 0; i < jobs.count; i++)
		jobs.words[i] = ring->words[(ring->wptr + i) % jobs.count];
	jobs.rptr = jobs.count - (ring->wptr + jobs.count - ring->rptr) % jobs.count;
	*position = (struct ring_position){ ring->has_fences ? JOB_FINISHED : JOB_UNKNOWN, ring->fences.signaled,
					    .starts_job = true };
	if (asic->chip && ring_format(ring, &jobs.decoder.format)) {
		find_pending(&jobs);
		walk_from(&jobs, extent == RING_WHOLE ? earliest_start(&jobs, jobs.pending) : skip_tail(&jobs), memory);
	} else {
		show_words(&jobs, extent);
	}
	free(jobs.words);
}

static const struct ring_buffer *find_buffer(const struct ring_capture *ring, unsigned vmid, uint64_t address,
					     size_t size)
{
	for (size_t i = 0; i < ring->buffer_count; i++)
		if (ring->buffers[i].address == address && ring->buffers[i].vmid == vmid &&
		    ring->buffers[i].asked >= size)
			return &ring->buffers[i];
	return NULL;
}

static size_t read_saved(void *ring, unsigned vmid, uint64_t address, void *out, size_t size, struct error *err)
{
	const struct ring_buffer *buffer = find_buffer(ring, vmid, address, size);
	size_t got = buffer ? MIN(size, buffer->size) : 0;

	if (got)
		memcpy(out, buffer->data, got);
	if (got < size)
		error_format(err, -EFAULT, "%s", buffer ? buffer->problem : "this buffer is not in the capture");
	return got;
}

struct saver {
	struct ring_capture *ring;
	const struct vm_reader *memory;
	size_t *budget;
};

static size_t read_and_save(void *context, unsigned vmid, uint64_t address, void *out, size_t size, struct error *err)
{
	const struct saver *saver = context;
	struct ring_capture *ring = saver->ring;

	if (!find_buffer(ring, vmid, address, size)) {
		struct error why = { .text = "not read: the rings' buffers exceed the capture's size limit" };
		size_t wanted = MIN(size, *saver->budget);
		size_t got = wanted ? vm_read(saver->memory, vmid, address, out, wanted, &why) : 0;

		*saver->budget -= got;
		*ARRAY_APPEND(ring->buffers, ring->buffer_count, ring->buffer_capacity) = (struct ring_buffer){
			vmid,
			address,
			size,
			got,
			got ? memory_copy(out, got) : NULL,
			got < size ? memory_strdup(why.text) : NULL,
		};
	}
	return read_saved(ring, vmid, address, out, size, err);
}

void ring_save_buffers(struct ring_capture *ring, const struct asic *asic, const struct vm_reader *memory,
		       size_t *budget)
{
	struct saver saver = { ring, memory, budget };
	struct ring_position position;

	jobs_walk(ring, asic, RING_PENDING, &(struct vm_reader){ read_and_save, &saver }, &(struct packet_visitor){ 0 },
		  &position);
}

void ring_walk(const struct ring_capture *ring, const struct asic *asic, enum ring_extent extent,
	       const struct packet_visitor *visitor, struct ring_position *position)
{
	struct ring_position unused;

	jobs_walk(ring, asic, extent, &(struct vm_reader){ read_saved, (void *)ring }, visitor, position ?: &unused);
}
