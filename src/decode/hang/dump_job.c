#include "decode/hang/dump_job.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "decode/shaders/launches.h"

#define INDIRECT_BUFFER 0xc0023f00
#define SHADER_LOW_BITS ((UINT64_C(1) << 40) - 1)
#define CALL_WORDS 4
#define CALLS_ADDRESS 0 /* No program can map it. */

/* The job's buffers, and one of our own that calls them in turn: registers that a preamble sets hold for the rest. */
struct job_memory {
	const struct coredump *dump;
	uint32_t calls[CALL_WORDS * DUMP_BUFFERS_MAX];
};

static size_t read_memory(void *context, unsigned vmid, uint64_t address, void *out, size_t size, struct error *err)
{
	const struct job_memory *memory = context;
	const struct dump_buffer *buffer = coredump_buffer_at(memory->dump, address);
	size_t offset = buffer ? address - buffer->address : 0, got = 0;

	(void)vmid;
	if (address == CALLS_ADDRESS)
		memcpy(out, memory->calls, got = MIN(size, sizeof(memory->calls)));
	else if (buffer && offset < 4 * buffer->count)
		memcpy(out, (const char *)buffer->words + offset, got = MIN(size, 4 * buffer->count - offset));
	if (got < size)
		error_format(err, -EFAULT, "not in the dump");
	return got;
}

/* The shaders of the packets that end by `end`, or with UINT64_MAX of all. */
static void find_shaders(const struct coredump *dump, const struct asic *asic, uint64_t end, struct shader_map *map)
{
	struct job_memory memory = { .dump = dump };
	uint32_t *call = memory.calls;
	bool is_last = false;

	for (const struct dump_buffer *buffer = dump->buffer; buffer < dump->buffer + dump->buffer_count && !is_last;
	     buffer++) {
		is_last = end - buffer->address <= 4 * buffer->count;
		*call++ = INDIRECT_BUFFER;
		*call++ = (uint32_t)buffer->address;
		*call++ = (uint32_t)(buffer->address >> 32);
		*call++ = (uint32_t)(is_last ? (end - buffer->address) / 4 : buffer->count);
	}
	launches_in_buffer(
		map, asic,
		(struct vm_span){ (unsigned)MAX(dump->vmid, 0), CALLS_ADDRESS, 4 * (uint32_t)(call - memory.calls) },
		&(struct vm_reader){ read_memory, &memory });
}

static int64_t launches_of(const struct shader_map *map, const struct shader *shader)
{
	for (size_t i = 0; i < map->count; i++)
		if (map->shader[i]->start == shader->start)
			return map->shader[i]->launch.fact[LAUNCH_COUNT];
	return 0;
}

/* The packet's shaders are those that are launched once more with it than without. */
static void mark_shaders(const struct coredump *dump, const struct asic *asic, struct dump_job *job)
{
	struct shader_map before = { 0 }, after = { 0 };

	find_shaders(dump, asic, job->packet.address, &before);
	find_shaders(dump, asic, job->packet.address + 4 * job->packet.words, &after);
	for (size_t i = 0; i < job->shaders.count; i++) {
		struct shader *shader = job->shaders.shader[i];

		shader->used = launches_of(&after, shader) > launches_of(&before, shader);
		/* RADV sets the top bits in a buffer that is not dumped. Mesa keeps code and commands in one range. */
		if (shader->low_bits_only)
			shader->start |= job->packet.address & ~SHADER_LOW_BITS;
	}
	shader_map_clear(&before);
	shader_map_clear(&after);
}

struct search {
	const struct coredump *dump;
	struct dump_job *job;
	const struct dump_buffer *buffer;
	const struct dump_buffer *fetching; /* NULL if unknown. */
	uint64_t fetched_to;
	struct dump_packet first, last;
};

static struct dump_packet describe(const struct packet *packet, size_t number)
{
	struct dump_packet found = { .name = packet->name,
				     .address = packet->address,
				     .words = packet->count,
				     .number = number,
				     .is_wait = packet->role == PACKET_WAIT };

	packet_describe(found.text, sizeof(found.text), packet);
	return found;
}

static enum walk_step see_packet(void *context, const struct packet *packet)
{
	struct search *search = context;
	struct dump_job *job = search->job;
	const struct dump_buffer *buffer = search->buffer;
	bool is_launch = packet->role == PACKET_DRAW || packet->role == PACKET_DISPATCH;
	bool at_cut = buffer->count < buffer->size &&
		      packet->address + 4 * packet->count >= buffer->address + 4 * buffer->count;

	if ((packet->role == PACKET_CALL || packet->role == PACKET_CHAIN) &&
	    !coredump_buffer_at(search->dump, packet->target.address)) {
		job->missing++;
		job->goes_on |= packet->role == PACKET_CHAIN;
	}
	if (packet->role == PACKET_FAULT && !*job->damage && !at_cut)
		text_format(job->damage, sizeof(job->damage), "at %u@0x%" PRIx64 ": %s", packet->vmid, packet->address,
			    packet->summary);
	if (!is_launch && packet->role != PACKET_WAIT)
		return WALK_OVER;

	struct dump_packet found = describe(packet, is_launch ? ++job->launches : ++job->waits);

	if (!search->first.name || (search->first.is_wait && is_launch))
		search->first = found;
	/* A wait after a launch is usually for that launch. */
	if (search->fetching &&
	    (buffer < search->fetching || (buffer == search->fetching && packet->address < search->fetched_to)) &&
	    (is_launch || !job->launches))
		search->last = found;
	return WALK_ON;
}

/* CP_IB1_BUFSZ is taken for the words that are left to fetch. The kernel dumps it, but does not say what it counts. */
static void find_position(struct search *search)
{
	uint64_t address = coredump_fetched_buffer(search->dump);
	const struct dump_buffer *buffer = coredump_buffer_at(search->dump, address);
	int64_t left = status_get(&search->dump->registers, "CP_IB1_BUFSZ");

	if (!buffer || buffer->address != address || (uint64_t)left > buffer->size)
		return;
	search->fetched_to = address + 4 * (buffer->size - (size_t)left);
	/* In what is missing there may be a later launch. */
	if (buffer->size - (size_t)left <= buffer->count)
		search->fetching = buffer;
}

void dump_job_read(const struct coredump *dump, struct dump_job *job)
{
	struct asic asic;
	struct packet_decoder decoder = { .asic = &asic };
	struct job_memory memory = { .dump = dump };
	struct search search = { .dump = dump, .job = job };

	*job = (struct dump_job){ 0 };
	if (!dump->chip || !dump->buffer_count || !ring_format(&dump->ring, &decoder.format))
		return;
	asic_init(&asic, dump->chip);
	find_position(&search);
	for (search.buffer = dump->buffer; search.buffer < dump->buffer + dump->buffer_count; search.buffer++)
		packets_walk_buffer(&decoder, (unsigned)MAX(dump->vmid, 0), search.buffer->address,
				    (uint32_t)search.buffer->count, &(struct vm_reader){ read_memory, &memory },
				    &(struct packet_visitor){ .packet = see_packet, .context = &search });
	job->packet = search.last.name ? search.last : search.first;
	job->packet.last_fetched = search.last.name;
	if (!job->launches)
		return;
	find_shaders(dump, &asic, UINT64_MAX, &job->shaders);
	mark_shaders(dump, &asic, job);
}

void dump_job_clear(struct dump_job *job)
{
	shader_map_clear(&job->shaders);
}

void dump_job_to_json(struct json_object *object, const struct dump_job *job)
{
	struct json_object *packet = json_set(object, "packet", job->packet.name ? json_object_new_object() : NULL);
	struct json_object *shaders = json_set(object, "shaders", json_object_new_array());

	if (packet) {
		json_set(packet, "name", json_new_text(job->packet.name));
		json_set(packet, "address", json_new_hex(job->packet.address));
		json_set(packet, "last_fetched", json_object_new_boolean(job->packet.last_fetched));
		json_set(packet, "launches_in_job", json_given_number((int64_t)job->launches));
	}
	for (size_t i = 0; i < job->shaders.count; i++) {
		const struct shader *shader = job->shaders.shader[i];
		struct json_object *item = json_push(shaders, json_object_new_object());

		json_set(item, "stage", json_new_text(shader_stage_names[shader->stage]));
		json_set(item, "address", json_new_hex(shader->start));
		json_set(item, "top_bits_assumed", json_object_new_boolean(shader->low_bits_only));
		json_set(item, "of_packet", json_object_new_boolean(shader->used));
	}
}
