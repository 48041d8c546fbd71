#include "base/memory.h"
#include "base/number.h"
#include "output/ring/listing.h"

struct builder {
	const struct asic *asic;
	struct ring_position position;
	struct json_object *packets;
};

/* A million words as json-c objects would take about a gigabyte. */
static struct json_object *frozen(struct json_object *tree)
{
	struct json_object *leaf = json_object_new_boolean(true);
	const char *text =
		json_object_to_json_string_ext(tree, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);

	json_object_set_serializer(leaf, json_object_userdata_to_json_string, memory_strdup(text),
				   json_object_free_userdata);
	json_object_put(tree);
	return leaf;
}

static struct json_object *writes_json(const struct asic *asic, const struct packet *packet)
{
	struct json_object *writes = json_object_new_array();
	struct register_write write;
	struct asic_register reg;

	for (size_t i = 0; packet_write_at(packet, i, &write); i++) {
		struct json_object *item = json_push(writes, json_object_new_object());

		json_set(item, "register",
			 json_new_text(asic_register_by_offset(asic, write.offset, &reg) ? reg.name : NULL));
		json_set(item, "offset", json_new_hex(write.offset));
		json_set(item, "value", json_new_hex(write.value));
	}
	return writes;
}

static struct json_object *buffer_json(const struct packet *packet, bool followed)
{
	struct json_object *buffer = json_object_new_object();

	json_set(buffer, "vmid", json_new_number(packet->target.vmid));
	json_set(buffer, "address", json_new_hex(packet->target.address));
	json_set(buffer, "size_words", json_new_number(packet->target.value));
	json_set(buffer, "followed", json_object_new_boolean(followed));
	return buffer;
}

static enum walk_step add_packet(void *context, const struct packet *packet)
{
	const struct builder *builder = context;
	const struct ring_position *position = &builder->position;
	struct json_object *item = json_object_new_object();
	bool has_fence = position->job == JOB_RUNNING || position->job == JOB_QUEUED;

	json_set(item, "name", json_new_text(packet->name));
	json_set(item, "role", json_new_text(packet_role_name(packet->role)));
	json_set(item, "summary", json_given_text(packet->summary));
	json_set(item, "job", json_new_text(job_state_name(position->job)));
	json_set(item, "fence", has_fence ? json_new_number(position->fence) : NULL);
	json_set(item, "depth", json_new_number(packet->depth));
	if (packet->depth) {
		json_set(item, "vmid", json_new_number(packet->vmid));
		json_set(item, "address", json_new_hex(packet->address));
	} else {
		json_set(item, "index", json_new_number((double)packet->address));
		json_set(item, "at_rptr", json_object_new_boolean(position->at_rptr));
	}
	if (packet->role == PACKET_CALL || packet->role == PACKET_CHAIN)
		json_set(item, "buffer", buffer_json(packet, !position->skips_buffer));
	if (packet->writes.first_word)
		json_set(item, "writes", writes_json(builder->asic, packet));
	json_set(item, "size_words", json_new_number((double)packet->count));

	struct json_object *words = json_set(item, "words", json_object_new_array());

	for (size_t i = 0; i < packet->count && packet->role != PACKET_PADDING; i++)
		json_push(words, json_new_hex(packet->words[i]));
	json_push(builder->packets, frozen(item));
	return WALK_ON;
}

struct json_object *packet_source_to_json(const struct packet_source *source)
{
	struct builder builder = { source->asic, { .job = JOB_UNKNOWN }, json_object_new_array() };

	source->walk(source->context, &(struct packet_visitor){ .packet = add_packet, .context = &builder });
	return builder.packets;
}

static struct json_object *number_if(bool known, double value)
{
	return known ? json_new_number(value) : NULL;
}

struct json_object *ring_to_json(const struct ring_capture *ring, const struct asic *asic, enum ring_extent extent)
{
	struct json_object *object = json_object_new_object();
	struct builder builder = { .asic = asic };

	json_set(object, "name", json_new_text(ring->fences.name));
	json_set(object, "problem", json_given_text(ring->problem));
	json_set(object, "size_words", number_if(ring->word_count, (double)ring->word_count));
	json_set(object, "rptr", number_if(ring->word_count, ring->rptr));
	json_set(object, "wptr", number_if(ring->word_count, ring->wptr));
	json_set(object, "driver_wptr", number_if(ring->word_count, ring->driver_wptr));
	json_set(object, "signaled", number_if(ring->has_fences, ring->fences.signaled));
	json_set(object, "emitted", number_if(ring->has_fences, ring->fences.emitted));
	json_set(object, "pending", number_if(ring->has_fences, fence_ring_pending(&ring->fences)));
	json_set(object, "moved", json_object_new_boolean(ring->moved));
	json_set(object, "stood_s", number_if(ring->stood_ns, seconds_of(ring->stood_ns)));
	builder.packets = json_set(object, "packets", json_object_new_array());
	ring_walk(ring, asic, extent, &(struct packet_visitor){ .packet = add_packet, .context = &builder },
		  &builder.position);
	return object;
}
