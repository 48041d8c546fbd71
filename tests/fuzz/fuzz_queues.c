/* The first byte chooses the chip. The rest is the text of kfd/mqds, an MQD, a buffer's name, and all of GPU
 * memory: PM4 packets from its start, and an AQL queue whose two indices come first. */
#include "decode/queues/aql.h"
#include "decode/queues/descriptors.h"
#include "decode/shaders/launches.h"
#include "decode/shaders/map_json.h"
#include "decode/shaders/words.h"
#include "fuzz.h"

#define QUEUES_READ 7

static void read_queue(struct shader_map *map, const struct asic *asic, struct user_queue *queue,
		       const struct vm_reader *memory)
{
	struct error err;
	int64_t head;

	queue->vmid = 8;
	if (user_queue_read_position(queue, memory, &err))
		return;
	if (queue->aql) {
		aql_add_queue(map, asic, queue, memory, &head, &err);
		aql_add_slot(map, asic, queue, memory, 1);
	} else {
		launches_in_queue(map, asic, queue, memory);
	}
}

static void read_queues(struct shader_map *map, const struct asic *asic, const char *text,
			const struct vm_reader *memory)
{
	struct user_queue plain = { .described = true, .aql = true, .base = 64, .bytes = 256, .write_index_at = 8 };
	struct user_queues queues = { 0 };
	uint32_t mqd[MQD_WORDS] = { 0 };
	struct error err;

	vm_read(memory, 0, 0, mqd, sizeof(mqd), &err);
	for (enum queue_engine engine = 0; asic->chip && engine < QUEUE_ENGINE_COUNT; engine++)
		kgd_parse_mqd(mqd, asic->chip, user_queues_add(&queues, QUEUE_KGD, engine, 1));
	kfd_parse_mqds(text, asic->chip ? asic->chip->gfx_major : 9, &queues);
	for (size_t i = 0; i < MIN(queues.count, QUEUES_READ); i++)
		read_queue(map, asic, &queues.queue[i], memory);
	read_queue(map, asic, &plain, memory);
	plain.aql = false;
	read_queue(map, asic, &plain, memory);
	user_queues_clear(&queues);
}

static void show(const struct shader_map *map)
{
	struct json_object *document = json_object_new_object();
	struct shader_map again = { 0 };
	char phrase[SHADER_PHRASE_MAX];

	for (size_t i = 0; i < map->count; i++) {
		shader_words_title(phrase, map, map->shader[i]);
		shader_words_launch(phrase, map->shader[i]);
		shader_words_extent(phrase, &map->shader[i]->launch);
	}
	shader_map_to_json(document, map);
	FAIL_IF(shader_map_from_json(document, &again) || again.count != map->count);
	shader_map_clear(&again);
	json_object_put(document);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size < 2)
		return 0;

	struct vm_reader memory = { fuzz_read_memory, &(struct fuzz_memory){ data + 1, size - 1 } };
	struct vm_span buffer = { 3, 0, (uint32_t)(size - 1) & ~3u };
	char *text = fuzz_text(data + 1, size - 1);
	struct shader_map map = { 0 };
	struct error err;
	struct asic asic;

	asic_init(&asic, asic_chip_at(data[0] % 64));
	vm_span_parse_words(text, true, &buffer, &err);
	launches_in_buffer(&map, &asic, buffer, &memory);
	read_queues(&map, &asic, text, &memory);
	show(&map);
	shader_map_clear(&map);
	return 0;
}
