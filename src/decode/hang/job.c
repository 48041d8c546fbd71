/* Finds the packet that a hung job is stuck at, using only its ring. */
#include <inttypes.h>

#include "base/text.h"
#include "decode/hang/record.h"

struct search {
	struct hang_job *job;
	struct ring_position position;
	struct packet call; /* The ring's latest, without its words. */
	uint32_t largest;
	bool job_ended;
	size_t launches, waits, others;
	char launch[HANG_PHRASE_MAX], wait[HANG_PHRASE_MAX], other[HANG_PHRASE_MAX], fault[HANG_PHRASE_MAX];
};

static void describe(char out[HANG_PHRASE_MAX], const struct packet *packet)
{
	if (!*out)
		packet_describe(out, HANG_PHRASE_MAX, packet);
}

static void name_buffer(struct hang_job *job, const struct packet *call)
{
	job->vmid = call->target.vmid;
	text_format(job->buffer, sizeof(job->buffer), "%u@0x%" PRIx64 ".0x%" PRIx64, call->target.vmid,
		    call->target.address, 4 * (uint64_t)call->target.value);
}

/* Mesa puts a preamble before the program's buffer. That is the one with the first launch, or else the largest. */
static void see_call(struct search *search, const struct packet *call)
{
	search->call = *call;
	if (search->launches || search->job_ended || (*search->job->buffer && call->target.value <= search->largest))
		return;
	search->largest = call->target.value;
	name_buffer(search->job, call);
}

static enum walk_step see_packet(void *context, const struct packet *packet)
{
	struct search *search = context;

	if (search->position.job == JOB_FINISHED)
		return WALK_ON;
	if (search->position.job == JOB_QUEUED)
		return WALK_STOP;
	if (packet->role == PACKET_CALL && !packet->depth) {
		see_call(search, packet);
	} else if (packet->role == PACKET_FENCE && !packet->depth) {
		search->job_ended = *search->job->buffer;
	} else if (packet->role == PACKET_DRAW || packet->role == PACKET_DISPATCH) {
		if (!search->launches++ && packet->depth && search->call.name && !search->job_ended)
			name_buffer(search->job, &search->call);
		describe(search->launch, packet);
	} else if (packet->role == PACKET_WAIT && packet->depth) {
		search->waits++;
		describe(search->wait, packet);
	} else if (packet->role == PACKET_OTHER && packet->depth) {
		search->others++;
		describe(search->other, packet);
	} else if (packet->role == PACKET_FAULT) {
		describe(search->fault, packet);
	}
	return WALK_ON;
}

void hang_job_read_ring(struct hang_job *job, const struct ring_capture *ring, const struct asic *asic)
{
	struct search search = { .job = job };

	ring_walk(ring, asic, RING_PENDING, &(struct packet_visitor){ .packet = see_packet, .context = &search },
		  &search.position);

	size_t count = search.launches ?: search.waits ?: search.others;
	const char *first = search.launches ? search.launch : search.waits ? search.wait : search.other;
	const char *kind = search.launches ? "draws and dispatches" : search.waits ? "waits" : "packets";

	if (count > 1)
		text_format(job->packet, sizeof(job->packet), "one of %zu %s, the first being %s", count, kind, first);
	else
		text_copy(job->packet, sizeof(job->packet), count ? first : search.fault);
}
