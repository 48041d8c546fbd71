#include "decode/queues/queue.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"

#define INDEX_MAX (INT64_MAX / 2)

const char *const queue_driver_names[QUEUE_DRIVER_COUNT] = { "kfd", "kgd" };
const char *const queue_engine_names[QUEUE_ENGINE_COUNT] = { "gfx", "compute", "sdma" };

struct user_queue *user_queues_add(struct user_queues *queues, enum queue_driver driver, enum queue_engine engine,
				   int pid)
{
	struct user_queue *queue = ARRAY_APPEND(queues->queue, queues->count, queues->capacity);

	*queue = (struct user_queue){ .driver = driver, .engine = engine, .pid = pid };
	queue->id = queue->client = queue->vmid = queue->pipe = queue->slot = UNKNOWN;
	queue->read_index = queue->write_index = queue->finished_index = UNKNOWN;
	return queue;
}

void user_queues_clear(struct user_queues *queues)
{
	free(queues->queue);
	*queues = (struct user_queues){ 0 };
}

char *user_queue_name(char out[QUEUE_NAME_MAX], const struct user_queue *queue)
{
	if (queue->id == UNKNOWN)
		text_copy(out, QUEUE_NAME_MAX, "queue ?");
	else
		text_format(out, QUEUE_NAME_MAX, "queue %" PRId64, queue->id);
	text_append(out, QUEUE_NAME_MAX, " of %s%spid %d", queue->name, *queue->name ? ", " : "", queue->pid);
	return queue->client == UNKNOWN ? out : text_append(out, QUEUE_NAME_MAX, ", client %" PRId64, queue->client);
}

int64_t user_queue_pending(const struct user_queue *queue)
{
	int64_t from = queue->read_index;

	if (from == UNKNOWN || queue->write_index < from)
		return UNKNOWN;
	return queue->write_index - (queue->finished_index == UNKNOWN ? from : MIN(from, queue->finished_index));
}

static int read_index(const struct vm_reader *memory, unsigned vmid, const char *what, uint64_t address,
		      uint64_t *index, struct error *err)
{
	struct error why = { 0 };

	if (vm_read(memory, vmid, address, index, sizeof(*index), &why) == sizeof(*index))
		return 0;
	return error_set(err, -EFAULT, "its %s at 0x%" PRIx64 " cannot be read: %s", what, address, why.text);
}

/* The read pointer wraps, and the write pointer does not. The DMA engines count bytes. The fence has the write pointer
 * of the last finished job (amdgpu_userq_fence.c). */
static void set_word_indices(struct user_queue *queue, const struct vm_reader *memory, uint64_t read, uint64_t write)
{
	unsigned shift = queue->engine == QUEUE_DMA ? 2 : 0;
	uint64_t words = queue->bytes / 4, fence;

	write >>= shift;
	queue->write_index = (int64_t)write;
	queue->read_index = (int64_t)(write - MIN((write - (read >> shift)) % words, write));
	if (queue->fence_at && !read_index(memory, 0, "fence", queue->fence_at, &fence, NULL) &&
	    write - (fence >> shift) <= words && fence >> shift <= write)
		queue->finished_index = (int64_t)(fence >> shift);
}

int user_queue_read_position(struct user_queue *queue, const struct vm_reader *memory, struct error *err)
{
	uint64_t read = 0, write = 0;

	queue->read_index = queue->write_index = queue->finished_index = UNKNOWN;
	if (!queue->described || queue->bytes < 64)
		return error_set(err, -EBADMSG, "its descriptor is truncated or corrupt: try again");

	int ret = read_index(memory, user_queue_vmid(queue), "read index", queue->read_index_at, &read, err)
			  ?: read_index(memory, user_queue_vmid(queue), "write index", queue->write_index_at, &write,
					err);

	if (ret)
		return ret;
	if (write > INDEX_MAX || (queue->aql && write < read))
		return error_set(err, -EBADMSG,
				 "its state is invalid: it is read at %" PRIu64 " and written at %" PRIu64, read,
				 write);
	if (queue->aql) {
		queue->read_index = (int64_t)read;
		queue->write_index = (int64_t)write;
	} else {
		set_word_indices(queue, memory, read, write);
	}
	return 0;
}

/* The pending words are walked as one buffer, which may run past the ring's end. */
struct unwrapper {
	const struct user_queue *queue;
	const struct vm_reader *memory;
	const struct packet_visitor *visitor;
	uint64_t start, end;
};

static size_t read_unwrapped(void *context, unsigned vmid, uint64_t address, void *buffer, size_t size,
			     struct error *err)
{
	const struct unwrapper *ring = context;
	size_t head = address == ring->start ? MIN(size, ring->end - address) : size;
	size_t got = vm_read(ring->memory, vmid, address, buffer, head, err);

	if (got < head || head == size)
		return got;
	return got + vm_read(ring->memory, vmid, ring->end - ring->queue->bytes, (char *)buffer + got, size - got, err);
}

static struct packet wrapped(const struct unwrapper *ring, const struct packet *packet)
{
	struct packet copy = *packet;

	if (copy.depth == 1 && copy.address - ring->end < ring->queue->bytes)
		copy.address -= ring->queue->bytes;
	return copy;
}

static enum walk_step see_packet(void *context, const struct packet *packet)
{
	const struct unwrapper *ring = context;
	struct packet copy = wrapped(ring, packet);

	return ring->visitor->packet ? ring->visitor->packet(ring->visitor->context, &copy) : WALK_ON;
}

static void see_write(void *context, const struct packet *packet, const struct register_write *write)
{
	const struct unwrapper *ring = context;
	struct packet copy = wrapped(ring, packet);

	if (ring->visitor->write)
		ring->visitor->write(ring->visitor->context, &copy, write);
}

void user_queue_walk_pending(const struct user_queue *queue, const struct asic *asic, const struct vm_reader *memory,
			     const struct packet_visitor *visitor)
{
	if (queue->aql || !user_queue_has_work(queue))
		return;

	int64_t pending = user_queue_pending(queue);
	uint64_t base = vm_address(queue->base), first = (uint64_t)(queue->write_index - pending) % (queue->bytes / 4);
	struct unwrapper ring = { queue, memory, visitor, base + 4 * first, base + queue->bytes };

	packets_walk_buffer(&(struct packet_decoder){ asic, queue->engine == QUEUE_DMA ? ASIC_DMA : ASIC_PM4 },
			    user_queue_vmid(queue), ring.start, (uint32_t)MIN(pending, UINT32_MAX),
			    &(struct vm_reader){ read_unwrapped, &ring },
			    &(struct packet_visitor){ see_packet, see_write, &ring });
}

struct json_object *user_queue_to_json(const struct user_queue *queue)
{
	struct json_object *object = json_object_new_object();

	json_set(object, "driver", json_new_text(queue_driver_names[queue->driver]));
	json_set(object, "type", json_new_text(queue_engine_names[queue->engine]));
	json_set(object, "aql", json_object_new_boolean(queue->aql));
	json_set(object, "pid", json_given_number(queue->pid));
	json_set(object, "process", json_given_text(queue->name));
	json_set(object, "client", json_given_number(queue->client));
	json_set(object, "queue", json_given_number(queue->id));
	json_set(object, "vmid", json_given_number(queue->vmid));
	json_set(object, "address", queue->described ? json_new_hex(queue->base) : NULL);
	json_set(object, "bytes", json_given_number(queue->described ? (int64_t)queue->bytes : UNKNOWN));
	json_set(object, "read_index", json_given_number(queue->read_index));
	json_set(object, "write_index", json_given_number(queue->write_index));
	json_set(object, "finished_index", json_given_number(queue->finished_index));
	return object;
}

void user_queues_add_json(struct user_queues *queues, struct json_object *object)
{
	int64_t base = json_whole_at(object, "address", INT64_MAX), bytes = json_whole_at(object, "bytes", INT64_MAX);
	struct user_queue *queue =
		user_queues_add(queues, strcmp(json_text_at(object, "driver"), "kgd") ? QUEUE_KFD : QUEUE_KGD,
				QUEUE_COMPUTE, (int)MAX(json_whole_at(object, "pid", INT32_MAX), 0));

	for (enum queue_engine engine = 0; engine < QUEUE_ENGINE_COUNT; engine++)
		if (!strcmp(json_text_at(object, "type"), queue_engine_names[engine]))
			queue->engine = engine;
	text_clean(queue->name, sizeof(queue->name), json_text_at(object, "process"));
	queue->aql = json_flag_at(object, "aql");
	queue->client = json_whole_at(object, "client", INT64_MAX);
	queue->id = json_whole_at(object, "queue", INT64_MAX);
	queue->vmid = json_whole_at(object, "vmid", VMID_COUNT - 1);
	queue->described = base != UNKNOWN && bytes != UNKNOWN;
	queue->base = (uint64_t)base;
	queue->bytes = (uint64_t)bytes;
	queue->read_index = json_whole_at(object, "read_index", INDEX_MAX);
	queue->write_index = json_whole_at(object, "write_index", INDEX_MAX);
	queue->finished_index = json_whole_at(object, "finished_index", INDEX_MAX);
}
